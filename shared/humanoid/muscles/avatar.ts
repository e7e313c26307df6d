// A character as Unity's muscles need it: a T-pose, with each bone's axes fitted to it. Unity calls that an Avatar.
import { quat, vec3 } from 'gl-matrix';
import { createPose, type Pose, updateWorlds } from '../../animation/pose.js';
import type { AvatarSettings } from '../../asset/asset.js';
import { sumBy } from '../../groups.js';
import { originAt } from '../../math/space.js';
import { ROTATION, TRANSFORM_SIZE, TRANSLATION, UNIT_AXES } from '../../math/transform.js';
import { about, across, angleAbout, crossed, minus, plus, turned, undone, unit } from '../../math/turns.js';
import type { Rig } from '../../rig/rig.js';
import { entriesOf, type HumanBone, type HumanBones, parentBoneIn, SIDES } from '../human-bones.js';
import { foundHumanoidOf, humanoidOf } from '../map/humanoid.js';
import { carriersOf, LIMB_SEGMENTS } from '../poser.js';
import { tPoseOf } from '../t-pose.js';
import { MASSES, MUSCLES, type Muscle } from './table.js';

/** Vectors are in the body's frame: left is +X, up +Y and forward +Z, with the floor at 0. */
export interface AvatarBone {
  readonly bone: HumanBone;
  readonly node: number;
  /** Its place among the Avatar's bones, or -1. */
  readonly parent: number;
  /** In the T-pose. */
  readonly position: vec3;
  /** Twist, side and hinge. */
  readonly axes: readonly vec3[];
  /** For each axis: its own muscle, and those of bones that the character lacks. */
  readonly muscles: readonly (readonly Pick<Muscle, 'name' | 'range'>[])[];
  readonly zero: quat;
  /** How much of its twist the bone shows itself. Those below it take all. */
  readonly twistShare: number;
  /** Its joint's share in the centre of mass. */
  readonly weight: number;
}

export interface Avatar {
  readonly map: HumanBones;
  /** Parents first, and so the hips first. */
  readonly bones: readonly AvatarBone[];
  readonly tPose: Pose;
  /** Turns the body's frame to the world's. */
  readonly frame: quat;
  /** Along the body's up axis. */
  readonly floor: number;
  /** For a Poser. */
  readonly carriers: Int32Array;
  /** False where the T-pose is the one that Unity uses: a .meta's, or a VRM's rest pose. */
  readonly isGuessed: boolean;
}

const [X, Y] = UNIT_AXES;
const DEGREE = Math.PI / 180;
/** Unity leaves a rest pose as it is where the arms and legs are about this near a T-pose's. */
const [ARM_TOLERANCE, LEG_TOLERANCE] = [10 * DEGREE, 20 * DEGREE];
const DEFAULT_TWIST_SHARE = 0.5;

/** A drag in the curve editor asks at every step. */
const avatars = new WeakMap<Rig['nodes'], { source: Rig['source']; avatar: Avatar | null }>();

/** Null for a character that is no humanoid. */
export function avatarOf(rig: Rig): Avatar | null {
  const known = avatars.get(rig.nodes);
  if (known?.source === rig.source) return known.avatar;
  const humanoid = humanoidOf(rig);
  const avatar = humanoid && buildAvatar(rig, humanoid.bones, foundHumanoidOf(rig)?.basis === 'table');
  avatars.set(rig.nodes, { source: rig.source, avatar });
  return avatar;
}

type Standing = Pick<Avatar, 'tPose' | 'frame' | 'floor' | 'isGuessed'>;

function buildAvatar(rig: Rig, map: HumanBones, isVrm: boolean): Avatar {
  const settings = rig.source.avatar;
  const standing = (settings && statedTPose(rig, map, settings)) ?? guessedTPose(rig, map, isVrm);
  const { tPose, frame, floor } = standing;
  const at = (bone: HumanBone): vec3 =>
    plus(turned(undone(frame), originAt(tPose.worlds, map[bone] as number)), Y, -floor);
  const directionOf = (bone: HumanBone): vec3 => {
    const { pointsAt = [] } = MUSCLES.get(bone) ?? { pointsAt: { direction: Y } };
    if ('direction' in pointsAt) return pointsAt.direction;
    const target = firstIn(map, pointsAt);
    const direction = unit(target ? minus(at(target), at(bone)) : [0, 0, 0]);
    return vec3.length(direction) > 0 ? direction : directionOf(parentBoneIn(map, bone) ?? 'hips');
  };
  const entries = entriesOf(map).filter(([bone]) => bone === 'hips' || MUSCLES.has(bone));
  const weights = weightsOf(map);
  const bones = entries.map(([bone, node]): AvatarBone => {
    const row = MUSCLES.get(bone);
    const givers = [...MUSCLES].filter(([other, { passesTo = [] }]) => firstIn(map, [other, ...passesTo]) === bone);
    const limited = (giver: HumanBone, { name, range }: Muscle, axis: number): AvatarBone['muscles'][0][0] => {
      const limits = settings?.limits[giver];
      return { name, range: limits ? [limits.min[axis], limits.max[axis]] : range };
    };
    const [x, y, z] = row?.zero ?? [0, 0, 0];
    return {
      bone,
      node,
      parent: entries.findIndex(([other]) => other === parentBoneIn(map, bone)),
      position: at(bone),
      axes: row ? fitAxes(directionOf(bone), row.muscles) : UNIT_AXES,
      muscles: [0, 1, 2].map((axis) =>
        givers.flatMap(([giver, { muscles }]) => (muscles[axis] ? limited(giver, muscles[axis], axis) : [])),
      ),
      zero: quat.normalize([0, 0, 0, 1], [x, y, z, 1]),
      twistShare: row?.twistShare ? (settings?.twistShares[row.twistShare] ?? DEFAULT_TWIST_SHARE) : 1,
      weight: weights.get(bone) ?? 0,
    };
  });
  return { ...standing, map, bones, carriers: carriersOf(rig, map, tPose.worlds) };
}

