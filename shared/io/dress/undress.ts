// Takes a piece off again, and keeps every edit that was made to the rest meanwhile.
import type { Piece, Source } from '../../asset/asset.js';
import { meshoptOf } from '../../asset/compression.js';
import { copyJson } from '../../asset/json.js';
import {
  accessorReferences,
  imageReferences,
  indicesOf,
  type Reference,
  referencesIn,
  textureReferences,
  viewReferences,
  without,
} from '../../asset/references.js';
import type { GltfJson, ListName } from '../../asset/schema.js';
import { vrmMaterialsOf, vrmTextureReferences } from '../../asset/vrm.js';
import { type Clip, withTracks } from '../../rig/clip.js';
import { compileRig } from '../../rig/compile.js';
import { withAncestors } from '../../rig/hierarchy.js';
import type { OpenedFile, Rig } from '../../rig/rig.js';
import { extensionsIn } from './entry-copier.js';

const inEach = (holders: readonly (object | undefined)[] = [], key: string): Reference[] =>
  holders.flatMap((holder) => referencesIn(holder, [key]));

/** Each list after all that refer to it. */
const REFERENCES = {
  meshes: ({ nodes }) => inEach(nodes, 'mesh'),
  skins: ({ nodes }) => inEach(nodes, 'skin'),
  materials: ({ meshes = [] }) =>
    inEach(
      meshes.flatMap(({ primitives }) => primitives),
      'material',
    ),
  textures: (json) => [...(json.materials ?? []).flatMap(textureReferences), ...vrmTextureReferences(json)],
  samplers: ({ textures }) => inEach(textures, 'sampler'),
  images: ({ textures = [] }) => textures.flatMap(imageReferences),
  accessors: accessorReferences,
  bufferViews: viewReferences,
  buffers: ({ bufferViews = [] }) => inEach([...bufferViews, ...bufferViews.map(meshoptOf)], 'buffer'),
} satisfies Partial<Record<ListName, (json: GltfJson) => Reference[]>>;

/** From an old number to the new, or to none for an entry that is dropped. */
type Renumber = (old: number) => number[];

function renumbering(count: number, dropped: ReadonlySet<number>): Renumber {
  const kept = without([...Array(count).keys()], dropped, []);
  const numbers = new Map(kept.map((old, now) => [old, [now]]));
  return (old) => numbers.get(old) ?? [];
}

/** The body keeps its numbers, since a piece's entries all come after the body's. */
export async function undress({ asset, rig }: OpenedFile, piece: Piece): Promise<OpenedFile> {
  const json = copyJson(asset.json);
  const dropped = {} as Record<keyof typeof REFERENCES | 'nodes', ReadonlySet<number>>;
  dropped.nodes = dropNodes(json, rig, piece);
  for (const list of Object.keys(REFERENCES) as (keyof typeof REFERENCES)[]) {
    const references = REFERENCES[list](json);
    const used = indicesOf(references);
    dropped[list] = new Set([...indicesOf(REFERENCES[list](asset.json))].filter((at) => !used.has(at)));
    const kept = without<unknown>(json[list] ?? [], dropped[list], references);
    Object.assign(json, { [list]: kept.length > 0 ? kept : undefined });
    const shaders = list === 'materials' && vrmMaterialsOf(json);
    if (shaders) shaders.splice(0, shaders.length, ...without(shaders, dropped.materials, []));
  }
  const [had, has] = [asset.json, json].map(extensionsIn);
  for (const list of ['extensionsUsed', 'extensionsRequired'] as const) {
    const names = json[list]?.filter((name) => has(name) || !had(name));
    json[list] = names?.length ? names : undefined;
  }

  const [node, mesh, skin, image] = (['nodes', 'meshes', 'skins', 'images'] as const).map((list) =>
    renumbering(asset.json[list]?.length ?? 0, dropped[list]),
  );
  const isOthers = (note: string): boolean => !note.startsWith(`${piece.name}: `);
  const { insertedNodes, dualShares, controlPoints, notes, pieces = [] } = asset.source;
  const stillWorn = <T extends { readonly mesh: number }>(entries: readonly T[]): T[] =>
    entries.flatMap((entry) => mesh(entry.mesh).map((now) => ({ ...entry, mesh: now })));
  const heir = pieces[pieces.indexOf(piece) + 1];
  const source: Source = {
    ...asset.source,
    insertedNodes: insertedNodes.flatMap(node),
    dualShares: stillWorn(dualShares),
    ...(controlPoints && { controlPoints: stillWorn(controlPoints) }),
    notes: notes.filter(isOthers),
    pieces: pieces
      .filter((other) => other !== piece)
      .map((other) => ({
        ...other,
        nodes: [...(other === heir ? piece.nodes : []), ...other.nodes].flatMap(node),
        images: other.images.flatMap(image),
        skins: other.skins.flatMap((entry) => skin(entry.skin).map((now) => ({ ...entry, skin: now }))),
      })),
  };
  const bare = {
    ...asset,
    json: copyJson(json),
    buffers: without(asset.buffers, dropped.buffers, []),
    images: without(asset.images, dropped.images, []),
    outsideImages: asset.outsideImages?.flatMap(image),
    source,
  };
  const clips = rig.clips.map((clip) => (clip.origin === 'attached' ? renumberedClip(clip, node) : clip));
  return { asset: bare, rig: { ...(await compileRig(bare)), clips, notices: rig.notices.filter(isOthers) } };
}

/** Returns those that it dropped. A joint that a later piece shares stays, without any mesh. */
function dropNodes(json: GltfJson, rig: Rig, piece: Piece): Set<number> {
  const own = new Set(piece.nodes);
  const others = [...rig.nodes.order].filter((node) => !own.has(node));
  const skins = new Set(others.map((node) => rig.nodes.skins[node]));
  const needed = withAncestors(rig, [...others, ...[...skins].flatMap((skin) => [...(rig.skins[skin]?.joints ?? [])])]);
  const dropped = new Set(piece.nodes.filter((node) => !needed[node]));
  const renumber = renumbering(rig.nodes.count, dropped);
  const kept = (nodes?: number[]): number[] | undefined => {
    const renumbered = nodes?.flatMap(renumber);
    return nodes?.length && !renumbered?.length ? undefined : renumbered;
  };
  for (const [number, node] of (json.nodes ?? []).entries()) {
    node.children = kept(node.children);
    if (own.has(number)) node.mesh = node.skin = node.weights = undefined;
  }
  for (const scene of json.scenes ?? []) scene.nodes = kept(scene.nodes);
  for (const skin of json.skins ?? []) skin.joints = skin.joints.flatMap(renumber);
  json.nodes = without(json.nodes ?? [], dropped, []);
  return dropped;
}

function renumberedClip(clip: Clip, renumber: Renumber): Clip {
  const moved = <T extends { readonly node: number }>(tracks: readonly T[]): T[] =>
    tracks.flatMap((track) => renumber(track.node).map((node) => ({ ...track, node })));
  return withTracks(clip.visibility ? { ...clip, visibility: moved(clip.visibility) } : clip, moved(clip.tracks));
}
