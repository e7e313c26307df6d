import { expect, test } from 'vitest';
import { applyRepair } from '../../shared/repairs/apply.js';
import { offersFor } from '../../shared/repairs/offers.js';
import { findMeshNodes, withoutMeshes } from '../../shared/rig/shown-meshes.js';
import { findProfile } from '../../shared/skin/targets/engines.js';
import { addLegging, kneelingDoll, pokingDoll, withPokingLegging } from '../fixtures/dressed-doll.js';
import { expectRepaired, findingsOf, openGlb, pressFix } from '../fixtures/repairs.js';

const RULE = 'poke-through';

/** By vertex of a part: its weights by slot. */
const blendsOf = ({ rig }, part) => {
  const { vertexCount, influences } = rig.parts[part].geometry;
  return Array.from({ length: vertexCount }, (_, vertex) =>
    Object.fromEntries(
      [0, 1, 2, 3]
        .map((i) => [influences.slots[vertex * 4 + i], influences.weights[vertex * 4 + i]])
        .filter(([, weight]) => weight > 0),
    ),
  );
};
const apart = (a, b) =>
  Math.max(...Object.keys({ ...a, ...b }).map((slot) => Math.abs((a[slot] ?? 0) - (b[slot] ?? 0))));

test('the cover alone is reweighted, near the fault, with its seam shut, and holds in frames that the fit did not see', async () => {
  const doll = pokingDoll({}, { from: 0, to: 2.8 });
  const opened = await doll.open();
  const { saved, changes } = await expectRepaired(opened, RULE);
  expect(changes).toEqual([
    expect.stringMatching(/of Legging. Of 6 frames held out of the fit, [1-6] showed something, and now none does.$/),
  ]);
  expect(blendsOf(saved, 0)).toEqual(blendsOf(opened, 0));
  const [was, is] = [opened, saved].map((each) => blendsOf(each, 1));
  const legging = doll.patch('Legging', 0, 3);
  for (const [vertex, { at, side }] of legging.entries()) {
    if (at < 0.4 || at > 2.2) expect(apart(was[vertex], is[vertex])).toBeLessThan(1e-6);
    if (side === 16) expect(is[vertex]).toEqual(is[vertex - 16]);
    // No steeper along the leg than the leg's own weights, which pass over six rings.
    if (vertex >= 17) expect(apart(is[vertex], is[vertex - 17])).toBeLessThan(0.25);
  }
});

test('a cover is fitted to the meshes that are on, and one that is off stays as it was', async () => {
  const doll = kneelingDoll();
  // They come first, so the cover's vertices have other numbers without them.
  addLegging(doll, { mesh: 'Tights', gap: () => 0.004 });
  const opened = await withPokingLegging(doll).open();
  const off = findMeshNodes(opened.rig, ['Tights']);
  const pokesOf = (file) => findingsOf({ ...file, rig: withoutMeshes(file.rig, off) }, RULE);
  const [finding] = await pokesOf(opened);
  const { opened: repaired } = await applyRepair(opened, offersFor(finding)[0].request, { off });
  expect(await pokesOf(repaired)).toEqual([]);
  expect(repaired.rig.parts[1].node).toBe(off[0]);
  expect(blendsOf(repaired, 1)).toEqual(blendsOf(opened, 1));
});

test('layers of one mesh are told apart, and a rig without clips is fitted to its range of motion', async () => {
  const doll = pokingDoll({}, { mesh: 'Body' });
  doll.tracks = [];
  const opened = await doll.open();
  const { saved, changes } = await expectRepaired(opened, RULE);
  expect(changes[0]).toContain('and now none does');
  const body = kneelingDoll().vertices.length;
  const [was, is] = [opened, saved].map((each) => blendsOf(each, 0));
  expect(Math.max(...was.slice(0, body).map((blend, vertex) => apart(blend, is[vertex])))).toBeLessThan(1e-6);
});

test('a button goes with the cloth that it sits on', async () => {
  const doll = pokingDoll();
  const cloth = doll
    .patch('Legging', 1.19, 1.31)
    .filter(({ side }) => side === 3 || side === 4)
    .slice(0, 3);
  const first = doll.vertices.length;
  doll.vertices.push(...cloth.map(({ position: [x, y, z], ...rest }) => ({ ...rest, position: [x, y, z + 0.003] })));
  doll.triangles.push([first, first + 1, first + 2]);
  const opened = await doll.open();
  const [was, is] = [opened, (await pressFix(opened, RULE)).opened].map((each) => blendsOf(each, 1));
  const [seat] = doll.vertexNumbers([cloth[0]]);
  expect(apart(was[seat], is[seat])).toBeGreaterThan(0.2);
  expect(apart(is.at(-3), is[seat])).toBeLessThan(0.01);
});

test("no vertex gets more influences than the target's", async () => {
  const doll = pokingDoll();
  for (const vertex of doll.patch('Legging', 0, 1.1)) doll.weigh(vertex, { 'Thigh.L': 0.6, Hips: 0.4 });
  const opened = await doll.open();
  const fixed = await pressFix(opened, RULE, { target: { ...findProfile('bevy'), influences: 2 } });
  expect(fixed.changes).not.toEqual([]);
  expect(Math.max(...blendsOf(fixed.opened, 1).map((blend) => Object.keys(blend).length))).toBe(2);
});

test('it says so where weights cannot do it', async () => {
  // A muscle that the legging's skin does not list, and so cannot follow.
  const doll = kneelingDoll();
  addLegging(doll);
  doll.nodes.push({ name: 'Muscle', parent: 'Thigh.L', translation: [0, 0, 0] });
  const slot = doll.list.push('Muscle') - 1;
  doll.matrices.push(doll.matrices[doll.list.indexOf('Thigh.L')]);
  for (const vertex of doll.patch('Thigh.L', 0.55, 0.75).filter(({ side }) => side > 1 && side < 7))
    doll.weigh(vertex, { Muscle: 1 });
  doll.turn('Knee.L', [1, 0, 0], () => 0);
  doll.key(
    'Muscle',
    'translation',
    [0, 15, 30],
    [0, 0.04, 0].map((out) => [0, 0, out]),
  );
  const builder = doll.toBuilder();
  builder.json.skins[1].joints = builder.json.skins[1].joints.slice(0, slot);
  const opened = await openGlb(builder.toGlb());
  expect(await findingsOf(opened, RULE)).toMatchObject([{ severity: 'warning' }]);
  await expect(pressFix(opened, RULE)).rejects.toThrow(/^No weights were found/);
});
