import { vec3 } from 'gl-matrix';
import type { RigAnalysis } from '../../analysis/analysis.js';
import { restWorldsOf } from '../../analysis/analysis.js';
import { correctedBindPoseOf, movedNodes } from '../../analysis/bind/bind-pose.js';
import { correctedSkinsOf, type SkinDiagnosis, skinDiagnosesOf } from '../../analysis/bind/diagnosis.js';
import { unfitSkinsOf } from '../../analysis/bind/piece-fit.js';
import { farthestFromBindPose } from '../../analysis/bind/rest-offset.js';
import { bindSpaceMeshOf, visibleMetres } from '../../analysis/bind-space-mesh.js';
import { nameOf, skinNameOf } from '../../analysis/names.js';
import { type Displacement, slotDisplacement } from '../../analysis/sweep/displacement.js';
import { AT_REST } from '../../analysis/sweep/frames.js';
import { areOpposite } from '../../analysis/weights/carriers.js';
import { createPose } from '../../animation/pose.js';
import { groupBy, maxBy, sampleEvenly } from '../../groups.js';
import { pointAt, transformed } from '../../math/space.js';
import { IDENTITY_MATRIX, matrixAt } from '../../math/transform.js';
import { jointNodesOf } from '../../rig/hierarchy.js';
import { counted, formatLength } from '../../text.js';
import type { Draft, Rule } from '../rule.js';
import { agree, displacementFields, listed, namesOf, rounded, skinIsOff } from '../wording.js';

const REBIND =
  'Maya: Skin > Go to Bind Pose, or unbind keeping history and bind again. Blender: clear the pose, or use Pose > Apply > Apply Pose as Rest Pose, and export with Use Rest Position Armature.';

/** Skin that is off by this fraction of the model's size, all over the body, is broken at a glance. */
const BROKEN = 0.15;
/** Left and right are off alike within this fraction. */
const ALIKE = 0.1;

const severityOf = (analysis: RigAnalysis, { metres }: Displacement): Pick<Draft, 'harmless' | 'severe'> => ({
  harmless: metres < visibleMetres(analysis),
  severe: metres > BROKEN * bindSpaceMeshOf(analysis).size,
});

export const bindPoseMismatch: Rule<'bind-pose-mismatch'> = {
  id: 'bind-pose-mismatch',
  check(analysis, report) {
    for (const draft of [
      ...misfits(analysis),
      ...foreignSkins(analysis),
      ...scaledBinds(analysis),
      ...posedMeshes(analysis),
      ...displacedMeshes(analysis),
      ...posedRest(analysis),
      ...offsets(analysis),
    ]) {
      if (!unfitSkinsOf(analysis).has(draft.skin ?? -1)) report(draft);
    }
  },
};

/** Skins that share a skeleton share its flaws, so each group of joints is reported once, where it moves the skin most. */
function misfits(analysis: RigAnalysis): Draft<'bind-pose-mismatch'>[] {
  const diagnoses = skinDiagnosesOf(analysis);
  const groups = diagnoses.flatMap((diagnosis, skin) => diagnosis.misfits.map((slots) => ({ skin, slots })));
  const displacements = slotDisplacement(analysis, groups, [AT_REST]);
  const all = groups.map(({ skin, slots }, at) => ({
    skin,
    nodes: slots.map((slot) => diagnoses[skin].corrected.joints[slot]),
    displacement: displacements[at],
  }));
  const worst = [...groupBy(all, ({ nodes }) => nodes[0]).values()].map((alike) =>
    maxBy(alike, (group) => group.displacement.metres),
  );
  return worst.map(({ skin, nodes, displacement }) => {
    const { metres } = displacement;
    const isMirror = (other: (typeof worst)[number]): boolean =>
      other.nodes !== nodes &&
      Math.abs(metres - other.displacement.metres) < ALIKE * metres &&
      areOpposite(analysis, nodes[0], other.nodes[0]);
    // A small shift may be part of a posed rest, as when a knuckle is slid to close a fist. One that both sides share
    // was set up so, as when eyes and brows are placed for one face of many.
    const mayBeMeant = diagnoses[skin].posed.length > 0 || worst.some(isMirror);
    return {
      kind: 'moved-joint',
      subject: [nameOf(analysis, nodes[0])],
      message: `${namesOf(analysis, nodes)} ${agree(nodes.length, 'is', 'are')} not where ${skinNameOf(analysis, skin)} was bound to ${agree(nodes.length, 'it', 'them')}, unlike the other joints.${skinIsOff(analysis, displacement) || ' No skin moves for it.'}`,
      fix: `The joint was moved after binding. ${REBIND}`,
      group: ['Moved joints'],
      harmless: metres < visibleMetres(analysis) * (mayBeMeant ? 3 : 1),
      magnitude: displacement.metres,
      nodes,
      skin,
      ...displacementFields(analysis, displacement),
      view: 'weights',
    };
  });
}

