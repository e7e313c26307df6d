import type { Asset, ModelFile } from '../../asset/asset.js';
import { IDENTITY_MATRIX, identityMatrix, NO_TRANSFORM, Z_UP_TO_Y_UP } from '../../math/transform.js';
import { type Material, writeMaterial } from '../import/materials.js';
import { ImportedScene } from '../import/scene.js';
import { writeMesh } from '../import/write-mesh.js';
import { readChannels } from './channels.js';
import { addClips, type Morphed } from './clips.js';
import { impliedMorphs, jointNamesOf, readMorphs, readSkin, resolveInstance, weightsInputOf } from './controllers.js';
import { ColladaDocument, labelOf, parseNumber } from './document.js';
import { readPositions, readSurfaces } from './geometry.js';
import { Hierarchy } from './hierarchy.js';
import { readMaterials } from './materials.js';
import { noteUnread } from './unread.js';
import { find, findAll, parseXml, type Xml } from './xml.js';

/** For each up axis but Y, the matrix that turns it to +Y. */
const AXES: Readonly<Record<string, readonly number[]>> = {
  X_UP: [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1],
  Z_UP: Z_UP_TO_Y_UP,
};

export async function readCollada(file: ModelFile): Promise<Asset> {
  const document = new ColladaDocument(parseXml(file.bytes));
  const { root } = document;
  const upAxis = find(root, 'asset', 'up_axis')?.text ?? 'Y_UP';
  const scene = new ImportedScene(file, parseNumber(find(root, 'asset', 'unit')?.attributes.meter ?? '1'));
  const channels = readChannels(scene, document);
  const hierarchy = new Hierarchy(scene, document, new Set([...channels.values()].map(({ owner }) => owner)));
  const morphed = addInstances(scene, document, hierarchy, await readMaterials(scene, document));
  const rate = addClips(scene, document, hierarchy, morphed, channels);
  noteUnread(scene, root, upAxis);
  return scene.finish({ format: 'collada', ...rate }, AXES[upAxis] ?? IDENTITY_MATRIX);
}

/** The meshes and skins that nodes instance. */
function addInstances(
  scene: ImportedScene,
  document: ColladaDocument,
  hierarchy: Hierarchy,
  materials: ReadonlyMap<Xml, Material>,
): Morphed[] {
  const implied = impliedMorphs(document);
  const morphed: Morphed[] = [];
  const skins = new Map<number, number>();
  for (const { element, node: own } of hierarchy.placed) {
    const instances = element.children.filter(({ name }) => /^instance_(geometry|controller)$/.test(name));
    for (const instance of instances) {
      const { geometry, skin, morph = implied.get(geometry) } = resolveInstance(document, instance);
      const name = labelOf(geometry);
      const skeletons = findAll(instance, 'skeleton').map(({ text }) => text);
      const bindings = findAll(instance, 'bind_material', 'technique_common', 'instance_material');
      const mesh = scene.once(['mesh', instance.name, instance.attributes.url, skeletons, bindings], () => {
        const positions = readPositions(document, geometry);
        const nodes = skin ? jointNamesOf(document, skin).map((joint) => hierarchy.findJoint(joint, skeletons)) : [];
        const bound = skin && readSkin(scene, document, skin, nodes, name);
        const index = writeMesh(scene, {
          name,
          positions,
          transform: identityMatrix(),
          surfaces: readSurfaces(scene, document, geometry, (symbol, uvSets) => {
            const binding = bindings.find(({ attributes }) => attributes.symbol === symbol);
            // Some exporters bind nothing, and give the material's id as the symbol.
            const pbr = materials.get(document.lookUp(binding?.attributes.target ?? symbol, 'material') as Xml);
            return pbr && writeMaterial(scene, pbr, uvSets.length, (set) => uvSets.indexOf(boundSet(binding, set)));
          }),
          morphs: morph ? readMorphs(scene, document, morph, positions) : [],
          influences: bound?.joints.length ? bound.influences : undefined,
          dualShares: undefined,
        });
        if (bound?.joints.length && index >= 0) skins.set(index, scene.addSkin(name, bound.joints));
        return index;
      });
      if (mesh < 0) continue;

      // A glTF node holds one mesh, so further ones each get a child.
      const node = scene.node(own).mesh === undefined ? own : scene.addNode(name, NO_TRANSFORM);
      if (node !== own) scene.attach(own, node);
      Object.assign(scene.node(node), { mesh }, skins.has(mesh) && { skin: skins.get(mesh) });
      const restWeights = scene.builder.json.meshes?.[mesh].weights;
      if (morph && restWeights) {
        const { source, array } = document.sourceOf(weightsInputOf(morph));
        morphed.push({ node, targets: [source, array], restWeights });
      }
    }
  }
  return morphed;
}

/** The geometry's UV set that an effect's name for one is bound to. */
function boundSet(binding: Xml | undefined, semantic: string): string {
  const input = findAll(binding, 'bind_vertex_input').find(({ attributes }) => attributes.semantic === semantic);
  return input?.attributes.input_set ?? '';
}
