// The feet of any legged creature, from the shape of its rest pose. It needs only the Rig, so the page can ask too.
import { vec3 } from 'gl-matrix';
import { Clusters, getOrInsert, groupBy, maxBy, maxOf, median, rangeOf } from '../../groups.js';
import { type Bounds, emptyBounds, enclose, type Point } from '../../math/bounds.js';
import { originAt, pointAt, transformed } from '../../math/space.js';
import { withAncestors } from '../../rig/hierarchy.js';
import type { Rig } from '../../rig/rig.js';
import { bodyNodeOf, buildSkeleton, isWithin, type Skeleton } from '../../rig/skeleton.js';
import { fastPositions } from '../../skin/fast.js';
import { vertexMatrix } from '../../skin/skin.js';
import { createView, type View } from '../../skin/view.js';

/** A vertex or, in a file without meshes, a node. */
export type SolePoint = { readonly part: number; readonly vertex: number } | number;

const matrix = new Float64Array(16);

/** In world space, without morphs. */
export function solePosition(view: View, point: SolePoint): Point {
  if (typeof point === 'number') return originAt(view.pose.worlds, point);
  vertexMatrix(view, point.part, point.vertex, matrix);
  return transformed(matrix, pointAt(view.rig.parts[point.part].geometry.positions, point.vertex));
}

export interface Foot {
  /** The ankle, or the last joint of a leg that has none. */
  readonly node: number;
  /** The nodes from the top of the leg down to `node`. A foot that hangs from the root, as an IK foot does, has one. */
  readonly leg: readonly number[];
  /** Round its underside, so that one of them is lowest however it rolls. */
  readonly sole: readonly SolePoint[];
}

export interface Legs {
  /** What the legs hang from. */
  readonly hips: number;
  readonly feet: readonly Foot[];
  /** The height of the soles at rest, and of the hips above them, in metres. */
  readonly floor: number;
  readonly hipsHeight: number;
  /** Metres from the top of a leg to its sole. Lengths in a gait are judged as fractions of it. */
  readonly length: number;
  /** The same, or more for a creature whose legs are too short to show a fault of their own scale. */
  readonly visibleLength: number;
  /** For whoever follows the soles to pose. */
  readonly view: View;
}

/** As a fraction of the model's height: a foot rests this near to the floor, even in mid stride. */
const LOW = 0.06;
/** The same without meshes. Such a file often rests in its clip's first frame, where a runner's foot is this high. */
const LOW_JOINT = 0.33;
/** The same: a shin ends at least this far above the foot beneath it. */
const ABOVE_FOOT = 0.01;
/** The same: legs of this length or more fill a picture of the model. */
const USUAL_LEG = 0.45;
/** The same: toes branch below this height, and legs above it. */
const ANKLE_HEIGHT = 0.14;
/** Joints that each have this much of one vertex of a sole are in one foot. */
const SHARED_WEIGHT = 0.3;
/** A centipede has fewer. More are the fringe of a prop. */
const MAX_FEET = 64;
/** No spine has more joints. */
const MAX_SPINE = 64;
/** An ankle rests below this fraction of the height of its leg's top, and a knee above it. */
const BELOW_KNEE = 0.3;

/** Down, and two rings round it: a shallow one for the rim of a flat sole, and a steep one for a round hoof. */
const UNDERSIDE: Point[] = [
  [0, -1, 0],
  ...[0.7, 4].flatMap((down) =>
    Array.from({ length: 8 }, (_, i): Point => [Math.cos((i * Math.PI) / 4), -down, Math.sin((i * Math.PI) / 4)]),
  ),
];

/** A point near the floor at rest. */
interface LowPoint {
  readonly point: SolePoint;
  readonly position: Point;
  /** Those that carry it, the heaviest first. */
  readonly nodes: readonly number[];
}

interface Underside {
  readonly floor: number;
  readonly height: number;
  readonly points: readonly LowPoint[];
}

