// Small sound files that between them use most of what each reader knows.
import { animText, metaText, muscleCurves, presetsText } from '../fixtures/anim.js';
import { bvhText, STEP } from '../fixtures/bvh.js';
import { animation, daeArm, rows } from '../fixtures/collada.js';
import { doubles, fbxArm, integers, layerElement, properties } from '../fixtures/fbx.js';
import { etc1s, uastc, webp } from '../fixtures/images.js';
import { packDraco, packMeshopt } from '../fixtures/packed.js';
import { png } from '../fixtures/service.js';
import { asGltf } from '../fixtures/triangle.js';
import { buildTube } from '../fixtures/tube.js';
import { VrmDoll } from '../fixtures/vrm.js';
import { vrma } from '../fixtures/vrma.js';

function tube() {
  const options = { rings: 3, sides: 3, influences: 5, joints: 5, morph: true, secondSkin: true, socket: true };
  const builder = buildTube({ ...options, jointScale: [1, 2, 1], normalMap: png() });
  const { json } = builder;
  const indices = { bufferView: builder.addBufferView(Uint8Array.of(1, 4)), componentType: 5121 };
  json.accessors[json.meshes[0].primitives[0].targets[0].POSITION].sparse = {
    count: 2,
    indices,
    values: { bufferView: 0 },
  };
  json.nodes.at(-2).matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1];
  json.textures[0].sampler = builder.add('samplers', { wrapS: 33071 });
  const [{ input }] = json.animations[0].samplers;
  const output = builder.addAccessor(
    Float32Array.from({ length: 27 }, (_, i) => i / 27),
    'VEC3',
  );
  builder.add('animations', {
    samplers: ['CUBICSPLINE', 'STEP'].map((interpolation, at) => ({
      input,
      output: at ? input : output,
      interpolation,
    })),
    channels: [
      { sampler: 0, target: { node: 0, path: 'translation' } },
      {
        sampler: 1,
        target: { path: 'pointer', extensions: { KHR_animation_pointer: { pointer: '/nodes/6/weights' } } },
      },
    ],
  });
  return builder;
}

export const GLB = tube().toGlb();
export const GLTF = asGltf(tube(), 'tube.bin');

/** The mesh under Draco, and the key times under meshopt. */
async function packedTube() {
  const builder = buildTube({ rings: 3, sides: 3, joints: 2 });
  await packDraco(builder, builder.json.meshes[0].primitives[0]);
  const [{ input }] = builder.json.animations[0].samplers;
  packMeshopt(builder, input, Float32Array.of(0, 0.5, 1), 'ATTRIBUTES', 'EXT_meshopt_compression');
  return builder.toGlb();
}

export const PACKED = await packedTube();

/** The doll with expressions, springs, a constraint and a toon material, as that version of VRM stores them. */
function vrm(version: 0 | 1) {
  const doll = new VrmDoll(version, { rings: 1, sides: 3 });
  doll.tracks.length = 1;
  const [node, hand] = [doll.nodes.length, doll.nodeNumber('Hand.L')];
  if (version === 0) {
    const binds = [{ mesh: 0, index: 0, weight: 100 }];
    const toon = {
      shader: 'VRM/MToon',
      renderQueue: 3000,
      floatProperties: { _BlendMode: 2, _ShadeToony: 0.5 },
      vectorProperties: { _Color: [1, 0, 0, 1], _MainTex: [0, 0, 1, 1] },
      textureProperties: { _MainTex: 0 },
    };
    doll.vrm = {
      blendShapeMaster: { blendShapeGroups: [{ name: 'Joy', presetName: 'joy', isBinary: true, binds }] },
      secondaryAnimation: { boneGroups: [{ bones: [hand] }] },
      materialProperties: [toon],
    };
  } else {
    const morphTargetBinds = [{ node, index: 0, weight: 1 }];
    const preset = { happy: { morphTargetBinds, overrideBlink: 'blend' }, blink: { morphTargetBinds } };
    doll.vrm = { expressions: { preset, custom: { wink: { morphTargetBinds, isBinary: true } } } };
    doll.extensions = { VRMC_springBone: { springs: [{ joints: [{ node: hand }] }] } };
    doll.constrain('Elbow.R', 'roll', 'Hand.R', { rollAxis: 'X', weight: 0.5 });
    doll.constrain('Head', 'aim', 'Hand.L', { aimAxis: 'PositiveZ' });
  }
  const builder = doll.toBuilder();
  const [primitive] = builder.json.meshes[0].primitives;
  const index = builder.add('textures', { source: builder.addImage(png(), 'skin') });
  const toon = { VRMC_materials_mtoon: { shadeColorFactor: [1, 0, 0], shadeMultiplyTexture: { index } } };
  primitive.material = builder.add('materials', version === 0 ? {} : { extensions: toon });
  primitive.targets = [{ POSITION: primitive.attributes.POSITION }];
  return builder.toGlb();
}

