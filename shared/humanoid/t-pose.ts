// A humanoid's T-pose, worked out from where its joints are and never from their local axes, which every tool sets
// differently. Turns are found in the body's own frame: left is +X, up +Y and forward +Z.
import { type quat, vec3 } from 'gl-matrix';
import { createPose, type Pose, updateWorlds } from '../animation/pose.js';
import { maxBy, median, sumBy } from '../groups.js';
import { clamp } from '../math/clamp.js';
import { originAt, worldAt } from '../math/space.js';
import { rotationOf, UNIT_AXES } from '../math/transform.js';
import {
  about,
  across,
  angleAbout,
  chained,
  meanTurn,
  minus,
  NO_TURN,
  plus,
  swing,
  turned,
  undone,
  unit,
} from '../math/turns.js';
import { withDescendants } from '../rig/hierarchy.js';
import type { Rig } from '../rig/rig.js';
import {
  DIGITS,
  type HumanBone,
  type HumanBones,
  onSide,
  parentBoneIn,
  SIDES,
  type Side,
  TRUNK,
} from './human-bones.js';
import { carriersOf, Poser } from './poser.js';
import { placeOf, type Stance, stanceOf } from './stance.js';

/**
 * Standing, with straight legs, feet flat and forward, straight arms out to the sides, palms down, elbows that bend
 * forwards, straight fingers, and thumbs half forward. Everything is in world space, and arrays are by node.
 */
export interface TPose {
  /** Turns +X, +Y and +Z to the character's left, up and forward. */
  readonly frame: quat;
  readonly left: vec3;
  readonly up: vec3;
  readonly forward: vec3;
  readonly pose: Pose;
  readonly rotations: readonly quat[];
  readonly positions: readonly vec3[];
  /** From hip joint to knee to ankle, as the mean of both sides. */
  readonly legLength: number;
  /** The height of the floor under its feet, along `up`. */
  readonly floor: number;
  /** For a Poser. */
  readonly carriers: Int32Array;
  /** The pose that it was worked out from. */
  readonly stance: Stance;
}

const [X, Y, Z] = UNIT_AXES;
const DOWN: vec3 = [0, -1, 0];
const DEGREE = Math.PI / 180;

/** A limb that is bent by less than the first angle does not show its hinge. From the second on, it does. */
const HINGE_SHOWS = [12 * DEGREE, 24 * DEGREE] as const;
/** A trunk that leans further than this is bent by a clip, and not by its build. */
const MAX_LEAN = 12 * DEGREE;
/** A capture's skeleton may rest with its legs spread wider than this, feet and all. A modelled foot stays flat. */
const SPLAYED = 15 * DEGREE;
/** The left thumb's direction. */
const THUMB_DIRECTION: vec3 = [0.75, -0.3, 0.6];
/** A thumb lies up to this far round from the edge of its hand. */
const THUMB_ROLL = 60 * DEGREE;
/** How steeply the line from ankle to toes falls in a flat foot: least, usual and most. */
const INSTEP = [5 * DEGREE, 30 * DEGREE, 60 * DEGREE] as const;
/** In leg lengths: how high the ankles of a character that stands at height 0 can be, and how high they usually are. */
const ANKLE_HEIGHT = { least: -0.05, usual: 0.1, most: 0.6 };
/** In leg lengths: an ankle this near its lowest is on the floor. */
const PLANTED = 0.02;

