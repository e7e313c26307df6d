// Replaces a run of a curve's keys by copying arrays, so that a small edit of a long curve unpacks only a few keys.
import type { Curve, Weights } from './curve.js';
import { THIRD } from './evaluate.js';
import { type Key, keysOf, packKeys } from './keys.js';

/** Each curve as `packKeys` gives it. Every step of a drag starts from the same curve. */
const packed = new WeakMap<Curve, Curve>();

const weightsOf = ({ weights, times: { length } }: Curve): Weights =>
  weights ?? {
    modes: new Uint8Array(length),
    in: new Float32Array(length).fill(THIRD),
    out: new Float32Array(length).fill(THIRD),
  };

/** The curve with `keys` in place of those from `from` up to `to`, as `packKeys` would give it. */
export function spliceKeys(curve: Curve, from: number, to: number, keys: readonly Key[]): Curve {
  const part = packKeys(keys, curve);
  if (to - from === curve.times.length) return part;
  const whole = packed.get(curve) ?? packKeys(keysOf(curve), curve);
  const length = whole.times.length - (to - from) + keys.length;
  const join = <T extends Float32Array | Uint16Array | Uint8Array>(
    Numbers: new (length: number) => T,
    of: (curve: Curve) => T | undefined,
  ): T => {
    const [joined, around] = [new Numbers(length), of(whole)];
    joined.set(around?.subarray(0, from) ?? []);
    joined.set(of(part) ?? [], from);
    joined.set(around?.subarray(to) ?? [], from + keys.length);
    return joined;
  };
  const modes = (whole.weights ?? part.weights) && join(Uint8Array, (each) => each.weights?.modes);
  const spliced: Curve = {
    ...part,
    times: join(Float32Array, (each) => each.times),
    values: join(Float32Array, (each) => each.values),
    inTangents: join(Float32Array, (each) => each.inTangents),
    outTangents: join(Float32Array, (each) => each.outTangents),
    tangentModes: join(Uint16Array, (each) => each.tangentModes),
    ...(modes?.some(Boolean) && {
      weights: {
        modes,
        in: join(Float32Array, (each) => weightsOf(each).in),
        out: join(Float32Array, (each) => weightsOf(each).out),
      },
    }),
  };
  packed.set(curve, whole).set(spliced, spliced);
  return spliced;
}