const firstIn = (map: HumanBones, bones: readonly HumanBone[]): HumanBone | undefined =>
  bones.find((bone) => map[bone] !== undefined);

/** The twist lies along the bone, and the hinge is made perpendicular to it. The table gives the signs. */
function fitAxes(direction: vec3, [twist, side, hinge]: readonly [Muscle | null, Muscle | null, Muscle]): vec3[] {
  const signed = (axis: vec3, like: Muscle | null): vec3 =>
    like && vec3.dot(axis, like.axis) < 0 ? minus([0, 0, 0], axis) : axis;
  const fitted = unit(across(hinge.axis, direction));
  return [signed(direction, twist), signed(crossed(direction, fitted), side), fitted];
}

/** A bone's mass lies at the mean of some joints, so the centre of mass is a weighted mean of the joints. */
function weightsOf(map: HumanBones): Map<HumanBone, number> {
  const top = firstIn(map, ['upperChest', 'chest', 'spine']);
  const jointsOf = (bone: HumanBone): (HumanBone | undefined)[] => {
    if (bone === 'hips') return ['leftUpperLeg', 'rightUpperLeg', 'spine'];
    const { pointsAt = [] } = MUSCLES.get(bone) ?? {};
    const next = 'direction' in pointsAt ? undefined : firstIn(map, pointsAt);
    return [
      bone,
      next,
      ...(bone === top ? SIDES.map((side) => firstIn(map, [`${side}Shoulder`, `${side}UpperArm`])) : []),
    ];
  };
  const total = sumBy([...MASSES.values()], (mass) => mass);
  const weights = new Map<HumanBone, number>();
  for (const [bone, mass] of MASSES) {
    const joints = jointsOf(firstIn(map, [bone]) ?? parentBoneIn(map, bone) ?? 'hips').filter(
      (joint) => joint !== undefined,
    );
    for (const joint of joints) weights.set(joint, (weights.get(joint) ?? 0) + mass / total / joints.length);
  }
  return weights;
}

const lineIn = ({ worlds }: Pose, map: HumanBones, from: HumanBone, to: HumanBone): vec3 =>
  minus(originAt(worlds, map[to] as number), originAt(worlds, map[from] as number));

/** The .meta's. Null where it lacks a bone or does not stand up, and so is from some other export. */
function statedTPose(rig: Rig, map: HumanBones, settings: AvatarSettings): Standing | null {
  const stated = new Map(settings.tPose.map((transform) => [transform.node, transform]));
  const tPose = createPose(rig);
  const legs = SIDES.flatMap((side) => [map[`${side}LowerLeg`], map[`${side}UpperLeg`]] as number[]);
  if (legs.some((node) => !stated.has(node))) return null;
  const offsetOf = (node: number): vec3 => tPose.locals.subarray(node * TRANSFORM_SIZE + TRANSLATION);
  const scale =
    sumBy(legs, (node) => vec3.length(offsetOf(node))) /
    sumBy(legs, (node) => vec3.length(stated.get(node)?.translation as vec3));
  const mapped = new Set(Object.values(map));
  for (const { node, translation, rotation } of stated.values()) {
    tPose.locals.set(rotation, node * TRANSFORM_SIZE + ROTATION);
    // Bones keep the model's own lengths, since an Avatar can be copied from another character.
    if (!mapped.has(rig.nodes.parents[node])) vec3.scale(offsetOf(node), translation as vec3, scale);
  }
  updateWorlds(rig, tPose);
  if (!(vec3.angle(lineIn(tPose, map, 'leftFoot', 'head'), Y) < 2 * LEG_TOLERANCE)) return null;
  const quarters = Math.round(angleAbout(Y, X, lineIn(tPose, map, 'rightUpperLeg', 'leftUpperLeg')) / (Math.PI / 2));
  return { tPose, frame: about(Y, (quarters * Math.PI) / 2), floor: 0, isGuessed: false };
}

function guessedTPose(rig: Rig, map: HumanBones, isVrm: boolean): Standing {
  const { pose, frame, floor, positions, stance } = tPoseOf(rig, map);
  const rest = createPose(rig);
  const restsInIt =
    stance.neutral &&
    LIMB_SEGMENTS.every(([from, to]) => {
      const wanted = minus(positions[map[to] as number], positions[map[from] as number]);
      return vec3.angle(lineIn(rest, map, from, to), wanted) < (from.endsWith('Arm') ? ARM_TOLERANCE : LEG_TOLERANCE);
    });
  return { tPose: restsInIt ? rest : pose, frame, floor, isGuessed: !(isVrm && restsInIt) };
}
