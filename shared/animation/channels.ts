// A clip as the curve editor sees it: a flat list of curves of width 1.
import { type Curve, EMPTY_CURVE } from '../curve/curve.js';
import { valueAt } from '../curve/evaluate.js';
import { InputError } from '../errors.js';
import { getOrInsert, sumBy } from '../groups.js';
import { type Clip, type NamedCurve, sampleTrack, type TrackProperty } from '../rig/clip.js';
import { visibleParents } from '../rig/hierarchy.js';
import { morphNamesOf, nodeName, type Rig } from '../rig/rig.js';
import { restValueOf } from './pose.js';
import { splitTrack } from './split-track.js';

export interface Channel {
  /** Names the channel within its clip, across edits. */
  readonly id: string;
  /** Of a Unity clip, as in its file. Of a model's clip, the node's names from the top, joined by slashes. */
  readonly path: string;
  /** Such as `m_LocalPosition.x` in a Unity clip, and `translation.x` or `weights.Smile` in a model's. */
  readonly property: string;
  /** What it moves: a track of the clip, and one component of that. Null when it is unbound. */
  readonly target: {
    readonly node: number;
    readonly property: TrackProperty;
    readonly track: number;
    readonly component: number;
  } | null;
  /** On a muscle, which has no target: the node that it turns. */
  readonly joint?: number;
  /** Whether its values are Euler angles. */
  readonly inDegrees: boolean;
}

export function listChannels(rig: Rig, clip: Clip): Channel[] {
  const targetOf = (track: number, component: number): Channel['target'] => {
    const { node, property } = clip.tracks[track];
    return { node, property, track, component };
  };
  if (clip.namedCurves) {
    return clip.namedCurves.map(({ path, property, binding, joint, eulerOrder }, index) => ({
      id: `curve/${index}`,
      path,
      property,
      target: binding ? targetOf(binding.track, binding.component) : null,
      joint,
      inDegrees: eulerOrder !== undefined,
    }));
  }
  const pathOf = nodePaths(rig);
  return clip.tracks.flatMap(({ node, property, curves, eulerOrder }, track) => {
    const names = property === 'weights' ? morphNamesOf(rig, node) : 'xyzw';
    const path = pathOf(node);
    return Array.from({ length: sumBy(curves, ({ width }) => width) }, (_, component) => ({
      id: `track/${track}/${component}`,
      path,
      property: `${property}.${names[component]}`,
      target: targetOf(track, component),
      inDegrees: eulerOrder !== undefined,
    }));
  });
}

/** A name as one step of a path. */
export const pathName = (rig: Rig, node: number): string => nodeName(rig, node).replaceAll('/', '_');

/** Gives a node's names from the top down, without an importer's helpers. */
export function nodePaths(rig: Rig): (node: number) => string {
  const parents = visibleParents(rig);
  return (node) => {
    const names = [pathName(rig, node)];
    for (let above = parents[node]; above >= 0; above = parents[above]) names.push(pathName(rig, above));
    return names.reverse().join('/');
  };
}

/** What a channel's id stands for. Throws an InputError when the clip has no such channel. */
export function resolveChannel(clip: Clip, id: string): { named: number } | { track: number; component: number } {
  const [, named, track, component] = (/^(?:curve\/(\d+)|track\/(\d+)\/(\d+))$/.exec(id) ?? []).map(Number);
  if (clip.namedCurves?.[named]) return { named };
  if (!clip.namedCurves && clip.tracks[track] && splitTrack(clip.tracks[track])[component]) return { track, component };
  throw new InputError(`${clip.name} has no curve "${id}".`);
}

/** The channel's curve, to draw and edit; `keysOf` lists its keys. A Unity clip's is in Unity's space and units. */
export function channelCurve(clip: Clip, id: string): Curve {
  const at = resolveChannel(clip, id);
  if ('track' in at) return splitTrack(clip.tracks[at.track])[at.component];
  const named = clip.namedCurves?.[at.named];
  return named ? editableCurve(named) : EMPTY_CURVE;
}

/** Exactly what the channel plays at that time. */
export function channelValue(rig: Rig, clip: Clip, id: string, seconds: number): number {
  const at = resolveChannel(clip, id);
  if ('named' in at) return valueAt(clip.namedCurves?.[at.named].curve ?? EMPTY_CURVE, seconds);
  const track = clip.tracks[at.track];
  const value = Float64Array.from(restValueOf(rig, track));
  sampleTrack({ ...track, eulerOrder: undefined, parentTurn: undefined }, seconds, value, 0);
  return value[at.component];
}

const editables = new WeakMap<NamedCurve, Curve>();

/**
 * Unity merges x, y and z into one curve to play, which adds keys and drops tangent modes. Its editor shows the
 * keys from before the merge, and so do we, provided that they draw the same curve.
 */
function editableCurve(named: NamedCurve): Curve {
  const { curve, authored } = named;
  if (!authored) return curve;
  const agreesAt = (time: number): boolean =>
    Math.abs(valueAt(authored, time) - valueAt(curve, time)) <= 1e-4 * Math.max(1, Math.abs(valueAt(curve, time)));
  const agrees = ({ times }: Curve): boolean =>
    times.every((time, key) => [0, 0.3, 0.7].every((s) => agreesAt(time + ((times[key + 1] ?? time) - time) * s)));
  return getOrInsert(editables, named, () => (agrees(curve) && agrees(authored) ? authored : curve));
}
