// The globs of a config.
/// <reference path="./picomatch.d.ts" />
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { fileKey } from '../../shared/config/waivers.js';

/**
 * Whether one of the globs takes a path, and none that starts with "!" does. A glob that matches a folder takes all that
 * is in it. Case, Unicode form and the kind of slash count for as little as in a waiver.
 */
export function matchesGlobs(path: string, globs: readonly string[]): boolean {
  const takes = (glob: string): boolean => {
    // picomatch would take the brackets of "knight (2).glb" for a group.
    const pattern = posix.normalize(fileKey(glob)).replace(/\/$/, '').replace(/[()|]/g, '\\$&');
    const patterns = pattern === '.' ? ['**'] : [pattern, `${pattern}/**`];
    return picomatch.isMatch(fileKey(path), patterns, { dot: true, nonegate: true });
  };
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  return (
    (wanted.length === 0 || wanted.some(takes)) && !globs.some((glob) => glob.startsWith('!') && takes(glob.slice(1)))
  );
}

/** The glob that takes this path and no other. */
export const globOf = (path: string): string => path.replace(/[*?[{]/g, '[$&]').replace(/^!/, './!');