export const VRMS = [vrm(0), vrm(1)];

const TGA = Uint8Array.of(0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 24, 0, 131, 1, 2, 3);

export function fbx() {
  const blend = [['SkinningType', ['Blend']], integers('Indexes', [2]), doubles('BlendWeights', [0.5])];
  const { fbx, shoulder, elbow, model, geometry, stack } = fbxArm(blend);
  // Few frames leave time for more inputs.
  Object.assign(fbx.settings, { TimeMode: 14, CustomFrameRate: 2 });
  const pivots = { RotationPivot: [0, 1, 0], PreRotation: [0, 0, 90], RotationActive: 1, RotationOrder: 2 };
  const hand = fbx.model('Hand', { ...pivots, InheritType: 2, 'Lcl Scaling': [1, 2, 1] }, elbow);
  const prop = fbx.model('Prop', { GeometricScaling: [2, 2, 2], InheritType: 0 }, hand, 'Mesh');
  const outline = [0, 0, 2, 0, 1, 1, 2, 2, 0, 2].flatMap((x, at, all) => (at % 2 ? [] : [[x, all[at + 1], 0]]));
  const colours = layerElement('Color', 'AllSame', [doubles('Colors', [1, 0, 0, 1])]);
  fbx.geometry(
    prop,
    outline,
    [[0, 1, 2, 3, 4]],
    [layerElement('Material', 'ByPolygon', [integers('Materials', [0])]), colours],
  );
  const look = { DiffuseColor: [1, 0, 0], Opacity: 0.5, ShininessExponent: 20 };
  const material = fbx.add('Material', 'Paint', '', [['ShadingModel', ['phong']], properties(look)], model);
  const texture = fbx.add('Texture', 'Skin', '', [['RelativeFilename', ['maps\\skin.tga']]], material, 'DiffuseColor');
  fbx.add('Video', 'Skin', 'Clip', [['Content', [TGA]]], texture);
  const smile = fbx.channel(geometry, 'Smile', [{ 1: [0, 0, 1] }, { 1: [0, 1, 1] }], [50, 100], 20);
  const layer = fbx.layer(stack, { Weight: 50, BlendMode: 0 });
  const keys = [
    [0, 1, 'step'],
    [0.2, 2, 'cubic', 1, -1],
    [0.4, 1],
  ];
  const repeats = [
    'Post-Extrapolation',
    [],
    [
      ['Type', ['R']],
      ['Repetition', [-1]],
    ],
  ];
  fbx.animate(layer, shoulder, 'Lcl Scaling', { X: keys }, [repeats]);
  fbx.animate(layer, smile, 'DeformPercent', { DeformPercent: keys });
  return fbx;
}

