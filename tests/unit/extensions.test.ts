import { describe, expect, it } from 'vitest';
import { diffFiles } from '../../shared/diff/diff-files.js';
import { pickVertex } from '../../shared/inspect/pick.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import { objLines } from '../../shared/io/obj.js';
import { exportModel, saveModel } from '../../shared/io/save.js';
import { writeAnim } from '../../shared/io/unity/write-anim.js';
import { skinPositions } from '../../shared/skin/skin.js';
import { createView, poseView } from '../../shared/skin/view.js';
import { dae, daeArm } from '../fixtures/collada.js';
import { validatorErrors } from '../fixtures/curves.js';
import { Fbx, integers, layerElement, properties } from '../fixtures/fbx.js';
import { open } from '../fixtures/imported.js';
import { memoryFile, rigOf } from '../fixtures/load.js';
import { addPointer, blinkingProp } from '../fixtures/pointers.js';
import { pressFix } from '../fixtures/repairs.js';
import { buildTube } from '../fixtures/tube.js';
import { edit, near, poseOf } from '../fixtures/wave.js';

function viewAt(rig, seconds?) {
  const view = createView(rig);
  if (seconds !== undefined) poseView(view, rig.clips.at(-1), seconds);
  return view;
}
const showsProp = (rig, seconds?) => [...objLines(viewAt(rig, seconds))].includes('o Prop');

describe('KHR_node_visibility', () => {
  it('hides all that is below a node, at rest and by the keys, which count towards the length', async () => {
    const rig = await rigOf(blinkingProp({ visible: false, times: [0, 0.5, 2], keys: [255, 0, 1] }));
    expect([undefined, 0.49, 0.5, 2].map((time) => showsProp(rig, time))).toEqual([false, true, false, true]);
    expect([rig.clips[0].end, rig.notices]).toEqual([2, []]);
  });

  it('leaves a skin shown whose joints are hidden', async () => {
    const builder = buildTube();
    builder.json.nodes[0].extensions = { KHR_node_visibility: { visible: false } };
    expect([...objLines(viewAt(await rigOf(builder)))]).toContain('o Tube');
  });

  it('lets a click pass through', async () => {
    const rig = await rigOf(blinkingProp());
    const prop = rig.parts.findIndex(({ skin }) => skin < 0);
    const picks = [0.25, 0.75].map((time) => {
      const view = viewAt(rig, time);
      const points = skinPositions(view, prop);
      const centre = [0, 1, 2].map(
        (axis) => points.reduce((sum, x, i) => sum + (i % 3 === axis ? x : 0), 0) / (points.length / 3),
      );
      return pickVertex(view, { origin: centre, direction: [1, 0.01, 0.02] }, (part) =>
        part === prop ? 'both' : 'none',
      )?.part;
    });
    expect(picks).toEqual([prop, undefined]);
  });

  it('goes with an attached clip into a GLB, and is noted where a .anim loses it', async () => {
    const { asset, rig } = await open(buildTube({ socket: true }).toGlb());
    const attached = await attachClips(rig, memoryFile('blink.glb', blinkingProp({ times: [-1, 0.5] }).toGlb()));
    const saved = (await open((await exportModel(asset, attached, 'out.glb')).bytes)).rig;
    expect([undefined, 1.4, 1.6].map((time) => showsProp(saved, time))).toEqual([true, true, false]);
    expect(writeAnim(attached, attached.clips[1]).notes).toEqual([expect.stringContaining('show and hide')]);
  });

  it.each([
    [{ visible: false, keys: [] }, 'mesh', /^Prop is now hidden .*rest/],
    [{ times: [0, 0.7] }, 'clip', /^Prop is now shown in Bend/],
    [{ keys: [] }, 'clip', /^Prop is now shown in Bend/],
    [{ times: [0, 0.1, 0.14, 0.5], keys: [1, 0, 1, 0] }, 'clip', /^Prop is now hidden in Bend/],
  ])('counts %j as a difference', async (options, kind, message) => {
    const { result } = await diffFiles(await open(blinkingProp().toGlb()), await open(blinkingProp(options).toGlb()));
    expect(result.changes).toMatchObject([{ kind, counts: true, message: expect.stringMatching(message) }]);
  });

  it('finds no difference in other keys for the same showing', async () => {
    const again = blinkingProp({ times: [0, 0.2, 0.5001], keys: [1, 1, 0] });
    expect((await diffFiles(await open(blinkingProp().toGlb()), await open(again.toGlb()))).result.changes).toEqual([]);
  });
});

