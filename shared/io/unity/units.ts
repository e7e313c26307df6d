// The units of a Unity clip, which depend on import settings that are kept in the model's .meta file.
import { vec3 } from 'gl-matrix';
import { restValueOf } from '../../animation/pose.js';
import { valueAt } from '../../curve/evaluate.js';
import { maxOf } from '../../groups.js';
import type { NamedCurve } from '../../rig/clip.js';
import { jointNodesOf } from '../../rig/hierarchy.js';
import type { Rig } from '../../rig/rig.js';
import { isSameRatio, medianRatio, nearestPowerOfTen } from '../size-ratio.js';
import { type Importer, PERCENT } from './importer.js';
import { BLEND_SHAPE, nodeSpace } from './space.js';

/** A node's position at rest, and at each key of the clip, in the clip's units and the model's axes. */
interface Offset {
  readonly node: number;
  readonly rest: vec3;
  readonly keys: readonly vec3[];
}

/** A bone holds its place if it strays by less than this fraction of its length. */
const STEADY = 0.01;
/** An import scale turns no bone. One that points this far from its rest, in radians, is posed. */
const MAX_TURN = 0.02;
/** How far the bones of a character with other proportions may be from a round scale, as a fraction. */
const PROPORTIONS = 0.25;
/** A pose can stretch a left and a right bone alike, or a chain of two. More lengths than that are no accident. */
const PROVING_LENGTHS = 3;
/** A joint that rests nearer its parent than this fraction of the longest bone, as a root does, gives no measure. */
const MIN_OFFSET = 0.1;
/** Between metres and centimetres, with room for hips that crouch or jump. */
const OTHER_UNIT = 30;

const ratioOf = ({ rest, keys }: Offset): number => vec3.length(rest) / vec3.length(keys[0]);

/** The model's units for one of the clip's. `curvesOf` has the curves of each node that the clip binds to. */
export function inferLengthUnit(rig: Rig, curvesOf: ReadonlyMap<number, readonly NamedCurve[]>): number {
  const offsets = offsetsOf(rig, curvesOf).filter((offset) => ratioOf(offset) > 1e-6 && ratioOf(offset) < 1e6);
  const steady = offsets.filter(({ keys }) =>
    keys.every((key) => vec3.distance(key, keys[0]) < vec3.length(keys[0]) * STEADY),
  );
  const typical = medianRatio(steady.map(ratioOf));
  const isMost = (bones: readonly Offset[]): boolean => bones.length >= Math.max(2, steady.length / 2);

  // An import scale is the same for every bone.
  const scaled = steady.filter(
    (bone) => isSameRatio(ratioOf(bone), typical) && vec3.angle(bone.rest, bone.keys[0]) < MAX_TURN,
  );
  const lengths = new Set(scaled.map(({ rest }) => vec3.length(rest).toPrecision(3)));
  if (isMost(scaled) && lengths.size >= PROVING_LENGTHS) return typical;
  const round = nearestPowerOfTen(typical);
  if (isMost(steady.filter((bone) => Math.abs(ratioOf(bone) / round - 1) < PROPORTIONS))) return round;

  // Joints that move, such as the hips, tell only centimetres from metres.
  const joints = jointNodesOf(rig);
  const longest = maxOf([...joints], (node) => vec3.length(restValueOf(rig, { node, property: 'translation' })));
  const moving = offsets.filter(({ node, rest }) => joints.has(node) && vec3.length(rest) >= longest * MIN_OFFSET);
  if (moving.some(({ rest, keys }) => keys.some((key) => vec3.distance(key, rest) < vec3.length(rest) / 2))) return 1;
  const rough = medianRatio(moving.map(ratioOf));
  return rough > OTHER_UNIT ? 100 : rough < 1 / OTHER_UNIT ? 0.01 : 1;
}

function offsetsOf(rig: Rig, curvesOf: ReadonlyMap<number, readonly NamedCurve[]>): Offset[] {
  const inserted = new Set(rig.source.insertedNodes);
  return [...curvesOf].flatMap(([node, named]) => {
    const axes = [...'xyz'].flatMap(
      (axis) => named.find(({ property }) => property === `m_LocalPosition.${axis}`) ?? [],
    );
    if (axes.length < 3 || axes[0].curve.times.length === 0) return [];
    const maps = nodeSpace(rig, node, inserted).translation;
    const keys = Array.from(axes[0].curve.times, (time) => {
      const key: vec3 = [0, 0, 0];
      for (const [axis, { component, factor }] of maps.entries())
        key[component] = valueAt(axes[axis].curve, time) * factor;
      return key;
    });
    return { node, rest: restValueOf(rig, { node, property: 'translation' }), keys };
  });
}

/** Nobody drives a morph this many times past its whole shape, or past what the model's own clips do. */
const MAX_OVERDRIVE = 5;

/** The value of a whole blend shape: the importer's, unless the keys can only be percentages. */
export function inferMorphUnit(rig: Rig, { morphUnit }: Importer, curves: readonly NamedCurve[]): number {
  const peakOf = ({ values }: NamedCurve['curve']): number =>
    values.reduce((peak, value) => Math.max(peak, Math.abs(value)), 0);
  const own = rig.clips.flatMap(({ origin, tracks }) =>
    tracks.flatMap((track) => (origin === 'file' && track.property === 'weights' ? track.curves : [])),
  );
  const shapes = curves.filter(({ property }) => property.startsWith(BLEND_SHAPE)).map(({ curve }) => curve);
  return maxOf(shapes, peakOf) > MAX_OVERDRIVE * Math.max(1, maxOf(own, peakOf)) ? PERCENT : morphUnit;
}
