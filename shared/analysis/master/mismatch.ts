// How a file's skeleton differs from the master's, and how far each difference would move the skin under a clip that
// was made on the master. An engine gives each key to the node of that name, and retargets nothing.

import { mat4, type quat, vec3 } from 'gl-matrix';
import { groupBy, maxOf } from '../../groups.js';
import { diagonalOf, emptyBounds, enclose } from '../../math/bounds.js';
import { degreesBetween } from '../../math/euler.js';
import { pointAt, product, transformed } from '../../math/space.js';
import { IDENTITY_MATRIX, identityMatrix, UNIT_AXES } from '../../math/transform.js';
import { chained, minus, NO_TURN, plus, turned, undone } from '../../math/turns.js';
import { nearestAbove } from '../../rig/hierarchy.js';
import type { Master } from '../../rig/requirements.js';
import type { Rig } from '../../rig/rig.js';
import { isWithin } from '../../rig/skeleton.js';
import { skinPositions } from '../../skin/skin.js';
import { createView } from '../../skin/view.js';
import { cached, type RigAnalysis, skeletonOf } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { SOCKET_REACH } from '../sockets.js';
import { isClipFile } from './master.js';
import { type MasterPairing, SAME_RATIO } from './pairing.js';
import { findRestGaps } from './rest-gaps.js';

export interface Mismatch {
  readonly kind: 'missing' | 'renamed' | 'parent' | 'axes' | 'proportions' | 'rest-pose' | 'scale';
  /** The master's, where the difference starts. `by` is in metres, degrees or a factor, as the kind has it. */
  readonly joints: readonly { readonly joint: number; readonly by: number }[];
  readonly metres: number;
}

/** A joint that gets no keys is judged by a turn of this many degrees, as in a walk. */
export const TEST_DEGREES = 45;
const CHORD = 2 * Math.sin((TEST_DEGREES * Math.PI) / 360);
/** Joints nearer than this fraction of the model's size are in one place. */
const SAME_PLACE = 5e-4;
/** Degrees by which the bones of two builds of one body may point apart. */
const MAX_AIM = 25;
/** Centimetres and inches, which a conversion between formats may take for metres. */
const UNITS = [100, 100 / 2.54, 2.54];

/** Whether a ratio of sizes is only the unit of another format. BVH states none. */
export function isUnitOf({ source: { format } }: Rig, master: Master, ratio: number): boolean {
  const fits = (unit: number): boolean => Math.abs(Math.max(ratio, 1 / ratio) / unit - 1) < SAME_RATIO;
  return format !== master.format && (format === 'bvh' || master.format === 'bvh' || UNITS.some(fits));
}

/** Metres by which a point at rest that follows the node is moved. */
type Move = (node: number, point: vec3) => number;

const restSkinOf = cached(({ rig }) => {
  const view = createView(rig);
  return rig.parts.map((_, part) => skinPositions(view, part));
});

function skinMove(analysis: RigAnalysis, move: Move): number {
  const { parts, skins } = analysis.rig;
  let most = 0;
  for (const [part, { node, skin, geometry }] of parts.entries()) {
    const { perVertex, slots, weights } = geometry.influences;
    const positions = restSkinOf(analysis)[part];
    for (let vertex = 0; vertex < geometry.vertexCount; vertex++) {
      const point = pointAt(positions, vertex);
      let [sum, total] = [0, 0];
      for (let i = vertex * perVertex; skin >= 0 && i < (vertex + 1) * perVertex; i++) {
        if (!(weights[i] > 0 && slots[i] < skins[skin].joints.length)) continue;
        sum += weights[i] * move(skins[skin].joints[slots[i]], point);
        total += weights[i];
      }
      const metres = total > 0 ? sum / total : move(node, point);
      if (metres > most) most = metres;
    }
  }
  return most;
}

const around = (pivot: vec3, turn: quat, scale = 1): mat4 =>
  mat4.fromRotationTranslationScaleOrigin(identityMatrix(), turn, [0, 0, 0], [scale, scale, scale], pivot);
const shifting = (by: vec3): mat4 => mat4.fromTranslation(identityMatrix(), by);
const degreesOf = (turn: quat): number => degreesBetween(turn, NO_TURN);

/** The model's size. A clip file has none of its own, and takes the master's. */
export function judgedSizeOf(analysis: RigAnalysis, { joints }: MasterPairing): number {
  if (!isClipFile(analysis.rig)) return bindSpaceMeshOf(analysis).size;
  return (
    diagonalOf(
      enclose(
        emptyBounds(),
        joints.flatMap(({ place }) => place),
      ),
    ) || 1
  );
}

