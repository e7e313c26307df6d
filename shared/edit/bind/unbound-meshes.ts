// Which meshes are to be bound, and to which joints.
import { type RigAnalysis, restWorldsOf } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { tracksByNode } from '../../analysis/motion/track-keys.js';
import { InputError } from '../../errors.js';
import { groupBy, groupByOverlap, maxBy, maxOf, median, sampleEvenly } from '../../groups.js';
import { readJointName } from '../../humanoid/joint-names.js';
import { type Bounds, diagonalOf, emptyBounds, enclose, type Point } from '../../math/bounds.js';
import { distanceAt, originAt, pointAt } from '../../math/space.js';
import { nearestAbove, placesInOrder, withAncestors, withDescendants } from '../../rig/hierarchy.js';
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
  const joints = skeletons.flatMap((skeleton) => skeleton.joints);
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
    const { skeleton, gap } = nearestSkeleton(skeletons, probes);
    const isShared = byMesh
      .get(nodes.meshes[node])
      ?.some((other) => other.node !== node && (skin < 0 || nodes.skins[other.node] !== skin));
    const whyLeft = (): UnboundMesh['left'] => {
      if (skin < 0 && carried[node]) return 'prop';
      if (skin < 0 && animated[node]) return 'animated';
      // A skin without any stored weights shows what was meant, wherever the mesh is.
      const isMeant = skin >= 0 && parts[own[0]].skin < 0;
      if (!isMeant && isScenery(analysis, probes, skeleton, gap)) return 'scenery';
      return isShared ? 'instanced' : null;
    };
    return { node, parts: own, joints: skeleton.joints, left: whyLeft() };
  });
}

/** Parents first, with their places in the bind pose. */
interface PlacedJoints {
  readonly joints: readonly number[];
  readonly heads: readonly Point[];
  readonly bounds: Bounds;
}

/** The joints of each character: skins in one tree make one skeleton. */
function findSkeletons(analysis: RigAnalysis): PlacedJoints[] {
  const { rig } = analysis;
  const { parents } = rig.nodes;
  const ranks = placesInOrder(rig);
  const tops = nearestAbove(rig, (node) => parents[node] < 0);
  const topOf = (node: number): number => (parents[node] < 0 ? node : tops[node]);
  const listed = rig.skins.map(({ joints }) => [...joints]).filter(({ length }) => length > 0);
  const lists = listed.length > 0 ? listed : [...groupBy(looseJoints(analysis), topOf).values()];
  return groupByOverlap(lists, (joints) => joints.map(topOf)).map((group) => {
    const joints = [...new Set(group.flat())].sort((a, b) => ranks[a] - ranks[b]);
    const heads = joints.map((node) => originAt(bindSpaceMeshOf(analysis).worlds, node));
    return { joints, heads, bounds: enclose(emptyBounds(), heads.flat()) };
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
const gapOf = (probes: readonly Point[], { heads }: PlacedJoints): number =>
  median(probes.map((probe) => -maxOf(heads, (head) => -distanceAt(probe, 0, head, 0), -Infinity)));

/** In a crowd, the skeletons' boxes rule out nearly all of them. */
function nearestSkeleton(
  skeletons: readonly PlacedJoints[],
  probes: readonly Point[],
): { skeleton: PlacedJoints; gap: number } {
  const box = enclose(emptyBounds(), probes.flat());
  const leastGapOf = ({ bounds }: PlacedJoints): number =>
    maxOf([0, 1, 2], (axis) => Math.max(bounds.min[axis] - box.max[axis], box.min[axis] - bounds.max[axis]));
  const limit = gapOf(
    probes,
    maxBy(skeletons, (skeleton) => -leastGapOf(skeleton)),
  );
  // Rounding must not rule out the one that set the limit.
  const near = skeletons.filter((skeleton) => !(leastGapOf(skeleton) > 2 * limit));
  return maxBy(
    near.map((skeleton) => ({ skeleton, gap: gapOf(probes, skeleton) })),
    ({ gap }) => -gap,
  );
}

/** It lies away from the character or, as a floor or a plinth does, wholly under it. */
function isScenery(analysis: RigAnalysis, probes: readonly Point[], { bounds }: PlacedJoints, gap: number): boolean {
  const { size } = bindSpaceMeshOf(analysis);
  const { parts } = analysis.rig;
  const hasBody = parts.some(({ skin }) => skin >= 0);
  // The only mesh of a file is its character, however small the skeleton inside it.
  if (parts.every(({ node }) => node === parts[0].node)) return gap > size;
  const isUnder = probes.every(([, y]) => y <= Math.min(0, bounds.min[1]) + LEVEL * diagonalOf(bounds));
  return isUnder || !(gap <= AWAY * Math.max(diagonalOf(bounds), hasBody ? size : 0));
}
