// The jobs that edit and export.
import { allowingOutsideImages } from '../../shared/asset/outside-images.js';
import { InputError } from '../../shared/errors.js';
import { isCurveFile } from '../../shared/io/formats.js';
import type { Clip } from '../../shared/rig/clip.js';
import { extensionOf } from '../../shared/text.js';
import { sha256Of } from '../files/model-file.js';
import type { LoggedEdit } from './edit-log.js';
import { EMPTY_OUTCOME, stepAfter } from './edit-steps.js';
import { type EditStep, type JobContext, revisionOf } from './job-context.js';
import type { EditOutcome, Exported, SaveRequest } from './protocol.js';

/** Makes exactly these edits the applied ones, reusing those that already are. If one fails, nothing changes. */
export async function setEdits(
  context: JobContext,
  { edits, revision }: { edits: readonly LoggedEdit[]; revision: number },
): Promise<EditOutcome> {
  const steps: EditStep[] = [];
  for (const [at, edit] of edits.entries()) {
    const made = context.steps[at];
    steps.push(made?.edit.number === edit.number ? made : await stepAfter(context, revisionOf(context, steps), edit));
  }
  Object.assign(context, { steps, revision });
  const { changes, moved, movedInTarget } = steps.at(-1) ?? EMPTY_OUTCOME;
  return { changes, moved, movedInTarget };
}

export async function save(context: JobContext, request: SaveRequest): Promise<Exported> {
  const written = await write(context, request);
  return { ...written, sha256: sha256Of(written.bytes) };
}

async function write(context: JobContext, request: SaveRequest): Promise<Omit<Exported, 'sha256'>> {
  const { saveClip, saveModel, writeBack } = await import('../../shared/io/save.js');
  const { fitsGltf } = await import('../../shared/io/unsaved-detail.js');
  const { opened, clipSources } = revisionOf(context);
  const { asset, rig } = opened;
  /** The edits that a file holds, if it holds all of these clips and none of the others. */
  const editsHeld = (holds: (clip: Clip) => boolean, holdsModel: boolean): number[] => {
    const lacking = clipSources.filter((_, clip) => !holds(rig.clips[clip]));
    const [keys, files] = [
      new Set(lacking.map(({ key }) => key)),
      new Set(lacking.map(({ attachedBy }) => attachedBy)),
    ];
    const isHeld = ({ edit, clipKey }: EditStep): boolean =>
      edit.type === 'attach' ? !files.has(edit.number) : clipKey === undefined ? holdsModel : !keys.has(clipKey);
    return context.steps.filter(isHeld).map(({ edit }) => edit.number);
  };
  // The config's clips are there to be checked in, and stay in their own files.
  const clips = rig.clips.filter((_, clip) => clipSources[clip].attachedBy >= 0);
  if (request.format === 'fbx') {
    const name = offeredName(rig.name, 'fbx');
    return {
      name,
      ...(await writeBack(context.file, { ...rig, clips }, name)),
      edits: editsHeld((clip) => clips.includes(clip), true),
    };
  }
  if (request.format === 'glb') {
    if (rig.nodes.count === 0) throw new InputError(`${rig.name} has no character to save as GLB.`);
    const name = offeredName(rig.name, extensionOf(rig.name) === 'vrm' ? 'vrm' : 'glb');
    const written = await saveModel(
      request.outsideImages === true ? allowingOutsideImages(asset) : asset,
      { ...rig, clips },
      name,
    );
    return { name, ...written, edits: editsHeld((clip) => clips.includes(clip) && fitsGltf(clip), true) };
  }

  const clip = rig.clips[request.clip];
  if (!clip) throw new InputError('Only a clip from a file can be saved, not the generated range of motion.');
  const edits = editsHeld((each) => each === clip, false);
  const source = clipSources[request.clip].file;
  const name = isCurveFile(source)
    ? offeredName(source.name, extensionOf(source.name))
    : `${clip.name.replace(/[\p{Cc}/\\:*?"<>|]/gu, '_')}.anim`;
  return { name, ...(await saveClip(rig, clip, source, name)), edits };
}

/** Never the source's own name: replacing that is for the user to ask. */
function offeredName(source: string, extension: string): string {
  return `${source.replace(/\.[^.]*$/, '')}${extensionOf(source) === extension ? '-edited' : ''}.${extension}`;
}
