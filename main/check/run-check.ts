// The `check` command, from its arguments to its exit status.
import { availableParallelism } from 'node:os';
import { exitStatusOf, type FailOn, type Report, reportJson } from '../../shared/checks/report.js';
import { printable } from '../../shared/text.js';
import { expandPaths } from '../cli/expand-paths.js';
import { guardReportFile } from '../cli/report-file.js';
import { inShard, type Shard } from '../cli/shard.js';
import { writeAtomically } from '../files/write-file.js';
import { checkModels, type Model } from './check-models.js';
import { type FoundConfig, findConfig } from './find-config.js';
import { junitReport } from './junit-report.js';
import { summaryLine, type TextOptions, textReport } from './text-report.js';

const FORMATS = {
  text: textReport,
  json: reportJson,
  junit: junitReport,
} satisfies Record<string, (report: Report, options: TextOptions) => string>;

export interface CheckArguments extends Pick<TextOptions, 'verbose' | 'waiverText'> {
  readonly format: keyof typeof FORMATS;
  readonly failOn: FailOn;
  readonly out?: string;
  readonly target?: string;
  readonly config?: string;
  readonly anim?: readonly string[];
  readonly shard?: Shard;
  readonly jobs?: number;
}

/** Each thread holds a whole model, so by default a large machine does not use every core. */
const MOST_THREADS = 8;
const WIDTH = 100;

export async function runCheck(paths: readonly string[], options: CheckArguments): Promise<number> {
  const { out, format, anim: anims = [] } = options;
  const all = await expandPaths(paths);
  // Every config is read before any model, so that a slip in one is not found after an hour's checking.
  const cache = new Map<string, Promise<FoundConfig>>();
  const models: Model[] = [];
  for (const file of inShard(all, options.shard)) {
    models.push({ file, ...(await findConfig(file, options.config, cache)) });
  }
  if (out !== undefined) await guardReportFile(out, [...all, ...anims, ...(options.config ? [options.config] : [])]);

  const progress = (finished: number): void => {
    if (!process.stderr.isTTY) return;
    process.stderr.write(`\r\x1b[K${finished < models.length ? `Checking ${finished + 1} of ${models.length}` : ''}`);
  };
  progress(0);
  const report = await checkModels(models, {
    target: options.target,
    anims,
    failOn: options.failOn,
    threads: options.jobs ?? Math.min(MOST_THREADS, availableParallelism()),
    onProgress: progress,
  }).finally(() => progress(models.length));

  const terminal = out === undefined && process.stdout.isTTY === true;
  const text = FORMATS[format](report, {
    ...options,
    colour: terminal && process.stdout.hasColors(),
    width: Math.min(WIDTH, (terminal && process.stdout.columns) || WIDTH),
  });
  if (out === undefined) process.stdout.write(text);
  else await writeAtomically(out, text);

  // A CI log must say why the status is 2, even when the report goes elsewhere.
  if (!terminal || format !== 'text') {
    for (const { file, error } of report.files) if (error) console.error(printable(`rigscope: ${file}: ${error}`));
  }
  if (out !== undefined) console.error(printable(`${summaryLine(report)} · report in ${out}`));
  return exitStatusOf(report);
}
