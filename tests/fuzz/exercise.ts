import assert from 'node:assert/strict';
import { storedBindPose } from '../../shared/animation/bind-pose.js';
import type { ModelFile } from '../../shared/asset/asset.js';
import { extractMaterials } from '../../shared/asset/materials.js';
import { runChecks } from '../../shared/checks/run-checks.js';
import { applyPatch, type RigPatch } from '../../shared/edit/patch.js';
import { InputError } from '../../shared/errors.js';
import { rangeOfMotionClip } from '../../shared/humanoid/range-of-motion.js';
import { summarise } from '../../shared/inspect/summary.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import { isCurveFile } from '../../shared/io/formats.js';
import { openFile } from '../../shared/io/open.js';
import { exportModel, writeBack } from '../../shared/io/save.js';
import type { OpenedFile, Rig } from '../../shared/rig/rig.js';
import { posedBounds } from '../../shared/skin/skin.js';
import { createView, poseView } from '../../shared/skin/view.js';
import { otherTracks, otherWeights } from '../fixtures/fbx-edits.js';
import { memoryFile } from '../fixtures/load.js';
import { vrmWithFace } from '../fixtures/vrma.js';
import { GLB } from './seeds.js';
import { STORED } from './stored.js';

const character = await openFile(memoryFile('tube.glb', GLB));
const humanoid = await openFile(memoryFile('face.vrm', vrmWithFace().toGlb()));

/** The wording of errors that no code meant to throw. */
const UNFORESEEN =
  /The file is damaged \(|failed on this file|Cannot read properties|is not a function|is not iterable/;

/** How far an input is taken, if it opens. */
export interface Depth {
  /** Adds what `check`, `convert` and the window do. */
  readonly check?: boolean;
  /** Writes these edits back into an FBX. */
  readonly edits?: readonly Edit[];
}

export type Edit = (rig: Rig) => RigPatch | null;
export const EDITS: readonly Edit[] = [otherWeights, otherTracks, () => ({ rewound: [0] }), () => null];

/** What an input has been through. One that was refused has been through nothing. */
export type Stage = 'opened' | 'written' | 'checked';

/** Reads and poses a file as `info` and `pose` do. Throws on anything but a result or a clear refusal. */
export async function exercise(file: ModelFile, { check, edits = [] }: Depth = {}): Promise<Stage[]> {
  const stages: Stage[] = [];
  try {
    if (Object.hasOwn(STORED, file.name)) {
      await STORED[file.name].read(new TextDecoder().decode(file.bytes));
      return ['opened'];
    }
    const opened = await openFile(file);
    const forHumanoid = opened.rig.clips[0]?.muscles || file.name.endsWith('.vrma');
    const isClip = isCurveFile(file) && !file.name.endsWith('.curves');
    const base = forHumanoid ? humanoid : isClip ? character : null;
    const { asset, rig } = base ? { asset: base.asset, rig: await attachClips(base.rig, file) } : opened;
    for (const notice of rig.notices) assert.doesNotMatch(notice, UNFORESEEN);
    for (const { geometry } of rig.parts) assert.ok(geometry.indices.every((vertex) => vertex < geometry.vertexCount));
    // What a clip is attached to is sound, and the same each time.
    if (!base || check) summarise(rig);
    if (!base) await extractMaterials(asset);
    const view = createView(rig);
    for (const clip of rig.clips) poseView(view, clip, 0.4);
    posedBounds(view);
    stages.push('opened');

    if (rig.source.format === 'fbx' && edits.length > 0) {
      for (const edit of edits) await writeEdit(file, opened, edit(rig));
      stages.push('written');
    }
    if (!check) return stages;
    storedBindPose(rig);
    poseView(view, rangeOfMotionClip(rig), 0.4);
    const { findings, skipped } = await runChecks({ asset, rig });
    for (const { rule, reason } of skipped) assert.doesNotMatch(`${rule}: ${reason}`, UNFORESEEN);
    for (const { message } of findings) assert.doesNotMatch(message, /\[object Object\]/);
    stages.push('checked');
    await exportModel(asset, rig, 'out.glb');
    if (!isCurveFile(file)) await attachClips(rig, file);
  } catch (error) {
    if (!(error instanceof InputError) || UNFORESEEN.test(error.message)) throw error.cause ?? error;
  }
  return stages;
}

/** An edit may be refused, but the writer must never make a file that cannot be read. */
async function writeEdit(file: ModelFile, opened: OpenedFile, patch: RigPatch | null): Promise<void> {
  if (!patch) return assert.deepEqual((await writeBack(file, opened.rig, 'out.fbx')).bytes, new Uint8Array(file.bytes));
  const { rig } = await applyPatch(opened, patch);
  await writeBack(file, rig, 'out.fbx').catch((error) => {
    if (!(error instanceof InputError)) throw error;
    assert.match(error.message, /cannot be written back/);
  });
}
