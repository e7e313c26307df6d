import {
  buildKeyframes,
  combineLayerValue,
  evaluateCurve,
  FBX_TIME_UNIT,
  type FBXExtrapolation,
  type FBXLayerBlend,
  parseExtrapolation,
} from '@babylonjs/loaders/FBX/interpreter/animationCurve.js';
import { InputError } from '../../errors.js';
import { append, getOrInsert } from '../../groups.js';
import { clamp } from '../../math/clamp.js';
import type { Timing } from '../import/clips.js';
import { type KeyedCurve, keyedCurve } from '../import/keyed-curve.js';
import { type FbxDocument, type FbxObject, linked, type Properties, type Vector } from './document.js';
import { arrayOf, childOf } from './record.js';

/** Numbers that change over a take, or that are constant where there is none. */
export interface Signal {
  /** Whether the take sets anything that the numbers depend on. */
  readonly keyed: boolean;
  readonly timings: readonly Timing[];
  at(seconds: number): number[];
}

export const fixed = (value: Vector): Signal => ({ keyed: false, timings: [], at: () => value });

/** Whatever gives properties their values over time: a take, or one that is being rewritten. */
export type Animated = Pick<Take, 'property'>;

/** What one layer says about one property. */
interface Layered {
  readonly layer: FbxObject;
  readonly curveNode: FbxObject;
}

const ACCUMULATION: Readonly<Record<string, 'R' | 'S'>> = { 'Lcl Rotation': 'R', 'Lcl Scaling': 'S' };
const BLEND_MODES = { additive: 0, override: 1 } as const;

/** An animation stack, with its layers. Curves are decoded each time a property is asked for, and never kept. */
export class Take {
  /** The curve nodes on each property of each object, lowest layer first. */
  readonly targets = new Map<FbxObject, Map<string, Layered[]>>();
  readonly baseLayer: FbxObject | undefined;

  constructor(
    private readonly document: FbxDocument,
    readonly stack: FbxObject,
  ) {
    const layers = linked(stack.members, 'AnimationLayer');
    [this.baseLayer] = layers;
    const soloing = layers.some(({ properties }) => properties.number('Solo', 0));
    for (const layer of layers) {
      const silenced = soloing && layer !== this.baseLayer && !layer.properties.number('Solo', 0);
      if (silenced || layer.properties.number('Mute', 0)) continue;
      for (const curveNode of linked(layer.members, 'AnimationCurveNode')) {
        for (const { object, property } of curveNode.owners) {
          if (!property) continue;
          const properties = getOrInsert(this.targets, object, () => new Map());
          append(properties, property, { layer, curveNode });
        }
      }
    }
  }

  /** The range that the artist gave the take, in seconds, if it has one. */
  get range(): [start: number, end: number] | undefined {
    const { properties } = this.stack;
    return ['Local', 'Reference']
      .map((kind) => ['Start', 'Stop'].map((end) => properties.number(kind + end, 0) / this.document.ticksPerSecond))
      .find((range): range is [number, number] => range[1] > range[0]);
  }

  /**
   * `rest` is the value where no layer sets one; a single number is the first of the three. `rotationOrder` is needed
   * to compose layers of rotation.
   */
  property(object: FbxObject, name: string, rest: Vector, rotationOrder = 0): Signal {
    const layers = (this.targets.get(object)?.get(name) ?? []).map(({ layer, curveNode }) => ({
      ...this.readCurveNode(curveNode),
      // The base layer replaces the rest value, whatever its mode and weight.
      blend: layer === this.baseLayer ? undefined : blendOf(layer.properties),
      weight: layer === this.baseLayer || object.type === 'AnimationLayer' ? undefined : this.layerWeight(layer),
    }));
    if (layers.length === 0) return fixed(rest);
    const timings = layers.flatMap(({ curves, weight }) => [
      ...curves.flatMap((curve) => curve?.timing ?? []),
      ...(weight?.timings ?? []),
    ]);
    const at = (seconds: number): Vector => {
      let result = rest;
      for (const { curves, defaults, blend, weight } of layers) {
        const value = result.map((below, i) => evaluateCurve(curves[i]?.data, seconds, defaults[i] ?? below)) as Vector;
        if (blend && weight) blend.weight = clamp(weight.at(seconds)[0] / 100, 0, 1);
        result = blend ? combineLayerValue(result, value, blend, ACCUMULATION[name] ?? 'other', rotationOrder) : value;
      }
      return result;
    };
    return { keyed: true, timings, at };
  }

