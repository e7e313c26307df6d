// A re-export may renumber every node, clip and vertex. Names and places find them again.

import type { HandPose } from '../../shared/animation/hand-pose.js';
import { groupBy } from '../../shared/groups.js';
import type { VertexRef } from '../../shared/inspect/explain-vertex.js';
import { clamp } from '../../shared/math/clamp.js';
import { fileNameAt } from '../../shared/rig/pieces.js';
import type { Rig } from '../../shared/rig/rig.js';
import { morphNamesOf } from '../../shared/rig/rig.js';
import { meshesOffIn, withoutMeshes } from '../../shared/rig/shown-meshes.js';
import type { Character } from '../viewport/character.js';
import { clampTo } from './playback.js';
import type { DocumentState } from './store.js';

type Matcher = (index: number | null) => number | null;

/**
 * Maps each old position to the new one that has the same name, taking repeated names in order. Each further pair of
 * lists names the same things another way, for those that are still unmatched.
 *
 * Unlike `matchNodes`, which refuses to guess between two files, this pairs unnamed nodes and identical siblings too.
 * It runs after every edit, and leaving one node unmatched would clear the undo steps.
 */
function matchByName(...namings: (readonly [before: readonly string[], after: readonly string[]])[]): Matcher {
  const matches = new Map<number, number>();
  for (const [before, after] of namings) {
    const taken = new Set(matches.values());
    const places = groupBy([...after.keys()].filter((index) => !taken.has(index)).reverse(), (index) => after[index]);
    for (const [index, name] of before.entries()) {
      const place = matches.get(index) ?? places.get(name)?.pop();
      if (place !== undefined) matches.set(index, place);
    }
  }
  return (index) => matches.get(index ?? -1) ?? null;
}

/** Names that tell apart the "End" of a left hand from that of a right one. */
const namesWithParents = ({ nodes: { names, parents } }: Rig): string[] =>
  names.map((name, node) => `${names[parents[node]] ?? ''}\n${name}`);

/** Names that tell apart the meshes of two pieces. */
const namesWithFiles = (rig: Rig): string[] => rig.nodes.names.map((name, node) => `${fileNameAt(rig, node)}\n${name}`);

const clipNames = ({ clips }: Character): string[] => clips.map((clip) => clip.name);

/** A clip that is renamed in the window keeps its key. One that is saved into its model keeps its name. */
const matchClip = (before: Character, after: Character): Matcher =>
  matchByName([before.clipKeys, after.clipKeys], [clipNames(before), clipNames(after)]);

/** The name of the clip on show, if the next revision lacks it. */
export const lostClipOf = ({ clip }: DocumentState, before: Character, after: Character): string | null =>
  clip !== null && matchClip(before, after)(clip) === null ? before.clips[clip].name : null;

/** For a clip that is gone: the one new clip, which is most likely the same under another name, or else a neighbour. */
function standIn(clip: number | null, before: Character, after: Character): number | null {
  const matchBack = matchClip(after, before);
  const added = [...after.rig.clips.keys()].filter((index) => matchBack(index) === null);
  if (added.length === 1) return added[0];
  return after.clips.length > 0 ? clamp(clip ?? 0, 0, Math.max(0, after.rig.clips.length - 1)) : null;
}

/** A name for each entry of `Pose.morphs`. */
const morphKeys = (rig: Rig): string[] =>
  rig.nodes.names.flatMap((name, node) => morphNamesOf(rig, node).map((morph) => `${name}\n${morph}`));

function remap<T>(entries: ReadonlyMap<number, T>, match: (index: number) => number | null): Map<number, T> {
  return new Map(
    [...entries].flatMap(([index, value]) => (match(index) === null ? [] : [[match(index) as number, value] as const])),
  );
}

/** The vertex of the same mesh node that lies nearest to where the old one lay. */
function matchVertex(
  before: Character,
  after: Character,
  { part, vertex }: VertexRef,
  node: number | null,
): VertexRef | null {
  const was = before.parts[part].geometry.positions.subarray(vertex * 3);
  let [best, least]: [VertexRef | null, number] = [null, Number.POSITIVE_INFINITY];
  for (const [index, candidate] of after.parts.entries()) {
    const { positions, vertexCount } = candidate.geometry;
    for (let other = 0; candidate.node === node && other < vertexCount; other++) {
      const gap =
        (positions[other * 3] - was[0]) ** 2 +
        (positions[other * 3 + 1] - was[1]) ** 2 +
        (positions[other * 3 + 2] - was[2]) ** 2;
      // Along a seam several vertices coincide; the one with the same number is the same one.
      if (gap < least || (gap === least && other === vertex && index === part))
        [best, least] = [{ part: index, vertex: other }, gap];
    }
  }
  return best;
}

/** The next revision's Rig, with the same meshes switched off. */
export function withSameMeshesOff(before: Rig, after: Rig): Rig {
  if (!before.switchedOff) return after;
  const match = matchByName([namesWithFiles(before), namesWithFiles(after)]);
  return withoutMeshes(
    after,
    meshesOffIn(before).flatMap((node) => match(node) ?? []),
  );
}

/** The same state, on the document's next revision. */
export function carryOver(state: DocumentState, before: Character, after: Character): DocumentState {
  const matchNode = matchByName(
    [namesWithParents(before.rig), namesWithParents(after.rig)],
    [before.rig.nodes.names, after.rig.nodes.names],
  );
  const matchMorph = matchByName([morphKeys(before.rig), morphKeys(after.rig)]);
  const sameClip = matchClip(before, after)(state.clip);
  const clip = sameClip ?? standIn(state.clip, before, after);
  const span = after.clips[clip ?? -1] ?? { start: 0, end: 0 };
  const hand: HandPose = {
    ...state.hand,
    nodes: remap(state.hand.nodes, matchNode),
    morphs: remap(state.hand.morphs, matchMorph),
  };
  // The window's own steps to undo hold node and morph numbers.
  const renumbered =
    before.rig.nodes.names.some((_, node) => matchNode(node) !== node) ||
    morphKeys(before.rig).some((_, morph) => matchMorph(morph) !== morph);
  return {
    ...state,
    character: after,
    previewClip: null,
    basis: clip === null && state.basis === 'clip' ? 'rest' : state.basis,
    clip,
    time: clampTo(span, state.time),
    playing: state.playing && clip !== null,
    range:
      state.range && sameClip !== null
        ? { start: clampTo(span, state.range.start), end: clampTo(span, state.range.end) }
        : null,
    hand,
    undos: renumbered ? state.undos.filter(({ inDocument }) => inDocument) : state.undos,
    redos: renumbered ? state.redos.filter(({ inDocument }) => inDocument) : state.redos,
    node: matchNode(state.node),
    vertex: state.vertex && matchVertex(before, after, state.vertex, matchNode(before.parts[state.vertex.part].node)),
    highlights: [],
    explanation: null,
    covers: null,
    hiddenNodes: new Set([...state.hiddenNodes].flatMap((node) => matchNode(node) ?? [])),
    isolated: matchNode(state.isolated),
    lods: [...new Set(state.lods.map((lod) => Math.min(lod, after.lodCount - 1)))],
  };
}
