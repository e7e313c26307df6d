// Which meshes are to be bound, and to which joints.
import { type RigAnalysis, restWorldsOf } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { tracksByNode } from '../../analysis/motion/track-keys.js';
import { InputError } from '../../errors.js';
import { groupBy, groupByOverlap, maxBy, maxOf, median, sampleEvenly } from '../../groups.js';
import { readJointName } from '../../humanoid/joint-names.js';
import { diagonalOf, emptyBounds, enclose, type Point } from '../../math/bounds.js';
import { distanceAt, originAt, pointAt } from '../../math/space.js';
import { nearestAbove, withAncestors, withDescendants } from '../../rig/hierarchy.js';
import { lacksWeights } from './lacks-weights.js';

export interface UnboundMesh {
  readonly node: number;
  readonly parts: readonly number[];
  /** For a node that has no skin yet: the joints of its skeleton, parents first. */
  readonly joints: readonly number[];
  /** Why it stays as it is, or null if it is to be bound. */
  readonly left: 'prop' | 'animated' | 'instanced' | 'scenery' | null;
}

/** A mesh is scenery if most of it is farther from every joint than this fraction of the character's size. */
const AWAY = 0.5;
/** As a fraction of the skeleton's size: less than the thickness of a sole. */
const LEVEL = 0.002;
const MAX_PROBES = 64;

/** Every node that draws a primitive without weights. Refuses with an InputError where the file has no skeleton. */
export function findUnboundMeshes(analysis: RigAnalysis): UnboundMesh[] {
  const { rig } = analysis;
  const { parts, nodes } = rig;
  const skeletons = findSkeletons(analysis);
  if (skeletons.length === 0)
    throw new InputError(`${rig.name} has no skeleton. Add it to a character, and bind it there.`);
  const joints = skeletons.flat();
  const [carried, aboveJoints] = [withDescendants(rig, joints), withAncestors(rig, joints)];
  const animated = withDescendants(
    rig,
    [...tracksByNode(analysis)].flatMap(([node, tracks]) =>
      !aboveJoints[node] && tracks.some(({ property }) => property !== 'weights') ? node : [],
    ),
  );
  const byMesh = groupBy(parts, ({ mesh }) => mesh);
  const bare = [...parts.keys()].filter((part) => lacksWeights(rig, parts[part]));
  return [...groupBy(bare, (part) => parts[part].node)].map(([node, own]): UnboundMesh => {
    const skin = nodes.skins[node];
    const probes = probesOf(analysis, own);
    const gaps = skeletons.map((skeleton) => gapOf(analysis, probes, skeleton));
    const nearest = maxBy([...gaps.keys()], (at) => -gaps[at]);
    const isShared = byMesh
      .get(nodes.meshes[node])
      ?.some((other) => other.node !== node && (skin < 0 || nodes.skins[other.node] !== skin));
    const whyLeft = (): UnboundMesh['left'] => {
      if (skin < 0 && carried[node]) return 'prop';
      if (skin < 0 && animated[node]) return 'animated';
      // A skin without any stored weights shows what was meant, wherever the mesh is.
      const isMeant = skin >= 0 && parts[own[0]].skin < 0;
      if (!isMeant && isScenery(analysis, probes, skeletons[nearest], gaps[nearest])) return 'scenery';
      return isShared ? 'instanced' : null;
    };
    return { node, parts: own, joints: skeletons[nearest], left: whyLeft() };
  });
}

/** The joints of each character: skins in one tree make one skeleton. */
function findSkeletons(analysis: RigAnalysis): number[][] {
  const { rig } = analysis;
  const { order, parents } = rig.nodes;
  const tops = nearestAbove(rig, (node) => parents[node] < 0);
  const topOf = (node: number): number => (parents[node] < 0 ? node : tops[node]);
  const listed = rig.skins.map(({ joints }) => [...joints]).filter(({ length }) => length > 0);
  const lists = listed.length > 0 ? listed : [...groupBy(looseJoints(analysis), topOf).values()];
  return groupByOverlap(lists, (joints) => joints.map(topOf)).map((group) => {
    const members = new Set(group.flat());
    return [...order].filter((node) => members.has(node));
  });
}

/** Without a skin, glTF marks no joints. They are the chains of empty nodes, below the groups that hold the meshes. */
function looseJoints(analysis: RigAnalysis): number[] {
  const { rig, asset } = analysis;
  const { order, parents, meshes, names, inScene } = rig.nodes;
  const worlds = restWorldsOf(analysis);
  const holdsMesh = withAncestors(
    rig,
    rig.parts.map(({ node }) => node),
  );
  const groups = new Set([-1]);
  for (const node of order) {
    const isPlain =
      Math.hypot(...originAt(worlds, node)) === 0 ||
      (parents[node] < 0 && readJointName(names[node]).role === 'unknown');
    if (holdsMesh[node] && groups.has(parents[node]) && isPlain) groups.add(node);
  }
  const inserted = new Set(rig.source.insertedNodes);
  const empties = order.filter(
    (node) =>
      inScene[node] === 1 &&
      meshes[node] < 0 &&
      !groups.has(node) &&
      !inserted.has(node) &&
      !('camera' in (asset.json.nodes?.[node] ?? {})),
  );
  const isEmpty = new Set(empties);
  const above = nearestAbove(rig, (node) => isEmpty.has(node));
  const linked = new Set([...empties].flatMap((node) => (above[node] >= 0 ? [node, above[node]] : [])));
  return [...empties].filter((node) => linked.has(node));
}

function probesOf(analysis: RigAnalysis, parts: readonly number[]): readonly Point[] {
  const { positions, starts } = bindSpaceMeshOf(analysis);
  const vertices = parts.flatMap((part) =>
    Array.from({ length: starts[part + 1] - starts[part] }, (_, at) => starts[part] + at),
  );
  return sampleEvenly(vertices, MAX_PROBES).map((vertex) => pointAt(positions, vertex));
}

/** In metres: the usual distance from the points to the nearest joint. */
function gapOf(analysis: RigAnalysis, probes: readonly Point[], joints: readonly number[]): number {
  const heads = joints.map((node) => originAt(bindSpaceMeshOf(analysis).worlds, node));
  return median(probes.map((probe) => -maxOf(heads, (head) => -distanceAt(probe, 0, head, 0), -Infinity)));
}

/** It lies away from the character or, as a floor or a plinth does, wholly under it. */
function isScenery(analysis: RigAnalysis, probes: readonly Point[], joints: readonly number[], gap: number): boolean {
  const { worlds, size } = bindSpaceMeshOf(analysis);
  const { parts } = analysis.rig;
  const bounds = enclose(
    emptyBounds(),
    joints.flatMap((node) => originAt(worlds, node)),
  );
  const hasBody = parts.some(({ skin }) => skin >= 0);
  // The only mesh of a file is its character, however small the skeleton inside it.
  if (parts.every(({ node }) => node === parts[0].node)) return gap > size;
  const isUnder = probes.every(([, y]) => y <= Math.min(0, bounds.min[1]) + LEVEL * diagonalOf(bounds));
  return isUnder || !(gap <= AWAY * Math.max(diagonalOf(bounds), hasBody ? size : 0));
}