/** The lowest and the highest of runs of xyz. */
function heightsOf(runs: readonly Float32Array[]): [floor: number, top: number] {
  let [floor, top] = [Infinity, -Infinity];
  for (const run of runs) {
    for (let at = 1; at < run.length; at += 3) {
      if (run[at] < floor) floor = run[at];
      if (run[at] > top) top = run[at];
    }
  }
  return [floor, top];
}

const NONE = new Float32Array(0);

function undersideOfMeshes(view: View): Underside {
  const { parts, skins, nodes } = view.rig;
  const drawn = parts.map(({ node }, part) =>
    nodes.inScene[node] && !view.pose.hidden[node] ? fastPositions(view, part) : NONE,
  );
  // Beside a body of skin, a rigid mesh is a weapon or scenery. A robot is all rigid meshes.
  const skinned = drawn.map((run, part) => (parts[part].skin < 0 ? NONE : run));
  const [skinHeight, wholeHeight] = [skinned, drawn].map(heightsOf).map(([floor, top]) => top - floor);
  const positions = skinHeight > wholeHeight / 2 ? skinned : drawn;
  const [floor, top] = heightsOf(positions);
  const points: LowPoint[] = [];
  for (const [part, { node, skin, geometry }] of parts.entries()) {
    const { perVertex, slots, weights } = geometry.influences;
    for (let vertex = 0; vertex * 3 < positions[part].length; vertex++) {
      if (!(positions[part][vertex * 3 + 1] < floor + LOW * (top - floor))) continue;
      const entries = Array.from({ length: skin < 0 ? 0 : perVertex }, (_, i) => vertex * perVertex + i)
        .filter((entry) => weights[entry] >= SHARED_WEIGHT && slots[entry] < skins[skin].joints.length)
        .sort((a, b) => weights[b] - weights[a]);
      const carriers = skin < 0 ? [node] : entries.map((entry) => skins[skin].joints[slots[entry]]);
      if (carriers.length > 0)
        points.push({ point: { part, vertex }, position: pointAt(positions[part], vertex), nodes: carriers });
    }
  }
  return { floor, height: top - floor, points };
}

function undersideOfJoints({ rig, pose: { worlds } }: View, { firsts, ends }: Skeleton): Underside {
  const { order, count, parents } = rig.nodes;
  const heightOf = (node: number): number => worlds[node * 16 + 13];
  const lowestUnder = (top: number): number =>
    -maxOf([...order.subarray(firsts[top], ends[top])], (node) => -heightOf(node), -Infinity);
  let hips = order.findLast((node) => 2 * (ends[node] - firsts[node]) > count) ?? order[0];
  const height = rangeOf([...order].map(heightOf));
  // The search goes up from most of the joints to where the legs branch off. IK feet hang from a root on the floor.
  for (let node = hips, steps = 0; node >= 0 && steps < MAX_SPINE; node = parents[node], steps++)
    if (lowestUnder(node) < Math.min(heightOf(node), lowestUnder(hips)) - ANKLE_HEIGHT * height) hips = node;
  const floor = lowestUnder(hips);
  const points = [...order.subarray(firsts[hips], ends[hips])]
    .filter((node) => heightOf(node) < floor + LOW_JOINT * height)
    .map((node) => ({ point: node, position: originAt(worlds, node), nodes: [node] }));
  return { floor, height, points };
}

