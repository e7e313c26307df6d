// Finds in the Rig what a request names.
import type { RigAnalysis } from '../analysis/analysis.js';
import { bindSpaceMeshOf } from '../analysis/bind-space-mesh.js';
import { byJointOrTime, type TrackEvent } from '../analysis/motion/track-displacement.js';
import { describeVertices, namesOf } from '../checks/wording.js';
import { InputError } from '../errors.js';
import { groupBy } from '../groups.js';
import type { Clip, Track } from '../rig/clip.js';

interface PrimitivePlace {
  readonly mesh: number;
  readonly primitive: number;
  readonly vertices?: readonly number[];
}

/** Tells whether a vertex, numbered as in the BindSpaceMesh, is in any of the places, at any node that draws them. */
export function within(analysis: RigAnalysis, places: readonly PrimitivePlace[]): (vertex: number) => boolean {
  const { rig } = analysis;
  const { starts, partOf } = bindSpaceMeshOf(analysis);
  const partsOf = groupBy(rig.parts.keys(), (part) => `${rig.parts[part].mesh}/${rig.parts[part].primitive}`);
  const chosen = new Uint8Array(partOf.length);
  for (const { mesh, primitive, vertices } of places) {
    const parts = partsOf.get(`${mesh}/${primitive}`)?.filter((part) => rig.parts[part].skin >= 0) ?? [];
    if (parts.length === 0) throw new InputError(`${rig.name} has no skinned primitive ${primitive} in mesh ${mesh}.`);
    for (const part of parts) {
      const own = chosen.subarray(starts[part], starts[part + 1]);
      if (vertices) for (const vertex of vertices) own[vertex] = 1;
      else own.fill(1);
    }
  }
  return (vertex) => chosen[vertex] === 1;
}

export function clipAt({ rig }: RigAnalysis, clip: number): Clip {
  if (clip >= rig.clips.length) throw new InputError(`${rig.name} has no clip ${clip}.`);
  return rig.clips[clip];
}

export function skinsOf({ rig }: RigAnalysis, requests: readonly { readonly skin: number }[]): number[] {
  const lacking = requests.find(({ skin }) => skin >= rig.skins.length);
  if (lacking) throw new InputError(`${rig.name} has no skin ${lacking.skin}.`);
  return [...new Set(requests.map(({ skin }) => skin))];
}

/** Such as "14 vertices of Body", once for each mesh, however many nodes draw it. */
export function describeByMesh(analysis: RigAnalysis, vertices: Iterable<number>): string[] {
  const { parts } = analysis.rig;
  const { starts, partOf } = bindSpaceMeshOf(analysis);
  return [...groupBy(vertices, (vertex) => parts[partOf[vertex]].mesh).values()].map((own) => {
    const stored = groupBy(own, (vertex) => parts[partOf[vertex]].geometry.influences);
    const counts = [...stored.values()].map((some) => new Set(some.map((v) => v - starts[partOf[v]])).size);
    const count = counts.reduce((sum, size) => sum + size, 0);
    return describeVertices(analysis, partOf[own[0]], count, undefined);
  });
}

/** A finding stands for a group of events, and names the clip and time of the worst. */
export function eventsAt<Event extends TrackEvent>(
  analysis: RigAnalysis,
  events: readonly Event[],
  frames: readonly { readonly clip: number; readonly time: number }[],
): Event[] {
  const named = groupBy(frames, ({ clip }) => clipAt(analysis, clip));
  const isNamed = (event: Event): boolean => named.get(event.clip)?.some(({ time }) => event.time === time) ?? false;
  return byJointOrTime(events).flatMap((group) => (group.some(isNamed) ? group : []));
}

/** Such as "Hand.L and Hand.R in Run", once for each clip. */
export function describeByClip(analysis: RigAnalysis, events: readonly { clip: Clip; track: Track }[]): string[] {
  return [...groupBy(events, ({ clip }) => clip)].map(([clip, own]) => {
    const nodes = own.map(({ track }) => track.node);
    return `${namesOf(analysis, nodes)} in ${clip.name}`;
  });
}
