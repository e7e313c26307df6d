// What each kind of finding needs in its picture.
import { vec3 } from 'gl-matrix';
import { NO_HAND_POSE } from '../../../shared/animation/hand-pose.js';
import type { Finding } from '../../../shared/checks/finding.js';
import { groupBy, maxBy, maxOf, sampleEvenly } from '../../../shared/groups.js';
import { worldPosition } from '../../../shared/inspect/explain-joint.js';
import { type VertexRef, vertexPosition } from '../../../shared/inspect/explain-vertex.js';
import { nodeBounds, sampledPoints } from '../../../shared/inspect/extent.js';
import type { Point } from '../../../shared/math/bounds.js';
import { clamp } from '../../../shared/math/clamp.js';
import { PointGrid } from '../../../shared/math/point-grid.js';
import { distanceAt, inverseOrIdentity, pointAt, transformed, worldAt } from '../../../shared/math/space.js';
import { fastPositions } from '../../../shared/skin/fast.js';
import type { View } from '../../../shared/skin/view.js';
import { type Annotations, anchorPosition, type Gap, jointAnchor } from '../annotations.js';
import { cornersOf, type Orbit } from '../camera.js';
import type { Character } from '../character.js';
import { travelBetween } from '../ghosts.js';
import { COLOURS } from '../overlays/canvas.js';
import { type PosedColumn, Poser } from '../poser.js';
import type { Posing, Shading } from '../viewport-state.js';

/** A finding, posed. */
export interface Shot {
  readonly finding: Finding;
  readonly character: Character;
  readonly posing: Posing;
  /** The view that has the fault: the engine's, where it stands beside the authored one. */
  readonly posed: PosedColumn;
  /** The finding's own, in every part that draws them. */
  readonly vertices: readonly VertexRef[];
}

export interface Focus {
  readonly annotations?: Partial<Annotations>;
  /** In place of the finding's own. */
  readonly shading?: Shading;
  /** The skin that must be in sight. */
  readonly vertices: readonly VertexRef[];
  /** World xyz of all that must be in the frame. None for a finding about the whole model. */
  readonly framed: readonly number[];
  /** World-space vectors that are best seen side on. */
  readonly moves?: readonly Point[];
  /** Where to look from, if that is known without a search. */
  readonly side?: Orbit;
  /** The least that is in view, in metres. Without it, enough to recognise the limb. */
  readonly context?: number;
}

/** Vertices that move by less than this fraction of the farthest move are not where a fault shows most. */
const NEAR_WORST = 0.5;
/** Of a seam's vertices, so many are matched with the other side. More lines would fill the gap. */
const MAX_GAPS = 400;
/** So many vertices outline a wide fault within the margin that framing leaves. */
const MAX_FRAMED = 5000;
/** The two sides of a seam are this near in the bind pose, as a fraction of the model's size. */
const SEAM_WELD = 2e-4;
/** Round a seam, this many of its widths are in view, so that the gap is several pixels wide. */
const GAP_CONTEXT = 14;
/** The least that is in view round a fault, as a fraction of the model's size, so that the limb can be recognised. */
export const CONTEXT = 0.3;
/** The same for the closest look, at a gap that would otherwise be under a pixel. */
const CLOSEST = 0.06;
/** Round a pinched limb, this fraction of the model's size is in view. */
const PINCH_CONTEXT = 0.15;
/** The same round a joint, whose skin is judged against that of the joints next to it. */
export const JOINT_CONTEXT = 0.6;
/** A piece that is left this far behind, as a fraction of the model's size, is shown with the whole body. */
const FAR_FROM_BODY = 0.15;

export const difference = (to: Point, from: Point): Point => vec3.subtract([0, 0, 0], to, from) as Point;

export const positionsOf = (view: View, vertices: readonly VertexRef[]): number[] =>
  sampleEvenly(vertices, MAX_FRAMED).flatMap((ref) => vertexPosition(view, ref));

const boxAround = (view: View, node: number): number[] => cornersOf(nodeBounds(view, node)).flat();

/** The same view in another pose, or as authored. */
export function reposed({ posing, posed }: Shot, change: Partial<Posing>): View {
  return new Poser().pose({ ...posing, columns: [posed.column], ...change })[0].view;
}

