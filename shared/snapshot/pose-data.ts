// What `snapshot` stores beside its pictures, so that a change that no picture shows still fails.

import { vec3 } from 'gl-matrix';
import { meshNameOf, nameOf } from '../analysis/names.js';
import { axesDiffer, axesOf, isSocketTurned } from '../analysis/sockets.js';
import { withinSweepLimits } from '../analysis/sweep/frames.js';
import { vrmBonesOf } from '../asset/vrm.js';
import type { Finding } from '../checks/finding.js';
import { reasonsIncomplete } from '../checks/finding.js';
import type { CheckOptions } from '../checks/run-checks.js';
import { agree, listed, namesOf } from '../checks/wording.js';
import { identityOf } from '../config/waivers.js';
import { clipListChanges } from '../diff/clip-changes.js';
import { roundMetres } from '../diff/describe.js';
import { findErrors } from '../diff/diff-files.js';
import { humanoidChanges } from '../diff/humanoid-changes.js';
import { pairClips, shiftBetween } from '../diff/pairing.js';
import { carriersOf, createSide, nodesCarrying, type Side } from '../diff/side.js';
import { InputError } from '../errors.js';
import { groupBy, maxBy, maxOf, sumBy } from '../groups.js';
import { originAt } from '../math/space.js';
import { frameCount } from '../rig/frames.js';
import { withoutOtherParts } from '../rig/levels.js';
import type { OpenedFile, Rig } from '../rig/rig.js';
import { counted, formatLength } from '../text.js';
import { compareClip, recordClip, stepOf } from './pose-data-clips.js';
import {
  POSE_DATA_VERSION,
  type PoseData,
  parsePoseData,
  readLengths,
  STEP,
  TOLERANCE,
  writeLengths,
} from './pose-data-format.js';
import {
  animatedNodes,
  compareText,
  createPoseSum,
  findMorphs,
  finite,
  invertibleRestWorlds,
  type JointMapping,
  mapJoints,
  recordJoints,
  type Skeleton,
} from './pose-data-joints.js';
import { fillCells, type Points, recordCells, skinProbePose, sumMorphs, sumOfCell } from './pose-data-skin.js';

export { POSE_DATA_VERSION, type PoseData, parsePoseData };

/** One way in which a file departs from its stored pose data. Plain JSON; what is not known is left out. */
export interface PoseDifference {
  /** `incomplete` is no change. It names a part of the file that could not be compared. */
  readonly kind: 'joint' | 'skin' | 'morph' | 'clip' | 'error' | 'incomplete';
  readonly message: string;
  /** As numbered in the file. */
  readonly nodes: readonly number[];
  /** Where it is worst: an index into the Rig's clips, seconds on that clip's axis, and the frame at its rate. */
  readonly clip?: number;
  readonly time?: number;
  readonly frame?: number;
  /** Only sums are stored, so where many vertices or joints are off, this is more than any one of them is. */
  readonly metres?: number;
  /** The new error itself. */
  readonly finding?: Finding;
}

/** Pose data that lacks part of a file would pass any change there. */
export class IncompleteError extends InputError {}

function refuse(reason?: string): void {
  if (reason !== undefined) throw new IncompleteError(reason);
}

/**
 * The same file gives the same data, and so does one that only numbers its vertices, nodes or slots otherwise. Throws
 * an InputError where part of the file is past a limit.
 */