/** `bones` must have the required ones. */
export function tPoseOf(rig: Rig, bones: HumanBones): TPose {
  const stance = stanceOf(rig, bones);
  const body = new Body(rig, bones, stance);
  straightenTrunk(body);
  for (const side of SIDES) {
    straightenLimb(body, [`${side}UpperArm`, `${side}LowerArm`, `${side}Hand`], outwards(side, X), Z);
    flattenHand(body, side);
    straightenLimb(body, [`${side}UpperLeg`, `${side}LowerLeg`, `${side}Foot`], DOWN, [0, 0, -1]);
    flattenFoot(body, side);
  }

  const frame = stance.restFrame;
  const [left, up, forward] = UNIT_AXES.map((axis) => turned(frame, axis));
  const carriers = carriersOf(rig, bones, stance.pose.worlds);
  const poser = new Poser(rig, stance.pose, carriers, body.nodeOf('hips'));
  const turns = new Map<number, quat>();
  for (const [bone, turn] of body.turns) turns.set(body.nodeOf(bone), chained(frame, chained(turn, body.fromWorld)));
  const { ankle, floor } = heightsOf(body, up);
  const hips = stance.neutral && body.standsAsAtRest ? across(placeOf(stance.pose, bones, 'hips'), up) : [0, 0, 0];
  poser.pose(turns, hips);
  const lowerAnkle = Math.min(...SIDES.map((side) => vec3.dot(poser.places[body.nodeOf(`${side}Foot`)], up)));
  poser.pose(turns, plus(hips, up, ankle - lowerAnkle));

  const posed = { ...createPose(rig), locals: stance.pose.locals.slice() };
  poser.write(posed.locals);
  updateWorlds(rig, posed);
  const rotations = Array.from(carriers, (_, node) => rotationOf(worldAt(posed.worlds, node)));
  const positions = Array.from(carriers, (_, node) => originAt(posed.worlds, node));
  const { legLength } = body;
  return { frame, left, up, forward, pose: posed, rotations, positions, legLength, floor, carriers, stance };
}

/** The stance as seen in its own frame, and the turn from there to the T-pose of each bone that has been given one. */
class Body {
  readonly turns = new Map<HumanBone, quat>([['hips', NO_TURN]]);
  readonly fromWorld: quat;
  readonly legLength: number;
  readonly standsAsAtRest: boolean;

  constructor(
    readonly rig: Rig,
    readonly bones: HumanBones,
    readonly stance: Stance,
  ) {
    this.fromWorld = undone(stance.frame);
    const length = (from: HumanBone, to: HumanBone): number => vec3.length(this.line(from, to));
    this.legLength =
      sumBy(SIDES, (s) => length(`${s}UpperLeg`, `${s}LowerLeg`) + length(`${s}LowerLeg`, `${s}Foot`)) / 2;
    this.standsAsAtRest = vec3.angle(turned(stance.frame, Y), turned(stance.restFrame, Y)) < DEGREE;
  }

  nodeOf = (bone: HumanBone): number => this.bones[bone] as number;
  has = (bone: HumanBone): boolean => this.bones[bone] !== undefined;
  at = (node: number, pose = this.stance.pose): vec3 => turned(this.fromWorld, originAt(pose.worlds, node));

  line(from: HumanBone, to: HumanBone, pose?: Pose): vec3 {
    return minus(this.at(this.nodeOf(to), pose), this.at(this.nodeOf(from), pose));
  }

  /** Towards the only child of a bone at the end of a chain. Zero if it has none, or several. */
  tip(bone: HumanBone): vec3 {
    const { parents, meshes } = this.rig.nodes;
    const node = this.nodeOf(bone);
    const child = parents.indexOf(node);
    const isOnly = child >= 0 && child === parents.lastIndexOf(node) && meshes[child] < 0;
    return isOnly ? minus(this.at(child), this.at(node)) : [0, 0, 0];
  }

  turnOf(bone: HumanBone): quat {
    return this.turns.get(bone) ?? this.turnOf(parentBoneIn(this.bones, bone) ?? 'hips');
  }

  /** How the bone has turned from the stance to another pose. */
  turnIn(pose: Pose, bone: HumanBone): quat {
    const [from, to] = [this.stance.pose, pose].map(({ worlds }) => rotationOf(worldAt(worlds, this.nodeOf(bone))));
    return chained(this.fromWorld, chained(chained(to, undone(from)), this.stance.frame));
  }

  /** Swings the bone, by the least, until a line of the stance points that way. */
  aim(bone: HumanBone, line: vec3, direction: vec3): void {
    const turn = this.turnOf(bone);
    this.turns.set(bone, chained(swing(turned(turn, line), direction), turn));
  }

  /** The angle about an axis that is left between a line of the stance, as the bone now carries it, and a direction. */
  gap(bone: HumanBone, axis: vec3, line: vec3, direction: vec3): number {
    return angleAbout(axis, turned(this.turnOf(bone), line), direction);
  }