function foreignSkins(analysis: RigAnalysis): Draft<'bind-pose-mismatch'>[] {
  const groups = skinDiagnosesOf(analysis).flatMap((diagnosis, skin) =>
    diagnosis.foreign ? { skin, slots: diagnosis.posed } : [],
  );
  return slotDisplacement(analysis, groups, [AT_REST]).map((displacement, at) => {
    const { skin, slots } = groups[at];
    const { joints, inverseBinds } = analysis.rig.skins[skin];
    const identity = inverseBinds.every((value, i) => value === IDENTITY_MATRIX[i % 16]);
    const cause = identity ? 'are all identity' : 'were made for a skeleton of other proportions';
    return {
      kind: 'other-skeleton',
      subject: [skinNameOf(analysis, skin), 'All joints'],
      message: `The inverse bind matrices of ${skinNameOf(analysis, skin)} ${cause}, so the mesh folds or flies apart while the skeleton looks right.${skinIsOff(analysis, displacement)}`,
      fix: `Bind the mesh to this skeleton again. ${REBIND}`,
      ...severityOf(analysis, displacement),
      magnitude: displacement.metres,
      nodes: [joints[slots[0]]],
      skin,
      ...displacementFields(analysis, displacement),
      view: 'shaded',
    };
  });
}

function scaledBinds(analysis: RigAnalysis): Draft<'bind-pose-mismatch'>[] {
  const groups = skinDiagnosesOf(analysis).flatMap(({ scaled }, skin) => (scaled ? { skin, ...scaled } : []));
  return slotDisplacement(analysis, groups, [AT_REST]).map((displacement, at) => {
    const { skin, slots, scale } = groups[at];
    const nodes = slots.map((slot) => analysis.rig.skins[skin].joints[slot]);
    return {
      kind: 'scaled-binds',
      subject: [skinNameOf(analysis, skin), 'All joints'],
      message: `The inverse binds of ${skinNameOf(analysis, skin)} hold a scale of ${rounded(scale)} that ${namesOf(analysis, nodes)} ${agree(nodes.length, 'lacks', 'lack')}, so the skin ${scale > 1 ? 'swells' : 'shrinks'} round ${agree(nodes.length, 'it', 'each')}.${skinIsOff(analysis, displacement)}`,
      fix: 'The joints lost their scale after binding. Maya: freeze the scale of the joints, then unbind keeping history and bind again. Blender: use Object > Apply > Scale on the armature and the mesh, and export again.',
      ...severityOf(analysis, displacement),
      magnitude: displacement.metres,
      nodes,
      skin,
      ...displacementFields(analysis, displacement),
      view: 'shaded',
    };
  });
}

/** The meshes of one export are off together, so they are one finding. `slotsOf` gives the slots to name, or none. */
function meshesOffBones(
  analysis: RigAnalysis,
  slotsOf: (diagnosis: SkinDiagnosis) => readonly number[],
  wordsFor: (
    meshesAre: string,
    joints: string,
  ) => Pick<Draft<'bind-pose-mismatch'>, 'kind' | 'subject' | 'message' | 'fix'>,
): Draft<'bind-pose-mismatch'>[] {
  const groups = skinDiagnosesOf(analysis).flatMap((diagnosis, skin) => {
    const { joints } = diagnosis.corrected;
    const nodes = slotsOf(diagnosis).map((slot) => joints[slot]);
    return nodes.length > 0 ? { skin, slots: [...joints.keys()], nodes } : [];
  });
  if (groups.length === 0) return [];
  const displacements = slotDisplacement(analysis, groups, [AT_REST]);
  const displacement = maxBy(displacements, ({ metres }) => metres);
  const { skin, nodes } = groups[displacements.indexOf(displacement)];
  const meshes = [...new Set(groups.map((group) => skinNameOf(analysis, group.skin)))];
  const words = wordsFor(`${listed(meshes)} ${agree(meshes.length, 'is', 'are')}`, namesOf(analysis, nodes));
  return [
    {
      ...words,
      message: words.message + skinIsOff(analysis, displacement),
      ...severityOf(analysis, displacement),
      magnitude: displacement.metres,
      nodes,
      skin,
      ...displacementFields(analysis, displacement),
      view: 'joints',
    },
  ];
}