export async function recordPoses(opened: OpenedFile, options: CheckOptions = {}): Promise<PoseData> {
  const side = createSide(opened, options, refuse);
  const played = withinSweepLimits(side, side.rig.clips, frameCount);
  const size = Number(side.bindMesh.size.toPrecision(2));
  const skeleton: Skeleton = { version: POSE_DATA_VERSION, size, joints: recordJoints(side, size) };
  const mapping = mapJoints(side, skeleton);
  const points = skinProbePose(side, skeleton, mapping);
  const morphs = sumMorphs(side, points, size).map(({ name, reach, sum }) => ({
    name,
    reach: Math.min(Number.MAX_SAFE_INTEGER, Math.round(reach / (STEP * size))),
    sum: writeLengths(sum, size),
  }));
  const sumAt = createPoseSum(side, { ...skeleton, morphs }, mapping);
  const { findings, skipped } = await findErrors(opened, options);
  refuse(reasonsIncomplete(skipped).at(0));
  const clips = played.map((clip) => recordClip(clip, sumAt, size));
  const [cells, ...levels] = points.levels.map((_, level) => recordCells(points, level, size));
  const humanoid = Array.from(vrmBonesOf(opened.asset.json), ([bone, node]) => ({ bone, joint: mapping.owners[node] }));
  return {
    ...skeleton,
    ...(humanoid.length > 0 && { humanoid: humanoid.sort((a, b) => compareText(a.bone, b.bone)) }),
    morphs,
    cells,
    ...(levels.length > 0 && { levels }),
    rest: writeLengths(sumAt(null, 0), size),
    clips: clips.sort((a, b) => compareText(a.name, b.name)),
    fromZero: side.rig.source.format === 'gltf',
    errors: findings
      .map(({ rule, subject }) => ({ rule, subject }))
      .sort((a, b) => compareText(identityOf(a), identityOf(b))),
  };
}

/** Empty when the file deforms as it did. Throws an InputError when `stored` is not pose data that this release reads. */
export async function comparePoses(
  stored: unknown,
  opened: OpenedFile,
  options: CheckOptions = {},
): Promise<PoseDifference[]> {
  const data = parsePoseData(stored);
  const side = createSide(data.version === 1 ? { ...opened, rig: withoutOtherParts(opened.rig) } : opened, options);
  const mapping = mapJoints(side, data);
  const points = skinProbePose(side, data, mapping);
  const known = new Set(data.errors.map(identityOf));
  const { findings, skipped } = await findErrors(opened, options);
  const errors = findings
    .filter((finding) => !known.has(identityOf(finding)))
    .map((finding): PoseDifference => {
      const { rule, message, nodes, clip, time, frame, metres } = finding;
      const where = { ...(clip !== undefined && { clip, time, frame }), ...(metres !== undefined && { metres }) };
      return { kind: 'error', message: `New error, ${rule}: ${message}`, nodes, ...where, finding };
    });
  const joints = jointDifferences(side, data, mapping);
  const skin = skinDifferences(side, data, points);
  const morphs = morphDifferences(side, data, points, skin.length === 0);
  const sumsHold =
    joints.length === 0 && !findMorphs(side, data.morphs).some((at, own) => at < 0 && data.morphs[own].reach > 0);
  const clips = clipDifferences(side, data, mapping, sumsHold);
  const leftOut = [...reasonsIncomplete(skipped), ...lackedBy(data, opened.rig)].map(
    (message): PoseDifference => ({ kind: 'incomplete', message, nodes: [] }),
  );
  return [...errors, ...joints, ...nameDifferences(side, data, mapping), ...skin, ...morphs, ...clips, ...leftOut];
}

/** What version 1 did not store of the skin and the frames, a sentence each. */
function lackedBy({ version, clips }: PoseData, { otherParts }: Rig): string[] {
  const sampled = clips.filter((clip) => stepOf(clip, version) > 1).map(({ name }) => name);
  return [
    ...(sampled.length > 0 ? [`has only some of the frames of ${listed(sampled)}`] : []),
    ...(version === 1 && otherParts.length > 0 ? ['lacks the meshes outside the default scene'] : []),
  ].map((lack) => `The stored pose data is of version 1, and ${lack}. Approve the model again.`);
}

/** Changes to what a game finds by name. They leave the sums as they were. */
function nameDifferences(
  side: Side,
  { joints, humanoid = [], version }: PoseData,
  { nodes }: JointMapping,
): PoseDifference[] {
  const { names } = side.rig.nodes;
  const renamed = [...joints.keys()].filter((joint) => nodes[joint] >= 0 && names[nodes[joint]] !== joints[joint].name);
  const renamings = renamed.map((joint) => `${joints[joint].name || NAMELESS} to ${nameOf(side, nodes[joint])}`);
  const table = new Map(
    humanoid.map(({ bone, joint }) => [bone, { name: joints[joint].name || NAMELESS, node: nodes[joint] }]),
  );
  return [
    ...(renamed.length > 0
      ? [{ message: `Renamed: ${listed(renamings)}.`, nodes: renamed.map((joint) => nodes[joint]) }]
      : []),
    ...(version > 1 ? humanoidChanges(table, side) : []),
  ].map(({ message, nodes }) => ({ kind: 'joint', message, nodes }));
}

