// How a model spells the path of a side file.
import { InputError } from '../../shared/errors.js';

/** A reference as a local path with forward slashes. Refuses whatever would reach another machine. */
export function localPathOf(reference: string): string {
  const slashed = reference.replaceAll('\\', '/');
  const path = slashed.replace(/^file:(\/\/(localhost)?(?=\/|[a-z]:))?/i, '').replace(/^\/(?=[a-z]:)/i, '');
  // A scheme has two letters or more, unlike a drive. "/??/" is Windows' other way to spell a share.
  if (/^(\/\/|\/\?\?\/|[a-z][a-z\d+.-]+:\/)/i.test(path)) {
    throw new InputError(`${reference} is a network address, and Rigscope never uses the network.`);
  }
  return path;
}

/** Whether a path from `localPathOf` is absolute on any system. */
export const isRooted = (path: string): boolean => /^(\/|[a-z]:)/i.test(path);

/** Equal for names that Windows or macOS would take for the same file. */
export const foldName = (name: string): string => name.normalize().toLowerCase();
