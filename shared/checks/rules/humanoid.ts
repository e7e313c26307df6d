import { vec3 } from 'gl-matrix';
import { type RigAnalysis, restWorldsOf, skeletonOf } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { nameOf } from '../../analysis/names.js';
import { vrmBonesOf } from '../../asset/vrm.js';
import { groupBy, maxBy, sumBy } from '../../groups.js';
import { isDirection, weightedCentres } from '../../humanoid/bones.js';
import {
  entriesOf,
  type HumanBone,
  type HumanBones,
  onSide,
  parentBoneIn,
  REQUIRED_BONES,
  SIDES,
} from '../../humanoid/human-bones.js';
import { humanoidBySkeleton } from '../../humanoid/map/humanoid.js';
import type { Point } from '../../math/bounds.js';
import { meanPoint, originAt } from '../../math/space.js';
import { isWithin } from '../../rig/skeleton.js';
import { formatLength } from '../../text.js';
import type { Draft, Rule } from '../rule.js';
import { degrees, listed } from '../wording.js';

type Fault = Omit<Draft<'humanoid'>, 'view' | 'pose'>;

/** A VRM at rest, with its table. Only those of its bones that the table has may be asked for. */
interface Figure {
  readonly analysis: RigAnalysis;
  readonly bones: HumanBones;
  nodeOf(bone: HumanBone): number;
  /** In VRM 1.0's axes, in which the figure should face +Z, with its left on +X. */
  placeOf(bone: HumanBone): Point;
  /** From world space to those axes. */
  turned(point: vec3): Point;
}

export const humanoid: Rule<'humanoid'> = {
  id: 'humanoid',
  check(analysis, report) {
    const { vrm } = analysis.rig.source;
    // A tool that lacks VRM may drop the extension and keep its name.
    if (vrm === undefined || !analysis.asset.json.extensions) return;
    const bones: HumanBones = Object.fromEntries(vrmBonesOf(analysis.asset.json));
    const nodeOf = (bone: HumanBone): number => bones[bone] ?? -1;
    const turned = ([x, y, z]: vec3): Point => (vrm === 0 ? [-x, y, -z] : [x, y, z]);
    const placeOf = (bone: HumanBone): Point => turned(originAt(restWorldsOf(analysis), nodeOf(bone)));
    for (const find of [missingBones, sharedNodes, wrongOrder, wrongFacing, swappedSides, misplacedBones, notTPose]) {
      const faults = find({ analysis, bones, nodeOf, placeOf, turned });
      for (const fault of faults) report({ ...fault, view: 'shaded', pose: 'rest' });
      // These would show again as the kinds after them.
      if (faults.some(({ severe, kind }) => severe || kind === 'facing')) return;
    }
  },
};

const REMAP = 'Blender: assign the bones in the VRM tab, under Humanoid. Unity: use Rig > Configure on the model.';

/** The fields of a fault in the table's entries for these bones. */
const entryFields = ({ bones }: Figure, wrong: readonly HumanBone[]): Pick<Fault, 'nodes' | 'magnitude' | 'fix'> => ({
  nodes: [...new Set(wrong.flatMap((bone) => bones[bone] ?? []))],
  magnitude: wrong.length,
  fix: REMAP,
});

function missingBones(figure: Figure): Fault[] {
  const missing = REQUIRED_BONES.filter((bone) => figure.bones[bone] === undefined);
  if (missing.length === 0) return [];
  const message = `The humanoid table has no node for ${listed(missing)}, which VRM requires. Apps refuse such a file.`;
  return [{ kind: 'missing-bone', subject: ['Missing bones'], message, severe: true, ...entryFields(figure, missing) }];
}

function sharedNodes(figure: Figure): Fault[] {
  return [...groupBy(entriesOf(figure.bones), ([, node]) => node)].flatMap(([node, entries]) => {
    const names = entries.map(([bone]) => bone);
    if (names.length < 2) return [];
    const message = `The humanoid table gives ${nameOf(figure.analysis, node)} to ${listed(names)}. Each bone needs a node of its own.`;
    return { kind: 'shared-node', subject: names, message, severe: true, ...entryFields(figure, names) };
  });
}

