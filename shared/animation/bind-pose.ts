// The pose that the inverse bind matrices undo.
//
// An inverse bind matrix places its joint in mesh space, and glTF does not say where that space lies in the world:
// exporters fold in an up axis, a unit or a quantisation. So the mesh is first placed by one matrix a skin.

import type { mat4 } from 'gl-matrix';
import { groupBy } from '../groups.js';
import { inverseOrIdentity, product, worldAt } from '../math/space.js';
import {
  composeMatrix,
  decomposeMatrix,
  determinantAt,
  IDENTITY_MATRIX,
  matrixAt,
  multiplyAffine,
  TRANSFORM_SIZE,
} from '../math/transform.js';
import { placesInOrder } from '../rig/hierarchy.js';
import type { Part, Rig } from '../rig/rig.js';
import type { Pose } from './pose.js';
import { createPose } from './pose.js';

export interface BindPose extends Pose {
  /** By skin: the matrix from mesh space to world space. */
  readonly meshWorlds: readonly Float64Array[];
  /** By node: 1 if an inverse bind matrix places it. */
  readonly listed: Uint8Array;
}

/** Nodes outside every skin, and joints whose matrix cannot be inverted, keep their rest transform. */
export function storedBindPose(rig: Rig): BindPose {
  const pose = createPose(rig);
  const { order, parents } = rig.nodes;
  const ranks = placesInOrder(rig);

  const partsBySkin = groupBy(rig.parts, (part) => part.skin);

  const worn = new Set(rig.source.pieces?.flatMap(({ skins }) => skins.map(({ skin }) => skin)));
  const precedence = (a: number, b: number): number =>
    Number(worn.has(a)) - Number(worn.has(b)) || rig.skins[b].joints.length - rig.skins[a].joints.length;
  // The body's longest list first: the others then lie where the joints that they share with it were put.
  const bindWorlds = new Map<number, Float64Array>();
  const meshWorlds = rig.skins.map((): Float64Array => IDENTITY_MATRIX);
  for (const skin of [...rig.skins.keys()].sort(precedence)) {
    const { joints, inverseBinds } = rig.skins[skin];
    const usable = [...joints.keys()]
      .filter((slot) => isInvertible(matrixAt(inverseBinds, slot)))
      .sort((a, b) => ranks[joints[a]] - ranks[joints[b]]);
    if (usable.length === 0) continue;
    const shared = usable.filter((slot) => bindWorlds.has(joints[slot]));
    const placings = (shared.length > 0 ? shared : usable).map((slot) =>
      product(bindWorlds.get(joints[slot]) ?? matrixAt(pose.worlds, joints[slot]), matrixAt(inverseBinds, slot)),
    );
    const parts = partsBySkin.get(skin) ?? [];
    const placing = placeMesh(placings, worldAt(pose.worlds, parts.at(0)?.node ?? -1), reachOf(parts));
    meshWorlds[skin] = Float64Array.from(placing);
    for (const slot of usable) {
      if (!bindWorlds.has(joints[slot]))
        bindWorlds.set(joints[slot], product(placing, inverseOrIdentity(matrixAt(inverseBinds, slot))));
    }
  }

  for (const node of order) {
    const parent = worldAt(pose.worlds, parents[node]);
    const world = bindWorlds.get(node);
    if (world && isInvertible(parent))
      pose.locals.set(decomposeMatrix(product(inverseOrIdentity(parent), world)), node * TRANSFORM_SIZE);
    composeMatrix(pose.locals, node * TRANSFORM_SIZE, pose.worlds, node * 16);
    multiplyAffine(parent, 0, pose.worlds, node * 16, pose.worlds, node * 16);
  }
  return { ...pose, meshWorlds, listed: new Uint8Array(order.length).map((_, node) => Number(bindWorlds.has(node))) };
}

/**
 * `placings` holds, for each joint from the top of the skeleton down, where it alone would put the mesh. Most agree
 * unless the rest pose is posed; then the mesh stands on its node or at the origin, if the top joint is near that.
 */
function placeMesh(placings: readonly mat4[], meshNodeWorld: mat4, reach: number): mat4 {
  const agree = (a: mat4, b: mat4): boolean => {
    const offset = Math.hypot(a[12] - b[12], a[13] - b[13], a[14] - b[14]);
    return linearGap(a, b) < 1e-3 && offset <= 1e-3 * reach * Math.hypot(a[0], a[1], a[2]);
  };
  // Boyer and Moore's vote finds the only possible majority in one pass.
  let [leader, lead] = [placings[0], 0];
  for (const placing of placings) {
    if (lead === 0) leader = placing;
    lead += agree(leader, placing) ? 1 : -1;
  }
  if (placings.filter((placing) => agree(leader, placing)).length > placings.length / 2) return leader;
  return [meshNodeWorld, IDENTITY_MATRIX].find((candidate) => linearGap(candidate, placings[0]) < 0.6) ?? placings[0];
}

/** How different two matrices' rotation and scale are, relative to the first. 0.6 is a turn of about 45°. */
function linearGap(a: mat4, b: mat4): number {
  const entries = [0, 1, 2, 4, 5, 6, 8, 9, 10];
  return Math.hypot(...entries.map((i) => a[i] - b[i])) / Math.hypot(...entries.map((i) => a[i]));
}

/** The largest coordinate of the parts' vertices, in mesh space. */
function reachOf(parts: readonly Part[]): number {
  let reach = 0;
  for (const part of parts) {
    for (const value of part.geometry.positions) if (Math.abs(value) > reach) reach = Math.abs(value);
  }
  return reach || 1;
}

const isInvertible = (m: Float32Array | Float64Array): boolean => m.every(Number.isFinite) && determinantAt(m, 0) !== 0;
