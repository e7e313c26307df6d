// Samples of the skin, under any binding, as a small Rig of their own that any thread can pose.
import { getOrInsert, groupBy } from '../../groups.js';
import type { Influences, Morphs, Part, Primitive, Rig, Skin } from '../../rig/rig.js';
import { fastPositions } from '../../skin/fast.js';
import type { Target } from '../../skin/target.js';
import { AS_AUTHORED } from '../../skin/target.js';
import { createView, type Method, poseView, type View } from '../../skin/view.js';
import type { RigAnalysis } from '../analysis.js';
import { correctedSkinsOf } from '../bind/diagnosis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import type { Weights } from '../weights/weights.js';
import type { ClipTime } from './frames.js';

/** Plain data, so that it crosses threads. */
export interface SkinPlan {
  /** Its parts hold only the chosen vertices, with the influences that move them. */
  readonly rig: Rig;
  /** By sample: how many vertices it has. */
  readonly sizes: readonly number[];
  /** By part: its sample, and its vertices' places there, in rising order. */
  readonly pieces: readonly { readonly sample: number; readonly places: Uint32Array }[];
}

const AS_GIVEN: Target = { id: 'given', label: 'As given', influences: (_, part) => part.geometry.influences };

/** Skins several samples under one pose. */
export class Skinner {
  readonly view: View;
  /** By sample: world xyz for each of its vertices, in order. */
  readonly positions: readonly Float32Array[];
  /** By part. A part whose places have no gaps is skinned straight into its sample. */
  private readonly outs: readonly Float32Array[];

  constructor(readonly plan: SkinPlan) {
    this.view = createView(plan.rig, 'file', AS_GIVEN);
    this.positions = plan.sizes.map((size) => new Float32Array(size * 3));
    this.outs = plan.pieces.map(({ sample, places }) =>
      isUnbroken(places)
        ? this.positions[sample].subarray(places[0] * 3, (places[0] + places.length) * 3)
        : new Float32Array(places.length * 3),
    );
  }

  skinAt({ clip, time }: ClipTime): void {
    poseView(this.view, clip, time);
    this.skin();
  }

  /** In the view's present pose. */
  skin(): void {
    for (let part = 0; part < this.outs.length; part++) {
      const { sample, places } = this.plan.pieces[part];
      const out = fastPositions(this.view, part, this.outs[part]);
      if (isUnbroken(places)) continue;
      const positions = this.positions[sample];
      for (let i = 0; i < places.length; i++) {
        for (let axis = 0; axis < 3; axis++) positions[places[i] * 3 + axis] = out[i * 3 + axis];
      }
    }
  }
}

const isUnbroken = (places: Uint32Array): boolean => places[places.length - 1] - places[0] === places.length - 1;

/** One way of tying the meshes to the skeleton: as the file has it, or as it was meant. */
export interface Binding {
  readonly skins: readonly Skin[];
  /** The default is the file's own. */
  readonly method?: Method;
  /**
   * For these vertices of a skinned part, numbered within it, which have these places in the sample. As
   * `Target.influences` gives them.
   */
  influences(part: number, vertices: readonly number[], places: readonly number[]): Influences;
}

export interface Sample {
  readonly binding: Binding;
  /** Numbered as in the BindSpaceMesh. */
  readonly vertices: readonly number[];
  readonly withMorphs?: boolean;
}

export function createSkinner(analysis: RigAnalysis, samples: readonly Sample[]): Skinner {
  const { starts, partOf } = bindSpaceMeshOf(analysis);
  const parts: Part[] = [];
  const pieces: SkinPlan['pieces'][number][] = [];
  const skins = new Map<Skin, number>();
  for (const [sample, { binding, vertices, withMorphs = false }] of samples.entries()) {
    for (const [index, places] of groupBy(vertices.keys(), (place) => partOf[vertices[place]])) {
      const part = analysis.rig.parts[index];
      const own = places.map((place) => vertices[place] - starts[index]);
      const skin = binding.skins[part.skin];
      if (skin && !skins.has(skin)) skins.set(skin, skins.size);
      const influences = skin ? binding.influences(index, own, places) : part.geometry.influences;
      const geometry = { ...subset(part.geometry, own, withMorphs), influences };
      if (binding.method === 'linear') geometry.dualShares = null;
      if (binding.method === 'dual-quaternion') geometry.dualShares = new Float32Array(own.length).fill(1);
      parts.push({ node: part.node, mesh: parts.length, primitive: 0, skin: skins.get(skin) ?? -1, geometry });
      pieces.push({ sample, places: new Uint32Array(places) });
    }
  }
  const rig = { ...analysis.rig, meshes: [], clips: [], skins: [...skins.keys()], parts };
  return new Skinner({ rig, sizes: samples.map(({ vertices }) => vertices.length), pieces });
}

