import { stat } from 'node:fs/promises';
import type { Command } from 'commander';
import { chooseTarget } from '../../../shared/config/config.js';
import { InputError } from '../../../shared/errors.js';
import { snapshotReportHtml } from '../../../shared/report/snapshot-report.js';
import { reasonsNotCompared, type SnapshotResult, snapshotStatusOf } from '../../../shared/snapshot/result.js';
import { printable } from '../../../shared/text.js';
import { expandPaths } from '../../batch/expand-paths.js';
import { writeAtomically } from '../../files/write-file.js';
import { BatchViewport } from '../../headless/headless-viewport.js';
import { reportMetaOf } from '../../report/report-renderer.js';
import { SnapshotImages } from '../../report/snapshot-images.js';
import { snapshotJson, snapshotJunit, snapshotText } from '../../report/snapshot-text.js';
import type { Backend } from '../../service/headless-protocol.js';
import { findGoneModels } from '../../snapshot/gone.js';
import { snapshotModel } from '../../snapshot/snapshot-model.js';
import { type BatchArguments, findModels, inShard, progressLine, shardOption } from '../batch.js';
import { addReportOptions, printError, rendererOption } from '../options.js';

export function register(program: Command): void {
  const command = program
    .command('snapshot')
    .description('compare models with their approved pictures and poses')
    .argument('<paths...>', 'models, folders of them, or globs')
    .option('--dir <folder>', 'where approvals are kept', 'rigscope-snapshots')
    .option('--update', 'approve the models as they are now')
    .option('--reframe', 'with --update, choose the poses and cameras afresh');
  addReportOptions(command, ['text', 'json', 'junit', 'html'])
    .addOption(shardOption())
    .addOption(rendererOption())
    .action(runSnapshot);
}

const FORMATS = { text: snapshotText, json: snapshotJson, junit: snapshotJunit };

interface SnapshotArguments extends BatchArguments {
  readonly dir: string;
  readonly update?: boolean;
  readonly reframe?: boolean;
  readonly renderer: Backend;
  readonly format: keyof typeof FORMATS | 'html';
}

async function runSnapshot(paths: readonly string[], options: SnapshotArguments): Promise<void> {
  const { dir, out, format, update, reframe, anim: anims = [] } = options;
  if (reframe && !update) throw new InputError('--reframe needs --update.');
  if (dir === '' || (await stat(dir).catch(() => null))?.isFile())
    throw new InputError(`--dir "${dir}" is not a folder.`);
  const models = await findModels(paths, options);
  const jobs = models.map((model) => ({ ...model, target: chooseTarget(model.config, options.target) }));

  const gone = inShard(await findGoneModels(dir, paths, await expandPaths(paths)), options.shard);

  const browser = new BatchViewport(options.renderer, options.outsideImages);
  const images = new SnapshotImages();
  const onShow = format === 'html' ? images.add.bind(images) : undefined;
  const progress = progressLine(update ? 'Approving' : 'Comparing', jobs.length);
  const results: SnapshotResult[] = [];
  try {
    for (const job of jobs) {
      progress(results.length);
      results.push(await snapshotModel(job, { dir, anims, config: options.config, update, reframe, browser, onShow }));
    }
  } finally {
    progress(jobs.length);
    await browser.close();
  }

  results.push(...gone);

  const text =
    format === 'html'
      ? snapshotReportHtml(results, images.byFile, reportMetaOf(images.notices))
      : FORMATS[format](results);
  if (out === undefined) process.stdout.write(text);
  else await writeAtomically(out, text);
  // A CI log must say why the status is not 0, even when the report goes elsewhere.
  if (out !== undefined) {
    console.error(snapshotText(results).trimEnd() + printable(` · report in ${out}`));
  } else if (format !== 'text' || !process.stdout.isTTY) {
    for (const result of results)
      for (const reason of reasonsNotCompared(result)) printError(`${result.file}: ${reason}`);
  }
  process.exitCode = snapshotStatusOf(results);
}
