import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { humanoidOf } from '../../shared/humanoid/map/humanoid.js';
import { quaternionOf } from '../../shared/math/euler.js';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { rigOf } from '../fixtures/load.js';
import { A_POSE, onBothSides, type PersonOptions, person, stride } from '../fixtures/person.js';

async function mapOf(options: PersonOptions, rename = (name: string, _node: number) => name) {
  const { builder, bones, nodes } = person(options);
  for (const [node, each] of builder.json.nodes.entries()) each.name = rename(each.name, node);
  return { found: humanoidOf(await rigOf(builder)), bones, nodes };
}

const unnamed = (_: string, node: number) => `Bone.${(node * 389) % 997}`;
/** These hands have no thumb, so nothing but a name tells the index finger from the little one. */
const withoutFingers = (bones) =>
  Object.fromEntries(Object.entries(bones).filter(([name]) => !/Index|Middle|Ring|Little/.test(name)));

const ON_ALL_FOURS = { hips: [90, 0, 0], ...onBothSides({ UpperLeg: [-90, 0, 0], UpperArm: [0, -90, 0] }) };

describe('the humanoid map', () => {
  it.each([
    ['Mixamo', 'mixamorig:%Shoulder mixamorig:%Arm mixamorig:%ForeArm mixamorig:%Hand %UpLeg %Leg %Foot %ToeBase'],
    ['Unreal', 'clavicle_% upperarm_% lowerarm_% hand_% thigh_% calf_% foot_% ball_%'],
    ['mocap', '%Collar %Shoulder %Elbow %Wrist %Hip %Knee %Ankle %Toe'],
    ['VRChat', '%_shoulder %_arm %_elbow %_wrist %_leg %_knee %_ankle %_toe'],
  ])('reads %s names', async (_, names) => {
    const parts = ['Shoulder', 'UpperArm', 'LowerArm', 'Hand', 'UpperLeg', 'LowerLeg', 'Foot', 'Toes'];
    const { found, bones } = await mapOf({ twists: true }, (name) => {
      const [, side, part] = /^(left|right)(.*)/.exec(name) ?? [];
      return names.split(' ')[parts.indexOf(part)]?.replace('%', side) ?? name;
    });
    expect(found).toEqual({ basis: 'names', bones });
  });

  it('finds the bones by shape, in any proportions, axes, heading and rest pose', async () => {
    const length = fc.integer({ min: 30, max: 50 }).map((cm) => cm / 100);
    const options = fc.record({
      thigh: length,
      shin: length,
      spines: fc.constantFrom(1, 2, 3),
      axes: fc.nat(999),
      twists: fc.boolean(),
      rest: fc.constantFrom({}, A_POSE, stride(0.2)),
      rotation: fc.integer({ min: -180, max: 180 }).map((degrees) => quaternionOf([0, degrees, 0])),
      scale: fc.constantFrom(0.01, 1, 100),
    });
    const property = fc.asyncProperty(options, fc.boolean(), async (each, skinned) => {
      const { found, bones } = await mapOf({ ...each, ...(!skinned && { bind: null }) }, unnamed);
      expect(found).toEqual({ basis: 'shape', bones: withoutFingers(bones) });
    });
    await fc.assert(property, { numRuns: 30 });
  });

  it('takes a long collarbone for no upper arm, in a file of clips that ends at the wrists', async () => {
    const { builder, bones } = person({ bind: null });
    const { nodes } = builder.json;
    for (const [node, each] of nodes.entries()) each.name = unnamed('', node);
    for (const side of ['left', 'right']) {
      delete nodes[bones[`${side}Hand`]].children;
      for (const [bone, metres] of Object.entries({ Shoulder: 0.1, UpperArm: 0.21, LowerArm: 0.29, Hand: 0.33 }))
        nodes[bones[side + bone]].translation[0] = side === 'left' ? metres : -metres;
    }
    expect(humanoidOf(await rigOf(builder)).bones).toEqual(withoutFingers(bones));
  });

  it('finds a character that was exported Z up, and feet that hang on the root', async () => {
    const lying = await mapOf({ rotation: quaternionOf([90, 0, 0]) }, unnamed);
    expect(lying.found.bones).toEqual(withoutFingers(lying.bones));
    const detached = await mapOf({ detachedFeet: true });
    expect(detached.found.bones).toEqual(detached.bones);
  });

  it('takes the sides from the body where the names give them as a viewer sees them', async () => {
    const { found, bones } = await mapOf({}, (name) =>
      name.replace(/left|right/, (side) => (side === 'left' ? 'right' : 'left')),
    );
    expect(found.bones).toEqual(bones);
  });

  it('calls a quadruped no humanoid, whatever its names, but not a person posed on all fours', async () => {
    expect((await mapOf({ rest: ON_ALL_FOURS })).found).toBeNull();
    expect((await mapOf({ rest: ON_ALL_FOURS }, unnamed)).found).toBeNull();
    for (const bind of [{}, null]) {
      const { found, bones } = await mapOf({ rest: ON_ALL_FOURS, bind });
      expect(found.bones).toMatchObject({ head: bones.head, leftHand: bones.leftHand, rightFoot: bones.rightFoot });
    }
  });

  it("prefers a VRM's table, unless that lacks a required bone", async () => {
    const { builder, bones } = person();
    const mapWith = async (table) => {
      const humanBones = Object.fromEntries(Object.entries(table).map(([bone, node]) => [bone, { node }]));
      Object.assign(builder.json, {
        extensionsUsed: ['VRMC_vrm'],
        extensions: { VRMC_vrm: { humanoid: { humanBones } } },
      });
      return humanoidOf(await rigOf(builder));
    };
    const { upperChest, ...stated } = bones;
    expect(await mapWith(stated)).toEqual({ basis: 'table', bones: stated });
    expect(await mapWith({ upperChest })).toEqual({ basis: 'names', bones });
  });
});

describe('rigscope humanoid', () => {
  const folder = scratchFolder(afterAll);
  const run = async (options: PersonOptions, ...args: string[]) => {
    const path = join(folder, 'figure.glb');
    writeFileSync(path, person(options).builder.toGlb());
    return rigscope(['humanoid', path, ...args]);
  };

  it('prints the nodes of the bones, or that there are none', async () => {
    expect(JSON.parse((await run({}, '--format', 'json')).stdout)).toEqual({
      version: 1,
      basis: 'names',
      bones: person().bones,
    });
    expect(await run({ rest: ON_ALL_FOURS })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('is not a humanoid'),
    });
  });
});