function findLegs(rig: Rig): Legs | null {
  const view = createView(rig);
  const skeleton = buildSkeleton(rig);
  const { parents, count } = rig.nodes;
  const { floor, height, points } = (rig.parts.length > 0 ? undersideOfMeshes : undersideOfJoints)(view, skeleton);
  const origin = (node: number): Point => originAt(view.pose.worlds, node);
  const isHigh = (node: number): boolean => origin(node)[1] > floor + ANKLE_HEIGHT * height;
  const byNode = groupBy(points, ({ nodes }) => nodes[0]);

  // The trunk is where the ways down to the floor part, unless they are only toes.
  const leadsDown = withAncestors(rig, byNode.keys());
  const ways = new Uint32Array(count);
  for (let node = 0; node < count; node++) if (leadsDown[node] && parents[node] >= 0) ways[parents[node]]++;
  const body = bodyNodeOf(rig);
  const forks = rig.nodes.order.filter((node) => ways[node] > 1 && isHigh(node));
  const trunk = withAncestors(rig, [...forks, body]);
  const limbs = new Clusters(count);
  for (let node = 0; node < count; node++)
    if (leadsDown[node] && parents[node] >= 0 && !trunk[parents[node]]) limbs.join(node, parents[node]);
  for (const { nodes } of points) if (!nodes.some((node) => trunk[node])) limbs.join(nodes[0], nodes.at(-1) ?? 0);
  const groups = groupBy(
    [...byNode.keys()].filter((node) => !trunk[node]),
    (node) => limbs.find(node),
  );
  if (groups.size < 2 || groups.size > MAX_FEET) return null;

  const candidates = [...groups.values()].map((carriers) => {
    const own = carriers.map((node) => byNode.get(node) ?? []);
    const lowest = maxBy(own.flat(), ({ position }) => -position[1]);
    const outermost = own.flatMap((all) => UNDERSIDE.map((way) => maxBy(all, (low) => vec3.dot(low.position, way))));
    const chain: number[] = [];
    for (let node = lowest.nodes[0]; node >= 0 && !trunk[node]; node = parents[node])
      if (skeleton.shown[node] === node && (chain.length > 0 || skeleton.roles[node] !== 'mesh')) chain.unshift(node);
    const above = (node: number): number => origin(node)[1] - lowest.position[1];
    const ankle = chain.findIndex(
      (node) => above(node) < BELOW_KNEE * above(chain[0]) || above(chain[0]) < LOW * height,
    );
    const leg = chain.length === 0 ? [lowest.nodes[0]] : ankle < 0 ? chain : chain.slice(0, ankle + 1);
    return {
      node: leg[leg.length - 1],
      leg,
      sole: [...new Set(outermost)].map(({ point }) => point),
      lowest: lowest.position,
      bounds: outermost.reduce((bounds, { position }) => enclose(bounds, position), emptyBounds()),
    };
  });
  // The end of a shin may be low too, where the foot beneath it hangs from the root.
  const isOver = (a: Bounds, b: Bounds): boolean =>
    a.min[1] > b.min[1] + ABOVE_FOOT * height && [0, 2].every((i) => a.min[i] < b.max[i] && b.min[i] < a.max[i]);
  const feet = candidates.filter(({ bounds }) => !candidates.some((other) => isOver(bounds, other.bounds)));
  // Where the feet hang from a root on the floor, the hips are the first node on the way to the body that is half as high.
  const shared = rig.nodes.order.findLast((top) => feet.every(({ node }) => isWithin(skeleton, node, top)));
  if (shared === undefined) return null;
  const isOnWay = (node: number): boolean => isWithin(skeleton, node, shared) && isWithin(skeleton, body, node);
  const hips = isHigh(shared)
    ? shared
    : rig.nodes.order.find((node) => isOnWay(node) && origin(node)[1] > (floor + origin(body)[1]) / 2 && isHigh(node));
  if (hips === undefined) return null;
  const hipsHeight = origin(hips)[1] - floor;
  const reach = median(feet.map(({ leg, lowest }) => vec3.distance(origin(leg[0]), lowest)));
  const length = Math.max(reach, hipsHeight);
  return { hips, feet, floor, hipsHeight, length, visibleLength: Math.max(length, USUAL_LEG * height), view };
}

const known = new WeakMap<Rig, Legs | null>();

/** Null where the rig does not rest on two feet or more. A tail or a staff that rests on the floor is among them. */
export const legsOf = (rig: Rig): Legs | null =>
  getOrInsert(known, rig, () => (rig.nodes.count > 2 ? findLegs(rig) : null));