function wrongOrder(figure: Figure): Fault[] {
  const { analysis, bones, nodeOf } = figure;
  const wrong = entriesOf(bones).flatMap(([bone, node]) => {
    const parent = parentBoneIn(bones, bone);
    return parent && !isWithin(skeletonOf(analysis), node, nodeOf(parent)) ? { bone, parent } : [];
  });
  if (wrong.length === 0) return [];
  const [{ bone, parent }, ...others] = wrong;
  const named = (which: HumanBone): string => `${which} (${nameOf(analysis, nodeOf(which))})`;
  const more = others.length > 0 ? ` The order is also wrong at ${listed(others.map((other) => other.bone))}.` : '';
  return [
    {
      kind: 'order',
      subject: ['Order of bones'],
      message: `In the humanoid table, ${named(bone)} does not hang below ${named(parent)}, so it will not follow it.${more}`,
      severe: true,
      ...entryFields(
        figure,
        wrong.map((entry) => entry.bone),
      ),
    },
  ];
}

const offsetOf = ({ placeOf }: Figure, from: HumanBone, to: HumanBone): Point =>
  vec3.sub([0, 0, 0], placeOf(to), placeOf(from)) as Point;

/** From between the feet to the head. */
const stanceOf = ({ placeOf }: Figure): vec3 =>
  vec3.sub([0, 0, 0], placeOf('head'), meanPoint([placeOf('leftFoot'), placeOf('rightFoot')]));

/** As a fraction of the figure's height. Bones of a pair that are nearer to each other tell no side. */
const SAME_PLACE = 1e-3;

/** The pairs whose left bone is on the right. The bones below them follow, once the order is sound. */
function reversedPairs(figure: Figure): ('UpperArm' | 'UpperLeg' | 'Eye')[] {
  return (['UpperArm', 'UpperLeg', 'Eye'] as const).filter(
    (bone) =>
      SIDES.every((side) => figure.nodeOf(`${side}${bone}`) >= 0) &&
      offsetOf(figure, `left${bone}`, `right${bone}`)[0] > SAME_PLACE * vec3.length(stanceOf(figure)),
  );
}

function wrongFacing(figure: Figure): Fault[] {
  const { analysis, nodeOf, placeOf, turned } = figure;
  const across = offsetOf(figure, 'rightUpperArm', 'leftUpperArm');
  const pointsBack = (): boolean => {
    const centres = weightedCentres(analysis.rig, restWorldsOf(analysis));
    const reaches = SIDES.map((side) => {
      const [foot, toes] = onSide(side, ['Foot', 'Toes']);
      const centre = centres.get(nodeOf(foot));
      return (nodeOf(toes) >= 0 ? placeOf(toes) : centre ? turned(centre) : placeOf(foot))[2] - placeOf(foot)[2];
    });
    return sumBy(reaches, (reach) => reach) < -SAME_PLACE * vec3.length(stanceOf(figure));
  };
  // With left and right both reversed, only the feet tell a figure that is turned round from a table that is mirrored.
  const how =
    vec3.angle(stanceOf(figure), [0, 1, 0]) > MAX_LEAN
      ? 'does not stand upright'
      : Math.abs(across[2]) > Math.abs(across[0])
        ? 'faces sideways'
        : reversedPairs(figure).length >= 2 && pointsBack() && 'faces backwards';
  if (!how) return [];
  const due = analysis.rig.source.vrm === 0 ? 'VRM 0.x must face −Z' : 'VRM 1.0 must face +Z';
  return [
    {
      kind: 'facing',
      subject: ['Facing'],
      message: `The figure ${how} at rest. A ${due}, with +Y up.`,
      fix: 'Turn the character, apply the rotation, and export it again. Blender: it should face −Y. Unity: +Z.',
      magnitude: 1,
      nodes: [nodeOf('hips')],
    },
  ];
}

/** Radians. Past 60° a figure is nearer to lying than a stoop or a long neck explains. */
const MAX_LEAN = Math.PI / 3;

function swappedSides(figure: Figure): Fault[] {
  const wrong = reversedPairs(figure).flatMap((bone) => SIDES.map((side) => `${side}${bone}` as const));
  if (wrong.length === 0) return [];
  const message = `The humanoid table has left and right swapped: ${wrong[0]} is ${nameOf(figure.analysis, figure.nodeOf(wrong[0]))}, on the figure's right. It concerns ${listed(wrong)}.`;
  const severe = wrong[0] !== 'leftEye';
  return [{ kind: 'swapped-sides', subject: ['Sides'], message, severe, ...entryFields(figure, wrong) }];
}

