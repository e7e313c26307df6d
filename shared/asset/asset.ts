import { InputError, messageOf } from '../errors.js';
import { entryOf, type GltfJson } from './schema.js';

/** A file to read, and the only way in which a reader may reach the files beside it. */
export interface ModelFile {
  /** From its config. Later ones win. */
  readonly corrections?: readonly BoneCorrections[];
  /** The file's name without its folder. */
  readonly name: string;
  readonly bytes: Uint8Array;
  /**
   * `reference` is a path as the model states it, with no URI escapes.
   * Rejects with an InputError when the file is missing or the host refuses the path.
   */
  readSideFile(reference: string, kind: 'buffer' | 'image'): Promise<Uint8Array>;
  /** Whether bytes from `readSideFile` came from outside the model's folder and project. */
  isOutside?(bytes: Uint8Array): boolean;
}

/** What glTF cannot say about the file that an Asset came from. */
export interface Source {
  readonly format: 'gltf' | 'fbx' | 'collada' | 'bvh' | 'unity';
  /** Frames a second, where the file stores a rate or its curves were resampled at one. */
  readonly frameRate: number | null;
  /** How an importer determined that rate, if the file does not state it. */
  readonly frameRateBasis?: 'inferred' | 'assumed';
  /** On a glTF that is a VRM: its major version. */
  readonly vrm?: 0 | 1;
  /** Helper nodes that an importer added. Users never see them. */
  readonly insertedNodes: readonly number[];
  /** Primitives that the file skins by dual quaternions: per vertex, 0 is linear and 1 is dual quaternion. */
  readonly dualShares: readonly { mesh: number; primitive: number; shares: Float32Array }[];
  /** Primitives that came from an FBX: per vertex, its control point, which is its number in Maya or Blender. */
  readonly controlPoints?: readonly { mesh: number; primitive: number; points: Uint32Array }[];
  /** By node, but for inserted ones: its id in an FBX file, to the nearest double. */
  readonly objectIds?: readonly number[];
  /** Nodes that skip their parent's scale, as by Maya's segment scale compensation, and whether theirs has keys. */
  readonly segmentScales?: readonly { node: number; keyed: boolean }[];
  /** What the importer left out or approximated, a sentence each. */
  readonly notes: readonly string[];
  /** In the order in which they were put on. */
  readonly pieces?: readonly Piece[];
  /** From a Unity .meta beside the model. */
  readonly takeRanges?: readonly TakeRange[];
  readonly avatar?: AvatarSettings;
  /** The node of each humanoid bone, under VRM 1.0's names, as a VRM's table or a Unity .meta states it. */
  readonly humanBones?: { readonly basis: 'table' | 'meta'; readonly nodes: Readonly<Record<string, number>> };
  /** What the config lays over the humanoid map: a bone's node, or null for none. False is "not a humanoid". */
  readonly correctedBones?: false | Readonly<Record<string, number | null>>;
}

/** One "humanoid" of a config. */
export interface BoneCorrections {
  /** By bone: the name of its joint, or null for none. False is "not a humanoid". */
  readonly bones: false | Readonly<Record<string, string | null>>;
  /** Whether a joint that the file lacks is an error. Otherwise that one correction does not apply. */
  readonly strict: boolean;
}

/** Another file, whose meshes the character wears. Its numbers are those of the dressed character. */
export interface Piece {
  /** The file's name, with a number if the character has another of that name. */
  readonly name: string;
  readonly format: Source['format'];
  /** Its meshes' nodes and its own joints, in rising order and after those of the piece before. */
  readonly nodes: readonly number[];
  readonly images: readonly number[];
  /** `meshWorld` takes the skin's vertices to where they were modelled, on the body in its bind pose. */
  readonly skins: readonly { readonly skin: number; readonly meshWorld: Float64Array }[];
}

/** How much of its own twist each limb bone shows, from 0 to 1, under Unity's names. */
export type TwistShares = Readonly<Partial<Record<'armTwist' | 'foreArmTwist' | 'upperLegTwist' | 'legTwist', number>>>;

/** How Unity poses a humanoid by its muscles. */
export interface AvatarSettings {
  /** Local transforms in the model's axes. Lengths are in Unity's units, which an import scale may have changed. */
  readonly tPose: readonly { node: number; translation: readonly number[]; rotation: readonly number[] }[];
  /** By bone, where they are not the defaults: degrees of twist, side and hinge. */
  readonly limits: Readonly<Record<string, { min: readonly number[]; max: readonly number[] }>>;
  readonly twistShares: TwistShares;
}

/** A clip that Unity cuts from a take, in frames on the take's own axis. */
export interface TakeRange {
  readonly name: string;
  readonly take: string;
  readonly firstFrame: number;
  readonly lastFrame: number;
  readonly loops: boolean;
  /** Unity's Loop Pose, which spreads any gap between the ends over the clip. */
  readonly blendsEnds: boolean;
}

export const GLTF_SOURCE: Source = { format: 'gltf', frameRate: null, insertedNodes: [], dualShares: [], notes: [] };

/** glTF JSON plus buffers, exactly as stored: nothing is normalised, sorted, capped or deduplicated. */
export interface Asset {
  readonly name: string;
  readonly json: GltfJson;
  /** By buffer index. Null for a meshopt fallback buffer, which has no bytes of its own. */
  readonly buffers: readonly (Uint8Array | null)[];
  /** Encoded bytes by image index. Null where the image could not be loaded; `notices` says why. */
  readonly images: readonly (Uint8Array | null)[];
  /** The images that came from outside the model's folder and project, which writers leave out. */
  readonly outsideImages?: readonly number[];
  readonly source: Source;
  /** Problems that did not stop the reading, a sentence each. */
  readonly notices: readonly string[];
}

/** The notice for an image that cannot be loaded. It names the image once. */
export function textureLeftOut(name: string, error: unknown): string {
  const cause = messageOf(error);
  return `${cause.includes(name) ? 'A texture' : `Texture ${name}`} is left out. ${cause}`;
}

export const isTextureLeftOut = (notice: string): boolean => /^(A texture|Texture .*) is left out\./s.test(notice);

export interface ByteRange {
  readonly buffer: number;
  readonly byteOffset?: number | undefined;
  readonly byteLength: number;
}

/** A view of the range's bytes, not a copy. */
export function sliceOf(buffers: readonly (Uint8Array | null)[], range: ByteRange): Uint8Array {
  const bytes = entryOf(buffers, range.buffer, 'buffer');
  const start = range.byteOffset ?? 0;
  const end = start + range.byteLength;
  if (!bytes || end > bytes.length) {
    throw new InputError(
      `Buffer ${range.buffer} holds ${bytes?.length ?? 0} bytes, but the model reads up to byte ${end}. Copy or export it again.`,
    );
  }
  return bytes.subarray(start, end);
}
