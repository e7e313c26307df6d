import { availableParallelism } from 'node:os';
import { type Command, Option } from 'commander';
import { reasonsIncomplete } from '../../../shared/checks/finding.js';
import { exitStatusOf, type FailOn, reportJson } from '../../../shared/report/report.js';
import { printable } from '../../../shared/text.js';
import { MAX_THREADS } from '../../batch/check-file.js';
import { checkModels } from '../../batch/check-models.js';
import { writeAtomically } from '../../files/write-file.js';
import { summaryLine, type TextOptions, textReport } from '../../report/check-text.js';
import { junitReport } from '../../report/junit.js';
import { type BatchArguments, findModels, progressLine, shardOption } from '../batch.js';
import { addReportOptions, hideOption, loadOptionsOf, parseCount, printError, withOption } from '../options.js';

export function register(program: Command): void {
  const command = program
    .command('check')
    .description('find what will look wrong in the game')
    .argument('<paths...>', 'models, folders of them, or globs');
  addReportOptions(command, ['text', 'json', 'junit', 'html'])
    .addOption(
      new Option('--fail-on <severity>', 'the least severity that gives exit status 1')
        .choices(['error', 'warning'])
        .default('error'),
    )
    .addOption(withOption())
    .addOption(hideOption())
    .addOption(shardOption())
    .option(
      '--jobs <count>',
      'threads in all; spare ones help within a file (default: one a core, up to 8)',
      parseCount,
    )
    .option('--verbose', 'in text, give info findings in full')
    .option('--waiver-text', "in text, add each finding's waiver, ready to paste into the config")
    .action(runCheck);
}

const FORMATS = { text: textReport, json: reportJson, junit: junitReport };

interface CheckArguments extends BatchArguments, Pick<TextOptions, 'verbose' | 'waiverText'> {
  readonly format: keyof typeof FORMATS | 'html';
  readonly failOn: FailOn;
  readonly jobs?: number;
}

/** Columns. Longer lines are hard to read. */
const WIDTH = 100;

async function runCheck(paths: readonly string[], options: CheckArguments): Promise<void> {
  const { out, format, target, failOn, anim: anims = [] } = options;
  const loadOptions = loadOptionsOf(options);
  const models = await findModels(paths, options);
  const onProgress = progressLine('Checking', models.length);
  onProgress(0);
  const threads = options.jobs ?? Math.min(MAX_THREADS, availableParallelism());
  const report = await checkModels(models, { target, anims, loadOptions, failOn, threads, onProgress }).finally(() =>
    onProgress(models.length),
  );

  const terminal = out === undefined && process.stdout.isTTY === true;
  let text: string;
  if (format === 'html') {
    const { checkHtml } = await import('../../report/check-html.js');
    const settings = { target, anims, loadOptions, onProgress: progressLine('Drawing', models.length) };
    text = await checkHtml(report, models, settings, options.outsideImages);
  } else {
    text = FORMATS[format](report, {
      ...options,
      colour: terminal && process.stdout.hasColors(),
      width: Math.min(WIDTH, (terminal && process.stdout.columns) || WIDTH),
    });
  }
  if (out === undefined) process.stdout.write(text);
  else await writeAtomically(out, text);

  // A CI log must say why the status is 2, even when the report goes elsewhere.
  if (!terminal || format !== 'text') {
    for (const { file, error, skipped } of report.files) {
      for (const reason of error ? [error] : reasonsIncomplete(skipped)) printError(`${file}: ${reason}`);
    }
  }
  if (out !== undefined) console.error(printable(`${summaryLine(report)} · report in ${out}`));
  process.exitCode = exitStatusOf(report);
}
