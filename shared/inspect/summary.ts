import { footingOf } from '../analysis/gait/contacts.js';
import { isNamedOffItsFeet } from '../analysis/motion/clip-names.js';
import { type RigTotals, totalsOf } from '../analysis/totals.js';
import type { Pose } from '../animation/pose.js';
import type { Constraint } from '../asset/vrm/constraints.js';
import { groupBy, sumBy } from '../groups.js';
import { findBones } from '../humanoid/bones.js';
import { findBody } from '../humanoid/joint-ranges.js';
import { type Point, sizeOf } from '../math/bounds.js';
import type { Clip } from '../rig/clip.js';
import { frameAt } from '../rig/frames.js';
import { lodCountOf } from '../rig/levels.js';
import { nodeName, type Rig } from '../rig/rig.js';
import type { Skeleton } from '../rig/skeleton.js';
import { posedBounds } from '../skin/skin.js';
import { createView } from '../skin/view.js';
import { localChannels } from './explain-joint.js';

export interface RigSummary {
  readonly file: string;
  readonly format: string;
  /** Width, height and depth of the rest pose, in metres. */
  readonly size: Point;
  /** Of the first level of detail. */
  readonly totals: RigTotals;
  /** By level of detail. Empty where there is only one. */
  readonly lods: readonly Pick<RigTotals, 'vertices' | 'triangles' | 'materials'>[];
  readonly meshes: readonly {
    node: number;
    name: string;
    skin: number | null;
    vertices: number;
    morphs: readonly string[];
  }[];
  readonly skins: readonly { name: string; slots: readonly { slot: number; node: number; name: string }[] }[];
  readonly clips: readonly (Omit<Clip, 'tracks'> & {
    tracks: number;
    firstFrame: number;
    lastFrame: number;
    /** On a walk or a run: the metres a second at which its feet carry the body, and whether it lacks root motion. */
    gait?: { speed: number; inPlace: boolean };
  })[];
  /** These three are a VRM's, and empty for any other file. */
  readonly expressions: readonly string[];
  readonly constraints: readonly (Pick<Constraint, 'node' | 'kind' | 'source' | 'weight'> & { name: string })[];
  readonly springBones: readonly { node: number; name: string }[];
  readonly notices: readonly string[];
}

function gaitField(rig: Rig, clip: Clip): Pick<RigSummary['clips'][number], 'gait'> {
  const footing = isNamedOffItsFeet(clip) ? null : footingOf(rig, clip);
  if (!footing || footing.kind === 'stands') return {};
  return { gait: { speed: Number(footing.speed.toPrecision(4)), inPlace: footing.kind === 'in-place' } };
}

export function summarise(rig: Rig): RigSummary {
  const lodCount = lodCountOf(rig);
  return {
    file: rig.name,
    format: rig.source.format,
    size: sizeOf(posedBounds(createView(rig))),
    totals: totalsOf(rig),
    lods: Array.from({ length: lodCount > 1 ? lodCount : 0 }, (_, lod) => {
      const { vertices, triangles, materials } = totalsOf(rig, lod);
      return { vertices, triangles, materials };
    }),
    meshes: [...new Set(rig.parts.map((part) => part.node))].map((node) => {
      const mesh = rig.meshes[rig.nodes.meshes[node]];
      return {
        node,
        name: rig.nodes.names[node] || mesh.name,
        skin: rig.nodes.skins[node] < 0 ? null : rig.nodes.skins[node],
        vertices: sumBy(mesh.primitives, ({ vertexCount }) => vertexCount),
        morphs: mesh.morphNames,
      };
    }),
    skins: rig.skins.map(({ name, joints }) => ({
      name,
      slots: Array.from(joints, (node, slot) => ({ slot, node, name: nodeName(rig, node) })),
    })),
    clips: rig.clips.map(({ name, origin, tracks, start, end, frameRate, frameRateBasis }, index) => ({
      name,
      origin,
      tracks: tracks.length,
      start,
      end,
      frameRate,
      frameRateBasis,
      firstFrame: frameAt(start, frameRate),
      lastFrame: frameAt(end, frameRate),
      ...gaitField(rig, rig.clips[index]),
    })),
    expressions: rig.expressions.filter(({ binds }) => binds.length > 0).map(({ name }) => name),
    constraints: rig.constraints.solved.map(({ node, kind, source, weight }) => ({
      node,
      name: nodeName(rig, node),
      kind,
      source,
      weight,
    })),
    springBones: rig.springBones.map((node) => ({ node, name: nodeName(rig, node) })),
    notices: [...rig.notices, ...rig.source.notes],
  };
}

/** What an artist checks first in a skeleton: one root, unique names, sockets, scale 1, and which way it faces. */
export interface SkeletonFacts {
  /** Joints with no joint or socket above them. */
  readonly roots: readonly number[];
  readonly sockets: readonly number[];
  /** Bones whose name another bone has too. */
  readonly namesakes: readonly number[];
  /** Bones, and the groups above them, whose rest scale is not 1. */
  readonly scaled: readonly number[];
  /** Such as "+Z", from left and right joints. Null when the names do not tell. */
  readonly facing: string | null;
}

export function skeletonFacts(rig: Rig, skeleton: Skeleton, rest: Pose): SkeletonFacts {
  const { bones, boneParents, roles, parents } = skeleton;
  const { names, order } = rig.nodes;
  const byName = groupBy(bones, (node) => names[node]);
  const bearing = new Set(bones);
  for (const node of order.toReversed()) if (bearing.has(node) && parents[node] >= 0) bearing.add(parents[node]);
  return {
    roots: bones.filter((node) => boneParents[node] < 0),
    sockets: bones.filter((node) => roles[node] === 'socket'),
    namesakes: bones.filter((node) => names[node] !== '' && byName.get(names[node])?.length !== 1),
    scaled: [...order].filter(
      (node) => bearing.has(node) && localChannels(rest, node).scale.some((scale) => Math.abs(scale - 1) > 1e-3),
    ),
    facing: facingOf(rig, rest),
  };
}

function facingOf(rig: Rig, rest: Pose): string | null {
  const bones = findBones(rig, rest.worlds);
  if (![1, -1].every((side) => bones.some((bone) => bone.name.side === side))) return null;
  const forward = [...findBody(bones).forward];
  const axis = forward.findIndex((component) => Math.abs(component) > 0.9);
  return axis < 0 ? null : `${forward[axis] > 0 ? '+' : '−'}${'XYZ'[axis]}`;
}
