// Converts a clip from one file's skeleton to the same skeleton in another file, whose units and root axes may differ.
// Each matched node gets: world(to) = placement × world(from) × frame, where `frame` rotates and scales its own axes.
import { mat3, mat4, quat, vec3 } from 'gl-matrix';
import { createPose } from '../animation/pose.js';
import { type Curve, mapCurve } from '../curve/curve.js';
import { degreesBetween } from '../math/euler.js';
import { inverseOrIdentity, originAt, product, scaleAt, worldAt } from '../math/space.js';
import { identityMatrix, rotationOf } from '../math/transform.js';
import { jointNodesOf, nearestAbove, withAncestors, withDescendants } from '../rig/hierarchy.js';
import type { Rig } from '../rig/rig.js';
import { medianRatio, sizeRatioOf } from './size-ratio.js';

/** local(to) = before × local(from) × after. */
export interface LocalConversion {
  readonly before: mat4;
  readonly after: mat4;
}

const similarity = (rotation: quat, size: number): mat4 =>
  mat4.fromRotationTranslationScale(identityMatrix(), rotation, [0, 0, 0], [size, size, size]);
const degreesApart = (a: mat4, b: mat4): number => degreesBetween(rotationOf(a), rotationOf(b));
const NO_ROTATION: quat = [0, 0, 0, 1];

/** No pose twists a joint this many degrees about its bone. Two files that differ by more differ in the joint's roll. */
const MAX_TWIST = 150;

/** How far a rotation turns about an axis, from 0 to 180. */
function degreesAbout(axis: vec3, [x, y, z, w]: quat): number {
  const along = vec3.dot([x, y, z], vec3.normalize([], axis));
  return (Math.atan2(Math.abs(along), Math.abs(w)) * 360) / Math.PI;
}

export interface SpaceConversion {
  /** By node of `from`. */
  readonly changes: Map<number, LocalConversion>;
  /** False when the joints' axes differ and so do the rest poses, which leaves nothing to line them up by. */
  readonly fits: boolean;
}

/**
 * `matches` gives each node of `from` its node in `to`, or a negative number. `otherAxes` is for a caller that knows
 * the rest poses to be one, so that any difference between them is in the joints' axes.
 */
