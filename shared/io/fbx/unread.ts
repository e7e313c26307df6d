// Notes on what an FBX file holds that could move or hide a vertex, and that Rigscope does not apply.
import type { ImportedScene } from '../import/scene.js';
import { type FbxObject, linked } from './document.js';
import { TRANSFORM_PROPERTIES } from './local-transform.js';
import { arrayOf, childOf } from './record.js';
import type { Take } from './take.js';

/** What to say of objects that are not read, by their type and subtype. The first that fits holds. */
const UNREAD: readonly (readonly [kind: RegExp, note: string])[] = [
  [/^Constraint /, 'Constraints are not evaluated, so bake them before export'],
  [/^Geometry (?!Mesh$|Shape$)/, 'NURBS and curves are left out'],
  [/^Deformer VertexCacheDeformer$/, 'Vertex caches are left out'],
  [
    /^Deformer (?!(Skin|Cluster|BlendShape|BlendShapeChannel)$)/,
    'Deformers other than skins and blend shapes are left out',
  ],
  [/^Model (Camera|Light)$/, 'Cameras and lights become plain nodes'],
];

const HIDDEN = 'Hidden meshes are shown';

export function noteUnread(scene: ImportedScene, object: FbxObject): void {
  const { type, subtype, name, owners, record } = object;
  const label = name || linked(owners, 'Model')[0]?.name || subtype;
  const note = UNREAD.find(([kind]) => kind.test(`${type} ${subtype}`))?.[1];
  if (note) scene.note(note, label);
  if (type === 'Geometry' && arrayOf(childOf(record, 'LayerElementHole'), 'Hole').some(Boolean)) {
    scene.note('Faces that are marked as holes are shown', label);
  }
  if (type === 'Model') noteUnreadOfModel(scene, object);
}

function noteUnreadOfModel(scene: ImportedScene, model: FbxObject): void {
  const { name, subtype, properties, members, owners } = model;
  const meshes = linked(members, 'Geometry', 'Mesh');
  if (meshes.length > 1) scene.note('Meshes after the first on one node are left out', name);
  const isOff = (object: FbxObject): boolean =>
    object.properties.number('Visibility', 1) === 0 || object.properties.number('Show', 1) === 0;
  if (holdsMeshes(model) && [model, ...linked(owners, 'CollectionExclusive')].some(isOff)) scene.note(HIDDEN, name);
  if (subtype === 'Camera' || subtype === 'Light') return;

  if (members.some(({ property }) => property === 'LookAtProperty')) {
    scene.note('Nodes do not turn to their look-at targets', name);
  }
  const limited = ['Translation', 'Rotation', 'Scaling'].some(
    (kind) =>
      properties.number(`${kind}Active`, 0) &&
      ['MinX', 'MinY', 'MinZ', 'MaxX', 'MaxY', 'MaxZ'].some((limit) => properties.number(kind + limit, 0)),
  );
  if (limited) scene.note('Limits on transforms are not applied', name);
}

/** A mesh or a group. Riggers hide joints all the time, and that hides no skin. */
const holdsMeshes = ({ subtype, members }: FbxObject): boolean =>
  subtype === 'Mesh' || (subtype === 'Null' && linked(members, 'Model').some((child) => child.subtype !== 'LimbNode'));

export function noteUnplayedCurves(scene: ImportedScene, take: Take): void {
  for (const [object, properties] of take.targets) {
    if (['Deformer', 'Geometry', 'AnimationLayer'].includes(object.type)) continue;
    for (const name of properties.keys()) {
      if (object.type === 'Model' && TRANSFORM_PROPERTIES.includes(name)) continue;
      const signal = take.property(object, name, [1, 1, 1]);
      if (signal.timings.some(({ shape }) => shape !== 'constant')) {
        scene.note('Only transforms and blend shapes are played, so these animated properties are left out', name);
      } else if (name === 'Visibility' && holdsMeshes(object) && signal.at(0)[0] === 0) scene.note(HIDDEN, object.name);
    }
  }
}