const NAMELESS = 'a nameless joint';

function jointDifferences(side: Side, { size, joints }: PoseData, { nodes, owners }: JointMapping): PoseDifference[] {
  const { parents, order } = side.rig.nodes;
  const differences: PoseDifference[] = [];
  const add = (found: readonly number[], what: string, metres?: number): void => {
    if (found.length === 0) return;
    const message = `${namesOf(side, found)} ${agree(found.length, 'has', 'have')} ${what}.`;
    differences.push({ kind: 'joint', message, nodes: found, ...(metres && { metres: roundMetres(metres) }) });
  };
  const carrying = [...joints.keys()].filter((joint) => joints[joint].skin);
  const gone = joints.flatMap(({ name }, joint) => (nodes[joint] < 0 ? name || NAMELESS : []));
  if (gone.length > 0) {
    const message = `The skeleton lacks ${listed(gone)}.`;
    differences.push({ kind: 'joint', message, nodes: [] });
  }
  const kept = carrying.filter((joint) => nodes[joint] >= 0);
  const worlds = invertibleRestWorlds(side);
  const shiftOf = (joint: number): number =>
    vec3.distance(readLengths(joints[joint].origin, size), finite(originAt(worlds, nodes[joint])));
  const shifted = kept.filter((joint) => shiftOf(joint) > TOLERANCE * size);
  const farthest = maxOf(shifted, shiftOf);
  const nodesOf = (some: readonly number[]): number[] => some.map((joint) => nodes[joint]);
  add(nodesOf(shifted), `moved at rest, by up to ${formatLength(farthest)}`, farthest);

  const isTurned = (node: number): boolean => {
    const axes = nodes[owners[node]] === node && joints[owners[node]].axes;
    return Boolean(axes && axesDiffer(readLengths(axes, 1), axesOf(side, node)));
  };
  const sockets = kept.filter((joint) => joints[joint].socket && shiftOf(joint) <= TOLERANCE * size);
  add(
    nodesOf(sockets).filter((node) => isSocketTurned(side, node, isTurned)),
    'turned or changed scale at rest',
  );

  const keptAbove: number[] = [];
  for (const { parent } of joints) keptAbove.push(parent < 0 || nodes[parent] >= 0 ? parent : keptAbove[parent]);
  add(nodesOf(kept.filter((joint) => (owners[parents[nodes[joint]]] ?? -1) !== keptAbove[joint])), 'another parent');

  // The sums follow the stored joints alone, so they would miss what moves between one of those and its skin.
  const [carried, animated] = [carriersOf(side), animatedNodes(side)];
  const isStored = (node: number): boolean => nodes[owners[node]] === node;
  for (const node of order.toReversed())
    if (carried[node] && !isStored(node) && parents[node] >= 0) carried[parents[node]] = 1;
  add(
    [...order].filter((node) => carried[node] && animated[node] && !isStored(node)),
    'begun to move the skin',
  );
  return differences;
}

/** One cell with no vertices, for a level that is new. */
const EMPTY_TREE = ['0 0 0 0'];

