export type Interpolation = 'step' | 'linear' | 'slerp' | 'cubic';

/** What a curve does outside its keys. */
export type Wrap = 'clamp' | 'loop' | 'ping-pong';

/** Keys in flat arrays, `width` numbers a key. Plain data, so that it crosses threads. */
export interface Curve {
  /** `slerp` needs a width of 4. */
  readonly interpolation: Interpolation;
  readonly width: number;
  /** Seconds. To be evaluated, a curve must have them finite and in order: see `playable`. */
  readonly times: Float32Array;
  readonly values: Float32Array;
  /** Change per second arriving at and leaving each key. Empty unless the curve is cubic. */
  readonly inTangents: Float32Array;
  readonly outTangents: Float32Array;
  /** Both are `clamp` when absent. */
  readonly preWrap?: Wrap;
  readonly postWrap?: Wrap;
  /**
   * One a key, in Unity's bit layout: see keys.ts. Only a curve that has them, which is cubic and of width 1, may
   * mark a step with an infinite tangent. In any other, such a tangent is a flaw.
   */
  readonly tangentModes?: Uint16Array;
  /** The length of each key's handles, as a fraction of the segment's time. Absent when all are a third. */
  readonly weights?: Weights;
}

export interface Weights {
  /** One a key: IN_WEIGHTED and OUT_WEIGHTED bits. A side without its bit spans a third, whatever is stored. */
  readonly modes: Uint8Array;
  readonly in: Float32Array;
  readonly out: Float32Array;
}

export const IN_WEIGHTED = 1;
export const OUT_WEIGHTED = 2;

export const NO_TANGENTS: Float32Array = new Float32Array(0);

/**
 * The curve as it plays: stably sorted by time, without keys whose time or value is not finite, and with such
 * tangents flat unless they mark steps. A valid curve is returned itself.
 */
export function playable(curve: Curve): Curve {
  const { times, values, width, inTangents, outTangents, tangentModes } = curve;
  const isUsable = (tangent: number): boolean => (tangentModes ? !Number.isNaN(tangent) : Number.isFinite(tangent));
  const usable = (tangents: Float32Array): boolean =>
    tangentModes ? !tangents.includes(Number.NaN) : allFinite(tangents);
  if (isSorted(times) && allFinite(times) && allFinite(values) && usable(inTangents) && usable(outTangents))
    return curve;
  const keys = [...times.keys()]
    .filter((key) => Number.isFinite(times[key]) && allFinite(values.subarray(key * width, (key + 1) * width)))
    .sort((a, b) => times[a] - times[b]);
  const picked = pickKeys(
    curve,
    keys,
    keys.map((key) => times[key]),
  );
  for (const numbers of [picked.inTangents, picked.outTangents, picked.weights?.in, picked.weights?.out]) {
    numbers?.set(numbers.map((number) => (isUsable(number) ? number : 0)));
  }
  return picked;
}

/** The curve made of these of its keys, each as often as it is named, at these times. */
export function pickKeys(curve: Curve, keys: readonly number[], times: readonly number[]): Curve {
  const { width, tangentModes, weights } = curve;
  const pick = (from: Float32Array, size: number): Float32Array =>
    Float32Array.from({ length: from.length > 0 ? keys.length * size : 0 }, (_, i) => {
      return from[keys[Math.floor(i / size)] * size + (i % size)];
    });
  return {
    ...curve,
    times: Float32Array.from(times),
    values: pick(curve.values, width),
    inTangents: pick(curve.inTangents, width),
    outTangents: pick(curve.outTangents, width),
    ...(tangentModes && { tangentModes: Uint16Array.from(keys, (key) => tangentModes[key]) }),
    ...(weights && {
      weights: {
        modes: Uint8Array.from(keys, (key) => weights.modes[key]),
        in: pick(weights.in, 1),
        out: pick(weights.out, 1),
      },
    }),
  };
}

function isSorted(times: Float32Array): boolean {
  for (let key = 1; key < times.length; key++) if (times[key] < times[key - 1]) return false;
  return true;
}

function allFinite(numbers: Float32Array): boolean {
  for (let i = 0; i < numbers.length; i++) if (!Number.isFinite(numbers[i])) return false;
  return true;
}

/** Passes each key's value and tangents through a linear map, which works in place, and shifts the values. */
export function mapCurve(curve: Curve, linear: (value: number[]) => unknown, shift: ArrayLike<number> = []): Curve {
  const { width } = curve;
  const value = new Array<number>(width);
  const convert = (from: Float32Array, by: ArrayLike<number>): Float32Array => {
    const to = new Float32Array(from.length);
    for (let at = 0; at < from.length; at += width) {
      for (let i = 0; i < width; i++) value[i] = from[at + i];
      linear(value);
      for (let i = 0; i < width; i++) to[at + i] = value[i] + (by[i] ?? 0);
    }
    return to;
  };
  return {
    ...curve,
    values: convert(curve.values, shift),
    inTangents: convert(curve.inTangents, []),
    outTangents: convert(curve.outTangents, []),
  };
}

/** The curve with its values and tangents multiplied. Steps stay steps. */
export function scaleCurve(curve: Curve, factor: number): Curve {
  if (factor === 1) return curve;
  const scale = (numbers: Float32Array): Float32Array =>
    numbers.map((number) => (Number.isFinite(number) ? number * factor : number));
  const { values, inTangents, outTangents } = curve;
  return { ...curve, values: scale(values), inTangents: scale(inTangents), outTangents: scale(outTangents) };
}

/** One component of a wide curve. That of a `slerp` curve passes through the same keys, in straight lines. */
export function componentOf(curve: Curve, component: number): Curve {
  const { width, interpolation } = curve;
  if (width === 1) return curve;
  const pick = (from: Float32Array): Float32Array => {
    const picked = new Float32Array(from.length / width);
    for (let key = 0; key < picked.length; key++) picked[key] = from[key * width + component];
    return picked;
  };
  return {
    ...curve,
    interpolation: interpolation === 'slerp' ? 'linear' : interpolation,
    width: 1,
    values: pick(curve.values),
    inTangents: pick(curve.inTangents),
    outTangents: pick(curve.outTangents),
  };
}

/** `lists` are the times and the values, then for a cubic curve the in and out tangents. */
export function createCurve(interpolation: Interpolation, width: number, lists: readonly (readonly number[])[]): Curve {
  const [times, values, ...tangents] = lists.map((numbers) => new Float32Array(numbers));
  const [inTangents, outTangents] = interpolation === 'cubic' ? tangents : [NO_TANGENTS, NO_TANGENTS];
  return { interpolation, width, times, values, inTangents, outTangents };
}

/** Stands in a track for a component that is not animated. */
export const EMPTY_CURVE: Curve = createCurve('cubic', 1, [[], [], [], []]);

/** Whether one vector curve can repeat as these components do: it has one pair of wrap modes, and one period. */
export function repeatAlike(components: readonly Curve[]): boolean {
  const repetitions = components.map(({ times, preWrap = 'clamp', postWrap = 'clamp' }) =>
    preWrap === 'clamp' && postWrap === 'clamp' ? '' : [preWrap, postWrap, times[0], times.at(-1)].join(),
  );
  return new Set(repetitions).size === 1;
}

/** Every key has the same value, and no tangent leads away from it. */
export function holdsOneValue({ width, values, inTangents, outTangents }: Curve): boolean {
  for (let at = width; at < values.length; at++) if (values[at] !== values[at - width]) return false;
  for (let at = 0; at < inTangents.length; at++) if (inTangents[at] !== 0 || outTangents[at] !== 0) return false;
  return true;
}
