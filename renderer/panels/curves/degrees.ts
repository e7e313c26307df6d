// A quaternion's four curves as three angles, and edits of those angles as edits of the four.
import { type EulerOrder, eulerToQuaternion, quaternionToEuler } from '../../../shared/animation/euler.js';
import { type Curve, EMPTY_CURVE } from '../../../shared/curve/curve.js';
import { valueAt } from '../../../shared/curve/evaluate.js';
import { isStep, type Key, keyAt } from '../../../shared/curve/keys.js';
import { type CurveOperation, editCurve } from '../../../shared/curve/operations.js';
import { countBefore, limitSeparateKeys, type Shape } from './sheet.js';

export interface Rotation {
  /** X, y, z and w, each with at least one key. */
  readonly curves: readonly Curve[];
  readonly order: EulerOrder;
}

const SIDES = ['in', 'out'] as const;
/** Samples between keys, at most, in all and in one segment. */
const [MOST_SAMPLES, MOST_A_SEGMENT] = [3000, 32];
/** How far a slope is followed to find the slope that it implies, in quaternion units or degrees. */
const NUDGE = 1e-5;

/** A looping curve would give its first value at its last key. */
const clamped = (curve: Curve): Curve => ({ ...curve, preWrap: 'clamp', postWrap: 'clamp' });

const remembered = new WeakMap<Curve, { rotation: Rotation; shapes: Shape[] }>();

/** The x, y and z angles. Each has a key wherever any of the four curves has one. */
export function angleShapes(rotation: Rotation): Shape[] {
  const { curves, order } = rotation;
  const known = remembered.get(curves[0]);
  if (known?.rotation.curves.every((curve, i) => curve === curves[i])) return known.shapes;
  const times = Float32Array.from(new Set(curves.flatMap((curve) => [...curve.times]))).sort();
  const { samples, keyPlaces } = samplesBetween(curves[0], times);
  const held = curves.map(clamped);
  const degrees = new Float32Array(samples.length * 3);
  // Each sample takes the angles nearest the last, so that they never jump by a turn.
  for (let at = 0, angles = [0, 0, 0]; at < samples.length; at++) {
    angles = quaternionToEuler(
      held.map((curve) => valueAt(curve, samples[at])),
      order,
      angles,
    );
    degrees.set(angles, at * 3);
  }
  const { preWrap, postWrap } = curves[0];
  const straight = { ...EMPTY_CURVE, interpolation: 'linear', preWrap, postWrap } as const;
  const anglesAt = (key: number): number[] => [...degrees.subarray(keyPlaces[key] * 3, keyPlaces[key] * 3 + 3)];
  const shapes = [0, 1, 2].map(
    (axis): Shape => ({
      curve: { ...straight, times, values: times.map((_, key) => degrees[keyPlaces[key] * 3 + axis]) },
      trace: { ...straight, times: samples, values: samples.map((_, at) => degrees[at * 3 + axis]) },
      keyAt: (key) => angleKey(rotation, times[key], anglesAt(key), axis),
    }),
  );
  remembered.set(curves[0], { rotation, shapes });
  return shapes;
}

/** Times that straight lines can join, and where the keys are among them. A step gets one just before its jump. */
function samplesBetween(curve: Curve, times: Float32Array): { samples: Float32Array; keyPlaces: number[] } {
  const count = Math.min(MOST_A_SEGMENT, Math.ceil(MOST_SAMPLES / times.length));
  const samples: number[] = [];
  const keyPlaces = Array.from(times, (time, key) => {
    const place = samples.push(time) - 1;
    const next = times[key + 1];
    if (next === undefined) return place;
    for (let i = 1; i < count; i++) samples.push(time + ((next - time) * i) / count);
    const after = countBefore(curve.times, next);
    if (after > 0 && isStep(keyAt(curve, after - 1), keyAt(curve, after)))
      samples.push(Math.max(samples[samples.length - 1], next - Math.max(Math.abs(next) * 2e-7, 1e-9)));
    return place;
  });
  return { samples: Float32Array.from(samples), keyPlaces };
}

const hasKeyAt = ({ times }: Curve, time: number): boolean => times[countBefore(times, time)] === time;

/** The curve, with a key at that time if it lacks one. */
const keyedAt = (curve: Curve, time: number): Curve =>
  hasKeyAt(curve, time) ? curve : editCurve(curve, { type: 'add', time });

/** The last key at a time that has one. */
function keyNumber({ times }: Curve, time: number): number {
  let key = countBefore(times, time);
  while (times[key + 1] === time) key++;
  return key;
}

/** The slopes of `map`'s results, when its arguments leave `from` at `slopes`. */
function slopesThrough(map: (of: number[]) => number[], from: number[], slopes: number[]): number[] {
  const step = NUDGE / Math.max(1, Math.hypot(...slopes));
  const [behind, ahead] = [-step, step].map((by) => map(from.map((value, i) => value + slopes[i] * by)));
  return ahead.map((value, i) => (value - behind[i]) / (2 * step));
}

function angleKey({ curves, order }: Rotation, time: number, angles: number[], axis: number): Key {
  const keys = curves.map((curve) => keyedAt(curve, time)).map((curve) => keyAt(curve, keyNumber(curve, time)));
  const quaternion = keys.map(({ value }) => value);
  const [inTangent, outTangent] = SIDES.map((side) => {
    const slopes = keys.map((key) => key[`${side}Tangent`]);
    if (!slopes.every(Number.isFinite)) return Number.POSITIVE_INFINITY;
    return slopesThrough((q) => quaternionToEuler(q, order, angles), quaternion, slopes)[axis];
  });
  return { ...keys[0], value: angles[axis], inTangent, outTangent, broken: keys.some((key) => key.broken) };
}

