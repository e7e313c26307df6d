// Tracks, as the curves of their own properties: the inverse of local-transform.ts and hierarchy.ts.
import { quat } from 'gl-matrix';
import { sameData } from '../../../edit/data-writer.js';
import { sumBy } from '../../../groups.js';
import { EULER_ORDERS, quaternionOf, quaternionToEuler } from '../../../math/euler.js';
import type { Clip, Track, TrackProperty } from '../../../rig/clip.js';
import { counted } from '../../../text.js';
import type { FbxObject, Vector } from '../document.js';
import { rotationSpace } from '../local-transform.js';
import type { Signal } from '../take.js';
import { TakeEditor } from './take-editor.js';
import { fitKeys, isSameTrack, type Played, playedOf, ROUNDING, type Solve } from './wanted.js';
import type { Job } from './write-back.js';

/** In the order of writing, since a translation round a pivot depends on the other two. */
const PROPERTIES = [
  ['scale', 'Lcl Scaling'],
  ['rotation', 'Lcl Rotation'],
  ['translation', 'Lcl Translation'],
] as const;

/** Returns a note on each take whose curves it rewrote. */
export function writeTakes(job: Job): string[] {
  return job.takes.flatMap((take, index) => {
    const [then, now] = [job.before.clips[index], job.shown.clips[index]];
    if (!now) return [];
    const editor = new TakeEditor(job.editor, take, now.frameRate, leadOf(then, now));
    new TrackWriter(job, editor, then, now).write();
    editor.finish(then, now);
    const curves = counted(editor.rewritten.size, 'curve');
    return editor.rewritten.size > 0 ? `In ${now.name}, ${curves} got new keys, without tangents of their own.` : [];
  });
}

/** The seconds by which the whole clip was moved to start at time 0, if it was. */
function leadOf(then: Clip, now: Clip): number {
  const keepsValues = ({ curves }: Track, at: number): boolean =>
    at < then.tracks.length && sameData(curves[0].values, then.tracks[at].curves[0].values);
  const startAtZero = now.tracks.every(({ curves }) => !curves.some(({ times }) => times[0] >= then.start));
  return then.start > 0 && now.start === 0 && startAtZero && now.tracks.some(keepsValues) ? then.start : 0;
}

/** An FBX property that a track drives. */
interface Driven {
  readonly object: FbxObject;
  readonly name: string;
  /** Its values as stored. */
  readonly stored: Signal;
  /** The times of the rewritten curves that it has to make up for. */
  readonly disturbed: readonly number[];
  /** Its value, from that of the track. */
  invert(value: number[], seconds: number, near: readonly number[]): number[];
}

/** Times are on the axis of the clip on show. */
class TrackWriter {
  private readonly tracks: ReadonlyMap<string, Track>[];

  constructor(
    private readonly job: Job,
    private readonly editor: TakeEditor,
    private readonly then: Clip,
    private readonly now: Clip,
  ) {
    this.tracks = [then, now].map(
      ({ tracks }) => new Map(tracks.map((track) => [`${track.node} ${track.property}`, track])),
    );
  }

  write(): void {
    const { job, editor } = this;
    for (const model of job.hierarchy.models) {
      const node = job.hierarchy.nodeOf(model);
      for (const [property, name] of PROPERTIES) {
        const isEdited = this.isEdited(node, property);
        if (!isEdited && (property === 'rotation' || editor.rewritten.size === 0)) continue;
        const driven = this.transformOf(model, property, name);
        if (isEdited || driven.disturbed.length > 0) this.rewrite(node, property, [driven]);
      }
    }
    const written = new Set<FbxObject>();
    for (const { node, geometry, channels } of job.meshes) {
      if (written.has(geometry) || !this.isEdited(node, 'weights')) continue;
      written.add(geometry);
      let morphs = 0;
      const sliders = channels.map(({ object: channel, restPercent, stops }): Driven => {
        const first = morphs;
        morphs += stops.length;
        const isOld = !editor.isKeyed(channel, 'DeformPercent') && editor.isKeyed(geometry, channel.name);
        const [object, name] = isOld ? [geometry, channel.name] : [channel, 'DeformPercent'];
        const invert = (weights: number[]): number[] => [
          sumBy([...stops.keys()], (at) => stops[at] * weights[first + at]),
        ];
        return { object, name, stored: editor.property(object, name, [restPercent, 0, 0]), disturbed: [], invert };
      });
      this.rewrite(node, 'weights', sliders);
    }
  }

  private versions(node: number, property: TrackProperty): (Track | undefined)[] {
    return this.tracks.map((tracks) => tracks.get(`${node} ${property}`));
  }

