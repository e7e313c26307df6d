// Where a file's joints at rest depart from the master's. Each gap is found at the joint where it starts.
import { type quat, vec3 } from 'gl-matrix';
import { groupBy, sampleEvenly, sumBy } from '../../groups.js';
import { degreesBetween } from '../../math/euler.js';
import { chained, minus, NO_TURN, plus, swing, turned, undone } from '../../math/turns.js';
import { type MasterPairing, SAME_RATIO } from './pairing.js';

/** Each is by joint, and holds in world space what a clip made on the master would do there. */
export interface RestGaps {
  /** The bone lies as the master's does, and its axes are turned. So is its own skin, then, and no other. */
  readonly axes: Map<number, quat>;
  /** The bone points or twists another way, with all below it. */
  readonly posed: Map<number, quat>;
  readonly moved: Map<number, vec3>;
  readonly scaled: Map<number, number>;
}

/** Less is the rounding of keys and matrices. */
const SAME_DEGREES = 0.5;
/** A bone that points this far from the master's in its joint's own axes has other axes, whatever the pose. */
const OTHER_AXES = (20 * Math.PI) / 180;
/** So many of the joints below one are enough to show whether they went along with it. */
const MAX_WITNESSES = 32;

/**
 * `near` is the distance in metres that counts as none. `reparented` joints have a cause of their own. With `onFrame`
 * the file rests on a frame of a clip, so that whatever a pose can explain is put down to it.
 */
export function findRestGaps(
  { joints, nodes, anchors, placed }: MasterPairing,
  reparented: ReadonlySet<number>,
  near: number,
  onFrame: boolean,
): RestGaps {
  const gaps: RestGaps = { axes: new Map(), posed: new Map(), moved: new Map(), scaled: new Map() };
  const paired = [...joints.keys()].filter((joint) => nodes[joint] >= 0 && joints[joint].role !== 'root');
  const children = groupBy(
    paired.filter((joint) => !reparented.has(joint)),
    (joint) => anchors[joint],
  );
  // Joints are listed depth first, so all below one come before its end.
  const ends = Int32Array.from(joints.keys());
  for (const [joint, { parent }] of [...joints.entries()].reverse())
    if (parent >= 0) ends[parent] = Math.max(ends[parent], ends[joint]);

  const ours = (joint: number): vec3 => placed[nodes[joint]].place;
  const ownTurnOf = (joint: number): quat => chained(placed[nodes[joint]].rotation, undone(joints[joint].rotation));
  const ownScaleOf = (joint: number): number => placed[nodes[joint]].scale / joints[joint].scale;
  /** By joint: from the master's bone to the file's, whatever its axes. */
  const carried = new Map<number, { turn: quat; scale: number }>();

  for (const joint of paired) {
    const anchor = anchors[joint];
    const above = carried.get(anchor);
    const [inherited, own] = [above?.turn ?? NO_TURN, ownTurnOf(joint)];
    const factor = above ? ownScaleOf(joint) / ownScaleOf(anchor) : 1;
    const scale = (above?.scale ?? 1) * factor;
    carried.set(joint, { turn: own, scale });
    if (reparented.has(joint) || joints[joint].role === 'end') continue;
    if (Math.abs(factor - 1) > SAME_RATIO) gaps.scaled.set(joint, factor);

    const bone = above && turned(inherited, minus(joints[joint].place, joints[anchor].place));
    const expected = bone ? plus(ours(anchor), bone, above.scale) : joints[joint].place;
    if (vec3.distance(expected, ours(joint)) > near) gaps.moved.set(joint, minus(expected, ours(joint)));
    if (!(degreesBetween(own, inherited) > SAME_DEGREES)) continue;

    const offsetsOf = (other: number, turn: quat): [vec3, vec3] => [
      vec3.scale([0, 0, 0], turned(turn, minus(joints[other].place, joints[joint].place)), scale),
      minus(ours(other), ours(joint)),
    ];
    /** Positive where these joints went along with its turn, negative where they stayed, and 0 where they cannot tell. */
    const votesOf = (others: readonly number[]): number =>
      sumBy(others, (other) => {
        const [stayed, went] = [inherited, own].map((turn) => vec3.distance(...offsetsOf(other, turn)));
        return Math.abs(stayed - went) > near ? stayed - went : 0;
      });
    const next = children.get(joint) ?? [];
    const tips = next.filter((child) => vec3.distance(ours(child), ours(joint)) > near);
    const hasOtherAxes = tips.length > 0 && tips.every((tip) => vec3.angle(...offsetsOf(tip, own)) > OTHER_AXES);
    const isPosed = (): boolean => {
      const below = Array.from({ length: ends[joint] - joint }, (_, at) => joint + 1 + at);
      const witnesses = sampleEvenly(below, MAX_WITNESSES).filter((other) => nodes[other] >= 0);
      const votes = votesOf(next) || votesOf(witnesses);
      if (votes !== 0) return votes > 0;
      // A straight chain lies the same when it is rolled and when it is twisted, but a twist takes the next joint along.
      const follows = (child: number): boolean => degreesBetween(ownTurnOf(child), own) < SAME_DEGREES;
      return !gaps.axes.has(anchor) && next.some(follows);
    };
    let turn = own;
    if (hasOtherAxes || !(onFrame || isPosed())) {
      const isAimed = (tip: number): boolean => vec3.distance(...offsetsOf(tip, inherited)) <= near;
      turn =
        !hasOtherAxes || tips.some(isAimed) ? inherited : chained(swing(...offsetsOf(tips[0], inherited)), inherited);
      gaps.axes.set(joint, chained(turn, undone(own)));
      carried.set(joint, { turn, scale });
    }
    if (degreesBetween(turn, inherited) > SAME_DEGREES) gaps.posed.set(joint, chained(inherited, undone(turn)));
  }
  return gaps;
}