export function findMismatches(analysis: RigAnalysis, master: Master, pairing: MasterPairing): Mismatch[] {
  const { rig } = analysis;
  const { joints, nodes, jointOf, anchors, parents, placed, ratio } = pairing;
  const size = judgedSizeOf(analysis, pairing);
  const clipsOnly = isClipFile(rig);
  const hasSkin = rig.parts.length > 0 && !clipsOnly;
  const mayBeOnFrame = clipsOnly || master.isClipFile;
  const paired = [...joints.keys()].filter((joint) => nodes[joint] >= 0);
  const placeOf = (joint: number): vec3 => placed[nodes[joint]].place;
  /** Nothing follows the end of a chain, nor is anything attached to a clip. */
  const counts = (joint: number): boolean =>
    joints[joint].role !== 'end' && !(clipsOnly && joints[joint].role === 'socket');

  /** Points round a joint stand in for what a game attaches to a socket, and for the skin of a file that has none. */
  const measure = (at: readonly number[], move: Move): number => {
    const probed = hasSkin ? at.filter((joint) => nodes[joint] >= 0 && joints[joint].role === 'socket') : paired;
    const probe = (joint: number): number =>
      maxOf(UNIT_AXES, (axis) => move(nodes[joint], plus(placeOf(joint), axis, SOCKET_REACH * size)));
    return Math.max(skinMove(analysis, move), maxOf(probed.filter(counts), probe));
  };
  /** Each joint's change is made in world space. With `alone`, the next joint's own keys undo it. */
  const moveBy = (changes: ReadonlyMap<number, mat4>, alone = false): Move => {
    const sums = new Map<number, mat4>();
    for (const node of rig.nodes.order) {
      const above = alone && jointOf[node] >= 0 ? undefined : sums.get(rig.nodes.parents[node]);
      const own = changes.get(jointOf[node]);
      if (above || own) sums.set(node, product(above ?? IDENTITY_MATRIX, own ?? IDENTITY_MATRIX));
    }
    return (node, point) => (sums.has(node) ? vec3.distance(transformed(sums.get(node) as mat4, point), point) : 0);
  };
  /** All below each node misses a turn about its pivot. */
  const lagBehind = (pivots: ReadonlyMap<number, vec3>): Move => {
    const tops = new Map<number, vec3 | undefined>();
    for (const node of rig.nodes.order) tops.set(node, tops.get(rig.nodes.parents[node]) ?? pivots.get(node));
    return (node, point) => CHORD * vec3.distance(tops.get(node) ?? point, point);
  };

  const found: Mismatch[] = [];
  const add = (kind: Mismatch['kind'], at: readonly number[], moveOf: () => Move, by = (_: number) => 0): void => {
    if (at.length === 0) return;
    const largestFirst = at.map((joint) => ({ joint, by: by(joint) })).sort((a, b) => b.by - a.by);
    found.push({ kind, joints: largestFirst, metres: measure(at, moveOf()) });
  };

  const missing = [...joints.keys()].filter((joint) => nodes[joint] < 0 && counts(joint));
  // A clip need not key every joint, and those that it leaves out stay at rest.
  if (clipsOnly && missing.length > 0)
    found.push({ kind: 'missing', joints: missing.map((joint) => ({ joint, by: 0 })), metres: 0 });
  else
    add('missing', missing, () => {
      const whereIs = (joint: number, anchor = anchors[joint]): vec3 => {
        if (anchor < 0) return joints[joint].place;
        return plus(placeOf(anchor), minus(joints[joint].place, joints[anchor].place));
      };
      const below = paired.filter((joint) => nodes[joints[joint].parent] < 0);
      const lag = lagBehind(new Map(below.map((joint) => [nodes[joint], whereIs(joints[joint].parent)])));
      // The skin of a missing joint has gone to the one above. It is taken to be what lies just beyond the pivot.
      const stubs = groupBy(
        missing
          .filter((joint) => joints[joint].role === 'joint' && anchors[joint] >= 0)
          .map((joint) => ({ joint, pivot: whereIs(joint), bone: minus(whereIs(joint), placeOf(anchors[joint])) })),
        ({ joint }) => nodes[anchors[joint]],
      );
      return (node, point) =>
        maxOf(
          stubs.get(node) ?? [],
          ({ pivot, bone }) => {
            const reach = vec3.distance(point, pivot);
            return reach < vec3.length(bone) && vec3.dot(minus(point, pivot), bone) > 0 ? CHORD * reach : 0;
          },
          lag(node, point),
        );
    });

  const renamed = pairing.renamed.filter(counts).sort((a, b) => a - b);
  add('renamed', renamed, () => lagBehind(new Map(renamed.map((joint) => [nodes[joint], placeOf(joint)]))));

  const pairedAbove = nearestAbove(rig, (node) => jointOf[node] >= 0);
  const reparented = paired.filter((joint) => {
    const [node, anchor] = [nodes[joint], anchors[joint]];
    return counts(joint) && (anchor < 0 ? pairedAbove[node] >= 0 : parents[node] !== nodes[anchor]);
  });
  add('parent', reparented, () => {
    const skeleton = skeletonOf(analysis);
    const anchored = reparented.filter((joint) => anchors[joint] >= 0);
    const left = anchored.filter((joint) => !isWithin(skeleton, nodes[joint], nodes[anchors[joint]]));
    const lag = lagBehind(new Map(left.map((joint) => [nodes[joint], placeOf(anchors[joint])])));
    // Keys that were made under the master's parent are played under this one.
    const jump = moveBy(
      new Map(
        reparented.map((joint) => {
          const theirs = joints[anchors[joint]] ?? master.above;
          const ours = placed[parents[nodes[joint]]] ?? master.above;
          const turn = chained(ours.rotation, undone(theirs.rotation));
          const place = plus(ours.place, turned(turn, minus(joints[joint].place, theirs.place)));
          const twist = chained(chained(turn, joints[joint].rotation), undone(placed[nodes[joint]].rotation));
          return [joint, product(shifting(minus(place, placeOf(joint))), around(placeOf(joint), twist))];
        }),
      ),
    );
    return (node, point) => Math.max(lag(node, point), jump(node, point));
  });

  const gapsIf = (onFrame: boolean): ReturnType<typeof findRestGaps> =>
    findRestGaps(pairing, new Set(reparented), SAME_PLACE * size, onFrame);
  let gaps = gapsIf(false);
  if (mayBeOnFrame && gaps.posed.size > 0) gaps = gapsIf(true);
  const addGaps = <T>(
    kind: Mismatch['kind'],
    all: ReadonlyMap<number, T>,
    keep: (joint: number) => boolean,
    changeOf: (gap: T, pivot: vec3) => mat4,
    sizeOf: (gap: T) => number,
  ): void => {
    const own = [...all].filter(([joint]) => counts(joint) && keep(joint));
    const changes = new Map(own.map(([joint, gap]) => [joint, changeOf(gap, placeOf(joint))]));
    add(
      kind,
      [...changes.keys()],
      () => moveBy(changes, kind === 'axes'),
      (joint) => sizeOf(all.get(joint) as T),
    );
  };

  // A clip carries the lengths of its bones only in translation keys, and its top joint goes wherever it likes.
  const slid = new Set(
    rig.clips.flatMap(({ tracks }) => tracks.flatMap((t) => (t.property === 'translation' ? t.node : []))),
  );
  const isLength = (joint: number): boolean =>
    (!clipsOnly || slid.has(nodes[joint])) && (!mayBeOnFrame || joints[anchors[joint]]?.role === 'joint');
  addGaps('proportions', gaps.moved, isLength, shifting, vec3.length);

  // Riggers aim each joint at the next, so moving one turns it a little, and the joint above.
  const isRebuilt = found.some(
    ({ kind, metres }) => kind === 'proportions' && metres >= analysis.thresholds.visibleShare * size,
  );
  const aimed = new Set(isRebuilt ? [...gaps.moved.keys()].flatMap((joint) => [joint, anchors[joint]]) : []);
  const addTurns = (kind: Mismatch['kind'], turns: ReadonlyMap<number, quat>): void => {
    const isOwnCause = (joint: number): boolean => !aimed.has(joint) || degreesOf(turns.get(joint) as quat) > MAX_AIM;
    addGaps(kind, turns, isOwnCause, (turn, pivot) => around(pivot, turn), degreesOf);
  };
  addTurns('axes', gaps.axes);
  if (!mayBeOnFrame) addTurns('rest-pose', gaps.posed);

  const scaled = new Map([...gaps.scaled].filter(([joint]) => counts(joint)));
  const changes = new Map([...scaled].map(([joint, factor]) => [joint, around(placeOf(joint), NO_TURN, 1 / factor)]));
  // Keys are local, so the scale of a clip file's wrapper reaches no character.
  const top = paired.find((joint) => joints[joint].role === 'joint');
  const isOnWrapper =
    clipsOnly &&
    top !== undefined &&
    Math.abs(placed[parents[nodes[top]]]?.scale / master.above.scale / ratio - 1) < SAME_RATIO;
  if (Math.abs(ratio - 1) > SAME_RATIO && !isOnWrapper && !isUnitOf(rig, master, ratio)) {
    for (const joint of paired.filter((each) => pairedAbove[nodes[each]] < 0)) {
      scaled.set(joint, ratio);
      changes.set(joint, around(pairing.origin, NO_TURN, 1 / ratio));
    }
  }
  add(
    'scale',
    [...scaled.keys()],
    () => moveBy(changes),
    (joint) => scaled.get(joint) as number,
  );
  return found;
}
