// Approvals whose model is no longer there. No path leads to those, so they are looked for among the approvals.
/// <reference path="../files/picomatch.d.ts" />
import { stat } from 'node:fs/promises';
import { isAbsolute, join, posix, relative, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { glob } from 'tinyglobby';
import type { SnapshotResult } from '../../shared/snapshot/result.js';
import { inside, type Search, searchOf } from '../batch/expand-paths.js';
import { approvalPath, MANIFEST, modelPathOf } from './store.js';

/**
 * Those that the folders and globs of `given` would have led to, in order, so that a run over some of the models
 * says nothing of the rest. `found` are the models that they do lead to, over all shards.
 */
export async function findGoneModels(
  dir: string,
  given: readonly string[],
  found: readonly string[],
): Promise<SnapshotResult[]> {
  const searches = (await Promise.all(given.map(searchOf))).flatMap((search) => search ?? []);
  if (searches.length === 0) return [];
  // By the approval's name, which is the same however the disk spells the model's.
  const present = new Set(found.map((file) => approvalPath(dir, file, '')));
  const manifests = await glob(`**/*@*/${MANIFEST}`, { cwd: dir, dot: true, expandDirectories: false });
  const gone: SnapshotResult[] = [];
  for (const approval of manifests.map((manifest) => posix.dirname(manifest)).sort()) {
    const path = modelPathOf(dir, approval);
    if (present.has(approvalPath(dir, path, '')) || (await stat(path).catch(() => null))) continue;
    const file = searches.flatMap((search) => foundBy(search, path) ?? []).at(0);
    const folder = join(dir, approval).replaceAll(sep, '/');
    if (file) gone.push({ file, status: 'gone', folder, differences: [], pictures: [], notes: [] });
  }
  return gone;
}

/** The path as the search would have given it, or null if it would not. */
function foundBy({ base, pattern }: Search, path: string): string | null {
  const below = relative(resolve(base).normalize(), path.normalize()).replaceAll(sep, '/');
  if (below.startsWith('../') || isAbsolute(below)) return null;
  // A pattern that matches a folder takes all that is in it.
  const matches =
    pattern === null || picomatch.isMatch(below, [pattern, `${pattern.replace(/\/+$/, '')}/**`], { nocase: true });
  return matches ? inside(base, below) : null;
}