export function convertSpace(from: Rig, to: Rig, matches: Int32Array, otherAxes: boolean): SpaceConversion {
  const [fromWorld, toWorld] = [from, to].map((rig) => {
    const { worlds } = createPose(rig);
    return (node: number): mat4 => worldAt(worlds, node);
  });
  const matched = [...from.nodes.order].filter((node) => matches[node] >= 0);
  // The nearest matched ancestor. What lies between it and the node stays at rest, in both files.
  const anchors = nearestAbove(from, (node) => matches[node] >= 0);
  const armatures = armatureNodes(to);
  const joints = jointNodesOf(to);
  const inSkeleton = matched.filter((node) => joints.has(matches[node]));
  const measured = inSkeleton.length > 0 ? inSkeleton : matched;

  const offset = (world: (node: number) => mat4, node: number, anchor: number): vec3 =>
    vec3.subtract([0, 0, 0], originAt(world(node)), originAt(world(anchor)));
  const bones = measured
    .filter((node) => anchors[node] >= 0 && !armatures.has(matches[anchors[node]]))
    .map((node) => ({
      node,
      anchor: anchors[node],
      before: offset(fromWorld, node, anchors[node]),
      after: offset(toWorld, matches[node], matches[anchors[node]]),
    }))
    .filter(({ before, after }) => Math.min(vec3.length(before), vec3.length(after)) > 1e-7);

  // An exporter may have rotated every joint's axes, such as to point Y down the bone. One rest pose then shows how.
  const fractionApart = (degrees: number, pairs: vec3[][]): number =>
    pairs.filter(([a, b]) => vec3.angle(a, b) > (degrees * Math.PI) / 180).length / (pairs.length || 1);
  const inAxesOf = (world: mat4, bone: vec3): vec3 =>
    vec3.transformQuat([0, 0, 0], bone, quat.conjugate([], rotationOf(world)));
  const inJointAxes = bones.map(({ anchor, before, after }) => [
    inAxesOf(fromWorld(anchor), before),
    inAxesOf(toWorld(matches[anchor]), after),
  ]);
  const inWorld = bones.map(({ before, after }) => [before, after]);
  const sameRest = bones.length > 0 && fractionApart(2, inWorld) <= 0.05;
  const rolledJoints = bones.flatMap(({ anchor }, at) => {
    if (anchors[anchor] < 0) return [];
    const turnOf = (world: (node: number) => mat4, above: number, node: number): quat =>
      rotationOf(product(inverseOrIdentity(world(above)), world(node)));
    const ours = turnOf(fromWorld, anchors[anchor], anchor);
    const theirs = turnOf(toWorld, matches[anchors[anchor]], matches[anchor]);
    return degreesAbout(inJointAxes[at][0], quat.multiply([], quat.conjugate([], ours), theirs)) > MAX_TWIST
      ? anchor
      : [];
  });
  // One alone may be a wheel, or hips that face the other way.
  const rolled = new Set(rolledJoints).size > 1;
  const rotatedAxes = otherAxes || (sameRest && (rolled || fractionApart(20, inJointAxes) > 0.1));
  const fits = rotatedAxes || (!rolled && fractionApart(30, inJointAxes) <= 0.5);

  const sizeRatio = sizeRatioOf(
    bones.map((bone, at) => ({
      ...bone,
      standing: vec3.transformQuat([0, 0, 0], inJointAxes[at][0], rotationOf(toWorld(matches[bone.anchor]))),
      heights: [originAt(fromWorld(bone.node))[1], originAt(toWorld(matches[bone.node]))[1]],
    })),
  );
  const unitOf = (node: number): number => scaleAt(toWorld(matches[node])) / (sizeRatio * scaleAt(fromWorld(node)));
  const unit = medianRatio(measured.map(unitOf));

  // Both characters usually stand upright in their worlds. If instead the top joints agree only relative to their
  // parents, one file lacks the rotation that stands it up.
  let placement = similarity(NO_ROTATION, sizeRatio);
  const top = measured[0];
  if (top !== undefined && !rotatedAxes) {
    const parentToParent = product(
      toWorld(to.nodes.parents[matches[top]]),
      inverseOrIdentity(fromWorld(from.nodes.parents[top])),
    );
    const turned = similarity(rotationOf(parentToParent), sizeRatio);
    const angleError = (by: mat4): number =>
      measured
        .slice(0, 8)
        .reduce((sum, node) => sum + degreesApart(product(by, fromWorld(node)), toWorld(matches[node])), 0);
    if (angleError(turned) < angleError(placement) / 3) placement = turned;
  }

  const placed = (node: number): mat4 => product(placement, fromWorld(node));
  const angleErrorOf = (node: number): number => degreesApart(placed(node), toWorld(matches[node]));
  // Some exporters put the rotation on a root bone, and take it out again on the bones below.
  const topChild = matched.find((node) => anchors[node] === top);
  const rotatedRoot = topChild !== undefined && angleErrorOf(top) > 60 && angleErrorOf(topChild) < 30 ? top : -1;
  const frameOf = (node: number): mat4 =>
    armatures.has(matches[node]) || node === rotatedRoot || rotatedAxes
      ? similarity(
          rotationOf(product(inverseOrIdentity(placed(node)), toWorld(matches[node]))),
          medianRatio([unitOf(node)]),
        )
      : similarity(NO_ROTATION, unit);

  const changes = new Map(
    matched.map((node): [number, LocalConversion] => {
      const anchor = anchors[node];
      const [fromParent, toParent] = [from.nodes.parents[node], to.nodes.parents[matches[node]]];
      const gap = (world: (node: number) => mat4, above: number, below: number): mat4 =>
        above === below ? identityMatrix() : product(inverseOrIdentity(world(above)), world(below));
      const before =
        anchor < 0
          ? product(inverseOrIdentity(toWorld(toParent)), placed(fromParent))
          : [
              inverseOrIdentity(gap(toWorld, matches[anchor], toParent)),
              inverseOrIdentity(frameOf(anchor)),
              gap(fromWorld, anchor, fromParent),
            ].reduce(product);
      return [node, { before, after: frameOf(node) }];
    }),
  );
  return { changes, fits };
}

/** The nodes above the skeleton, such as an Armature. They are where exporters put units and axes. */
function armatureNodes(rig: Rig): Set<number> {
  const joints = jointNodesOf(rig);
  const [above, below] = [withAncestors(rig, joints), withDescendants(rig, joints)];
  return new Set(rig.nodes.order.filter((node) => above[node] && !below[node]));
}

/** Each property changes linearly, so keys and tangents convert exactly, without resampling. */
export function convertCurve(
  curve: Curve,
  property: 'translation' | 'rotation' | 'scale',
  { before, after }: LocalConversion,
): Curve {
  if (property === 'translation') {
    const linear = mat3.fromMat4([], before);
    return mapCurve(curve, (value) => vec3.transformMat3(value, value, linear), originAt(before));
  }
  const [first, last] = [rotationOf(before), rotationOf(after)];
  if (property === 'rotation') {
    return mapCurve(curve, (value) => quat.multiply(value, quat.multiply(value, first, value), last));
  }
  // A 90° rotation of the node's axes swaps its scales.
  const size = scaleAt(before) * scaleAt(after);
  const factors = Array.from(mat3.fromQuat([], quat.conjugate([], last)), (entry) => entry * entry * size);
  return mapCurve(curve, (value) => vec3.transformMat3(value, value, factors));
}
