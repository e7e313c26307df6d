// Holds planted feet still over the ground, by bending the legs.
import { mat3, quat, vec2, vec3 } from 'gl-matrix';
import type { Contact, Footing } from '../analysis/gait/contacts.js';
import { type Foot, solePosition } from '../analysis/gait/feet.js';
import { type FloorVector, sumOf } from '../analysis/gait/gait.js';
import { type Curve, createCurve } from '../curve/curve.js';
import { groupBy, maxBy } from '../groups.js';
import type { Point } from '../math/bounds.js';
import { meanPoint, originAt, worldAt } from '../math/space.js';
import { ROTATION, TRANSFORM_SIZE } from '../math/transform.js';
import { solveTwoBones } from '../math/two-bone-ik.js';
import type { Track } from '../rig/clip.js';
import { frameTimes } from '../rig/frames.js';
import { poseView, type View } from '../skin/view.js';
import { curveAt, rotationCurves } from './keys.js';

/**
 * How far to move the foot along the floor, over time. While it is planted that undoes its slide, about the middle so
 * that the leg reaches least. It changes over while the foot is lifted, and is the same at both ends of a loop.
 */
function offsetsOf({ clip, loops }: Footing, contacts: readonly Contact[]): Curve {
  const length = clip.end - clip.start;
  const keys = contacts.flatMap(({ times, slips }) => {
    // A foot that never lifts has no time in which to change over.
    const isClosed = loops && times[times.length - 1] - times[0] > length - (times[1] - times[0]) / 2;
    const gap = isClosed ? slips[slips.length - 1] : [0, 0];
    const undone = slips.map(
      (slip, at) => vec2.scaleAndAdd([0, 0], slip, gap, -at / (slips.length - 1)) as FloorVector,
    );
    const middle = vec2.scale([0, 0], sumOf(undone), 1 / slips.length);
    return times.map((time, at) => ({ time, offset: [...vec2.subtract([0, 0], middle, undone[at])] }));
  });
  const laps = (loops ? [-1, 0, 1] : [0])
    .flatMap((lap) => keys.map(({ time, offset }) => ({ time: time + lap * length, offset })))
    .sort((a, b) => a.time - b.time);
  return createCurve('linear', 2, [laps.map(({ time }) => time), laps.flatMap(({ offset }) => offset)]);
}

const linearPart = ({ pose }: View, node: number): mat3 => mat3.fromMat4([], worldAt(pose.worlds, node));

/** A direction in the node's own space. A mirrored space reverses the axis of a turn. */
function axisIn(view: View, node: number, axis: vec3): vec3 {
  const space = linearPart(view, node);
  const local = vec3.transformMat3([0, 0, 0], axis, mat3.invert([], space) ?? space);
  return vec3.scale(local, vec3.normalize(local, local), Math.sign(mat3.determinant(space)));
}

/** The node's own rotation after a turn in world space. */
function turned(view: View, node: number, turn: quat): number[] {
  const axis = [turn[0], turn[1], turn[2]];
  const local = vec3.scale([0, 0, 0], axisIn(view, view.rig.nodes.parents[node], axis), vec3.length(axis));
  const from = node * TRANSFORM_SIZE + ROTATION;
  return [...quat.multiply([0, 0, 0, 1], [...local, turn[3]], view.pose.locals.subarray(from, from + 4))];
}

/** Null where the leg lacks two keyed joints above its foot, as it does if the foot hangs from the root. */
function pinFoot(footing: Footing, foot: Foot, contacts: readonly Contact[]): [Track, Curve[]][] | null {
  const { clip, legs } = footing;
  const { view } = legs;
  const keyed = foot.leg.flatMap(
    (node) => clip.tracks.findLast((track) => track.node === node && track.property === 'rotation') ?? [],
  );
  if (keyed.length < 2) return null;
  // A leg of two joints ends at its sole.
  const ankle = keyed.length > 2 ? keyed.pop() : undefined;
  const place = ({ node }: Track): Point => originAt(view.pose.worlds, node);
  const end = (): Point => (ankle ? place(ankle) : meanPoint(foot.sole.map((point) => solePosition(view, point))));
  // Twist joints and shoulder blades lie on the way. The hip and the knee make the two longest bones.
  poseView(view, null, 0);
  const [hip, knee] = maxBy(
    keyed.flatMap((top, at) => keyed.slice(at + 1).map((middle) => [top, middle])),
    ([top, middle]) => Math.min(vec3.distance(place(top), place(middle)), vec3.distance(place(middle), end())),
  );

  const times = frameTimes(clip);
  const hinges = times.map((time) => {
    poseView(view, clip, time);
    const [upper, lower] = [place(hip), end()].map((point) => vec3.subtract([0, 0, 0], point, place(knee)));
    const across = vec3.cross([0, 0, 0], lower, upper);
    return { bent: vec3.length(across), local: axisIn(view, knee.node, across) };
  });
  const hinge = maxBy(hinges, ({ bent }) => bent).local;
  const offsets = offsetsOf(footing, contacts);
  const rotations = times.map((time) => {
    poseView(view, clip, time);
    const [x, z] = curveAt(offsets, time);
    const space = linearPart(view, knee.node);
    const axis = vec3.transformMat3([0, 0, 0], vec3.scale([0, 0, 0], hinge, mat3.determinant(space)), space);
    const target = vec3.add([0, 0, 0], end(), [x, 0, z]);
    const { bend, swing } = solveTwoBones(place(hip), place(knee), end(), target, axis);
    const level = quat.invert([0, 0, 0, 1], quat.multiply([0, 0, 0, 1], swing, bend));
    return [turned(view, hip.node, swing), turned(view, knee.node, bend), ankle ? turned(view, ankle.node, level) : []];
  });
  return [hip, knee, ...(ankle ? [ankle] : [])].map((track, joint) => [
    track,
    rotationCurves(
      track,
      times,
      rotations.map((frame) => frame[joint]),
    ),
  ]);
}

/** As a fraction of the worst slide. A foot that skates by less keeps its keys. */
const WORTH_PINNING = 0.2;

/** A key on every frame for the hip, knee and ankle of each foot that skates. Null where a leg cannot be bent. */
export function pinFeet(footing: Footing): Map<Track, Curve[]> | null {
  const worst = maxBy(footing.contacts, ({ slide }) => slide).slide;
  const pinned = [...groupBy(footing.contacts, ({ foot }) => foot)]
    .filter(([, contacts]) => contacts.some(({ slide }) => slide > WORTH_PINNING * worst))
    .map(([foot, contacts]) => pinFoot(footing, foot, contacts));
  return pinned.includes(null) ? null : new Map(pinned.flatMap((tracks) => tracks ?? []));
}
