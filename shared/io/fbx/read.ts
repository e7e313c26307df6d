import type { Asset, ModelFile } from '../../asset/asset.js';
import { InputError } from '../../errors.js';
import { determinantAt } from '../../math/transform.js';
import { DEFAULT_FRAME_RATE, isFrameRate } from '../../rig/frames.js';
import { LOD_GROUP_EXTRAS } from '../../rig/levels.js';
import { keyRange, type Motion, writeClip } from '../import/clips.js';
import { type Material, writeMaterial } from '../import/materials.js';
import type { Surface } from '../import/polygon-mesh.js';
import { ImportedScene } from '../import/scene.js';
import { writeMesh } from '../import/write-mesh.js';
import { type Channel, type FbxSkin, morphWeights, readChannels, readSkin } from './deformers.js';
import { type FbxDocument, type FbxObject, linked, type Properties, readDocument } from './document.js';
import { readSurfaces } from './geometry.js';
import { Hierarchy } from './hierarchy.js';
import { geometricMatrix } from './local-transform.js';
import { readMaterials } from './materials.js';
import { parseAscii } from './parse-ascii.js';
import { isBinaryFbx, parseBinary } from './parse-binary.js';
import { arrayOf, type FbxRecord } from './record.js';
import { Take } from './take.js';
import { noteUnplayedCurves, noteUnread } from './unread.js';

/** A model that draws a mesh. */
export interface FbxMesh {
  readonly node: number;
  readonly model: FbxObject;
  readonly geometry: FbxObject;
  readonly channels: readonly Channel[];
  /** By primitive. */
  readonly surfaces: readonly Surface[];
  readonly controlPoints: readonly Uint32Array[];
  /** By slot. Empty without a skin. */
  readonly clusters: FbxSkin['clusters'];
}

/** The Asset, with the objects that its parts came from, so that an edit finds its way back. */
export interface ImportedFbx {
  readonly asset: Asset;
  readonly document: FbxDocument;
  readonly hierarchy: Hierarchy;
  readonly meshes: readonly FbxMesh[];
  /** By clip. */
  readonly takes: readonly Take[];
  readonly metresPerUnit: number;
  /** From the file's axes to glTF's. */
  readonly axes: readonly number[];
}

export const parseFbx = (bytes: Uint8Array): FbxRecord => (isBinaryFbx(bytes) ? parseBinary(bytes) : parseAscii(bytes));

export async function importFbx(file: ModelFile): Promise<ImportedFbx> {
  const document = readDocument(parseFbx(file.bytes));
  const { objects, settings } = document;
  const scene = new ImportedScene(file, metresPerUnitOf(settings));
  const takes = objects.filter(({ type }) => type === 'AnimationStack').map((stack) => new Take(document, stack));
  const models = objects.filter(({ type }) => type === 'Model');
  const hierarchy = new Hierarchy(scene, models, takes);
  for (const model of models.filter(isLodGroup)) scene.node(hierarchy.nodeOf(model)).extras = LOD_GROUP_EXTRAS;
  const meshes = addMeshes(scene, hierarchy, await readMaterials(scene, document));
  const frameRate = frameRateOf(settings);
  const played: Take[] = [];
  for (const take of takes) {
    const motions = [...hierarchy.motions(take), ...morphMotions(meshes, take)];
    const moves = motions.some(({ timings }) => timings.length > 0);
    if (moves) {
      addTake(scene, take, motions, frameRate ?? DEFAULT_FRAME_RATE);
      played.push(take);
    } else if (takes.length > 1) {
      // Maya and 3ds Max write one empty take into every file that has no animation.
      scene.note('Takes that move nothing are left out', take.stack.name);
    }
    noteUnplayedCurves(scene, take);
  }
  for (const object of objects) noteUnread(scene, object);
  const axes = axesOf(settings);
  const asset = scene.finish(
    {
      format: 'fbx',
      objectIds: models.map(({ id }) => Number(id)),
      controlPoints: scene.controlPoints,
      segmentScales: hierarchy.segmentScales(),
      frameRate,
    },
    axes,
  );
  return { asset, document, hierarchy, meshes, takes: played, metresPerUnit: scene.metresPerUnit, axes };
}

const isLodGroup = ({ subtype, members }: FbxObject): boolean =>
  subtype === 'LodGroup' || linked(members, 'NodeAttribute', 'LodGroup').length > 0;