  private layerWeight(layer: FbxObject): Signal {
    return this.property(layer, 'Weight', [layer.properties.number('Weight', 100), 0, 0]);
  }

  /** Channels are d|X, d|Y and d|Z, or a single one named after the property. */
  private readCurveNode({ members, properties, name }: FbxObject): {
    curves: (KeyedCurve | undefined)[];
    defaults: (number | undefined)[];
  } {
    const curves: (KeyedCurve | undefined)[] = [];
    for (const { object, property } of members) {
      if (object.type !== 'AnimationCurve') continue;
      curves[Math.max(0, ['d|X', 'd|Y', 'd|Z'].indexOf(property))] ??= readCurve(object, this.document);
    }
    const channels = properties.states(`d|${name}`) ? [`d|${name}`] : ['d|X', 'd|Y', 'd|Z'];
    return { curves, defaults: channels.map((d) => (properties.states(d) ? properties.number(d, 0) : undefined)) };
  }
}

function blendOf(layer: Properties): FBXLayerBlend {
  const mode = layer.number('BlendMode', BLEND_MODES.additive);
  return {
    additive: mode === BLEND_MODES.additive,
    blended: mode !== BLEND_MODES.override,
    composeRotation: layer.number('RotationAccumulationMode', 0) === 0,
    composeScale: layer.number('ScaleAccumulationMode', 0) === 0,
    weight: 1,
  };
}

/** Undefined for a curve without keys. Babylon computes the tangents: it knows every mode that FBX has. */
function readCurve({ record }: FbxObject, { ticksPerSecond, version }: FbxDocument): KeyedCurve | undefined {
  const ticks = arrayOf(record, 'KeyTime').map((tick) => tick * (FBX_TIME_UNIT / ticksPerSecond));
  const values = arrayOf(record, 'KeyValueFloat');
  if (ticks.length !== values.length || !ticks.every((tick, i) => Number.isFinite(tick) && !(tick < ticks[i - 1]))) {
    throw new InputError('One of its curves has keys that are out of order or have no value. Export it again.');
  }
  if (ticks.length === 0) return undefined;

  // Each set of attributes serves a run of keys.
  const [flags, runs] = [arrayOf(record, 'KeyAttrFlags'), arrayOf(record, 'KeyAttrRefCount')];
  const stored = arrayOf(record, 'KeyAttrDataFloat');
  // ASCII files from version 7.2 on spell these floats as the integers that have the same bits.
  const asBits = stored instanceof Float64Array && version >= 7200;
  const data = asBits ? new Float32Array(Int32Array.from(stored).buffer) : stored;
  let [run, runEnd] = [0, runs[0]];
  const keys = buildKeyframes(ticks, values, (key) => {
    while (key >= runEnd && run + 1 < runs.length) runEnd += runs[++run];
    const at = run * 4;
    return { flags: flags[run] ?? 0, data: [data[at] || 0, data[at + 1] || 0, data[at + 2] || 0, data[at + 3] || 0] };
  });
  const [preExtrapolation, postExtrapolation] = ['Pre', 'Post'].map((side): FBXExtrapolation => {
    const block = childOf(record, `${side}-Extrapolation`);
    return parseExtrapolation(childOf(block, 'Type')?.values[0], childOf(block, 'Repetition')?.values[0]);
  });
  return keyedCurve(keys, preExtrapolation, postExtrapolation);
}
