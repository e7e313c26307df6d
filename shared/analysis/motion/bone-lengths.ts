// Bones that a clip keeps at another length than the skin was made for.
import { vec3 } from 'gl-matrix';
import { restValueOf } from '../../animation/pose.js';
import { sumBy } from '../../groups.js';
import { inverseOrIdentity, originAt, scaleAt, transformed, worldAt } from '../../math/space.js';
import type { Clip, Track } from '../../rig/clip.js';
import { isWithin } from '../../rig/skeleton.js';
import { cached, type RigAnalysis, restWorldsOf, skeletonOf } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { storedWeightsOf } from '../weights/flaws.js';
import { weightOf } from '../weights/weights.js';
import { type Body, bodyAboveOf, movesSkinOf } from './body.js';
import { keysOf } from './track-keys.js';

/** A bone within this ratio of its length passes for it. Squash and stretch goes farther, but comes back. */
const LENGTH_SLACK = 1.08;
/** As a fraction of the model's size: a shorter bone has no length to compare with. */
const MIN_BONE = 1e-3;
/** As a fraction of the model's size: the errors of all bones add up to this before the body looks another shape. */
const MIN_TOTAL_ERROR = 0.1;
/** Two joints share a vertex if each has this much of it. */
const MIN_SHARED_WEIGHT = 0.1;

export interface KeyedBone {
  readonly track: Track;
  /** Its length, midway between the least and the most that the clip gives it, over its length at rest. */
  readonly ratio: number;
  /** Metres by which it misses its length even where it is nearest. Zero for a bone that comes within the slack. */
  readonly error: number;
}

/** By node: how far it is from its parent in the bind pose, in its parent's units. */
const boundLengthsOf = cached((analysis): Float64Array => {
  const { worlds } = bindSpaceMeshOf(analysis);
  return Float64Array.from(analysis.rig.nodes.parents, (parent, node) =>
    vec3.length(transformed(inverseOrIdentity(worldAt(worlds, parent)), originAt(worlds, node))),
  );
});

/** The bones below the hips that have position keys and move skin. */
export function keyedBones(analysis: RigAnalysis, { hips }: Body, clip: Clip): KeyedBone[] {
  const { parents } = analysis.rig.nodes;
  const { size } = bindSpaceMeshOf(analysis);
  const [movesSkin, skeleton] = [movesSkinOf(analysis), skeletonOf(analysis)];
  const isBone = (node: number): boolean => node !== hips && movesSkin[node] === 1 && isWithin(skeleton, node, hips);
  return clip.tracks.flatMap((track) => {
    const { node, property } = track;
    if (property !== 'translation' || !isBone(node)) return [];
    const metresPerUnit = scaleAt(restWorldsOf(analysis), parents[node]);
    const rest = vec3.length(restValueOf(analysis.rig, track));
    const { times, values } = keysOf(analysis, track);
    if (times.length === 0 || !(rest * metresPerUnit > MIN_BONE * size)) return [];
    let [least, most] = [Infinity, 0];
    for (let at = 0; at < values.length; at += 3) {
      const length = Math.sqrt(values[at] ** 2 + values[at + 1] ** 2 + values[at + 2] ** 2);
      least = Math.min(least, length);
      most = Math.max(most, length);
    }
    const bound = boundLengthsOf(analysis)[node];
    const fits = [rest, bound].some((length) => least < length * LENGTH_SLACK && most > length / LENGTH_SLACK);
    const error = fits ? 0 : Math.max(least - rest, rest - most) * metresPerUnit;
    return { track, ratio: (least + most) / 2 / rest, error };
  });
}

/** By node: 1 if its skin blends into that of the joint above, so that moving it away pulls the skin. */
const joinedOf = cached((analysis): Uint8Array => {
  const weights = storedWeightsOf(analysis);
  const { starts, nodes, values } = weights;
  const above = bodyAboveOf(analysis);
  const joined = new Uint8Array(above.length);
  for (let vertex = 0; vertex < starts.length - 1; vertex++) {
    for (let at = starts[vertex]; at < starts[vertex + 1] && values[at] >= MIN_SHARED_WEIGHT; at++) {
      if (weightOf(weights, vertex, above[nodes[at]]) >= MIN_SHARED_WEIGHT) joined[nodes[at]] = 1;
    }
  }
  return joined;
});

/**
 * Those of the wrong length, if they change the body's shape. A prop or an IK foot may sit anywhere, so a bone counts
 * only if its skin is joined to the body, or if most of the body's bones are wrong with it.
 */
export function misshapenBones(analysis: RigAnalysis, body: Body, bones: readonly KeyedBone[]): KeyedBone[] {
  const wrong = bones.filter(({ error }) => error > 0);
  const counted =
    wrong.length * 2 > body.joints.length ? wrong : wrong.filter(({ track }) => joinedOf(analysis)[track.node]);
  return totalError(counted) > MIN_TOTAL_ERROR * bindSpaceMeshOf(analysis).size ? counted : [];
}

export const totalError = (bones: readonly KeyedBone[]): number => sumBy(bones, ({ error }) => error);
