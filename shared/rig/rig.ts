import type { Asset, Source } from '../asset/asset.js';
import type { Constraint } from '../asset/vrm/constraints.js';
import type { Expression } from '../asset/vrm/expressions.js';
import type { Clip } from './clip.js';
import type { Requirements } from './requirements.js';

/**
 * An Asset compiled to flat typed arrays, keeping the file's indices and its raw values. It is the one source of
 * geometry. It is plain, read-only data, so that it crosses threads and reaches the page unchanged.
 */
export interface Rig {
  readonly name: string;
  readonly source: Source;
  readonly nodes: Nodes;
  readonly skins: readonly Skin[];
  readonly meshes: readonly Mesh[];
  /** What the default scene draws, in hierarchy order. */
  readonly parts: readonly Part[];
  /** The same for all other nodes: other scenes, and the levels of MSFT_lod. They are checked, but `pose` omits them. */
  readonly otherParts: readonly Part[];
  /** Where `withoutMeshes` has made it: the nodes whose parts are left out, and both lists as they were. */
  readonly switchedOff?: Pick<Rig, 'parts' | 'otherParts'> & { readonly nodes: readonly number[] };
  readonly clips: readonly Clip[];
  /** A VRM's, presets first. */
  readonly expressions: readonly Expression[];
  readonly constraints: Constraints;
  /** The nodes that a VRM's springs swing in the game. Here they are posed like any other. */
  readonly springBones: readonly number[];
  /** Problems that did not stop the reading, a sentence each. */
  readonly notices: readonly string[];
}

/** Every array but `order` and `restMorphs` is indexed by node number. -1 means none. */
export interface Nodes {
  readonly count: number;
  /** As stored; empty where the file gives none. Show `nodeName` instead. */
  readonly names: readonly string[];
  readonly parents: Int32Array;
  /** All node numbers, depth first, so parents come before their children. */
  readonly order: Uint32Array;
  /** 1 for the nodes of the default scene. */
  readonly inScene: Uint8Array;
  /**
   * Meshes of one level are checked together, and never with those of another. 0 is the default scene in full detail,
   * and each further level of detail, of that scene and then of the others, has the next number.
   */
  readonly levels: Uint32Array;
  /** The default scene draws a mesh from its own level up to this one, after which another replaces it. -1 in other scenes. */
  readonly lastLods: Int32Array;
  readonly meshes: Int32Array;
  readonly skins: Int32Array;
  /** Rest transforms, laid out as in math/transform.ts. */
  readonly restLocals: Float64Array;
  /** Where a node's morph weights start; one more entry marks the end. */
  readonly morphStarts: Uint32Array;
  readonly restMorphs: Float64Array;
  /** 1 for a node that the file itself hides. `Pose.hidden` adds those below it. */
  readonly restHidden: Uint8Array;
}

/** A VRM's node constraints. */
export interface Constraints {
  /** In the order of solving. Each needs the world matrices of the first `after` nodes of `order`. */
  readonly solved: readonly (Constraint & { readonly after: number })[];
  /** All node numbers, each after those that its world matrix depends on. */
  readonly order: Uint32Array;
}

export interface Skin {
  readonly name: string;
  /** The node in each slot. Repeats are kept. */
  readonly joints: Uint32Array;
  /** One 4×4 matrix a slot: as stored, and identity where the file gives none. */
  readonly inverseBinds: Float32Array;
  /** How many matrices the file stores, or null when it has no accessor for them. */
  readonly storedInverseBinds: number | null;
}

export interface Mesh {
  readonly name: string;
  readonly primitives: readonly Primitive[];
  readonly morphNames: readonly string[];
}

/** Vertices in mesh space, numbered as in the file. */
export interface Primitive {
  readonly vertexCount: number;
  readonly topology: 'triangles' | 'lines' | 'points';
  /** Three, two or one vertices an element. Strips, fans and loops are unrolled. */
  readonly indices: Uint32Array;
  readonly material: number;
  readonly positions: Float32Array;
  readonly normals: Float32Array | null;
  /** xyz, and the bitangent's sign in w. */
  readonly tangents: Float32Array | null;
  readonly uvSets: readonly Float32Array[];
  /** Linear RGBA. */
  readonly colours: Float32Array | null;
  /** Raw, over all JOINTS_n and WEIGHTS_n sets in order. `perVertex` is 0 when there are none. */
  readonly influences: Influences;
  /** The smallest step between stored weights: 1/255, 1/65535, or 0 for floats. */
  readonly weightStep: number;
  /** The file's own method, per vertex, from 0 (linear) to 1 (dual quaternion). Null is all linear. */
  readonly dualShares: Float32Array | null;
  readonly morphs: Morphs | null;
  /** The accessor behind each attribute, so that a repair finds its way back. */
  readonly accessors: Readonly<Record<string, number>>;
}

/** Vertex v has entries v × perVertex up to (v + 1) × perVertex. */
export interface Influences {
  readonly perVertex: number;
  readonly slots: Uint16Array;
  readonly weights: Float32Array;
}

/** Only the non-zero deltas, since a face rig has hundreds of morphs that each move a few vertices. */
export interface Morphs {
  /** Vertex v has entries starts[v] up to starts[v + 1]. */
  readonly starts: Uint32Array;
  /** Which of the mesh's morphs each entry belongs to. */
  readonly morphs: Uint32Array;
  /** xyz an entry. */
  readonly positions: Float32Array;
  readonly normals: Float32Array | null;
  readonly tangents: Float32Array | null;
}

/** One primitive drawn at one node. A mesh used by several nodes, or under several skins, gives several parts. */
export interface Part {
  readonly node: number;
  readonly mesh: number;
  readonly primitive: number;
  /** -1 for a rigid part, which follows its node. */
  readonly skin: number;
  readonly geometry: Primitive;
}

export function nodeName(rig: Rig, node: number): string {
  return rig.nodes.names[node] || `Node ${node}`;
}

export interface OpenedFile {
  readonly asset: Asset;
  readonly rig: Rig;
  /** From its config, for the checks. */
  readonly requirements?: Requirements;
}

/** How many of a vertex's influences have a weight. */
export function influenceCount({ perVertex, weights }: Influences, vertex: number): number {
  let count = 0;
  for (let i = vertex * perVertex; i < (vertex + 1) * perVertex; i++) if (weights[i] !== 0) count++;
  return count;
}

export const morphNamesOf = (rig: Rig, node: number): readonly string[] =>
  rig.meshes[rig.nodes.meshes[node]]?.morphNames ?? [];

export const constrainedNodesOf = ({ constraints }: Rig): Set<number> =>
  new Set(constraints.solved.map(({ node }) => node));

/** Degrees about +Y, from +Z to the way that the file's format has a character face. VRM 0.x faces −Z. */
export const frontYawOf = ({ source }: Rig): number => (source.vrm === 0 ? 180 : 0);
