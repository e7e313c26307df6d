import type { ModelFile } from '../../shared/asset/asset.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import { dress } from '../../shared/io/dress/dress.js';
import { openFile } from '../../shared/io/open.js';
import type { FileHash } from '../../shared/report/sections.js';
import type { OpenedFile } from '../../shared/rig/rig.js';
import { findMeshNodes, withoutMeshes } from '../../shared/rig/shown-meshes.js';
import { findConfig, findCorrections } from './find-config.js';
import { openModelFile, sha256Of } from './model-file.js';
import type { ConfigChoice } from './nearest-config.js';
import { withRequirements } from './project-files.js';

/** What a character wears. */
export interface Outfit {
  /** Paths of files whose meshes go on its skeleton. */
  readonly pieces?: readonly string[];
  /** Names of the pieces and meshes that are not to be drawn or checked: see `findMeshNodes`. */
  readonly hide?: readonly string[];
}

export interface LoadOptions extends Outfit, ConfigChoice {}

/**
 * Reads and compiles a model on disk, and dresses it. The Rig also gets the config's clips, and then those of each
 * file in `animPaths`. The humanoid map of each is corrected as its config says.
 */
export function loadRig(
  path: string,
  animPaths: readonly string[] = [],
  options: LoadOptions = {},
): Promise<OpenedFile> {
  return load(path, animPaths, options, openModelFile);
}

async function load(
  path: string,
  anims: readonly string[],
  { pieces, hide = [], config, versionOf, requirements = true }: LoadOptions,
  open: typeof openModelFile,
  hashes: FileHash[] = [],
): Promise<OpenedFile> {
  const corrected = async (each: string, choice: ConfigChoice): Promise<ModelFile> => ({
    ...(await open(each)),
    corrections: await findCorrections(each, choice),
  });
  // Before the clips, which may move a piece's own joints.
  const opened = await dressFrom(await openFile(await corrected(path, { config, versionOf })), pieces, open);
  const checked = requirements
    ? await withRequirements(opened, await findConfig(path, config), { path, given: config })
    : { opened, hashes: [] };
  hashes.push(...checked.hashes);
  let { rig } = checked.opened;
  for (const anim of anims) rig = await attachClips(rig, await corrected(anim, { config }));
  return {
    ...checked.opened,
    rig: withoutMeshes(rig, findMeshNodes(rig, hide)),
  };
}

/** The character, wearing the files at these paths. */
export async function dressFrom(
  body: OpenedFile,
  pieces: readonly string[] = [],
  open = openModelFile,
): Promise<OpenedFile> {
  let dressed = body;
  for (const piece of pieces) dressed = await dress(dressed, await openFile(await open(piece)));
  return dressed;
}

export interface HashedFile extends OpenedFile {
  /** The model's own file first, then the others by name. */
  readonly hashes: readonly FileHash[];
}

/** As `loadRig`, with a hash of every file that was read: that of a .gltf alone says nothing of its weights. */
export async function loadHashed(
  path: string,
  anims: readonly string[] = [],
  options: LoadOptions = {},
): Promise<HashedFile> {
  const hashes: FileHash[] = [];
  const record = (name: string, bytes: Uint8Array): Uint8Array => {
    hashes.push({ name, sha256: sha256Of(bytes) });
    return bytes;
  };
  const opened = await load(
    path,
    anims,
    options,
    async (each) => {
      const file = await openModelFile(each);
      record(file.name, file.bytes);
      return {
        ...file,
        readSideFile: async (reference, kind) => record(reference, await file.readSideFile(reference, kind)),
      };
    },
    hashes,
  );
  const others = new Map(hashes.slice(1).map((hash) => [`${hash.name} ${hash.sha256}`, hash]));
  return {
    ...opened,
    hashes: [hashes[0], ...[...others].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, hash]) => hash)],
  };
}
