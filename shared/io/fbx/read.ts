import type { Asset, ModelFile } from '../../asset/asset.js';
import { InputError } from '../../errors.js';
import { determinantAt } from '../../math/transform.js';
import { DEFAULT_FRAME_RATE, isFrameRate } from '../../rig/frames.js';
import { keyRange, type Motion, writeClip } from '../import/clips.js';
import { type Material, writeMaterial } from '../import/materials.js';
import { ImportedScene } from '../import/scene.js';
import { writeMesh } from '../import/write-mesh.js';
import { type Channel, morphWeights, readChannels, readSkin } from './deformers.js';
import { type FbxObject, linked, type Properties, readDocument } from './document.js';
import { readSurfaces } from './geometry.js';
import { Hierarchy } from './hierarchy.js';
import { geometricMatrix } from './local-transform.js';
import { readMaterials } from './materials.js';
import { parseAscii } from './parse-ascii.js';
import { parseBinary } from './parse-binary.js';
import { arrayOf } from './record.js';
import { Take } from './take.js';
import { noteUnplayedCurves, noteUnread } from './unread.js';

/** A node whose mesh has morphs. */
interface Morphed {
  readonly node: number;
  readonly geometry: FbxObject;
  readonly channels: readonly Channel[];
}

export async function readFbx(file: ModelFile, form: 'binary' | 'ascii'): Promise<Asset> {
  const document = readDocument(form === 'binary' ? parseBinary(file.bytes) : parseAscii(file.bytes));
  const { objects, settings } = document;
  const scene = new ImportedScene(file, metresPerUnitOf(settings));
  const takes = objects.filter(({ type }) => type === 'AnimationStack').map((stack) => new Take(document, stack));
  const models = objects.filter(({ type }) => type === 'Model');
  const hierarchy = new Hierarchy(scene, models, takes);
  const morphed = addMeshes(scene, hierarchy, await readMaterials(scene, document));
  const frameRate = frameRateOf(settings);
  for (const take of takes) {
    const motions = [...hierarchy.motions(take), ...morphMotions(morphed, take)];
    const moves = motions.some(({ timings }) => timings.length > 0);
    if (moves) addTake(scene, take, motions, frameRate ?? DEFAULT_FRAME_RATE);
    // Maya and 3ds Max write one empty take into every file that has no animation.
    else if (takes.length > 1) scene.note('Takes that move nothing are left out', take.stack.name);
    noteUnplayedCurves(scene, take);
  }
  for (const object of objects) noteUnread(scene, object);
  return scene.finish(
    {
      format: 'fbx',
      objectIds: models.map(({ id }) => Number(id)),
      controlPoints: scene.controlPoints,
      segmentScales: hierarchy.segmentScales(),
      frameRate,
    },
    axesOf(settings),
  );
}

function addMeshes(scene: ImportedScene, hierarchy: Hierarchy, library: ReadonlyMap<FbxObject, Material>): Morphed[] {
  const morphed: Morphed[] = [];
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
      const index = writeMesh(scene, {
        name,
        positions: arrayOf(geometry.record, 'Vertices'),
        transform,
        surfaces: readSurfaces(scene, geometry, name, (place, uvSets) => {
          const pbr = library.get(materials[place]);
          return pbr && writeMaterial(scene, pbr, uvSets.length, (set) => uvSets.indexOf(set));
        }),
        morphs: channels.flatMap(({ morphs }) => morphs),
        influences: skin?.influences,
        dualShares: skin?.dualShares,
      });
      if (skin && index >= 0) skins.set(index, scene.addSkin(name, skin.joints));
      return index;
    });
    if (mesh < 0) continue;
    Object.assign(scene.node(node), { mesh }, skins.has(mesh) && { skin: skins.get(mesh) });
    if (channels.length > 0) morphed.push({ node, geometry, channels });
  }
  return morphed;
}

function morphMotions(morphed: readonly Morphed[], take: Take): Motion[] {
  return morphed.flatMap(({ node, geometry, channels }) => {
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
