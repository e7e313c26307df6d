// Pairs the nodes, morphs and clips of two files: by name, and what is left by its place or length.

import { restWorldsOf } from '../analysis/analysis.js';
import { PointGrid } from '../math/point-grid.js';
import { distanceAt, originAt } from '../math/space.js';
import type { Clip } from '../rig/clip.js';
import { flatTree, invertMap, matchMorphs, matchNodes } from '../rig/match-names.js';
import type { Rig } from '../rig/rig.js';
import type { Side } from './side.js';

const dropAmbiguous = (matches: Int32Array): Int32Array => matches.map((match) => Math.max(-1, match));

/** For each new node, its old one or -1. A renamed or nameless node is identified by where it rests. */
export function pairNodes(before: Side, after: Side, radius: number): Int32Array {
  const [old, now] = [before.rig.nodes, after.rig.nodes];
  const map = dropAmbiguous(matchNodes(now, old));
  const taken = invertMap(map, old.count);
  const [oldOrigins, origins] = [before, after].map((side) =>
    [...side.rig.nodes.names.keys()].flatMap((node) => originAt(restWorldsOf(side), node)),
  );
  const [oldRoles, roles] = [before.rig, after.rig].map(rolesOf);
  const left = old.order.filter((node) => taken[node] < 0);
  const grid = PointGrid.of(oldOrigins, left, radius);
  for (const node of now.order) {
    if (map[node] >= 0) continue;
    const parent = now.parents[node] < 0 ? -1 : map[now.parents[node]];
    const fits = (other: number): boolean => taken[other] < 0 && oldRoles[other] === roles[node];
    const keptItsNumber =
      node < old.count &&
      fits(node) &&
      old.names[node] === now.names[node] &&
      old.parents[node] === parent &&
      now.count === old.count;
    const near = grid.cheapest(origins, node, (other) => {
      if (!fits(other)) return Infinity;
      const penalty = Number(old.parents[other] !== parent) * 4 + Number(old.names[other] !== now.names[node]) * 2;
      return penalty + Number(other !== node) / 2 + distanceAt(oldOrigins, other, origins, node) / radius;
    });
    map[node] = near < 0 && keptItsNumber ? node : near;
    if (map[node] >= 0) taken[map[node]] = node;
  }
  return map;
}

/** By node: one bit for having a mesh, and one for being in a joint list. */
function rolesOf({ nodes, skins }: Rig): Uint8Array {
  const roles = Uint8Array.from(nodes.meshes, (mesh) => Number(mesh >= 0));
  for (const { joints } of skins) for (const node of joints) roles[node] |= 2;
  return roles;
}

/** For each new level, its old one: that of the first mesh that both have, or else the one of its number if that is free. */
export function pairLevels(before: Rig, after: Rig, nodeMap: Int32Array): Map<number, number> {
  const map = new Map<number, number>();
  for (const { node } of after.parts.toReversed()) {
    if (before.nodes.meshes[nodeMap[node]] >= 0) map.set(after.nodes.levels[node], before.nodes.levels[nodeMap[node]]);
  }
  const taken = new Set(map.values());
  for (const level of after.nodes.levels) if (!map.has(level) && !taken.has(level)) map.set(level, level);
  return map;
}

/** For each new name, its place among the old ones or -1. In lists of one length, a renamed morph keeps its place. */
export function pairMorphs(before: readonly string[], after: readonly string[]): Int32Array {
  const map = dropAmbiguous(matchMorphs(after, before));
  const taken = new Set(map);
  return map.map((match, morph) => (match < 0 && before.length === after.length && !taken.has(morph) ? morph : match));
}

export const lengthOf = ({ start, end }: Pick<Clip, 'start' | 'end'>): number => end - start;

export type ClipSpan = Pick<Clip, 'name' | 'start' | 'end' | 'frameRate'>;

/** Seconds by which two times of these clips may differ and be the same frame. */
export const timeTolerance = (a: ClipSpan, b: ClipSpan): number => 0.25 / Math.max(a.frameRate, b.frameRate);

/** For each new clip, its old one or -1. A renamed clip is identified by its length, or by being the only one. */
export function pairClips(before: readonly ClipSpan[], after: readonly ClipSpan[]): Int32Array {
  if (before.length === 1 && after.length === 1) return Int32Array.of(0);
  const nameOf = ({ name }: ClipSpan): string => name;
  const map = dropAmbiguous(matchNodes(flatTree(after.map(nameOf)), flatTree(before.map(nameOf))));
  const taken = new Set(map);
  let left = [...before.keys()].filter((clip) => !taken.has(clip));
  const asLong = (a: ClipSpan, b: ClipSpan): boolean => Math.abs(lengthOf(a) - lengthOf(b)) <= timeTolerance(a, b);
  const namesakes = (a: ClipSpan, b: ClipSpan): boolean => a.name === b.name;
  for (const alike of [(a: ClipSpan, b: ClipSpan) => namesakes(a, b) && asLong(a, b), namesakes, asLong]) {
    for (const [index, clip] of after.entries()) {
      if (map[index] >= 0) continue;
      map[index] = left.find((other) => alike(before[other], clip)) ?? -1;
      left = left.filter((other) => other !== map[index]);
    }
  }
  return map;
}

/**
 * Seconds to add to a time of the new clip, for the same moment of the old. A glTF clip plays from time 0, so a later
 * start is a delay. A take in another format plays from its own start, and exporters may move that to 0.
 */
export function shiftBetween(before: ClipSpan, after: ClipSpan, bothGltf: boolean): number {
  const slack = timeTolerance(before, after);
  const shift = before.start - after.start;
  return bothGltf || Math.abs(shift) <= slack || Math.abs(lengthOf(before) - lengthOf(after)) > slack ? 0 : shift;
}
