// The jobs that correct the humanoid map of an open model.

import type { BoneCorrections } from '../../shared/asset/asset.js';
import { InputError } from '../../shared/errors.js';
import type { HumanBones } from '../../shared/humanoid/human-bones.js';
import {
  correctionsTowards,
  type NamedBones,
  resolveCorrections,
  withCorrectedBones,
} from '../../shared/humanoid/map/corrections.js';
import { withProjectClips } from './config-files.js';
import { setEdits } from './edit-jobs.js';
import type { LoggedEdit } from './edit-log.js';
import type { ClipFile, JobContext, Revision } from './job-context.js';
import { fitClipFile } from './load-jobs.js';

export function nameCorrections(
  {
    loaded: {
      opened: { rig },
    },
  }: JobContext,
  { below, wanted }: { below: readonly BoneCorrections[]; wanted: HumanBones | null },
): NamedBones | undefined {
  if (Object.values(wanted ?? {}).some((node) => node >= rig.nodes.count))
    throw new InputError(`A bone must be a joint of ${rig.name} itself, and not of a piece.`);
  return correctionsTowards(rig, below, wanted);
}

/** Fits the added clips to the new map, and makes the edits from the first of those again. If it fails, nothing changes. */
export async function correct(
  context: JobContext,
  {
    corrections,
    edits,
    revision,
  }: { corrections: readonly BoneCorrections[]; edits: readonly LoggedEdit[]; revision: number },
): Promise<void> {
  const bones = resolveCorrections(context.loaded.opened.rig, corrections);
  const corrected = <Step extends Revision>(step: Step): Step => ({
    ...step,
    opened: withCorrectedBones(step.opened, bones),
  });
  const own = corrected(context.project.own);
  const { project, loaded, clipFiles } = await withProjectClips({ ...context.project, own }, new Map());
  for (const [number, old] of context.clipFiles) if (number > 0) clipFiles.set(number, await fitAgain(old, loaded));
  const firstAttach = project.clipFiles.length > 0 ? 0 : context.steps.findIndex(({ edit }) => edit.type === 'attach');
  const steps = context.steps.slice(0, firstAttach < 0 ? undefined : firstAttach).map(corrected);
  const next = { ...context, project, loaded, clipFiles, steps };
  await setEdits(next, { edits, revision });
  Object.assign(context, next);
}

/** Clips that no longer fit keep their file, for a later map that they do fit. */
async function fitAgain(old: ClipFile, { opened }: Revision): Promise<ClipFile> {
  if (!old.file) return old;
  try {
    return { ...old, ...(await fitClipFile(old.file, opened)) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...old, clips: [], notices: [`Clips are left out. ${error.message}`] };
  }
}
