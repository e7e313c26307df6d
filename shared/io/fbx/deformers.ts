// FBX deformers: blend shapes and skins.
// A blend shape channel has one slider, from 0 to 100, and one or more shapes along it. Each shape becomes a morph.
import { mat4 } from 'gl-matrix';
import { InputError } from '../../errors.js';
import { clamp } from '../../math/clamp.js';
import { identityMatrix } from '../../math/transform.js';
import { addInfluence, type PointInfluences, type PointMorph } from '../import/polygon-mesh.js';
import type { ImportedScene, Joint } from '../import/scene.js';
import { type FbxObject, linked } from './document.js';
import type { Hierarchy } from './hierarchy.js';
import { derive } from './local-transform.js';
import { arrayOf, textOf } from './record.js';
import type { Signal, Take } from './take.js';

export interface Channel {
  readonly object: FbxObject;
  readonly restPercent: number;
  /** Where on the slider each morph is at full weight. */
  readonly stops: readonly number[];
  readonly morphs: readonly PointMorph[];
  /** By morph. */
  readonly shapes: readonly FbxObject[];
  /** Whether its FullWeights scale each vertex of its one shape. */
  readonly perVertex: boolean;
}

export function readChannels(geometry: FbxObject): Channel[] {
  return linked(geometry.members, 'Deformer', 'BlendShape')
    .flatMap(({ members }) => linked(members, 'Deformer', 'BlendShapeChannel'))
    .map(readChannel)
    .filter(({ morphs }) => morphs.length > 0);
}

function readChannel(object: FbxObject): Channel {
  const { record, properties } = object;
  const shapes = linked(object.members, 'Geometry', 'Shape');
  const fullWeights = arrayOf(record, 'FullWeights');
  // Blender stores a percentage for each vertex there instead, from the shape key's vertex group.
  const perVertex =
    shapes.length === 1 && fullWeights.length > 1 && fullWeights.length === arrayOf(shapes[0].record, 'Indexes').length;
  const stops = shapes.map((_, i) => (!perVertex && fullWeights[i]) || ((i + 1) * 100) / shapes.length);
  const stated = properties.states('DeformPercent')
    ? properties.text('DeformPercent')
    : textOf(record, 'DeformPercent');
  const restPercent = Number(stated) || 0;
  const restWeights = weightsAt(stops, restPercent);
  const last = stops.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
  const morphs = shapes.map((shape, i): PointMorph => {
    const deltas = arrayOf(shape.record, 'Vertices');
    const name = object.name || shape.name;
    return {
      name: stops[i] === last ? name : `${name} at ${Number(stops[i].toFixed(2))}%`,
      restWeight: restWeights[i],
      points: arrayOf(shape.record, 'Indexes'),
      deltas: perVertex ? deltas.map((delta, at) => (delta * fullWeights[Math.floor(at / 3)]) / 100) : deltas,
    };
  });
  return { object, restPercent, stops, morphs, shapes, perVertex };
}

/** The slider fades from stop to stop, with the base mesh at 0, and carries on in a line past both ends. */
function weightsAt(stops: readonly number[], percent: number): number[] {
  if (stops.length === 1) return [percent / stops[0]];
  const marks = [...new Set([0, ...stops])].sort((a, b) => a - b);
  let above = 1;
  while (above < marks.length - 1 && marks[above] < percent) above++;
  const weight = (percent - marks[above - 1]) / (marks[above] - marks[above - 1]);
  return stops.map((stop) => (stop === marks[above] ? weight : stop === marks[above - 1] ? 1 - weight : 0));
}

/** The weights of all the geometry's morphs over a take. */
export function morphWeights(geometry: FbxObject, channels: readonly Channel[], take: Take): Signal {
  const sliders = channels.map(({ object, restPercent }) => {
    const own = take.property(object, 'DeformPercent', [restPercent, 0, 0]);
    // FBX 7.1 animates a property of the geometry that is named after the channel.
    return own.keyed ? own : take.property(geometry, object.name, [restPercent, 0, 0]);
  });
  return derive(sliders, (seconds) => channels.flatMap(({ stops }, i) => weightsAt(stops, sliders[i].at(seconds)[0])));
}

export interface FbxSkin {
  readonly joints: readonly Joint[];
  /** By slot. */
  readonly clusters: readonly (readonly FbxObject[])[];
  readonly influences: PointInfluences;
  readonly dualShares: Float32Array | undefined;
}

/** The geometry's skin, or undefined where no joint is bound to it. */
export function readSkin(
  scene: ImportedScene,
  hierarchy: Hierarchy,
  geometry: FbxObject,
  name: string,
): FbxSkin | undefined {
  const [skin, ...others] = linked(geometry.members, 'Deformer', 'Skin').filter(({ members }) => members.length > 0);
  if (!skin) return undefined;
  if (others.length > 0) scene.note('Skins after the first on one mesh are left out', name);
  const pointCount = Math.floor(arrayOf(geometry.record, 'Vertices').length / 3);
  const influences: PointInfluences = new Array(pointCount);
  const joints: Joint[] = [];
  const clusters: FbxObject[][] = [];
  const firstSlots = new Map<FbxObject, number>();
  for (const cluster of linked(skin.members, 'Deformer', 'Cluster')) {
    const { record, members } = cluster;
    const [model] = linked(members, 'Model');
    const [points, weights] = [arrayOf(record, 'Indexes'), arrayOf(record, 'Weights')];
    if (points.length !== weights.length) {
      throw new InputError(`The skin of ${name} does not have a weight for each vertex it lists. Export it again.`);
    }
    if (!model && points.length > 0) scene.note('Weights for joints that the file lacks are left out', name);
    if (!model) continue;
    if (textOf(record, 'Mode') === 'Additive') scene.note('Additive skin clusters are played as ordinary ones', name);
    // As stored, Transform goes from the mesh's space to the joint's.
    const stored = arrayOf(record, 'Transform');
    const inverseBind = stored.length === 16 ? Float64Array.from(stored) : identityMatrix();

    // A second cluster on a joint needs a slot of its own only if it has weights and was bound in another pose.
    let slot = firstSlots.get(model);
    if (slot === undefined || (points.length > 0 && !mat4.equals(Array.from(joints[slot].inverseBind), inverseBind))) {
      slot = joints.push({ node: hierarchy.nodeOf(model), inverseBind }) - 1;
      clusters.push([]);
      if (!firstSlots.has(model)) firstSlots.set(model, slot);
    }
    clusters[slot].push(cluster);
    scene.spend('decodedBytes', points.length * 32);
    for (let entry = 0; entry < points.length; entry++) {
      const point = points[entry];
      if (point >= 0 && point < pointCount) addInfluence(influences, point, slot, weights[entry]);
      else scene.note('Weights for vertices that the mesh lacks are left out', name);
    }
  }
  return joints.length > 0 ? { joints, clusters, influences, dualShares: readDualShares(skin, pointCount) } : undefined;
}

function readDualShares({ record }: FbxObject, pointCount: number): Float32Array | undefined {
  const method = textOf(record, 'SkinningType');
  if (method === 'DualQuaternion') return new Float32Array(pointCount).fill(1);
  if (method !== 'Blend') return undefined;
  const dualWeights = new Float32Array(pointCount);
  const points = arrayOf(record, 'Indexes');
  for (const [entry, weight] of arrayOf(record, 'BlendWeights').entries()) {
    dualWeights[points[entry] ?? entry] = clamp(weight, 0, 1) || 0;
  }
  return dualWeights;
}