const COLLADA_LIBRARIES = `<library_images><image id="map"><init_from>maps/skin.png</init_from></image></library_images>
<library_effects><effect id="look"><profile_COMMON>
<newparam sid="surface"><surface type="2D"><init_from>map</init_from></surface></newparam>
<newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
<technique sid="common"><phong><diffuse><texture texture="sampler" texcoord="uv"/></diffuse>
<transparent opaque="A_ONE"><color>1 1 1 0.5</color></transparent><shininess><float>20</float></shininess></phong></technique>
</profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#look"/></material></library_materials>
<library_nodes><node id="prop"><matrix sid="all">${rows(1, 0, 0).join(' ')}</matrix><instance_geometry url="#strip"/>
<node id="eye"><lookat>0 0 1 0 0 0 0 1 0</lookat><skew>20 0 1 0 1 0 0</skew><scale sid="size">1 1 1</scale></node></node></library_nodes>
${animation('slide', 'prop/all', { INPUT: [0, 0.5], OUTPUT: [...rows(1, 0, 0), ...rows(2, 0, 0)] })}
${animation('grow', 'eye/size.X', { INPUT: [0, 0.5], OUTPUT: [1, 2], INTERPOLATION: ['STEP', 'STEP'] })}
<library_animation_clips><animation_clip name="Move" start="0" end="0.5">
${['bend', 'swell', 'slide', 'grow'].map((id) => `<instance_animation url="#${id}"/>`).join('')}
</animation_clip></library_animation_clips>`;

export const COLLADA = daeArm({ asset: '<unit meter="0.5"/><up_axis>Z_UP</up_axis>' }, COLLADA_LIBRARIES).replace(
  '</visual_scene>',
  '<node><instance_node url="#prop"/></node><extra><technique><frame_rate>2</frame_rate></technique></extra>$&',
);

const between = (from, to) => [
  [0, from],
  [1, to],
];
export const ANIM = animText({
  m_RotationCurves: [{ path: 'Armature/Joint0', keys: between([0, 0, 0, 1], [0, 0.6, 0, 0.8]) }],
  m_EulerCurves: [{ path: 'Armature/Joint0/Joint1', keys: between([0, 0, 0], [0, 0, 90]), wrap: 0, version: 2 }],
  m_PositionCurves: [{ path: 'Armature/Joint0', keys: between([0, 0, 0], [1, 0, 0]), version: 1 }],
  m_FloatCurves: [{ path: 'Tube', attribute: 'blendShape.Bulge', classID: 137, keys: between(0, 100), wrap: 1 }],
  m_EditorCurves: [{ path: 'Armature/Joint0', attribute: 'm_LocalPosition.x', keys: between(0, 1) }],
});
export const PRESETS = presetsText([{ name: 'Ease', keys: between(0, 1) }]);

export const BVH = bvhText(STEP, { bones: 'offsets' });

export const MUSCLES = animText({
  m_FloatCurves: muscleCurves({ 'RootT.y': [1, 0.9], 'RootQ.w': 1, 'Left Arm Down-Up': [0, 1] }),
});
export const VRMA = vrma({ happy: [0, 1], blink: [1, 0] }, 0.1).toGlb();

const AT_REST = [
  [0, 1, 0],
  [0, 0, 0, 1],
];
export const META = `${metaText(
  [
    ['Shoulder', 'LeftUpperArm', [40, 50, 60]],
    ['Elbow', 'LeftLowerArm'],
  ],
  ['Shoulder', 'Elbow'].map((name) => [name, ...AT_REST]),
)}    armTwist: 0.5
  animations:
    clipAnimations:
    - name: Part
      takeName: Bend
      firstFrame: 0
      lastFrame: 1
      loopTime: 1
`;

/** Two pixels by two, of 24 bits. */
function bmp() {
  const bytes = Buffer.alloc(70, 128).fill(0, 0, 54);
  bytes.write('BM');
  for (const [at, value] of Object.entries({ 2: 70, 10: 54, 14: 40, 18: 2, 22: 2, 26: 1, 28: 24 })) bytes[at] = value;
  return bytes;
}

export const BITMAPS = { 'skin.png': png(), 'skin.webp': webp([1, 2, 3]), 'skin.tga': TGA, 'skin.bmp': bmp() };
export const KTX2 = [uastc([1, 2, 3]), uastc([1, 2, 3], { zstandard: true }), etc1s([8, 16, 24])];

export const SIDE_FILES = { 'tube.bin': GLTF.binary, 'maps/skin.png': png() };