/** The vertices that two views of one rig put farthest apart, the farthest first. None where they agree. */
export function movedMost(one: View, other: View): VertexRef[] {
  const distances = one.rig.parts.map(({ node, geometry }, part) => {
    const [a, b] = [one, other].map((view) => fastPositions(view, part));
    return new Float32Array(one.pose.hidden[node] ? 0 : geometry.vertexCount).map((_, vertex) => {
      const metres = distanceAt(a, vertex, b, vertex);
      return Number.isFinite(metres) ? metres : 0;
    });
  });
  const least = NEAR_WORST * maxOf(distances, (own) => own.reduce((most, metres) => Math.max(most, metres), 0));
  const moved: VertexRef[] = [];
  for (const [part, own] of distances.entries())
    for (let vertex = 0; vertex < own.length; vertex++) if (own[vertex] > least) moved.push({ part, vertex });
  return moved.sort((a, b) => distances[b.part][b.vertex] - distances[a.part][a.vertex]);
}

/** The corners of every face that has one of the vertices. */
function withNeighbours({ rig }: View, vertices: readonly VertexRef[]): VertexRef[] {
  return [...groupBy(vertices, ({ part }) => part)].flatMap(([part, refs]) => {
    const { indices, topology, vertexCount } = rig.parts[part].geometry;
    const all = new Set(refs.map(({ vertex }) => vertex));
    const own = new Uint8Array(vertexCount);
    for (const vertex of all) own[vertex] = 1;
    const end = topology === 'triangles' ? indices.length - 2 : 0;
    for (let at = 0; at < end; at += 3) {
      if (!(own[indices[at]] | own[indices[at + 1]] | own[indices[at + 2]])) continue;
      for (let corner = at; corner < at + 3; corner++) all.add(indices[corner]);
    }
    return Array.from(all, (vertex) => ({ part, vertex }));
  });
}

/** The finding's vertices with their faces, so that a spike shows from base to tip. Without any, its joints' skin. */
export function placeFocus({ finding, character, posed: { view }, vertices }: Shot): Focus {
  if (vertices.length > 0) return { vertices, framed: positionsOf(view, withNeighbours(view, vertices)) };
  const framed = finding.nodes.flatMap((node) => boxAround(view, node));
  return { vertices, framed, context: character.size * JOINT_CONTEXT };
}

/** Across the limb, from which side alone its waist shows. */
export function collapseFocus(shot: Shot): Focus {
  const { character, finding, posed } = shot;
  const [node] = finding.nodes;
  const limb = [character.skeleton.parents[node], ...character.skeleton.children[node].slice(0, 1)].filter(
    (end) => end >= 0,
  );
  const moves = limb.map((end) =>
    difference(worldPosition(posed.view.pose, end), worldPosition(posed.view.pose, node)),
  );
  return { ...placeFocus(shot), moves, context: character.size * PINCH_CONTEXT };
}

/** Vertices that two views put apart, the farthest first, in both places. */
export function partingFocus(view: View, other: View, vertices: readonly VertexRef[]): Focus {
  const moves = [difference(vertexPosition(view, vertices[0]), vertexPosition(other, vertices[0]))];
  return { vertices, moves, framed: [view, other].flatMap((each) => positionsOf(each, vertices)) };
}

/** Where the engine's skin is farthest from the authored one, in both. Where it loses skin, the whole authored body. */
export function engineFocus(shot: Shot): Focus {
  const { view } = shot.posed;
  const authored = reposed(shot, { columns: shot.posing.columns.slice(0, 1) });
  if (isLost(view)) return { vertices: [], framed: sampledPoints(authored) };
  const vertices = movedMost(view, authored);
  return vertices.length > 0 ? partingFocus(view, authored, vertices) : placeFocus(shot);
}

/** Whether some of the skin has no position, and so is not drawn. */
export const isLost = ({ pose, palettes }: View): boolean =>
  ![pose.worlds, pose.morphs, ...palettes.map(({ matrices }) => matrices)].every((numbers) =>
    numbers.every(Number.isFinite),
  );

