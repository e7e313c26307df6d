// `rigscope check` of a whole folder: without the cache, with it, and beside another build.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '../fixtures/cli.js';
import { bestOf, figure, report, runNode } from './measure.js';

/** `against` is another checkout, already built. */
export function benchFolder(models: string, scratch: string, against?: string) {
  process.env.RIGSCOPE_CACHE_DIR = mkdtempSync(join(scratch, 'cache-'));
  const check =
    (cli: string, ...options: string[]) =>
    () =>
      runNode(cli, 'check', models, ...options).wall;
  const filling = check(CLI, '--cache')();
  const others = against ? [check(join(against, 'dist/node/cli.js'))] : [];
  const [uncached, cached, other] = bestOf(3, check(CLI), check(CLI, '--cache'), ...others);
  const times = (a: number, b: number) => `${figure(a)} and ${figure(b)} ms by the clock`;
  report(
    'check of the folder, seconds',
    uncached / 1000,
    null,
    `${figure(filling / 1000)} when it also fills the cache`,
  );
  report('the same with --cache, times as fast', uncached / cached, { least: 20 }, times(cached, uncached));
  if (against)
    report(`check of the folder, times as long as ${against}`, uncached / other, { most: 1.5 }, times(uncached, other));
}
