import { appendFile, stat } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { reasonsIncomplete } from '../../../shared/checks/finding.js';
import { InputError } from '../../../shared/errors.js';
import { baselineNotes, exitStatusOf, type FailOn, type Report, reportJson } from '../../../shared/report/report.js';
import { printable } from '../../../shared/text.js';
import { CheckCache } from '../../batch/check-cache.js';
import { MAX_THREADS } from '../../batch/check-file.js';
import { checkModels, type Model } from '../../batch/check-models.js';
import { searchOf } from '../../batch/expand-paths.js';
import { cacheFolder } from '../../files/locations.js';
import { writeAtomically } from '../../files/write-file.js';
import { githubReport } from '../../report/check-github.js';
import { markdownReport } from '../../report/check-markdown.js';
import { summaryLine, type TextOptions, textReport } from '../../report/check-text.js';
import { junitReport } from '../../report/junit.js';
import { type BatchArguments, findModels, progressLine, shardOption } from '../batch.js';
import { addReportOptions, hideOption, loadOptionsOf, parseCount, printError, withOption } from '../options.js';
import { guardTextFile } from '../out-file.js';

export function register(program: Command): void {
  const command = program
    .command('check')
    .description('find what will look wrong in the game')
    .argument('<paths...>', 'models, folders of them, or globs');
  addReportOptions(command, ['text', 'json', 'junit', 'html', 'github', 'markdown'])
    .option('--summary <file>', 'also write the Markdown summary there')
    .addOption(
      new Option('--fail-on <severity>', 'the least severity that gives exit status 1')
        .choices(['error', 'warning'])
        .default('error'),
    )
    .option('--update-baseline', "record today's findings, so that only new or grown ones fail")
    .option('--baseline <file>', 'the baseline to use (default: rigscope.baseline.json, beside the config)')
    .option('--no-baseline', 'count every finding, whatever the baseline holds')
    .option('--cache', 'check only what has changed (kept in RIGSCOPE_CACHE_DIR, or your cache folder)')
    .addOption(withOption())
    .addOption(hideOption())
    .addOption(shardOption())
    .option(
      '--jobs <count>',
      'threads in all; spare ones help within a file (default: one a core, up to 8)',
      parseCount,
    )
    .option('--verbose', 'in text, give info findings in full, and list those in the baseline')
    .option('--waiver-text', "in text, add each finding's waiver, ready to paste into the config")
    .action(runCheck);
}

const FORMATS = {
  text: textReport,
  json: reportJson,
  junit: junitReport,
  github: (report: Report) => githubReport(report, process.env.GITHUB_WORKSPACE ?? '.'),
  markdown: markdownReport,
};

interface CheckArguments extends BatchArguments, Pick<TextOptions, 'verbose' | 'waiverText'> {
  readonly format: keyof typeof FORMATS | 'html';
  readonly failOn: FailOn;
  readonly jobs?: number;
  readonly cache?: boolean;
  readonly summary?: string;
  readonly baseline?: string | false;
  readonly updateBaseline?: boolean;
}

/** Columns. Longer lines are hard to read. */
const WIDTH = 100;

async function runCheck(paths: readonly string[], options: CheckArguments): Promise<void> {
  const { out, summary, baseline, updateBaseline, format, target, failOn, anim: anims = [] } = options;
  const loadOptions = { ...loadOptionsOf(options), requirements: true };
  const models = await findModels(paths, options);
  await guardFiles(options, models);
  const searched = (await Promise.all(paths.map(searchOf))).flatMap((search) => search?.base ?? []);
  const onProgress = progressLine('Checking', models.length);
  onProgress(0);
  const threads = options.jobs ?? Math.min(MAX_THREADS, availableParallelism());
  const report = await checkModels(models, {
    target,
    anims,
    loadOptions,
    failOn,
    baseline,
    updateBaseline,
    searched,
    threads,
    cache: options.cache ? new CheckCache(cacheFolder(), printError) : undefined,
    onProgress,
  }).finally(() => onProgress(models.length));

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
  if (summary !== undefined) await writeSummary(summary, markdownReport(report));

  // A CI log must say why the status is 2, even when the report goes elsewhere.
  if (!terminal || format !== 'text') {
    for (const { file, error, skipped } of report.files) {
      for (const reason of error ? [error] : reasonsIncomplete(skipped)) printError(`${file}: ${reason}`);
    }
  }
  if (updateBaseline && (out !== undefined || format !== 'text')) {
    for (const note of baselineNotes(report)) printError(note);
  }
  if (out !== undefined) console.error(printable(`${summaryLine(report)} · report in ${out}`));
  process.exitCode = exitStatusOf(report);
}

async function guardFiles(
  { out, summary, baseline, updateBaseline, config }: CheckArguments,
  models: readonly Model[],
): Promise<void> {
  if (baseline === false && updateBaseline) throw new InputError('--update-baseline cannot go with --no-baseline.');
  const named = [out, summary, baseline].flatMap((path) => (path ? resolve(path) : []));
  if (new Set(named).size < named.length)
    throw new InputError('--out, --summary and --baseline each need a file of their own.');
  const inputs = [config, ...models.flatMap(({ file, path }) => [file, path])];
  if (summary !== undefined) await guardTextFile(summary, inputs, '--summary');
  if (typeof baseline !== 'string') return;
  if (updateBaseline) await guardTextFile(baseline, inputs, '--baseline');
  else if (!(await stat(baseline).catch(() => null))) {
    throw new InputError(`There is no baseline "${baseline}". To make it, add --update-baseline.`);
  }
}

/** A step's other commands write to its summary too, so that one is added to. */
const writeSummary = (path: string, text: string): Promise<void> =>
  path === process.env.GITHUB_STEP_SUMMARY ? appendFile(path, `\n${text}`) : writeAtomically(path, text);
