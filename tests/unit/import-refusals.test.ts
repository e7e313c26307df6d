import { expect, test } from 'vitest';
import { ReadError } from '../../shared/errors.js';
import { animation, dae, daeArm } from '../fixtures/collada.js';
import { Fbx, fbxArm, shift } from '../fixtures/fbx.js';
import { open } from '../fixtures/imported.js';

function fbxWith(edit) {
  const arm = fbxArm();
  edit(arm);
  return arm.fbx;
}
const six = fbxWith(({ fbx }) => Object.assign(fbx, { version: 6100 }));
const nested = fbxWith(({ fbx }) =>
  fbx.definitions.push(new Array(1001).fill(0).reduce((inner) => ['Deep', [], [inner]], ['End', []])),
);
const [binary, ascii] = [fbxArm().fbx.binary(), fbxArm().fbx.ascii()];

/** The first array claims `count` doubles. */
function inflated(count) {
  const bytes = Buffer.from(binary);
  bytes.writeUInt32LE(count, bytes.indexOf('Verticesd') + 9);
  return bytes;
}

/** Ten hours at 1,000 frames a second. */
function endless() {
  const fbx = new Fbx();
  fbx.settings.TimeMode = 12;
  fbx.animate(fbx.take('Long', 0, 35_000).layer, fbx.model('Node'), 'Lcl Rotation', {
    X: [
      [0, 0],
      [35_000, 90],
    ],
  });
  return fbx;
}

function crowded() {
  const fbx = new Fbx();
  const geometry = fbx.geometry(fbx.model('Mesh', {}, 0n, 'Mesh'), Array(3).fill([0, 0, 0]), [[0, 1, 2]]);
  const cluster = () => ({ joint: fbx.model('Joint'), weights: { 0: 1 }, transform: shift(0, 0, 0) });
  fbx.skin(geometry, Array.from({ length: 1025 }, cluster));
  return fbx.ascii();
}

const doubling = Array.from(
  { length: 40 },
  (_, i) => `<node id="n${i}">${`<instance_node url="#n${i + 1}"/>`.repeat(i < 39 ? 2 : 0)}</node>`,
);

test.each([
  ['binary FBX 6', six.binary(), /FBX 6\.1.*Export it again as FBX 2014/],
  ['ASCII FBX 6', six.ascii(), /FBX 6\.1.*Export it again as FBX 2014/],
  ['binary FBX that is cut short', binary.subarray(0, binary.length - 40), /ends at byte/],
  ['ASCII FBX that is cut short', ascii.slice(0, -40), /ends in the middle/],
  ['ASCII FBX with a stray brace', ascii.replace('Objects:', '}\nObjects:'), /damaged on line \d+/],
  ['deep binary FBX', nested.binary(), /1,001 levels of nesting/],
  ['deep ASCII FBX', nested.ascii(), /1,001 levels of nesting/],
  ['an array of 32 GB', inflated(0xffffffff), /bytes of decoded data/],
  ['an array that its bytes cannot fill', inflated(1e8), /damaged near byte/],
  ['too many resampled keys', endless(), /frames to fill in/],
  [
    'a take of a day',
    fbxWith(({ fbx, elbow }) => fbx.animate(fbx.take('Day', 0, 86_400).layer, elbow, 'Lcl Scaling', { X: [[0, 1]] })),
    /seconds in one clip/,
  ],
  ['a hierarchy with a cycle', fbxWith(({ fbx, elbow, shoulder }) => fbx.connect(shoulder, elbow)), /cycle/],
  ['a unit of zero', fbxWith(({ fbx }) => Object.assign(fbx.settings, { UnitScaleFactor: 0 })), /unit of length/],
  ['COLLADA 1.3', daeArm().replace('"1.4.1"', '"1.3.0"'), /COLLADA 1\.3\.0.*Export it again as 1\.4\.1/],
  ['COLLADA that is cut short', daeArm().slice(0, -60), /cut short/],
  [
    'an external entity',
    daeArm().replace('<COLLADA', '<!DOCTYPE COLLADA [<!ENTITY a SYSTEM "side.txt">]><COLLADA'),
    /XML entities/,
  ],
  [
    'nested entities',
    daeArm().replace('<COLLADA', '<!DOCTYPE COLLADA [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><COLLADA'),
    /XML entities/,
  ],
  ['deep XML', dae('', '<node>'.repeat(50_000)), /1,001 levels of nesting/],
  ['a node that instances itself', dae('', '<node id="a"><instance_node url="#a"/></node>'), /levels of nesting/],
  [
    'instances that double at each level',
    dae(`<library_nodes>${doubling.join('')}</library_nodes>`, '<instance_node url="#n0"/>'),
    /nodes; Rigscope reads at most/,
  ],
  [
    'a geometry in another file',
    dae('', '<node><instance_geometry url="other.dae#a"/></node>'),
    /another file, other\.dae#a/,
  ],
  ['decimal commas', dae('', '<node><translate>0,5 0 0</translate></node>'), /decimal points/],
  ['a decimal comma in an FBX array', ascii.replace('a: 0,0,0.5', 'a: 0,0,0,5'), /line \d+.*decimal points/],
  ['a decimal comma in an FBX transform', ascii.replace('"A", 0, 1, 0', '"A", 0, 1,5, 0'), /line \d+.*decimal points/],
  ['one influence too many', crowded(), /at least 1,025 influences/],
  [
    'a sampler short of values',
    dae(
      animation('a', 'A/t.X', { INPUT: [0, 1], OUTPUT: [1] }),
      '<node id="A"><translate sid="t">0 0 0</translate></node>',
    ),
    /do not match/,
  ],
  ['UTF-16', Buffer.from(`\ufeff${daeArm()}`, 'utf16le'), /UTF-16/],
  ['a zip archive', 'PK\x03\x04 and more', /zip archive/],
  ['an OBJ file', 'v 0 0 0', /glTF 2, FBX 7, COLLADA or BVH/],
])('%s is refused', async (_, content, reason) => {
  const error = await open(content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ReadError);
  expect(error.message).toMatch(reason);
});