function skinDifferences(side: Side, { size, cells, levels = [] }: PoseData, points: Points): PoseDifference[] {
  const trees = [cells, ...levels];
  const filled = Array.from({ length: Math.max(trees.length, points.levels.length) }, (_, level) =>
    fillCells(points, level, trees[level] ?? EMPTY_TREE, size),
  );
  const changed = filled.flat().flatMap(({ storedCount, storedSum, vertices }) => {
    const surplus = vertices.length - storedCount;
    const metres = surplus === 0 ? vec3.distance(storedSum, sumOfCell(points, vertices, size)) : 0;
    return surplus !== 0 || metres > TOLERANCE * size ? { vertices, surplus, metres } : [];
  });
  if (changed.length === 0) return [];
  const vertices = changed.flatMap((cell) => cell.vertices);
  const surplus = sumBy(changed, (cell) => cell.surplus);
  const worst = maxBy(changed, (cell) => cell.metres);
  const nodes = [...new Set([worst.vertices, vertices].flatMap((some) => nodesCarrying(side, some).slice(0, 2)))];
  const meshes = groupBy(vertices, (vertex) => meshNameOf(side, side.bindMesh.partOf[vertex]));
  const where = vertices.length > 0 ? ` of ${listed([...meshes.keys()])} near ${namesOf(side, nodes)}` : '';
  const sign = surplus > 0 ? 'more' : 'fewer';
  const more = counted(Math.abs(surplus), `${sign} vertex`, `${sign} vertices`);
  const sentences = [
    `The skin${where} has another shape, weights or bind.`,
    worst.metres > 0 &&
      `In a test pose, ${counted(worst.vertices.length, 'vertex', 'vertices')} there are off by ${formatLength(worst.metres)} in all.`,
    surplus !== 0 && `It has ${more}, counting as one those that move together.`,
  ];
  const message = sentences.filter(Boolean).join(' ');
  return [{ kind: 'skin', message, nodes, ...(worst.metres > 0 && { metres: roundMetres(worst.metres) }) }];
}

/** Offsets are summed over the skin, so they can be compared only where that is the same. */
function morphDifferences(side: Side, { size, morphs }: PoseData, points: Points, sameSkin: boolean): PoseDifference[] {
  const [sums, found] = [sumMorphs(side, points, size), findMorphs(side, morphs)];
  const matters = (metres: number): boolean => metres > TOLERANCE * size;
  const kept = new Set(found);
  const added = sums.filter(({ reach }, at) => !kept.has(at) && matters(reach));
  return [
    ...morphs.flatMap(({ name, sum }, morph): PoseDifference[] => {
      const now = sums[found[morph]];
      if (!now) return [{ kind: 'morph', message: `The morph ${name} is gone.`, nodes: [] }];
      if (now.name !== name)
        return [{ kind: 'morph', message: `The morph ${name} is now named ${now.name}.`, nodes: [] }];
      const metres = vec3.distance(readLengths(sum, size), now.sum);
      if (!sameSkin || !matters(metres)) return [];
      const message = `The morph ${now.name} has another shape: its vertices are off by ${formatLength(metres)} in all.`;
      return [{ kind: 'morph', message, nodes: [], metres: roundMetres(metres) }];
    }),
    ...added.map(({ name }): PoseDifference => ({ kind: 'morph', message: `The morph ${name} is new.`, nodes: [] })),
  ];
}

/** With another skeleton or a morph less, every sum is off, which says nothing about the clips. */
function clipDifferences(side: Side, data: PoseData, mapping: JointMapping, sumsHold: boolean): PoseDifference[] {
  const { size, clips } = data;
  const clipMap = pairClips(clips, side.rig.clips);
  const bothGltf = data.fromZero && side.rig.source.format === 'gltf';
  const differences = clipListChanges(clips, side.rig.clips, clipMap, bothGltf)
    .filter(({ counts }) => counts)
    .map(({ message }): PoseDifference => ({ kind: 'clip', message, nodes: [] }));
  if (!sumsHold) return differences;
  const sumAt = createPoseSum(side, data, mapping);
  const atRest = vec3.distance(readLengths(data.rest, size), sumAt(null, 0));
  if (atRest > TOLERANCE * size) {
    const message = 'The rest pose shows or hides something, or has other morph weights.';
    differences.push({ kind: 'joint', message, nodes: [], metres: roundMetres(atRest) });
  }
  for (const [index, clip] of side.rig.clips.entries()) {
    const old = clips[clipMap[index]];
    if (!old) continue;
    const departure = compareClip(data, old, clip, shiftBetween(old, clip, bothGltf), sumAt);
    if (departure) differences.push({ kind: 'clip', nodes: [], clip: index, ...departure });
  }
  return differences;
}
