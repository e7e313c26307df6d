import assert from 'node:assert/strict';
import { storedBindPose } from '../../shared/animation/bind-pose.js';
import type { ModelFile } from '../../shared/asset/asset.js';
import { extractMaterials } from '../../shared/asset/materials.js';
import { runChecks } from '../../shared/checks/run-checks.js';
import { applyPatch } from '../../shared/edit/patch.js';
import { InputError } from '../../shared/errors.js';
import { rangeOfMotionClip } from '../../shared/humanoid/range-of-motion.js';
import { summarise } from '../../shared/inspect/summary.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import { isCurveFile } from '../../shared/io/formats.js';
import { openFile } from '../../shared/io/open.js';
import { exportModel, writeBack } from '../../shared/io/save.js';
import type { OpenedFile } from '../../shared/rig/rig.js';
import { posedBounds } from '../../shared/skin/skin.js';
import { createView, poseView } from '../../shared/skin/view.js';
import { otherTracks, otherWeights } from '../fixtures/fbx-edits.js';
import { memoryFile } from '../fixtures/load.js';
import { vrmWithFace } from '../fixtures/vrma.js';
import { GLB } from './seeds.js';

const character = await openFile(memoryFile('tube.glb', GLB));
const humanoid = await openFile(memoryFile('face.vrm', vrmWithFace().toGlb()));

/** The wording of errors that no code meant to throw. */
const UNFORESEEN =
  /The file is damaged \(|failed on this file|Cannot read properties|is not a function|is not iterable/;

/**
 * Reads and poses a file as `info` and `pose` do; `deep` adds what `check`, `convert` and the window do. Returns whether
 * the file opened, and throws on anything but a result or a clear refusal.
 */
export async function exercise(file: ModelFile, deep: boolean): Promise<boolean> {
  try {
    const opened = await openFile(file);
    const forHumanoid = opened.rig.clips[0]?.muscles || file.name.endsWith('.vrma');
    const base = forHumanoid ? humanoid : isCurveFile(file) ? character : null;
    const { asset, rig } = base ? { asset: base.asset, rig: await attachClips(base.rig, file) } : opened;
    for (const notice of rig.notices) assert.doesNotMatch(notice, UNFORESEEN);
    for (const { geometry } of rig.parts) assert.ok(geometry.indices.every((vertex) => vertex < geometry.vertexCount));
    summarise(rig);
    await extractMaterials(asset);
    const view = createView(rig);
    for (const clip of rig.clips) poseView(view, clip, 0.4);
    posedBounds(view);
    if (!deep) return true;

    storedBindPose(rig);
    poseView(view, rangeOfMotionClip(rig), 0.4);
    const { findings, skipped } = await runChecks({ asset, rig });
    for (const { rule, reason } of skipped) assert.doesNotMatch(`${rule}: ${reason}`, UNFORESEEN);
    for (const { message } of findings) assert.doesNotMatch(message, /\[object Object\]/);
    await exportModel(asset, rig, 'out.glb');
    if (!isCurveFile(file)) await attachClips(rig, file);
    if (rig.source.format === 'fbx') await writeEdits(file, opened);
    return true;
  } catch (error) {
    if (error instanceof InputError && !UNFORESEEN.test(error.message)) return false;
    throw error.cause ?? error;
  }
}

/** An edit may be refused, but the writer must never make a file that cannot be read. */
async function writeEdits(file: ModelFile, opened: OpenedFile): Promise<void> {
  assert.deepEqual((await writeBack(file, opened.rig, 'out.fbx')).bytes, new Uint8Array(file.bytes));
  for (const patch of [otherWeights(opened.rig), otherTracks(opened.rig), { rewound: [0] }]) {
    const { rig } = await applyPatch(opened, patch);
    await writeBack(file, rig, 'out.fbx').catch((error) => {
      if (!(error instanceof InputError)) throw error;
      assert.match(error.message, /cannot be written back/);
    });
  }
}