describe('a pointer to one morph', () => {
  /** Three morphs at a quarter, of which the clip drives the last two, at different times. */
  function threeMorphs(times = [0, 1]) {
    const builder = buildTube({ morph: true, rings: 3 });
    const { meshes, animations } = builder.json;
    const [primitive] = meshes[0].primitives;
    primitive.targets = [0, 1, 2].map(() => primitive.targets[0]);
    Object.assign(meshes[0], { weights: [0.25, 0.25, 0.25], extras: { targetNames: ['A', 'B', 'C'] } });
    animations[0].channels.pop();
    animations[0].samplers.pop();
    addPointer(
      builder,
      '/nodes/5/weights/2',
      times,
      Float32Array.from(times, (_, key) => key / (times.length - 1)),
    );
    return addPointer(builder, '/nodes/5/weights/1', [0, 0.5], Float32Array.of(1, 0.5), 'STEP');
  }
  const morphsOf = (rig, seconds = 0.75) => [...poseOf(rig, seconds).morphs];

  it('plays, and leaves the other morphs at rest, also when attached', async () => {
    const rig = await rigOf(threeMorphs());
    expect(morphsOf(rig)).toEqual(near([0.25, 0.5, 0.75]));
    expect(morphsOf(await attachClips(rig, memoryFile('face.glb', threeMorphs().toGlb())))).toEqual(morphsOf(rig));
  });

  it('is saved with its edits, to a morph that had no keys too', async () => {
    const { asset, rig } = await open(threeMorphs().toGlb());
    const moved = edit(rig, 'weights.C', { type: 'move', keys: [1], time: 0, value: 1 });
    const edited = edit(moved, 'weights.A', { type: 'add', time: 0.5, value: 0.9 });
    const { bytes } = await saveModel(asset, edited, 'out.glb');
    expect(morphsOf((await open(bytes)).rig)).toEqual(near([0.9, 0.5, 1.5]));
    expect(await validatorErrors(bytes)).toEqual(await validatorErrors(threeMorphs().toGlb()));
  });

  it('has its keys repaired in their own channel', async () => {
    const { opened } = await pressFix(await open(threeMorphs([0, 0.75, 0.25, 1]).toGlb()), 'key-order');
    const { stored } = opened.rig.clips[0].tracks.at(-1);
    expect(stored.map(({ times }) => [...times])).toEqual([[], [0, 0.5], [0, 0.25, 0.75, 1]]);
  });
});

describe('what could move or hide a vertex, and is not applied', () => {
  const noticesOf = async (builder) => (await rigOf(builder)).notices;

  it.each([
    ['VRMC_springBone', 1],
    ['VRMC_node_constraint', 0],
    ['KHR_physics_rigid_bodies', 1],
    ['KHR_interactivity', 1],
    ['CESIUM_RTC', 1],
    ['ACME_materials_displacement', 1],
    ['KHR_materials_sheen', 0],
    ['KHR_texture_transform', 0],
    ['KHR_lights_punctual', 0],
  ])('%s has %i notices', async (extension, count) => {
    const builder = buildTube({ rings: 2 });
    builder.json.extensionsUsed = [extension];
    expect(await noticesOf(builder)).toEqual(Array(count).fill(expect.stringContaining(extension)));
  });

  it.each([
    ['/meshes/0/weights/0', 1],
    ['/nodes/0/translation/1', 1],
    ['/nodes/5/weights/7', 1],
    ['/materials/0/alphaCutoff', 1],
    ['/materials/0/pbrMetallicRoughness/roughnessFactor', 0],
  ])('a pointer to %s has %i notices', async (pointer, count) => {
    expect(await noticesOf(addPointer(buildTube({ rings: 2 }), pointer, [0], Float32Array.of(1)))).toHaveLength(count);
  });

  const POINTS = [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
  ];
  it.each([
    ['Hidden meshes', { Visibility: 0 }, () => {}],
    [
      'Hidden meshes',
      {},
      (fbx, model) =>
        fbx.connect(model, fbx.add('CollectionExclusive', 'L', 'DisplayLayer', [properties({ Show: 0 })])),
    ],
    ['Hidden meshes', {}, (fbx, model) => fbx.animate(fbx.take('T', 0, 1).layer, model, 'Visibility', { X: [[0, 0]] })],
    ['Limits', { RotationActive: 1, RotationMaxX: 1 }, () => {}],
    ['look-at', {}, (fbx, model) => fbx.connect(fbx.model('Aim'), model, 'LookAtProperty')],
    ['Deformers other', {}, (fbx, _, geometry) => fbx.add('Deformer', 'Cage', 'Lattice', [], geometry)],
    ['Meshes after', {}, (fbx, model) => fbx.geometry(model, POINTS, [[0, 1, 2]])],
    [
      'holes',
      {},
      (fbx) =>
        fbx.geometry(fbx.model('B'), POINTS, [[0, 1, 2]], [layerElement('Hole', 'ByPolygon', [integers('Hole', [1])])]),
    ],
  ])('FBX: %s (%#)', async (words, props, plant) => {
    const fbx = new Fbx();
    const model = fbx.model('Mesh', props, 0n, 'Mesh');
    fbx.model('Joint', { Visibility: 0, RotationActive: 1 });
    plant(fbx, model, fbx.geometry(model, POINTS, [[0, 1, 2]]));
    expect((await open(fbx)).rig.source.notes).toEqual([expect.stringContaining(words)]);
  });

  it.each([
    ['Hidden', dae('', '<node id="A"><extra><technique><visibility>0.000</visibility></technique></extra></node>')],
    [
      'Physics',
      dae(
        '<library_physics_models><physics_model><rigid_body sid="b"/></physics_model></library_physics_models>',
        '<node/>',
      ),
    ],
    ['Kinematics', dae('<library_kinematics_models><kinematics_model id="k"/></library_kinematics_models>', '<node/>')],
    ['one visual scene', dae('', '<node/>').replace('</visual_scene>', '$&<visual_scene id="more"/>')],
    [
      'infinity',
      daeArm().replace(
        /<animation .*?<\/technique_common>/s,
        '$&<technique><post_infinity>CYCLE</post_infinity></technique>',
      ),
    ],
  ])('COLLADA: %s', async (words, text) => {
    expect((await open(text)).rig.source.notes).toContainEqual(expect.stringContaining(words));
  });
});