export interface AngleEdit {
  readonly axis: number;
  readonly operation: CurveOperation;
}

/** A key's angles and their slopes, as they should become. */
interface Turn {
  readonly angles: number[];
  in: number[];
  out: number[];
  /** The sides whose handles were set, whatever their modes. */
  readonly freed: Set<'in' | 'out'>;
}

/** For each of the four curves, the operations that make those edits. Keys of one time act together. */
export function quaternionOperations(rotation: Rotation, edits: readonly AngleEdit[]): CurveOperation[][] {
  const shapes = angleShapes(rotation);
  const { times } = shapes[0].curve;
  const turns = turnsOf(shapes, edits);
  const touched = new Set(
    edits
      .flatMap(({ operation: op }) => ('keys' in op ? op.keys : 'key' in op ? [op.key] : []))
      .map((key) => times[key]),
  );
  // The axes ask for the same thing but for their values, which the turns carry.
  const shared = edits.filter(({ axis }) => axis === edits[0].axis).map(({ operation }) => operation);
  return rotation.curves.map((original, component) => {
    const missing = [...touched].filter((time) => !hasKeyAt(original, time));
    const operations: CurveOperation[] = missing.map((time) => ({ type: 'add', time }));
    const curve = operations.reduce(editCurve, original);
    const keys = [...curve.times.keys()].filter((key) => touched.has(curve.times[key]));
    const later: CurveOperation[] = [];
    for (const operation of shared) {
      if (operation.type === 'add') later.push({ type: 'add', time: operation.time });
      else if (operation.type === 'wrap') later.push(operation);
      else if (operation.type === 'move') later.push(...(operation.time ? [{ ...operation, keys, value: 0 }] : []));
      else if (operation.type !== 'tangent') later.push({ ...operation, keys });
      else if (operation.weight !== undefined)
        later.push({ type: 'weight', keys, side: operation.side, weight: operation.weight });
    }
    const breaking = shared.some((operation) => operation.type === 'break' && operation.broken);
    for (const [key, turn] of turns) {
      const before = shapes.map((shape) => shape.curve.values[key]);
      const broken = breaking || shapes[0].keyAt(key).broken;
      operations.push(...turnOperations(rotation, curve, component, times[key], before, turn, broken));
    }
    return [...operations, ...later];
  });
}

function turnsOf(shapes: readonly Shape[], edits: readonly AngleEdit[]): Map<number, Turn> {
  const turns = new Map<number, Turn>();
  const turnAt = (key: number): Turn => {
    let turn = turns.get(key);
    if (turn) return turn;
    limitSeparateKeys(shapes[0].curve, turns.size + 1, 'moved in degrees at once');
    const keys = shapes.map((shape) => shape.keyAt(key));
    const [ins, outs] = SIDES.map((side) => keys.map((each) => each[`${side}Tangent`]));
    turn = { angles: keys.map(({ value }) => value), in: ins, out: outs, freed: new Set() };
    turns.set(key, turn);
    return turn;
  };
  const breaking = edits.some(({ operation }) => operation.type === 'break' && operation.broken);
  for (const { axis, operation } of edits) {
    if (operation.type === 'move' && operation.value !== 0)
      for (const key of operation.keys) turnAt(key).angles[axis] += operation.value;
    if (operation.type !== 'tangent') continue;
    const turn = turnAt(operation.key);
    for (const side of breaking || shapes[axis].keyAt(operation.key).broken ? [operation.side] : SIDES) {
      turn[side] = turn[side].map((slope, i) => (i === axis ? operation.tangent : Number.isFinite(slope) ? slope : 0));
      turn.freed.add(side);
    }
  }
  return turns;
}

function turnOperations(
  { curves, order }: Rotation,
  curve: Curve,
  component: number,
  time: number,
  before: number[],
  turn: Turn,
  broken: boolean,
): CurveOperation[] {
  const unit = (angles: number[]): number[] => {
    const quaternion = new Float64Array(4);
    eulerToQuaternion(Float64Array.from(angles), order, quaternion, 0);
    return [...quaternion];
  };
  // The stored quaternion may be the negative of the angles' own, or not of unit length. It stays so.
  const factor = unit(before).reduce((sum, part, i) => sum + part * valueAt(clamped(curves[i]), time), 0);
  const key = keyNumber(curve, time);
  const stored = keyAt(curve, key);
  const operations: CurveOperation[] = [];
  if (turn.angles.some((angle, axis) => angle !== before[axis]))
    operations.push({
      type: 'move',
      keys: [key],
      time: 0,
      value: factor * unit(turn.angles)[component] - stored.value,
    });
  const sides = SIDES.filter(
    (side) => turn.freed.has(side) || (stored[`${side}Mode`] === 'free' && turn[side].every(Number.isFinite)),
  );
  if (broken && !stored.broken && sides.length > 0) operations.push({ type: 'break', keys: [key], broken });
  for (const side of broken ? sides : sides.slice(0, 1))
    operations.push({
      type: 'tangent',
      key,
      side,
      tangent: factor * slopesThrough(unit, turn.angles, turn[side])[component],
    });
  return operations;
}
