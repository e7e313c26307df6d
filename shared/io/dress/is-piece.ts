// Tells a garment from another character, for a file that is dropped on one.

import { createPose } from '../../animation/pose.js';
import { InputError } from '../../errors.js';
import { sumBy } from '../../groups.js';
import { type Bounds, diagonalOf } from '../../math/bounds.js';
import { originAt } from '../../math/space.js';
import { jointNodesOf } from '../../rig/hierarchy.js';
import type { OpenedFile } from '../../rig/rig.js';
import { withoutMeshes } from '../../rig/shown-meshes.js';
import { weightByNode } from '../../rig/skeleton.js';
import { posedBounds } from '../../skin/skin.js';
import { createView } from '../../skin/view.js';
import { dress } from './dress.js';

/** Another character encloses all of the body's joints. A garment leaves out those that carry this share of its skin. */
const MIN_BARE = 0.05;
/** As a fraction of the body's size: a joint this near to a mesh's bounds is in them. */
const MARGIN = 0.01;

/**
 * Whether the file is skinned to this skeleton and covers only part of it. A later export of the body is no piece, nor
 * is another character on its skeleton. A mesh without weights could be anything.
 */
export async function isPieceFor(body: OpenedFile, file: OpenedFile): Promise<boolean> {
  if (file.rig.name === body.rig.name || file.rig.skins.length === 0) return false;
  const dressed = await dress(body, file).catch((error: unknown) => {
    if (error instanceof InputError) return null;
    throw error;
  });
  if (!dressed) return false;
  const [ours, theirs] = [body.rig, withoutMeshes(dressed.rig, [...body.rig.nodes.order])].map((rig) =>
    posedBounds(createView(rig)),
  );
  const encloses = ({ min, max }: Bounds, point: readonly number[], margin: number): boolean =>
    point.every((value, axis) => Math.max(min[axis] - value, value - max[axis]) <= margin * diagonalOf(ours));

  const [{ worlds }, weights] = [createPose(body.rig), weightByNode(body.rig)];
  const joints = [...weights.keys()].filter((node) => weights[node] > 0 && encloses(ours, originAt(worlds, node), 0));
  const bare = joints.filter((node) => !encloses(theirs, originAt(worlds, node), MARGIN));
  const weightOf = (nodes: readonly number[]): number => sumBy(nodes, (node) => weights[node]);
  if (weightOf(bare) <= MIN_BARE * weightOf(joints)) return false;

  const listed = jointNodesOf({ ...dressed.rig, skins: dressed.rig.skins.slice(body.rig.skins.length) });
  const shared = [...listed].filter((node) => node < body.rig.nodes.count);
  return shared.length > Math.min(listed.size, jointNodesOf(body.rig).size) / 2;
}
