// Reads the skeleton of a master file, which may be a character, a bare skeleton or a clip.

import { vec3 } from 'gl-matrix';
import { ReadError } from '../../errors.js';
import { maxOf, sumBy } from '../../groups.js';
import { humanoidOf } from '../../humanoid/map/humanoid.js';
import { originAt, scaleAt, worldAt } from '../../math/space.js';
import { rotationOf } from '../../math/transform.js';
import { nearestAbove, withAncestors } from '../../rig/hierarchy.js';
import type { Master, MasterJoint, Placed } from '../../rig/requirements.js';
import type { OpenedFile, Rig } from '../../rig/rig.js';
import { weightByNode } from '../../rig/skeleton.js';
import { createAnalysis, type RigAnalysis, restWorldsOf, skeletonOf } from '../analysis.js';
import { socketsOf } from '../sockets.js';

/** What exporters call the nodes that they put above a skeleton. Some list them as joints. */
export const WRAPPER = /^(armature|_rootjoint|rootnode|gltf_|sketchfab|scene|$)/i;
/** Assimp makes nodes of a joint's pivots. */
export const isPivotHelper = (name: string): boolean => name.includes('$AssimpFbx$');

/** Nearer than this fraction of the skeleton's reach is at the origin. */
const AT_ORIGIN = 0.01;

/** Some exporters write no skeleton without a mesh, so a clip file may hold a triangle or a quad. */
const PLACEHOLDER_VERTICES = 4;

export const isClipFile = ({ parts, clips }: Rig): boolean =>
  clips.length > 0 && sumBy(parts, ({ geometry }) => geometry.vertexCount) <= PLACEHOLDER_VERTICES;

/** Node -1 is the world. */
export function placedAt(analysis: RigAnalysis, node: number): Placed {
  const world = worldAt(restWorldsOf(analysis), node);
  return { place: originAt(world), rotation: rotationOf(world), scale: Math.abs(scaleAt(world)) };
}

export function masterOf(opened: OpenedFile): Master {
  const analysis = createAnalysis(opened);
  const { rig } = analysis;
  const { names, meshes } = rig.nodes;
  const { bones, children, parents } = skeletonOf(analysis);
  const skinned = rig.skins.length > 0;
  const distanceOf = (node: number): number => vec3.length(originAt(restWorldsOf(analysis), node));
  const near = AT_ORIGIN * maxOf(bones, distanceOf);
  const weights = weightByNode(rig);
  const isLeaf = (node: number): boolean => children[node].length === 0;
  const isSpare = (node: number): boolean => weights[node] === 0 && !(distanceOf(node) > near);

  const kept = new Set<number>();
  const inSkeleton = new Set<number>();
  for (const node of bones) {
    const isBelow = inSkeleton.has(parents[node]);
    // Without a skin, nothing but its place and name tells a joint from a group, a camera or a lamp.
    const isOutside = skinned
      ? weights[node] === 0 && WRAPPER.test(names[node])
      : isLeaf(node) || WRAPPER.test(names[node]) || (isSpare(node) && !/root$/i.test(names[node]));
    if (!isBelow && isOutside) continue;
    inSkeleton.add(node);
    if (!isPivotHelper(names[node]) && (skinned || meshes[node] < 0 || !isLeaf(node))) kept.add(node);
  }
  if (kept.size === 0) throw new ReadError(rig.name, 'It has no skeleton, so it cannot be the master.');

  // A master may have skin on only part of its body.
  const inBody = withAncestors(rig, Object.values(humanoidOf(rig)?.bones ?? {}));
  const unweighted = skinned && rig.parts.length > 0 ? socketsOf(analysis) : bones.filter(isLeaf);
  const sockets = new Set(unweighted.filter((node) => !inBody[node]));
  const stemOf = (node: number): string => names[node].replace(/\d+/g, '');
  const isEnd = (node: number, parent: number): boolean =>
    /(end|nub)(_?\d+)?$/i.test(names[node]) ||
    (children[parent]?.length === 1 && (/tip$/i.test(names[node]) || stemOf(node) === stemOf(parent)));
  const keptAbove = nearestAbove(rig, (node) => kept.has(node));
  const numbers = new Map([...kept].map((node, number) => [node, number]));
  const joints: MasterJoint[] = [];
  for (const node of kept) {
    const parent = numbers.get(keptAbove[node]) ?? -1;
    const isRoot = (parent < 0 || joints[parent].role === 'root') && isSpare(node) && !sockets.has(node);
    const spareRole = isLeaf(node) && isEnd(node, keptAbove[node]) ? 'end' : 'socket';
    const role = isRoot ? 'root' : sockets.has(node) ? spareRole : 'joint';
    joints.push({ name: names[node], parent, role, ...placedAt(analysis, node) });
  }
  const top = [...kept][joints.findIndex(({ role }) => role === 'joint')];
  return {
    name: rig.name,
    format: rig.source.format,
    isClipFile: isClipFile(rig),
    joints,
    above: placedAt(analysis, parents[top] ?? -1),
  };
}