const posedMeshes = (analysis: RigAnalysis): Draft<'bind-pose-mismatch'>[] =>
  meshesOffBones(
    analysis,
    ({ outside }) => outside,
    (meshesAre, joints) => ({
      kind: 'posed-mesh',
      subject: ['Posed mesh'],
      message: `${meshesAre} stored in another pose than the skeleton was bound in. ${joints} lie outside the skin, which bends about the wrong points.`,
      fix: 'The pose was baked into the mesh on export. Maya: use Skin > Go to Bind Pose before deleting history or exporting. Blender: set the armature to Rest Position, and do not apply its modifier.',
    }),
  );

const displacedMeshes = (analysis: RigAnalysis): Draft<'bind-pose-mismatch'>[] =>
  meshesOffBones(
    analysis,
    ({ displaced }) => (displaced ? [0] : []),
    (meshesAre) => ({
      kind: 'displaced-mesh',
      subject: ['Displaced mesh'],
      message: `${meshesAre} turned or moved off the skeleton as a whole, so the skin bends about the wrong points.`,
      fix: "The mesh's own transform is missing from the inverse binds. Freeze (Maya) or apply (Blender) the transforms of mesh and skeleton, and bind again.",
    }),
  );

function posedRest(analysis: RigAnalysis): Draft<'bind-pose-mismatch'>[] {
  const diagnoses = skinDiagnosesOf(analysis);
  const posed = diagnoses.flatMap(({ corrected, posed: slots, foreign }, skin) =>
    foreign || unfitSkinsOf(analysis).has(skin) ? [] : slots.map((slot) => corrected.joints[slot]),
  );
  if (posed.length === 0) return [];
  const rig = { ...analysis.rig, skins: correctedSkinsOf(analysis) };
  const joints = jointNodesOf(rig);
  const moved = movedNodes(createPose(rig), correctedBindPoseOf(analysis), [...joints], bindSpaceMeshOf(analysis).size);
  // Joints that are only scaled do not move.
  const count = moved.length || new Set(posed).size;
  const { metres, node = posed[0] } = farthestFromBindPose(analysis);
  const how =
    metres < visibleMetres(analysis)
      ? 'no skin moves visibly for it'
      : `the skin near ${nameOf(analysis, node)} is ${formatLength(metres)} away`;
  return [
    {
      kind: 'posed-rest',
      subject: ['Rest pose'],
      message: `The rest pose is not the bind pose: ${counted(count, 'joint')} ${agree(count, 'is', 'are')} posed, and ${how}. Clips play correctly, but retargeting starts from the rest pose.`,
      fix: `The file was exported while posed. ${REBIND}`,
      harmless: true,
      // Waivers store the distance of the farthest joint.
      magnitude: moved.at(0)?.metres ?? 0,
      nodes: [node],
      metres,
      view: 'shaded',
      pose: 'bind',
    },
  ];
}

/** Joints that all agree on putting the mesh somewhere else than it is stored, or than its node has it. */
function offsets(analysis: RigAnalysis): Draft<'bind-pose-mismatch'>[] {
  // COLLADA places every mesh by a bind shape matrix, which is read into the inverse binds.
  if (analysis.rig.source.format === 'collada') return [];
  const restWorlds = restWorldsOf(analysis);
  const diagnoses = skinDiagnosesOf(analysis);
  const shifts = analysis.rig.parts.flatMap(({ node, skin, geometry }) => {
    if (skin < 0) return [];
    const { posed, misfits, displaced } = diagnoses[skin];
    if (displaced || posed.length + misfits.length > 0) return [];
    const probes = sampleEvenly([...Array(geometry.vertexCount).keys()], 32).map((at) =>
      pointAt(geometry.positions, at),
    );
    const shiftFrom = (other: Float64Array): number =>
      Math.max(
        ...probes.map((at) => vec3.distance(transformed(diagnoses[skin].frame, at), transformed(other, at)) || 0),
      );
    const metres = Math.min(shiftFrom(IDENTITY_MATRIX), shiftFrom(matrixAt(restWorlds, node)));
    return metres > visibleMetres(analysis) ? { skin, metres } : [];
  });
  if (shifts.length === 0) return [];
  const { skin, metres } = maxBy(shifts, (shift) => shift.metres);
  return [
    {
      kind: 'shared-offset',
      subject: ['Shared offset'],
      message: `${skinNameOf(analysis, skin)} is stored in a space of its own, up to ${formatLength(metres)} from where all its joints agree to put it. It deforms correctly.`,
      fix: 'None is needed. To be rid of it, freeze (Maya) or apply (Blender) the transforms of mesh and skeleton before binding.',
      harmless: true,
      magnitude: metres,
      nodes: [...diagnoses[skin].corrected.joints.subarray(0, 1)],
      skin,
      view: 'shaded',
      pose: 'bind',
    },
  ];
}