/** As a fraction of the figure's height: under a clavicle's length, and over the gap between twins of a control rig. */
const MAX_OFFSET = 0.06;
/** As a fraction of the model's size. Within this, the next joint along serves, as many stubby figures have it. */
const VISIBLE_OFFSET = 0.1;

/** Only names are sure enough to contradict a table, and only for limbs and head: spines are divided in many ways. */
function misplacedBones(figure: Figure): Fault[] {
  const { analysis, nodeOf } = figure;
  const found = humanoidBySkeleton(analysis.rig);
  if (found?.basis !== 'names') return [];
  const placeOf = (node: number): Point => originAt(restWorldsOf(analysis), node);
  const wrong = REQUIRED_BONES.filter((bone) => bone !== 'hips' && bone !== 'spine').flatMap((bone) => {
    // Names may call the sides as the artist saw them.
    const candidates = SIDES.flatMap((side) => found.bones[bone.replace(/^left|^right/, side) as HumanBone] ?? []);
    const gapTo = (node: number): number => vec3.distance(placeOf(node), placeOf(nodeOf(bone)));
    const due = maxBy(candidates, (node) => -gapTo(node));
    return gapTo(due) > MAX_OFFSET * vec3.length(stanceOf(figure)) ? { bone, due, gap: gapTo(due) } : [];
  });
  if (wrong.length === 0) return [];
  const { bone, due, gap } = maxBy(wrong, (entry) => entry.gap);
  const others = wrong.map((entry) => entry.bone).filter((other) => other !== bone);
  const more = others.length > 0 ? ` They also differ on ${listed(others)}.` : '';
  return [
    {
      kind: 'misplaced',
      subject: ['Misplaced bones'],
      message: `The humanoid table has ${nameOf(analysis, nodeOf(bone))} for ${bone}, but the skeleton's names say ${nameOf(analysis, due)}, ${formatLength(gap)} away.${more}`,
      harmless: gap < VISIBLE_OFFSET * bindSpaceMeshOf(analysis).size,
      ...entryFields(figure, [bone, ...others]),
      nodes: [nodeOf(bone), due],
    },
  ];
}

/**
 * How far each stretch of a limb may point from its place in a T-pose, in degrees. Shipped figures are up to 10° off,
 * and an A-pose is 30° or more. A leg is judged whole, since an animal's zigzags.
 */
const STRETCHES = [
  { limbs: 'arms', from: 'UpperArm', to: 'Hand', most: 18 },
  { limbs: 'arms', from: 'LowerArm', to: 'Hand', most: 30 },
  { limbs: 'legs', from: 'UpperLeg', to: 'Foot', most: 22 },
] as const;

function notTPose(figure: Figure): Fault[] {
  const off = STRETCHES.flatMap(({ limbs, from, to, most }) =>
    SIDES.flatMap((side) => {
      const direction = offsetOf(figure, `${side}${from}`, `${side}${to}`);
      const angle = vec3.angle(direction, limbs === 'legs' ? [0, -1, 0] : [side === 'left' ? 1 : -1, 0, 0]);
      const isOff = isDirection(direction) && angle > (most * Math.PI) / 180;
      return isOff ? { limbs, angle, node: figure.nodeOf(`${side}${from}`) } : [];
    }),
  );
  return [...groupBy(off, ({ limbs }) => limbs)].map(([limbs, stretches]) => {
    const worst = maxBy(stretches, ({ angle }) => angle);
    return {
      kind: 't-pose',
      subject: ['T-pose', limbs],
      message: `The ${limbs} do not rest in a T-pose: they point up to ${degrees(worst.angle)} from straight ${limbs === 'arms' ? 'out' : 'down'}. VRM apps take the rest pose for one, so every motion is off by as much.`,
      fix: 'Blender: pose the figure as a T, and choose that pose under VRM > Humanoid > T-Pose. Unity: use Make T-Pose in the export dialog, and freeze the pose.',
      magnitude: (worst.angle * 180) / Math.PI,
      nodes: stretches.map(({ node }) => node),
    };
  });
}