  roll(bone: HumanBone, axis: vec3, radians: number): void {
    this.turns.set(bone, chained(about(axis, radians), this.turnOf(bone)));
  }
}

/** A direction of the left side, on either side. */
const outwards = (side: Side, [x, y, z]: vec3): vec3 => [side === 'left' ? x : -x, y, z];

/** A neutral trunk keeps its shape. Of a frame of a clip, the twist, the sideways bend and any stoop are undone. */
function straightenTrunk(body: Body): void {
  if (body.stance.neutral) return;
  const chain = TRUNK.filter(body.has);
  const chest = chain.findLastIndex((bone) => bone !== 'neck' && bone !== 'head');
  const shoulder = body.has('leftShoulder') && body.has('rightShoulder') ? 'Shoulder' : 'UpperArm';
  const acrossHips = unit(body.line('rightUpperLeg', 'leftUpperLeg'));
  const collarBones = body.line(`right${shoulder}`, `left${shoulder}`);
  // Collar bones may start from one point.
  const acrossArms = (pose?: Pose): vec3 => body.line('rightUpperArm', 'leftUpperArm', pose);
  const acrossChest = unit(vec3.length(collarBones) > vec3.length(acrossArms()) / 10 ? collarBones : acrossArms());
  const stoops = vec3.angle(body.line('hips', chain[chest + 1]), Y) > MAX_LEAN;
  for (const [i, bone] of chain.slice(0, -1).entries()) {
    body.turns.set(bone, swing(vec3.lerp([0, 0, 0], acrossHips, acrossChest, Math.min(1, i / chest)), X));
    // A neck leans forward by build, so it only follows the chest.
    if (i > chest) body.turns.delete(bone);
    else if (stoops) body.roll(bone, X, body.gap(bone, X, body.line(bone, chain[i + 1]), Y));
  }
  // No joint shows which way the head points. Over a clip, it is level and faces as the shoulders do.
  const { samples, pose } = body.stance;
  const standing = [pose, ...samples].filter((each) => vec3.angle(body.line('hips', 'head', each), Y) < 5 * MAX_LEAN);
  const heads = standing.map((each) =>
    chained(about(Y, angleAbout(Y, acrossArms(each), X)), body.turnIn(each, 'head')),
  );
  if (heads.length > 0) body.turns.set('head', meanTurn(heads));
}

/** `folds` is where the limb's end goes when its hinge bends. */
function straightenLimb(body: Body, [upper, lower, end]: readonly HumanBone[], direction: vec3, folds: vec3): void {
  const { pose, samples, neutral } = body.stance;
  body.aim(upper, body.line(upper, lower), direction);
  const bendIn = (each: Pose): number => vec3.angle(body.line(upper, lower, each), body.line(lower, end, each));
  const bent = maxBy([pose, ...samples], (each) => Math.sin(bendIn(each)));
  const fold = turned(undone(body.turnIn(bent, upper)), body.line(lower, end, bent));
  const gap = body.gap(upper, direction, fold, folds);
  const shows = clamp((bendIn(bent) - HINGE_SHOWS[0]) / (HINGE_SHOWS[1] - HINGE_SHOWS[0]), 0, 1);
  // A limb that was modelled with a bend the other way is a hock, or hyperextended. It is not rolled right round.
  if (!neutral || Math.abs(gap) < Math.PI / 2) body.roll(upper, direction, gap * shows);
  body.aim(lower, body.line(lower, end), direction);
}

function flattenHand(body: Body, side: Side): void {
  const hand: HumanBone = `${side}Hand`;
  const out = outwards(side, X);
  const [thumb, ...all] = DIGITS.map((digit) => onSide(side, digit).filter(body.has));
  const fingers = all.filter((finger) => finger.length > 0);
  const knuckles = fingers.map((finger) => body.line(hand, finger[0]));
  // The middle finger carries the hand's line on. Without fingers, the hand stays as it sits on the forearm.
  const line = knuckles.length > 2 ? knuckles[1] : knuckles.reduce((sum, each) => plus(sum, each), [0, 0, 0]);
  body.aim(hand, line, out);
  if (knuckles.length > 1) {
    body.roll(hand, out, body.gap(hand, out, minus(knuckles[0], knuckles[knuckles.length - 1]), Z));
  } else if (thumb.length > 0) {
    const gap = body.gap(hand, out, body.line(hand, thumb[thumb.length - 1]), Z);
    if (Math.abs(gap) > THUMB_ROLL) body.roll(hand, out, gap);
  }
  for (const digit of [thumb, ...fingers]) {
    const direction = digit === thumb ? outwards(side, THUMB_DIRECTION) : out;
    for (const [i, bone] of digit.entries())
      body.aim(bone, i + 1 < digit.length ? body.line(bone, digit[i + 1]) : body.tip(bone), direction);
  }
}

