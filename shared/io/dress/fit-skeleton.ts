// Lines a piece's skeleton up with the body's, in their bind poses. Units, facing and joint axes are conventions of a
// file, and are converted. What differs beyond them is left as it is, for the piece to show and the checks to report.
import { mat4, quat, vec3 } from 'gl-matrix';
import { groupBy, median, sumBy } from '../../groups.js';
import { degreesBetween } from '../../math/euler.js';
import { inverseOrIdentity, originAt, product, scaleAt, transformed } from '../../math/space.js';
import { identityMatrix, rotationOf, UNIT_AXES } from '../../math/transform.js';
import { nearestPowerOfTen } from '../size-ratio.js';

/** A joint that both files have. */
export interface JointPair {
  /** Its world matrices, in the piece's file and on the body. */
  readonly piece: mat4;
  readonly body: mat4;
  /** The nearest pair above it in the piece. */
  readonly parent: JointPair | undefined;
}

/** From a pair's parent to the pair, in world space. */
interface Bone {
  readonly base: JointPair;
  readonly piece: vec3;
  readonly body: vec3;
}

/** In metres. A shorter bone has no direction. */
const MIN_BONE = 1e-6;

function bonesOf(pairs: readonly JointPair[]): Bone[] {
  const between = (from: mat4, to: mat4): vec3 => vec3.subtract([], originAt(to), originAt(from));
  return pairs
    .flatMap(({ piece, body, parent: base }) =>
      base ? { base, piece: between(base.piece, piece), body: between(base.body, body) } : [],
    )
    .filter(({ piece, body }) => Math.min(vec3.length(piece), vec3.length(body)) > MIN_BONE);
}

const NO_TURN: quat = [0, 0, 0, 1];
const about = (axis: number, quarters: number): quat =>
  quat.setAxisAngle([], UNIT_AXES[axis], (quarters * Math.PI) / 2);
/** The 24 ways to exchange axes. */
const AXIS_TURNS = [NO_TURN, about(0, 1), about(0, 2), about(0, 3), about(2, 1), about(2, 3)].flatMap((up) =>
  [0, 2, 1, 3].map((quarters) => quat.multiply([], about(1, quarters), up)),
);
/** A less likely turn must leave the bones this many times nearer to the body's. */
const CLEARLY_BETTER = 1.5;
/** As a fraction of a length: what differs by less is the same, but for rounding in an export. */
const SAME = 0.005;
const INCH = 2.54;
/** One body may be this many times another's size. Beyond it, their units differ too. */
const MAX_BUILD = 6;

const turnOf = ({ piece, body }: JointPair): quat =>
  quat.multiply([], rotationOf(body), quat.conjugate([], rotationOf(piece)));

export const scaling = (size: number): mat4 => mat4.fromScaling(identityMatrix(), [size, size, size]);

/** From the piece's world to the body's. `pairs` has parents first. `facesAway` decides where the bones cannot. */
export function placementOf(pairs: readonly JointPair[], facesAway: boolean): mat4 {
  const bones = bonesOf(pairs);
  const size = unitRatioOf(pairs, bones);
  const length = sumBy(bones, ({ body }) => vec3.length(body));
  const turns = [about(1, facesAway ? 2 : 0), ...pairs.slice(0, 1).map(turnOf), ...AXIS_TURNS];
  const errors = turns.map((turn) =>
    sumBy(bones, ({ piece, body }) => vec3.distance(vec3.transformQuat([], vec3.scale([], piece, size), turn), body)),
  );
  const enough = Math.min(...errors) * CLEARLY_BETTER + length * SAME ** 2;
  const turn = turns.find((_, at) => errors[at] <= enough) ?? turns[0];
  const placement = mat4.fromRotationTranslationScale(identityMatrix(), turn, [0, 0, 0], [size, size, size]);

  // A piece that was exported away from the origin has most of its joints off by the same.
  const offsets = pairs.map(({ piece, body }) =>
    vec3.subtract([], originAt(body), transformed(placement, originAt(piece))),
  );
  const offset = [0, 1, 2].map((axis) => median(offsets.map((each) => each[axis])));
  const agreeing = offsets.filter((each) => vec3.distance(each, offset) <= vec3.length(offset) * SAME);
  if (agreeing.length > pairs.length / 2) for (const axis of offset.keys()) placement[12 + axis] = offset[axis];
  return placement;
}

