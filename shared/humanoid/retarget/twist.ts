// Spreads the roll of a wrist, ankle, shoulder or hip over the twist joints of its limb, so that the skin is not wrung.
import { type quat, vec3 } from 'gl-matrix';
import { clamp } from '../../math/clamp.js';
import { distanceToSegment } from '../../math/space.js';
import { about, chained, minus, twistAbout, undone, unit } from '../../math/turns.js';
import { type HumanBone, parentBoneIn } from '../human-bones.js';
import { readJointName } from '../joint-names.js';
import { LIMB_SEGMENTS } from '../poser.js';
import type { Figure } from './figure.js';
import { rotationAt } from './motion.js';

/** A twist joint is no further than this from its limb's bone, as a fraction of the bone's length. */
const ON_BONE = 0.1;
/** A joint nearer than this to the bone's ends is some other helper, unless its name or its children say otherwise. */
const END = 0.2;
/** From this roll to half a turn, the shares fade out. Else they would jump where +180° becomes −180°. */
const FULL_ROLL = (2 * Math.PI) / 3;

/** Changes turns, which are by node and in world space, away from the T-pose. It must hold the limbs' bones. */
export type TwistSharing = (turns: Map<number, quat>) => void;

export function twistSharingOf(figure: Figure): TwistSharing[] {
  const { rig, bones, tPose, centres } = figure;
  const { positions, carriers, pose, stance } = tPose;
  const mapped = new Set(Object.values(bones));
  const ownerOf = (node: number): number => (node < 0 || mapped.has(node) ? node : ownerOf(carriers[node]));
  /** From the pose in which the skin is not twisted. */
  const toTPose = (node: number): quat =>
    chained(rotationAt(pose.worlds, node), undone(rotationAt(stance.pose.worlds, node)));

  // Forearms and shins come first, since they measure against the bone above as the source turned it.
  return LIMB_SEGMENTS.toReversed().flatMap(([bone, endBone]) => {
    const [node, end] = [bones[bone] as number, bones[endBone] as number];
    const line = minus(positions[end], positions[node]);
    const axis = unit(line);
    const alongOf = (point: vec3): number => vec3.dot(minus(point, positions[node]), line) / vec3.squaredLength(line);
    const inChain = new Set<number>();
    for (let link = carriers[end]; link >= 0 && link !== node; link = carriers[link]) inChain.add(link);
    const joints = [...centres.keys()].filter((joint) => {
      if (!(distanceToSegment(positions[joint], positions[node], positions[end]) < ON_BONE * vec3.length(line)))
        return false;
      const isMidway = Math.abs(alongOf(positions[joint]) - 0.5) < 0.5 - END;
      const isTwist = inChain.has(joint) || isMidway || readJointName(rig.nodes.names[joint]).role === 'twist';
      return isTwist && joint !== node && ownerOf(joint) === node;
    });
    if (joints.length === 0) return [];
    // Where the limb is cut in pieces, the bone itself is only the first of them.
    if (joints.some((joint) => inChain.has(joint)) && centres.has(node)) joints.push(node);
    // By the skin that it moves: rigs put the joint itself at either end, or midway.
    const alongs = joints.map((joint) => clamp(alongOf(centres.get(joint) as vec3), 0, 1));

    const rollBetween = (above: number, below: number): ((a: quat, b: quat) => number) => {
      const inTPose = twistAbout(chained(toTPose(below), undone(toTPose(above))), axis);
      return (a, b) => faded(twistAbout(chained(undone(a), b), axis) + inTPose);
    };
    const parent = bones[parentBoneIn(bones, bone) as HumanBone] as number;
    const isUpper = bone.includes('Upper');
    const [ownRoll, endRoll] = [rollBetween(parent, node), rollBetween(node, end)];
    return (turns: Map<number, quat>): void => {
      let above = parent;
      while (!turns.has(above)) above = carriers[above];
      const [before, own, after] = [above, node, end].map((each) => turns.get(each) as quat);
      // The skin at the near end stays with the bone above. That at a wrist or ankle goes with the hand or foot.
      const [near, far] = [-ownRoll(before, own), isUpper ? 0 : endRoll(own, after)];
      if (!isUpper) turns.set(node, chained(own, about(axis, near)));
      for (const [i, joint] of joints.entries())
        turns.set(joint, chained(own, about(axis, near + (far - near) * alongs[i])));
    };
  });
}

function faded(radians: number): number {
  const roll = Math.atan2(Math.sin(radians), Math.cos(radians));
  return Math.sign(roll) * Math.min(Math.abs(roll), (FULL_ROLL * (Math.PI - Math.abs(roll))) / (Math.PI - FULL_ROLL));
}
