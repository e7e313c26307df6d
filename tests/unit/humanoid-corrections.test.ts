import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { globOf, matchesGlobs } from '../../main/files/globs.js';
import { loadRig } from '../../main/files/load-rig.js';
import { addCorrections, removeCorrections } from '../../shared/config/edit-corrections.js';
import { correctionsTowards } from '../../shared/humanoid/map/corrections.js';
import { humanoidOf } from '../../shared/humanoid/map/humanoid.js';
import { openFile } from '../../shared/io/open.js';
import { memoryFile } from '../fixtures/load.js';
import { person, stride } from '../fixtures/person.js';
import { startService, writeFiles } from '../fixtures/service.js';
import { buildTube } from '../fixtures/tube.js';

const { builder, nodes } = person();
const walker = person({ motion: stride, prefix: 'mocap:', thigh: 0.35, bind: null });
const FILES = { 'hero.glb': builder.toGlb(), 'walk.glb': walker.builder.toGlb(), 'tube.glb': buildTube().toGlb() };
const own = (humanoid, files = 'hero.glb') => ({ overrides: [{ files, humanoid }] });
const turns = (rig, node) => rig.clips.at(-1).tracks.some((track) => track.node === node);

function project(config?, name = 'rigscope.config.json') {
  const folder = mkdtempSync(join(tmpdir(), 'rigscope-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFiles(folder, { ...FILES, ...(config && { [name]: JSON.stringify({ version: 1, ...config }) }) });
  return (file) => join(folder, file);
}
const mapWith = async (config, file = 'hero.glb') => humanoidOf((await loadRig(project(config)(file))).rig);

describe("a config's corrections", () => {
  test('are laid over the map that was found, later ones on top', async () => {
    const { upperChest, ...found } = (await mapWith({})).bones;
    expect(upperChest).toBe(nodes.upperChest);
    expect(await mapWith({ humanoid: { upperChest: null, jaw: 'Armature' }, ...own({ jaw: 'headEnd' }) })).toEqual({
      basis: 'config',
      bones: { ...found, jaw: nodes.headEnd },
    });
  });

  test('at the top pass over files that lack the joint, and creatures that have it', async () => {
    expect((await mapWith({ humanoid: { leftHand: 'Palm.L' } })).basis).toBe('names');
    const { rig } = await loadRig(project()('tube.glb'));
    const head = rig.nodes.names[rig.skins[0].joints[0]];
    expect(await mapWith({ humanoid: { head, chest: null } }, 'tube.glb')).toBeNull();
    await expect(mapWith(own({ head }, '*'), 'tube.glb')).rejects.toThrow('without a joint: hips, spine, leftUpperLeg');
  });

  test('make a whole map where none was found, and name a joint that shares its name by number', async () => {
    const { rig } = await loadRig(project()('hero.glb'));
    const { bones } = humanoidOf(rig);
    const lying = person({ rotation: [1, 0, 0, 0] }).builder;
    for (const [at, node] of lying.json.nodes.entries()) node.name = at < nodes.neck ? 'Twin' : `Bone${at}`;
    const file = memoryFile('odd.glb', lying.toGlb());
    const odd = (await openFile(file)).rig;
    expect(humanoidOf(odd)).toBeNull();
    const named = correctionsTowards(odd, [], bones);
    expect(named).toMatchObject({ hips: `Node ${nodes.hips}`, head: `Bone${nodes.head}` });
    const openWith = (stated) => openFile({ ...file, corrections: [{ bones: stated, strict: true }] });
    expect(humanoidOf((await openWith(named)).rig)).toEqual({ basis: 'config', bones });
    await expect(openWith({ ...named, hips: 'Twin' })).rejects.toThrow('the name of several joints');
  });

  test('can deny a humanoid, and allow one again', async () => {
    expect(await mapWith(own(false))).toBeNull();
    expect((await mapWith({ humanoid: false, ...own({}) })).basis).toBe('names');
  });

  test.each([
    [{ leftHnad: 'x' }, 'there is no bone "leftHnad". Did you mean "leftHand"?'],
    [{ leftHand: 3 }, 'overrides[0].humanoid.leftHand must be a string, not 3.'],
    [true, 'overrides[0].humanoid must be an object, not true.'],
    [
      { jaw: 'haedEnd' },
      'hero.glb: The config\'s humanoid.jaw is "haedEnd", but there is no such joint. Did you mean "headEnd"?',
    ],
    [{ leftHand: null }, 'required bones without a joint: leftHand.'],
    [{ chest: 'upperChest' }, 'makes upperChest both chest and upperChest.'],
  ])('%j is refused', async (humanoid, message) => {
    await expect(mapWith(own(humanoid))).rejects.toThrow(message);
  });

  test('steer retargeting, for a character and for a file of clips, from the config that is chosen', async () => {
    const play = async (config) => {
      const at = project(config, 'other.json');
      return (await loadRig(at('hero.glb'), [at('walk.glb')], { config: at('other.json') })).rig;
    };
    const plain = await play({});
    expect(turns(plain, nodes.leftToes)).toBe(true);
    expect(turns(await play(own({ leftToes: null })), nodes.leftToes)).toBe(false);
    await expect(play(own(false, 'walk.glb')).then((rig) => rig.clips.at(-1).retargeted)).resolves.toBeUndefined();
  });

  test('of a newer export go to an older one, as far as it has the joints', async () => {
    const at = project(own({ upperChest: null, jaw: 'Chin' }, 'new.glb'));
    const { rig } = await loadRig(at('hero.glb'), [], { versionOf: at('new.glb') });
    expect(rig.source.correctedBones).toEqual({ upperChest: null });
  });
});

test.each(['a [1].glb', '!a{b,c}*?.glb', 'a+(b)/c.glb'])('the glob for %s takes it alone', (path) => {
  expect(matchesGlobs(path, [globOf(path)])).toBe(true);
  expect(['a 1.glb', '!abcd.glb', 'ab/c.glb'].some((other) => matchesGlobs(other, [globOf(path)]))).toBe(false);
});

test("writing corrections keeps the rest of the user's text", () => {
  const config = (...entries) => `{\r\n\t"overrides": [\r\n\t\t${entries.join(',\r\n\t\t')}\r\n\t],\r\n\t"version":1 }`;
  const old = config(
    '{"files":"A.glb", "humanoid":false, "target":"godot"}',
    '{"humanoid":{},"files":["a.glb"]}',
    '{"files":"*","humanoid":{}}',
  );
  expect(addCorrections(removeCorrections(old, 'a.glb'), 'a.glb', { jaw: 'a "b"', neck: null })).toBe(
    config(
      '{"files":"A.glb", "target":"godot"}',
      '{"files":"*","humanoid":{}}',
      '{ "files": "a.glb", "humanoid": { "jaw": "a \\"b\\"", "neck": null } }',
    ),
  );
});

describe('a correction in the window', () => {
  async function start(config?) {
    const at = project(config);
    const { service, request, model } = await startService(onTestFinished);
    const [{ id }] = (await service.documents.openPaths([at('hero.glb'), at('walk.glb')])).documents;
    const post = async (route, body) =>
      (
        await request(`api/documents/${id}/${route}?generation=1`, { method: 'POST', body: JSON.stringify(body) })
      ).json();
    const path = at('rigscope.config.json');
    const stored = () => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).overrides : null);
    return { post, stored, rig: async () => (await model(id)).rig };
  }

  test('is written, retargets the added clips, and can be taken back', async () => {
    const { post, stored, rig } = await start();
    const { leftToes, ...bones } = humanoidOf(await rig()).bones;
    expect((await post('humanoid', { bones: { ...bones, head: undefined } })).error).toContain('without a joint: head');
    expect(stored()).toBeNull();
    await post('humanoid', { bones });
    expect(stored()).toEqual(own({ leftToes: null }).overrides);
    expect(turns(await rig(), leftToes)).toBe(false);
    await post('humanoid', { bones: null });
    expect(stored()).toEqual(own(false).overrides);
    await post('humanoid', { bones: { ...bones, leftToes } });
    expect(stored()).toEqual([]);
    expect(turns(await rig(), leftToes)).toBe(true);
  });

  test('replaces one that does not fit, which kept no file from opening', async () => {
    const { post, stored, rig } = await start({ humanoid: { neck: null }, ...own({ jaw: 'Chin' }) });
    expect((await rig()).notices[0]).toContain('humanoid.jaw is "Chin"');
    await post('humanoid', { bones: humanoidOf(await rig()).bones });
    expect(stored()).toEqual(own({ neck: 'neck' }).overrides);
  });
});
