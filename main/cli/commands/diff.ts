import { type Command, InvalidArgumentError } from 'commander';
import { diffFiles } from '../../../shared/diff/diff-files.js';
import { ReadError } from '../../../shared/errors.js';
import type { OpenedFile } from '../../../shared/rig/rig.js';
import { reportedTarget } from '../../../shared/skin/targets/profile.js';
import { printable } from '../../../shared/text.js';
import { findConfig, ruleOptionsOf } from '../../files/find-config.js';
import { loadRig } from '../../files/load-rig.js';
import type { ConfigChoice } from '../../files/nearest-config.js';
import { writeAtomically } from '../../files/write-file.js';
import { type DiffReport, diffJson, diffText, verdictOf } from '../../report/diff-text.js';
import { setStatusLine } from '../../report/terminal.js';
import { addReportOptions, parseNumber, printError, printNotices, type ReportArguments } from '../options.js';
import { guardTextFile } from '../out-file.js';

function parseFraction(text: string): number {
  const fraction = parseNumber(text);
  // Below this, float32 rounding alone would be a difference.
  if (fraction < 1e-6 || fraction > 1)
    throw new InvalidArgumentError('Expected a share from 0.000001 to 1, such as 0.001.');
  return fraction;
}

export function register(program: Command): void {
  const command = program
    .command('diff')
    .description('show what changed between two versions of a character, and how far the skin moves')
    .argument('<old>', 'the earlier model')
    .argument('<new>', 'the later model');
  addReportOptions(command, ['text', 'json', 'html'])
    .option(
      '--tolerance <share>',
      "how far skin may move, as a share of the model's size (default: 0.0002)",
      parseFraction,
    )
    .action(runDiff);
}

interface DiffArguments extends ReportArguments {
  readonly format: 'text' | 'json' | 'html';
  readonly tolerance?: number;
}

async function runDiff(oldPath: string, newPath: string, options: DiffArguments): Promise<void> {
  const { out, format, tolerance, anim: anims = [] } = options;
  const { config, path: configPath } = await findConfig(newPath, options.config);
  const { target, ...rules } = ruleOptionsOf(config, options.target);
  if (out !== undefined) await guardTextFile(out, [oldPath, newPath, ...anims, configPath]);
  const choice = { config: options.config, versionOf: newPath, requirements: false };
  const [before, after] = [await loadModel(oldPath, anims, choice), await loadModel(newPath, anims, choice)];

  const onProgress = (done: number, step: string): void => setStatusLine(`${step}, ${Math.floor(done * 100)}%`);
  const diff = await diffFiles(before, after, { ...rules, target, tolerance, onProgress }).finally(() =>
    setStatusLine(''),
  );

  const report: DiffReport = { old: oldPath, new: newPath, target: reportedTarget(target, after.rig), ...diff.result };
  let text: string;
  if (format === 'html') {
    const { diffHtml } = await import('../../report/diff-html.js');
    text = await diffHtml(diff, { oldPath, newPath, target, anims, choice, outsideImages: options.outsideImages });
  } else if (format === 'json') text = diffJson(report, after.rig);
  else text = diffText(report, out === undefined && process.stdout.isTTY === true && process.stdout.hasColors());
  if (out === undefined) process.stdout.write(text);
  else {
    await writeAtomically(out, text);
    console.error(printable(`${verdictOf(report)} · report in ${out}`));
  }
  // A CI log must say why the status is 2, even when the report goes elsewhere.
  if (out !== undefined || format !== 'text') for (const reason of report.leftOut) printError(reason);
  process.exitCode = report.incomplete ? 2 : Number(report.differs);
}

async function loadModel(path: string, anims: readonly string[], choice: ConfigChoice): Promise<OpenedFile> {
  // Two versions often share their name, so an error gives the whole path.
  const opened = await loadRig(path, anims, choice).catch((error: unknown) => {
    throw error instanceof ReadError && path.endsWith(error.file) ? new ReadError(path, error.reason) : error;
  });
  printNotices(opened.rig);
  return opened;
}
