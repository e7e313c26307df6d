// Keeps the master skeleton and the config's clips with an open model.
import { InputError } from '../../shared/errors.js';
import type { FileHash } from '../../shared/report/sections.js';
import type { FileSource } from '../files/dropped-file.js';
import { type FoundConfig, findConfig, findDroppedConfig } from '../files/find-config.js';
import { attachProjectClips, readProjectFiles } from '../files/project-files.js';
import { projectPathsOf } from '../files/project-paths.js';
import { SideFiles } from '../files/side-files.js';
import { type FileRead, stampOf } from '../files/watch.js';
import { clipSourcesOf, type JobContext, type Project, type Revision } from './job-context.js';

/** Null where the config is faulty, which the checks then say, or where its files are not wanted. */
export const projectConfigOf = async ({ path, drop, choice = {} }: FileSource): Promise<FoundConfig | null> =>
  choice.requirements === false
    ? null
    : (drop ? findDroppedConfig(path, drop) : findConfig(path, choice.config)).catch(() => null);

export const projectReadsOf = (found: FoundConfig | null): Promise<FileRead[]> =>
  Promise.all(
    (found ? projectPathsOf(found) : []).map(async (model) => ({
      model,
      side: null,
      stamp: await stampOf({ model, side: null }, new SideFiles(model)),
    })),
  );

/** A file that cannot be read keeps no model from opening. The checks say what is wrong with it. */
export async function readProject(
  found: FoundConfig | null,
  { path, drop, choice }: FileSource,
  own: Revision,
): Promise<Project & { hashes: readonly FileHash[] }> {
  const none = { own, clipFiles: [], unboundClips: [], hashes: [] };
  try {
    const model = { path, drop, given: choice?.config };
    return { ...none, ...(found && (await readProjectFiles(found, model, own.opened.rig))) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...none, fault: error.message };
  }
}

/** The config's clips are no edit, and have numbers below 0 in place of an edit's. */
export async function withProjectClips(
  project: Project,
  others: JobContext['clipFiles'],
): Promise<Pick<JobContext, 'project' | 'loaded' | 'clipFiles'>> {
  const { opened } = project.own;
  const { rig, added, unboundClips } = await attachProjectClips(opened.rig, project.clipFiles);
  const clipFiles = new Map(others);
  const clipSources = [...project.own.clipSources];
  for (const [at, { file, opened: source }] of project.clipFiles.entries()) {
    clipFiles.set(-1 - at, { file, source, clips: added[at], notices: [], hashes: [] });
    clipSources.push(...clipSourcesOf(-1 - at, file, added[at]));
  }
  return { project: { ...project, unboundClips }, loaded: { opened: { ...opened, rig }, clipSources }, clipFiles };
}