/** Lines from one side of the seam to the other, and a close look at where it is widest. */
export function seamFocus(shot: Shot): Focus {
  const { view } = shot.posed;
  const bound = reposed(shot, { basis: 'bind', hand: NO_HAND_POSE });
  const own = sampleEvenly(shot.vertices, MAX_GAPS);
  const grid = PointGrid.of(positionsOf(bound, own), own.keys(), shot.character.size * SEAM_WELD);
  const gaps = view.rig.parts.flatMap(({ node }, part) => {
    if (view.pose.hidden[node]) return [];
    const positions = fastPositions(bound, part);
    const found: (readonly [VertexRef, VertexRef])[] = [];
    for (let vertex = 0; vertex * 3 < positions.length; vertex++) {
      const twin = grid.nearest(pointAt(positions, vertex));
      if (twin >= 0) found.push([own[twin], { part, vertex }]);
    }
    return found;
  });
  const widthOf = (gap: Gap): number => vec3.length(moveAcross(view, gap)) || 0;
  const width = maxOf(gaps, widthOf);
  if (width <= shot.character.size * SEAM_WELD) return placeFocus(shot);
  const widest = maxBy(gaps, widthOf);
  const { size } = shot.character;
  const context = clamp(width * GAP_CONTEXT, size * CLOSEST, size * CONTEXT);
  // One finding may be of both wrists.
  const isNear = ([end]: Gap): boolean =>
    vec3.distance(anchorPosition(view, end), anchorPosition(view, widest[0])) < context / 2;
  const vertices = gaps.filter((gap) => widthOf(gap) > NEAR_WORST * width && isNear(gap)).flat();
  return {
    annotations: { gaps },
    vertices,
    context,
    framed: positionsOf(view, vertices),
    moves: [moveAcross(view, widest)],
  };
}

const moveAcross = (view: View, [from, to]: Gap): Point =>
  difference(anchorPosition(view, to), anchorPosition(view, from));

/** The piece, the body that it left, and a line to its place there. */
export function leftBehindFocus(shot: Shot): Focus {
  const { view } = shot.posed;
  const [host] = shot.finding.nodes;
  if (host === undefined || shot.vertices.length === 0) return placeFocus(shot);
  const bound = reposed(shot, { basis: 'bind' });
  const toHost = inverseOrIdentity(worldAt(bound.pose.worlds, host));
  const gaps = sampleEvenly(shot.vertices, MAX_GAPS).map(
    (ref): Gap => [ref, { node: host, local: transformed(toHost, vertexPosition(bound, ref)) }],
  );
  const gap = maxBy(gaps, (each) => vec3.length(moveAcross(view, each)));
  const move = moveAcross(view, gap);
  const ends = gaps.flat().flatMap((anchor) => anchorPosition(view, anchor));
  // From far off, a lone hand or head would not be recognised.
  const body = vec3.length(move) > shot.character.size * FAR_FROM_BODY ? sampledPoints(view) : boxAround(view, host);
  return { vertices: shot.vertices, annotations: { gaps: [gap] }, moves: [move], framed: [...ends, ...body] };
}

/** The whole body, with a ghost of where and how large it is at rest. */
export function restFocus(shot: Shot): Focus {
  const { view } = shot.posed;
  const { bodyNode, restBounds } = shot.character;
  const { rule } = shot.finding;
  const rest = reposed(shot, { basis: 'rest' });
  // Keys in centimetres put the two so far apart that only this line shows.
  const gaps: Gap[] =
    bodyNode >= 0 && (rule === 'clip-offset' || rule === 'clip-scale')
      ? [[jointAnchor(bodyNode), { node: -1, local: worldPosition(rest.pose, bodyNode) }]]
      : [];
  return {
    annotations: {
      ghosts: [{ label: 'At rest', colour: COLOURS.before, time: null }],
      gaps,
      box: rule === 'clip-bounds' ? restBounds : null,
    },
    vertices: [],
    framed: [view, rest].flatMap((each) => sampledPoints(each)),
    moves: [travelBetween(bodyNode, rest, view)],
  };
}

/** The whole body at both levels of detail, as a player sees it when one replaces the other. */
export function lodFocus(shot: Shot): Focus {
  const first = reposed(shot, { columns: shot.posing.columns.slice(0, 1) });
  // With nothing that must be in sight, no skin is faded in one level and left solid in the other.
  return { vertices: [], framed: [first, shot.posed.view].flatMap((view) => sampledPoints(view)) };
}
