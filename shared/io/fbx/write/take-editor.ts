// Gives a take's properties new keys, and answers for their values as the file will once it is written.
import { createCurve } from '../../../curve/curve.js';
import { valueAt } from '../../../curve/evaluate.js';
import { getOrInsert } from '../../../groups.js';
import type { Clip } from '../../../rig/clip.js';
import type { Key, Timing } from '../../import/clips.js';
import { type FbxObject, linked, type Vector } from '../document.js';
import { arrayOf, childOf, childrenOf } from '../record.js';
import type { Animated, Signal, Take } from '../take.js';
import { cannotWrite, type DocumentEditor, idOf } from './document-editor.js';
import { intRecord, type NewRecord } from './record-edits.js';

const KEY_FLAGS = { constant: 0x2, linear: 0x4 } as const;
/** No slopes, the usual weight of a third on each side (two 16-bit numbers in a float's bits), and no velocities. */
const PLAIN_KEY_BITS = Int32Array.of(0, 0, 0x0d050d05, 0);
const CURVE_NODE_NAMES: Readonly<Record<string, string>> = {
  'Lcl Translation': 'T',
  'Lcl Rotation': 'R',
  'Lcl Scaling': 'S',
};
/** As a fraction of a time: a float32 this near to a frame stands for that frame. */
const TIME_ROUNDING = 2 ** -22;

/** Times are on the axis of the clip on show, which is `lead` seconds earlier than the take's. */
export class TakeEditor implements Animated {
  /** The curves that have new keys: stored ones, and the ids of added ones. */
  readonly rewritten = new Set<FbxObject | bigint>();
  private readonly signals = new Map<FbxObject, Map<string, Signal>>();
  private readonly timings = new Set<Timing>();

  constructor(
    private readonly editor: DocumentEditor,
    private readonly take: Take,
    private readonly frameRate: number,
    readonly lead: number,
  ) {}

  property(object: FbxObject, name: string, rest: Vector, rotationOrder?: number): Signal {
    const rewritten = this.signals.get(object)?.get(name);
    if (rewritten) return rewritten;
    const { keyed, timings, at } = this.take.property(object, name, rest, rotationOrder);
    const { lead } = this;
    return {
      keyed,
      timings:
        lead === 0
          ? timings
          : timings.map((timing) => ({ ...timing, times: Array.from(timing.times, (time) => time - lead) })),
      at: (seconds) => at(seconds + lead),
    };
  }

  isKeyed(object: FbxObject, name: string): boolean {
    return this.take.targets.get(object)?.has(name) ?? false;
  }

  /** The key times of the rewritten curves on which the signal depends. */
  rewrittenTimesIn({ timings }: Signal): number[] {
    return timings.flatMap((timing) => (this.timings.has(timing) ? Array.from(timing.times) : []));
  }

  /** `axes` says which of the property's curves to replace. */
  setKeys(object: FbxObject, name: string, keys: readonly Key[], isStepped: boolean, axes: readonly boolean[]): void {
    const { editor, take } = this;
    const what = `The ${name} of ${object.name} in ${take.stack.name}`;
    const layered = take.targets.get(object)?.get(name) ?? [];
    if (!take.baseLayer || layered.length > 1 || layered.some(({ layer }) => layer !== take.baseLayer)) {
      throw cannotWrite(what, 'it has keys on an animation layer above the base');
    }
    if (!keys.every(({ value }) => value.every((x) => Number.isFinite(Math.fround(x)))))
      throw cannotWrite(what, 'a key is not a number');
    const channels = axes.length === 1 ? [`d|${name}`] : ['d|X', 'd|Y', 'd|Z'];
    const stored = layered.at(0)?.curveNode;
    const curveNode = stored ? idOf(stored) : this.addCurveNode(take.baseLayer, object, name, channels, keys[0].value);
    const times = keys.map(({ time }) => time);
    const ticks = this.ticksOf(times);
    const curves = channels.map((channel, axis) => {
      const values = keys.map(({ value }) => value[axis]);
      const curve = stored?.members.find(
        (link) => link.object.type === 'AnimationCurve' && (link.property === channel || channels.length === 1),
      )?.object;
      const records = this.keyRecords(ticks, values, isStepped);
      if (curve && axes[axis]) {
        if (curve.owners.length > 1) throw cannotWrite(what, 'its curve drives something else too');
        for (const record of records) editor.set(curve.record, record);
        this.rewritten.add(curve);
      } else if (!stored || axes[axis]) {
        const id = editor.addObject('curve', '', [['Default', [values[0]]], intRecord('KeyVer', 4008), ...records]);
        editor.connect(id, curveNode, channel);
        this.rewritten.add(id);
      }
      return createCurve(isStepped ? 'step' : 'linear', 1, [times, values]);
    });
    const timing: Timing = { times, jumps: [], shape: 'curved', endless: false };
    this.timings.add(timing);
    const at = (seconds: number): number[] => curves.map((curve) => valueAt(curve, seconds));
    getOrInsert(this.signals, object, () => new Map()).set(name, { keyed: true, timings: [timing], at });
  }

