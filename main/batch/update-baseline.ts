import { stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { isIncomplete } from '../../shared/checks/finding.js';
import { entriesFor } from '../../shared/config/baseline.js';
import { BASELINE_NAME, type Baseline, baselineText } from '../../shared/config/baseline-file.js';
import { identityOf } from '../../shared/config/waivers.js';
import type { BaselineUpdate, FileReport } from '../../shared/report/report.js';
import { pathFrom } from '../files/find-config.js';
import { withLock } from '../files/lock.js';
import { foldersUpFrom } from '../files/nearest-config.js';
import { writeAtomically } from '../files/write-file.js';
import { listedName, nameIn, readBaseline } from './find-baseline.js';
import { deletedModels } from './listed-files.js';

/** Beside the config, or else in the outermost of the `searched` folders that holds the model, or else beside the model. */
export function newBaselinePath(model: string, configPath: string | null, searched: readonly string[]): string {
  const above = foldersUpFrom(dirname(resolve(model)));
  const outermost = above.findLast((folder) => searched.some((each) => resolve(each) === folder));
  return join(configPath === null ? (outermost ?? above[0]) : dirname(configPath), BASELINE_NAME);
}

/** Records `reports`, to which no baseline has been applied. It reads the file anew, as another shard may have written. */
export async function updateBaseline(
  path: string,
  reports: readonly FileReport[],
  searched: readonly string[],
): Promise<BaselineUpdate> {
  return withLock(path, async () => {
    const stored = await readBaseline(path);
    const old = stored ?? { files: new Map() };
    const files = new Map(old.files);
    for (const report of reports) {
      if (report.error !== undefined || isIncomplete(report)) continue;
      const name = nameIn(path, report.file);
      const listed = listedName(old, name);
      if (!(await isAnotherFile(join(dirname(path), listed), report.file))) files.delete(listed);
      files.set(name, entriesFor(report, old.files.get(listed) ?? []));
    }
    for (const name of await deletedModels(path, old, searched)) files.delete(name);
    const text = baselineText({ ...old, files });
    if (!stored || text !== baselineText(stored)) await writeAtomically(path, text);
    return { baseline: pathFrom('.', path), ...countChanges(old, { files }) };
  });
}

/** On Linux, Hero.glb and hero.glb can be two models. */
async function isAnotherFile(path: string, model: string): Promise<boolean> {
  const [other, own] = await Promise.all([path, model].map((each) => stat(each, { bigint: true }).catch(() => null)));
  return other !== null && other.ino !== own?.ino;
}

function countChanges(old: Baseline, now: Baseline): Omit<BaselineUpdate, 'baseline'> {
  const [before, after] = [old, now].map(
    ({ files }) =>
      new Map(
        [...files].flatMap(([file, entries]) =>
          entries.map((entry) => [`${file}\0${identityOf(entry)}`, entry] as const),
        ),
      ),
  );
  const kept = [...after].flatMap(([key, entry]) => {
    const was = before.get(key);
    return was ? { hasGrown: entry.upTo > was.upTo || (entry.severity === 'error' && was.severity !== 'error') } : [];
  });
  return {
    entries: after.size,
    added: after.size - kept.length,
    grown: kept.filter(({ hasGrown }) => hasGrown).length,
    removed: before.size - kept.length,
  };
}
