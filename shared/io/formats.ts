// Every file format, with its readers and writers. Each of those is imported on first use, to keep start-up quick.
import type { Asset, ModelFile } from '../asset/asset.js';
import { isGlb } from '../asset/glb.js';
import type { Clip } from '../rig/clip.js';
import type { Rig } from '../rig/rig.js';
import { extensionOf } from '../text.js';
import type { CurveFile, WrittenFile } from './files.js';

interface Format {
  /** Lower case, without the dot. */
  readonly extensions: readonly string[];
  readonly holds: 'model' | 'clips';
  /** Chosen by content, since files are often misnamed. `head` is the start of the file as trimmed text. */
  readonly assetReader?: {
    matches(head: string, bytes: Uint8Array): boolean;
    read(file: ModelFile): Promise<Asset>;
  };
  /** Chosen by extension, as the writers are. */
  readCurves?(file: ModelFile): Promise<CurveFile>;
  writeAsset?(asset: Asset): Promise<Uint8Array<ArrayBuffer>>;
  /** Patches `source`, the file of this format that the Rig was read from, with the Rig's edits. */
  writeBack?(source: ModelFile, rig: Rig): Promise<WrittenFile>;
  /** `source` is the file that the clip was read from, if that is of this format. */
  writeClip?(rig: Rig, clip: Clip, source: Uint8Array | null): Promise<WrittenFile>;
}

const readGltf = async (file: ModelFile): Promise<Asset> => (await import('../asset/read.js')).readGltf(file);
const writeGlb = async (asset: Asset): Promise<Uint8Array<ArrayBuffer>> =>
  (await import('../asset/write.js')).writeGlb(asset);

export const FORMATS: readonly Format[] = [
  {
    extensions: ['glb'],
    holds: 'model',
    assetReader: { matches: (_, bytes) => isGlb(bytes), read: readGltf },
    writeAsset: writeGlb,
  },
  {
    extensions: ['gltf'],
    holds: 'model',
    assetReader: { matches: (head) => head.startsWith('{'), read: readGltf },
    writeAsset: async (asset) => (await import('../asset/write.js')).writeGltf(asset),
  },
  // A VRM is a GLB with extensions of its own.
  { extensions: ['vrm'], holds: 'model', writeAsset: writeGlb },
  {
    extensions: ['fbx'],
    holds: 'model',
    assetReader: {
      matches: (head) => head.startsWith('Kaydara FBX Binary') || /^(; FBX \d|FBXHeaderExtension:)/m.test(head),
      read: async (file) => (await (await import('./fbx/read.js')).importFbx(file)).asset,
    },
    writeBack: async (source, rig) => (await import('./fbx/write/write-back.js')).writeBack(source, rig),
  },
  {
    extensions: ['dae'],
    holds: 'model',
    assetReader: {
      matches: (head) => /^<.*COLLADA[\s>]/s.test(head),
      read: async (file) => (await import('./collada/read.js')).readCollada(file),
    },
  },
  {
    extensions: ['bvh'],
    holds: 'clips',
    assetReader: {
      matches: (head) => /^HIERARCHY\b/im.test(head),
      read: async (file) => (await import('./bvh/read.js')).readBvh(file),
    },
  },
  // A GLB too.
  { extensions: ['vrma'], holds: 'clips' },
  {
    extensions: ['anim', 'curves'],
    holds: 'clips',
    readCurves: async (file) => (await import('./unity/read.js')).readUnityFile(file),
    async writeClip(rig, clip, source) {
      if (!source) return (await import('./unity/write-anim.js')).writeAnim(rig, clip);
      return { bytes: new Uint8Array((await import('./unity/patch-anim.js')).patchUnityFile(source, clip)), notes: [] };
    },
  },
];

const extensionsOf = (test: (format: Format) => unknown): readonly string[] =>
  FORMATS.filter(test).flatMap(({ extensions }) => extensions);

export const MODEL_EXTENSIONS = extensionsOf(({ holds }) => holds === 'model');
export const CLIP_EXTENSIONS = extensionsOf(({ holds }) => holds === 'clips');
/** Those that the installers register: all that show something by themselves in the viewport. */
export const ASSOCIATED_EXTENSIONS = extensionsOf(({ readCurves }) => !readCurves);
/** Those that a model can be saved under. */
export const WRITABLE_EXTENSIONS = extensionsOf(({ writeAsset, writeBack }) => writeAsset ?? writeBack);

export const formatOf = (fileName: string): Format | undefined =>
  FORMATS.find(({ extensions }) => extensions.includes(extensionOf(fileName)));

export const isCurveFile = (file: ModelFile): boolean => formatOf(file.name)?.readCurves !== undefined;