/** Another unit, or a scale on the body's armature. A skeleton that is merely larger is another body. */
function unitRatioOf(pairs: readonly JointPair[], bones: readonly Bone[]): number {
  // A lone joint, as of a hat, has only its distance from the origin to go by.
  const spans =
    bones.length > 0 ? bones : pairs.map((pair) => ({ piece: originAt(pair.piece), body: originAt(pair.body) }));
  const ratio = median(spans.map(({ piece, body }) => vec3.length(body) / vec3.length(piece)));
  const armature = median(pairs.map(({ piece, body }) => scaleAt(body) / scaleAt(piece)));
  const units = [1, armature, INCH, 1 / INCH].map((unit) => unit * nearestPowerOfTen(ratio / unit));
  const unit = units.find((each) => Math.abs(each / ratio - 1) < SAME);
  const isBuild = ratio < MAX_BUILD && ratio > 1 / MAX_BUILD;
  const isMeasured = spans.every(({ piece, body }) => Math.min(vec3.length(piece), vec3.length(body)) > MIN_BONE);
  return unit ?? (isBuild || !isMeasured ? 1 : units[0]);
}

/** Bones that point within this many degrees of each other are in one pose. */
const SAME_POSE = 2;
/** Axes that are this many degrees apart are another convention, where that holds for more than a few joints. */
const OTHER_AXES = 20;
const FEW = { share: 0.1, joints: 2 };

const degreesApart = (a: vec3, b: vec3): number => (vec3.angle(a, b) * 180) / Math.PI;

/** A few joints with other axes are a change to the rig, which twists the piece in an engine, and so here too. */
function hasOtherAxes(pairs: readonly JointPair[], bones: readonly Bone[]): boolean {
  const isCommon = <T>(all: readonly T[], test: (item: T) => boolean): boolean =>
    all.filter(test).length > Math.min(all.length - 1, Math.max(FEW.joints, all.length * FEW.share)) && all.length > 0;
  if (!isCommon(bones, ({ piece, body }) => degreesApart(piece, body) > SAME_POSE))
    return isCommon(pairs, (pair) => degreesBetween(turnOf(pair), NO_TURN) > OTHER_AXES);
  return isCommon(bones, ({ base, piece, body }) => {
    return degreesApart(vec3.transformQuat([], piece, turnOf(base)), body) > OTHER_AXES;
  });
}

/** Bones from one joint point one way if their sum has this fraction of their lengths: a hand's do, the hips' do not. */
const ONE_WAY = 0.8;

/** By pair: from the space of the piece's joint to that of the body's. The piece's matrices are already placed. */
export function framesOf(pairs: readonly JointPair[]): mat4[] {
  const bones = bonesOf(pairs);
  if (!hasOtherAxes(pairs, bones)) {
    const ratios = pairs.map(({ piece, body }) => scaleAt(piece) / scaleAt(body));
    const typical = median(ratios);
    const power = nearestPowerOfTen(typical);
    const unit = Math.abs(typical / power - 1) > SAME && typical > 0 && typical < Infinity ? typical : power;
    return ratios.map((ratio) => scaling(unit * nearestPowerOfTen(ratio / unit)));
  }
  // The axes say nothing of the pose, so each joint takes the shortest swing that lays its bone along the body's.
  const bonesFrom = groupBy(bones, ({ base }) => base);
  const turns = new Map<JointPair | undefined, quat>();
  return pairs.map((pair) => {
    const own = bonesFrom.get(pair) ?? [];
    const [from, to] = (['piece', 'body'] as const).map((side) =>
      own.reduce((sum, bone) => vec3.add(sum, sum, bone[side]), [0, 0, 0] as vec3),
    );
    const turn = quat.copy([], turns.get(pair.parent) ?? NO_TURN);
    if (vec3.length(to) > ONE_WAY * sumBy(own, ({ body }) => vec3.length(body))) {
      const carried = vec3.normalize(from, vec3.transformQuat(from, from, turn));
      quat.multiply(turn, quat.rotationTo([], carried, vec3.normalize(to, to)), turn);
    }
    turns.set(pair, turn);
    const frame = [inverseOrIdentity(pair.body), mat4.fromQuat(identityMatrix(), turn), pair.piece].reduce(product);
    frame[12] = frame[13] = frame[14] = 0;
    return frame;
  });
}