  private isEdited(node: number, property: TrackProperty): boolean {
    const [old, track] = this.versions(node, property);
    return !isSameTrack(track, old, this.editor.lead);
  }

  private transformOf(object: FbxObject, property: (typeof PROPERTIES)[number][0], name: string): Driven {
    const { editor } = this;
    const { hierarchy, metresPerUnit } = this.job;
    const stored = editor.property(object, name, object.properties.vector(name, Number(property === 'scale')));
    const played = hierarchy.transform(object, editor)[property];
    const known = { object, name, stored, disturbed: editor.rewrittenTimesIn(played) };
    if (property === 'rotation') {
      const { order, pre, post } = rotationSpace(object, editor);
      const invert: Driven['invert'] = (value, seconds, near) => {
        const [q, after] = [pre, post].map((angles) => quaternionOf(angles.at(seconds) as Vector));
        quat.multiply(q, quat.multiply(q, quat.conjugate(q, q), value), after);
        return quaternionToEuler(q, EULER_ORDERS[order] ?? 'XYZ', near);
      };
      return { ...known, invert };
    }
    // Both are linear in the property, so it makes up the difference between what is wanted and what plays.
    const factors = hierarchy.factors(object, editor)[property];
    const unit = property === 'translation' ? metresPerUnit : 1;
    const invert: Driven['invert'] = (value, seconds) => {
      const [plays, factor] = [played.at(seconds), factors?.at(seconds)];
      return stored.at(seconds).map((x, axis) => x + (value[axis] / unit - plays[axis]) / (factor?.[axis] || 1));
    };
    return { ...known, invert };
  }

  private rewrite(node: number, property: TrackProperty, properties: readonly Driven[]): void {
    const { job, editor, then, now } = this;
    const [old, track] = this.versions(node, property);
    const wanted = playedOf(job.shown, now, { node, property }, track);
    const was = playedOf(job.before, then, { node, property }, old);
    const oldTimes = Array.from(was.times, (time) => time - editor.lead);
    const isAngle = property === 'rotation';
    // Any key that stayed outside the clip would lengthen it again.
    const isCut = now.start > then.start - editor.lead + SAME_TIME || now.end < then.end - editor.lead - SAME_TIME;
    for (const { object, name, stored, disturbed, invert } of properties) {
      const solver =
        (played: Played, shift: number): Solve =>
        (seconds, near) =>
          invert(played.at(seconds + shift), seconds, near);
      const [solve, solveOld] = [solver(wanted, 0), solver(was, editor.lead)];
      // A baked curve stays baked.
      const storedTimes = stored.timings.flatMap(({ times }) => Array.from(times));
      const times = mergeTimes([now.start, now.end, ...wanted.times], [...disturbed, ...storedTimes]);
      const isStepped = wanted.isStepped && disturbed.length === 0;
      const keys = fitKeys(solve, times, { first: stored.at(now.start), frameRate: now.frameRate, isAngle, isStepped });

      // An axis or slider that plays as before keeps its curve. Three angles only make sense together.
      const differs = keys[0].value.map(() => disturbed.length > 0 || (isCut && stored.keyed));
      const marks = mergeTimes(times, oldTimes);
      for (const time of marks.flatMap((mark, at) => [mark, (mark + (marks[at + 1] ?? mark)) / 2])) {
        if (!differs.includes(false)) break;
        const before = solveOld(time, keys[0].value);
        const noise = isAngle ? SAME_DEGREES : ROUNDING * (1 + Math.hypot(...before));
        for (const [axis, x] of solve(time, before).entries()) differs[axis] ||= Math.abs(x - before[axis]) > noise;
      }
      if (differs.includes(true)) editor.setKeys(object, name, keys, isStepped, isAngle ? [true, true, true] : differs);
    }
  }
}

/** In seconds, and in degrees: what float32 keys round by. */
const [SAME_TIME, SAME_DEGREES] = [1e-4, 1e-4];

/** All of `own`, and those of `others` that lie between them and are not one of them, in order. */
function mergeTimes(own: readonly number[], others: readonly number[]): number[] {
  const needed = new Set(own);
  const all = [...new Set([...own, ...others.map(Math.fround)])].sort((a, b) => a - b);
  const [first, last] = [all.findIndex((time) => needed.has(time)), all.findLastIndex((time) => needed.has(time))];
  const isApart = (at: number): boolean =>
    all[at] - all[at - 1] > SAME_TIME && !(needed.has(all[at + 1]) && all[at + 1] - all[at] <= SAME_TIME);
  return all.filter((time, at) => needed.has(time) || (at > first && at < last && isApart(at)));
}