/** The poses of the clips in which that foot is at its lowest. */
function plantedPoses(body: Body, side: Side): Pose[] {
  const poses = [body.stance.pose, ...body.stance.samples];
  const heights = poses.map((pose) => body.at(body.nodeOf(`${side}Foot`), pose)[1]);
  return poses.filter((_, i) => heights[i] <= Math.min(...heights) + PLANTED * body.legLength);
}

function flattenFoot(body: Body, side: Side): void {
  const [foot, toes] = [`${side}Foot`, `${side}Toes`] as const;
  const instep = body.has(toes) ? body.line(foot, toes) : body.tip(foot);
  // A marker straight below the ankle, or a toe that is not there, shows no direction.
  const pointsForward = (line: vec3): boolean => vec3.length(across(line, Y)) > vec3.length(line) / 4;
  if (body.stance.neutral) {
    const splay = Math.abs(angleAbout(Z, body.line(`${side}UpperLeg`, foot), DOWN));
    body.turns.set(foot, body.rig.parts.length === 0 && splay > SPLAYED ? body.turnOf(foot) : NO_TURN);
    const turnOut = body.gap(foot, Y, instep, Z);
    if (pointsForward(instep) && Math.abs(turnOut) < Math.PI / 3) body.roll(foot, Y, turnOut);
    return;
  }
  if (vec3.length(instep) === 0) return;
  const flat = plantedPoses(body, side).flatMap((pose) => {
    const turn = body.turnIn(pose, foot);
    const line = turned(turn, instep);
    const fall = vec3.angle(line, Y) - Math.PI / 2;
    const stands = vec3.angle(body.line(foot, `${side}UpperLeg`, pose), Y) < 5 * MAX_LEAN;
    return stands && fall > INSTEP[0] && fall < INSTEP[2] ? { turn, line, fall } : [];
  });
  if (flat.length > 0) {
    const middle = median(flat.map(({ fall }) => fall));
    const { turn, line } = maxBy(flat, ({ fall }) => -Math.abs(fall - middle));
    body.turns.set(foot, chained(about(Y, angleAbout(Y, line, Z)), turn));
  } else {
    body.aim(foot, instep, turned(about(X, INSTEP[1]), Z));
  }
  if (body.has(toes)) body.aim(toes, body.tip(toes), Z);
}

/** Along `up`: the floor, and the ankles when the character stands on it. */
function heightsOf(body: Body, up: vec3): { ankle: number; floor: number } {
  const { rig, legLength, stance } = body;
  const poses = body.standsAsAtRest ? [stance.pose, ...stance.samples] : [createPose(rig)];
  const feet = SIDES.map((side) => body.nodeOf(`${side}Foot`));
  const lowest = (nodes: readonly number[], { worlds }: Pose): number =>
    nodes.reduce((low, node) => Math.min(low, vec3.dot(originAt(worlds, node), up)), Infinity);
  const heights = poses.map((pose) => lowest(feet, pose));
  const ankle = median(heights.filter((height) => height <= Math.min(...heights) + PLANTED * legLength));
  const legs = ankle / legLength;
  if (legs > ANKLE_HEIGHT.least && legs < ANKLE_HEIGHT.most) return { ankle, floor: 0 };
  if (!stance.neutral) return { ankle: ANKLE_HEIGHT.usual * legLength, floor: 0 };
  const below = withDescendants(rig, feet);
  return {
    ankle,
    floor: lowest(
      [...below.keys()].filter((node) => below[node]),
      poses[0],
    ),
  };
}