  /** Moves all other keys of the take by the lead, and has its range follow the clip's ends. */
  finish(then: Clip, now: Clip): void {
    const { editor, take } = this;
    const { ticksPerSecond, root } = editor.document;
    const [lead] = this.ticksOf([this.lead]);
    const curves = linked(lead === 0n ? [] : take.stack.members, 'AnimationLayer')
      .flatMap(({ members }) => linked(members, 'AnimationCurveNode'))
      .flatMap(({ members }) => linked(members, 'AnimationCurve'));
    for (const { record } of curves.filter((curve) => !this.rewritten.has(curve))) {
      const ticks = BigInt64Array.from(arrayOf(record, 'KeyTime'), (tick) => BigInt(Math.round(tick) || 0) - lead);
      editor.set(record, ['KeyTime', [ticks]]);
    }

    const { range } = take;
    if (!range || (then.start === now.start && then.end === now.end)) return;
    const [oldStart, oldEnd, start, end] = [then.start, then.end, now.start, now.end].map(
      (time) => this.ticksOf([time])[0],
    );
    // An end of the range that lay inside the keys is the artist's own.
    const ends = [
      [oldStart, start],
      [oldEnd, end],
    ].map(([old, moved], at) => {
      const stated = BigInt(Math.round(range[at] * ticksPerSecond));
      const follows = Math.abs(Number(stated - old) / ticksPerSecond) * this.frameRate < 0.5;
      return follows ? moved : stated - lead < start ? start : stated - lead > end ? end : stated - lead;
    });
    const listed = childrenOf(childOf(root, 'Takes'), 'Take').find(({ values }) => values[0] === take.stack.name);
    const properties = childOf(take.stack.record, 'Properties70');
    for (const kind of ['Local', 'Reference']) {
      if (listed) editor.set(listed, [`${kind}Time`, ends]);
      for (const [at, name] of [`${kind}Start`, `${kind}Stop`].entries()) {
        const entry: NewRecord = ['P', [name, 'KTime', 'Time', '', ends[at]]];
        const old = properties?.children.find(({ values }) => values[0] === name);
        if (old) editor.replaced.set(old, entry);
        else if (properties && ends[at] !== 0n) editor.append(properties, entry);
      }
    }
  }

  private addCurveNode(
    layer: FbxObject,
    object: FbxObject,
    name: string,
    channels: readonly string[],
    value: readonly number[],
  ): bigint {
    const { editor } = this;
    const defaults = channels.map((channel, axis): NewRecord => ['P', [channel, 'Number', '', 'A', value[axis]]]);
    const id = editor.addObject('curveNode', CURVE_NODE_NAMES[name] ?? name, [['Properties70', [], defaults]]);
    editor.connect(id, idOf(layer));
    editor.connect(id, idOf(object), name);
    return id;
  }

  /** Rising times, exactly on their frames where float32 has rounded them off. A jump's two keys stay apart. */
  private ticksOf(times: readonly number[]): BigInt64Array {
    const { ticksPerSecond } = this.editor.document;
    const ticks = new BigInt64Array(times.length);
    for (let key = times.length - 1; key >= 0; key--) {
      const time = times[key];
      const frame = Math.round(time * this.frameRate) / this.frameRate;
      const isOnFrame = Math.abs(frame - time) <= (Math.abs(time) + this.lead) * TIME_ROUNDING;
      const tick = BigInt(Math.round((isOnFrame ? frame : time) * ticksPerSecond));
      const apart = BigInt(Math.ceil(((times[key + 1] ?? time) - time) * ticksPerSecond));
      ticks[key] = key + 1 < times.length && tick >= ticks[key + 1] ? ticks[key + 1] - apart : tick;
    }
    return ticks;
  }

  /** One set of attributes serves all the keys. */
  private keyRecords(ticks: BigInt64Array, values: readonly number[], isStepped: boolean): NewRecord[] {
    const { isBinary, document } = this.editor;
    const asBits = !isBinary && document.version >= 7200;
    return [
      ['KeyTime', [ticks]],
      ['KeyValueFloat', [Float32Array.from(values)]],
      ['KeyAttrFlags', [Int32Array.of(isStepped ? KEY_FLAGS.constant : KEY_FLAGS.linear)]],
      ['KeyAttrDataFloat', [asBits ? PLAIN_KEY_BITS : new Float32Array(PLAIN_KEY_BITS.buffer)]],
      ['KeyAttrRefCount', [Int32Array.of(ticks.length)]],
    ];
  }
}
