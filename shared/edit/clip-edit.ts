import * as z from 'zod/mini';
import { channelCurve, channelValue, resolveChannel } from '../animation/channels.js';
import { splitTrack } from '../animation/split-track.js';
import { type Curve, playable, repeatAlike, scaleCurve } from '../curve/curve.js';
import { keysOf, packKeys } from '../curve/keys.js';
import { editCurve, operationSchema } from '../curve/operations.js';
import { withKeysAt } from '../curve/split.js';
import { InputError } from '../errors.js';
import { playMuscles } from '../humanoid/muscles/play.js';
import { type Clip, type NamedCurve, TRANSFORM_CURVE, type Track, withCurve, withTracks } from '../rig/clip.js';
import type { Rig } from '../rig/rig.js';

const editSchema = z.object({
  version: z.literal(1),
  /** Its place in `rig.clips`. */
  clip: z.int().check(z.minimum(0)),
  /** Applied in order. `channel` is a Channel's id. */
  changes: z.array(z.object({ channel: z.string(), operation: operationSchema })),
});

/** One step of the undo log, as plain JSON. To undo it, go back to the Rig from before it. */
export type ClipEdit = z.infer<typeof editSchema>;

/** For an edit that comes from outside the program. */
export function parseClipEdit(json: unknown): ClipEdit {
  const { data, error } = z.safeParse(editSchema, json);
  if (!data) throw new InputError(`The curve edit is malformed at ${error?.issues[0].path.join('/') || 'its top'}.`);
  return data;
}

/**
 * A Rig with the edit made, which shares all else with the one given. During a drag, apply the whole movement so far
 * to the Rig from before the drag, so that key numbers hold and a key that was passed over comes back.
 */
export function applyClipEdit(rig: Rig, edit: ClipEdit): Rig {
  const original = rig.clips[edit.clip];
  if (!original) throw new InputError(`${rig.name} has no clip ${edit.clip}.`);
  const tracks = [...original.tracks];
  const namedCurves = original.namedCurves && [...original.namedCurves];
  const clip = { ...original, tracks, namedCurves };
  const setComponent = (track: number, component: number, curve: Curve): void => {
    const curves = splitTrack(tracks[track]).with(component, curve);
    tracks[track] = { ...tracks[track], curves, stored: curves, edited: true } satisfies Track;
  };
  const setNamed = (named: number, curve: Curve): void => {
    if (!namedCurves) return;
    namedCurves[named] = withCurve(namedCurves[named], curve);
    const { binding } = namedCurves[named];
    if (binding) setComponent(binding.track, binding.component, scaleCurve(curve, binding.factor));
  };
  const edited = new Set<number>();
  for (const { channel, operation } of edit.changes) {
    const before = channelCurve(clip, channel);
    // A component without keys shows its rest value, which its first key must keep.
    const firstKey = operation.type === 'add' && before.times.length === 0;
    const rest = firstKey && { value: operation.value ?? channelValue(rig, clip, channel, operation.time) };
    const curve = playable(editCurve(before, { ...operation, ...rest }));
    const at = resolveChannel(clip, channel);
    if ('track' in at) setComponent(at.track, at.component, curve);
    else {
      setNamed(at.named, curve);
      edited.add(at.named);
    }
  }
  for (const named of edited) for (const [other, curve] of repeatingAs(clip, named)) setNamed(other, curve);
  // Baked tracks follow their muscles, and so have no say in the clip's span.
  const { start, end } = withTracks(original, original.muscles ? [] : tracks, namedCurves);
  const changed = playMuscles(rig, { ...clip, start, end }, original);
  return { ...rig, clips: rig.clips.with(edit.clip, changed) };
}

/**
 * Unity repeats a vector as one curve, with one pair of wrap modes and one period. These are the curves, by their place
 * among the named ones, with which the whole vector repeats as that component does. Each holds still where it is short.
 */
function repeatingAs(clip: Clip, named: number): [named: number, curve: Curve][] {
  const all = clip.namedCurves ?? [];
  const vectorOf = ({ property }: NamedCurve): string | undefined => TRANSFORM_CURVE.exec(property)?.[1];
  const [vector, { path, curve: wraps }] = [vectorOf(all[named]), all[named]];
  if (!vector) return [];
  const components = [...all.keys()].filter((at) => all[at].path === path && vectorOf(all[at]) === vector);
  if (repeatAlike(components.map((at) => all[at].curve))) return [];
  const times = components.flatMap((at) => [...all[at].curve.times]).sort((a, b) => a - b);
  const ends = [wraps.preWrap, wraps.postWrap].some((wrap) => wrap && wrap !== 'clamp')
    ? [times[0], times[times.length - 1]]
    : [];
  return components.map((at) => [at, packKeys(withKeysAt(keysOf(channelCurve(clip, `curve/${at}`)), ends), wraps)]);
}