function addMeshes(scene: ImportedScene, hierarchy: Hierarchy, library: ReadonlyMap<FbxObject, Material>): FbxMesh[] {
  const meshes: FbxMesh[] = [];
  const origins = new Map<number, Pick<FbxMesh, 'surfaces' | 'controlPoints' | 'clusters'>>();
  const skins = new Map<number, number>();
  for (const [model, node] of hierarchy.nodes) {
    const [geometry] = linked(model.members, 'Geometry', 'Mesh');
    if (!geometry) continue;
    const { name } = model;
    const materials = model.members.flatMap(({ object }) => (object.type === 'Material' ? [object] : []));
    const transform = geometricMatrix(model);
    const channels = readChannels(geometry);
    // Instances share a mesh unless their materials or geometric transforms differ.
    const mesh = scene.once(['mesh', geometry.id, transform.join(), materials.map(({ id }) => id)], () => {
      const skin = readSkin(scene, hierarchy, geometry, name);
      const surfaces = readSurfaces(scene, geometry, name, (place, uvSets) => {
        const pbr = library.get(materials[place]);
        return pbr && writeMaterial(scene, pbr, uvSets.length, (set) => uvSets.indexOf(set));
      }).filter(({ triangles }) => triangles.length > 0);
      const index = writeMesh(scene, {
        name,
        positions: arrayOf(geometry.record, 'Vertices'),
        transform,
        surfaces,
        morphs: channels.flatMap(({ morphs }) => morphs),
        influences: skin?.influences,
        dualShares: skin?.dualShares,
      });
      if (skin && index >= 0) skins.set(index, scene.addSkin(name, skin.joints));
      if (index >= 0) {
        const controlPoints = scene.controlPoints.slice(-surfaces.length).map(({ points }) => points);
        origins.set(index, { surfaces, controlPoints, clusters: skin?.clusters ?? [] });
      }
      return index;
    });
    const origin = origins.get(mesh);
    if (!origin) continue;
    Object.assign(scene.node(node), { mesh }, skins.has(mesh) && { skin: skins.get(mesh) });
    meshes.push({ node, model, geometry, channels, ...origin });
  }
  return meshes;
}

function morphMotions(meshes: readonly FbxMesh[], take: Take): Motion[] {
  return meshes.flatMap(({ node, geometry, channels }) => {
    const weights = morphWeights(geometry, channels, take);
    return weights.keyed ? { node, property: 'weights', ...weights } : [];
  });
}

/** The clip covers the take's range and any keys beyond it. */
function addTake(scene: ImportedScene, take: Take, motions: readonly Motion[], frameRate: number): void {
  const timings = motions.flatMap((motion) => motion.timings);
  const bounds = [...keyRange(timings), ...(take.range ?? [])];
  const [start, end] = [Math.min(...bounds), Math.max(...bounds)];
  writeClip(scene, take.stack.name, { start, end, frameRate }, motions);
}

/** Frames a second, by TimeMode. Mode 0 leaves the rate open, and mode 14 gives it in another property. */
// biome-ignore format: one row
const RATES = [0, 120, 100, 60, 50, 48, 30, 30, 30000 / 1001, 30000 / 1001, 25, 24, 1000, 24000 / 1001, 0, 96, 72, 60000 / 1001, 120000 / 1001];
const CUSTOM_MODE = 14;

function frameRateOf(settings: Properties): number | null {
  const mode = settings.number('TimeMode', 0);
  const rate = mode === CUSTOM_MODE ? settings.number('CustomFrameRate', 0) : RATES[mode];
  return isFrameRate(rate) ? rate : null;
}

/** The file gives its unit in centimetres. */
const metresPerUnitOf = (settings: Properties): number => settings.number('UnitScaleFactor', 1) / 100;

/** The matrix that takes the file's right, up and front to +X, +Y and +Z. */
function axesOf(settings: Properties): number[] {
  const matrix = new Array<number>(16).fill(0).with(15, 1);
  for (const [row, name] of ['CoordAxis', 'UpAxis', 'FrontAxis'].entries()) {
    const axis = settings.number(name, row);
    if ([0, 1, 2].includes(axis)) matrix[axis * 4 + row] = settings.number(`${name}Sign`, 1) < 0 ? -1 : 1;
  }
  if (determinantAt(matrix, 0) === 0) {
    throw new InputError('Its up, front and right axes are not three different axes. Export it again.');
  }
  return matrix;
}