/** Copies `width` numbers for each of the rows. */
export function pickRows<T extends Float64Array | Float32Array | Uint16Array | Uint32Array>(
  from: T,
  width: number,
  rows: readonly number[],
): T {
  const picked = new (from.constructor as new (length: number) => T)(rows.length * width);
  for (let row = 0; row < rows.length; row++) {
    for (let i = 0; i < width; i++) picked[row * width + i] = from[rows[row] * width + i];
  }
  return picked;
}

function subset(geometry: Primitive, vertices: readonly number[], withMorphs: boolean): Primitive {
  return {
    ...geometry,
    vertexCount: vertices.length,
    topology: 'points',
    indices: new Uint32Array(0),
    positions: pickRows(geometry.positions, 3, vertices),
    normals: null,
    tangents: null,
    uvSets: [],
    colours: null,
    dualShares: geometry.dualShares && pickRows(geometry.dualShares, 1, vertices),
    morphs: withMorphs && geometry.morphs ? subsetMorphs(geometry.morphs, vertices) : null,
  };
}

function subsetMorphs(all: Morphs, vertices: readonly number[]): Morphs {
  const starts = new Uint32Array(vertices.length + 1);
  const entries: number[] = [];
  for (let at = 0; at < vertices.length; at++) {
    for (let entry = all.starts[vertices[at]]; entry < all.starts[vertices[at] + 1]; entry++) entries.push(entry);
    starts[at + 1] = entries.length;
  }
  const [morphs, positions] = [pickRows(all.morphs, 1, entries), pickRows(all.positions, 3, entries)];
  return { starts, morphs, positions, normals: null, tangents: null };
}

/** The file's own influences, as the target reads them. */
export function storedBinding({ rig }: RigAnalysis, skins: readonly Skin[], target: Target = AS_AUTHORED): Binding {
  return {
    skins,
    influences(index, vertices) {
      const part = rig.parts[index];
      const { perVertex, slots, weights } = part.geometry.influences;
      const influences = {
        perVertex,
        slots: pickRows(slots, perVertex, vertices),
        weights: pickRows(weights, perVertex, vertices),
      };
      return target.influences(rig, {
        ...part,
        geometry: { ...part.geometry, vertexCount: vertices.length, influences },
      });
    },
  };
}

/** With weights for every vertex of the BindSpaceMesh. */
export function weightsBinding(analysis: RigAnalysis, weights: Weights, skins = correctedSkinsOf(analysis)): Binding {
  const { starts } = bindSpaceMeshOf(analysis);
  return rowsBinding(analysis, weights, skins, (part, vertices) => vertices.map((vertex) => starts[part] + vertex));
}

/** With weights for each place in one sample, so that it can skin one vertex in several ways. */
export const sampleBinding = (analysis: RigAnalysis, weights: Weights): Binding =>
  rowsBinding(analysis, weights, correctedSkinsOf(analysis), (_part, _vertices, places) => places);

/** Weight on a joint that a part's own skin lacks goes to its other joints. */
function rowsBinding(
  analysis: RigAnalysis,
  weights: Weights,
  skins: readonly Skin[],
  influencesOf: (...chosen: Parameters<Binding['influences']>) => readonly number[],
): Binding {
  return {
    skins,
    influences(index, own, places): Influences {
      const part = analysis.rig.parts[index];
      return influencesFrom(weights, influencesOf(index, own, places), slotsOf(skins[part.skin]));
    },
  };
}

const slotLists = new WeakMap<Skin, Map<number, number>>();

/** By node. */
const slotsOf = (skin: Skin): Map<number, number> =>
  getOrInsert(slotLists, skin, () => new Map(Array.from(skin.joints, (node, slot) => [node, slot])));

function influencesFrom(
  { starts, nodes, values }: Weights,
  vertices: readonly number[],
  slotOf: ReadonlyMap<number, number>,
): Influences {
  let perVertex = 4;
  for (const vertex of vertices) while (starts[vertex + 1] - starts[vertex] > perVertex) perVertex += 4;
  const slots = new Uint16Array(vertices.length * perVertex);
  const weights = new Float32Array(slots.length);
  for (let row = 0; row < vertices.length; row++) {
    let end = row * perVertex;
    let sum = 0;
    for (let at = starts[vertices[row]]; at < starts[vertices[row] + 1]; at++) {
      const slot = slotOf.get(nodes[at]);
      if (slot === undefined) continue;
      slots[end] = slot;
      weights[end++] = values[at];
      sum += values[at];
    }
    for (let at = row * perVertex; at < end; at++) weights[at] /= sum;
  }
  return { perVertex, slots, weights };
}
