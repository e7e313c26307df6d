import { localChannels } from '../../shared/inspect/explain-joint.js';
import { buildTube } from '../fixtures/tube.js';
import { expectNumbers, expectPlaying, tubeExtent, viewAt } from './expected.js';
import { expect, test } from './fixture.js';

test('the timeline steps, loops and keeps to a range, at the clip’s own rate', async ({ window, open, page }) => {
  await open('tube.glb', buildTube().toGlb());
  const timeline = page.getByRole('region', { name: 'Timeline' });
  const frame = window.field('Frame');
  await expect(window.field('Frames a second')).toHaveValue('24');
  await expect(timeline).toContainText('fps, inferred');
  await window.selectNode('Joint1');
  await expect(timeline.getByRole('img', { name: 'Keys of the selected node: 3' })).toBeVisible();
  for (const [key, expected] of [
    ['Alt+Comma', 24],
    ['Alt+Period', 0],
    ['Alt+Period', 1],
    ['Period', 12],
    ['Comma', 0],
  ]) {
    await window.press(key);
    await expect(frame).toHaveValue(`${expected}`);
  }

  await window.type('Frame', 12);
  await window.type('Frames a second', 60);
  await expect(frame).toHaveValue('30');
  await expect(timeline).toContainText('/ 60 · 0.50 s');

  await window.type('Range start', 10);
  const handle = await page.getByTitle('Drag to set the range’s end').boundingBox();
  const ruler = await window.playhead.boundingBox();
  await window.drag([handle.x + 4, handle.y + 16], [ruler.x + ruler.width / 2 - handle.x - 4, 0]);
  await expect(window.field('Range end')).toHaveValue('30');

  // The page's own frame times are the clock, so that a busy machine changes nothing.
  await window.choose('Speed', '0.25×');
  await window.button('Play').click();
  const samples = await window.playhead.evaluate(async (playhead) => {
    const seen = [];
    while (seen.length < 30) {
      const now = await new Promise(requestAnimationFrame);
      seen.push({ now, frame: Number(playhead.ariaValueNow) });
    }
    return seen;
  });
  expect(samples.filter(({ frame }) => frame < 10 || frame > 30)).toEqual([]);
  const steps = samples.slice(1).map(({ now, frame }, i) => ({
    frames: (frame - samples[i].frame + 20) % 20,
    seconds: Math.min(0.5, (now - samples[i].now) / 1000),
  }));
  const total = (name) => steps.reduce((sum, step) => sum + step[name], 0);
  expect(Math.abs(total('frames') - total('seconds') * 60 * 0.25)).toBeLessThan(1.5);

  await window.button('Loop').click();
  await expect(window.button('Play')).toBeVisible();
  await expect(frame).toHaveValue('30');
  await window.button('Play the whole clip').click();
  await expect(window.field('Range end')).toHaveValue('60');
});

test('playback draws on every frame of the display', async ({ window, open, page }) => {
  await open('tube.glb', buildTube().toGlb());
  await window.drawn();
  await window.button('Play').click();
  await window.frames(3);
  const drawn = await page.evaluate(async () => {
    const { clear } = WebGL2RenderingContext.prototype;
    let [count, cleared] = [0, false];
    WebGL2RenderingContext.prototype.clear = function (mask) {
      cleared = true;
      clear.call(this, mask);
    };
    for (let frame = 0; frame <= 12; frame++) {
      cleared = false;
      await new Promise(requestAnimationFrame);
      count += Number(frame > 0 && cleared);
    }
    return count;
  });
  expect(drawn).toBe(12);
});

test('keys are stepped through as frames are: within the range, and round it while looping', async ({
  window,
  open,
}) => {
  const tube = buildTube({ rings: 5, sides: 4 });
  const input = tube.addAccessor(Float32Array.of(0, 0.52, 1), 'SCALAR');
  for (const sampler of tube.json.animations[0].samplers) sampler.input = input;
  await open('tube.glb', tube.toGlb());
  await window.type('Frames a second', 20);
  await window.selectNode('Joint1');
  await window.type('Range start', 5);
  for (const [key, expected] of [
    ['Period', '10.40'],
    ['Period', '20'],
    ['Period', '10.40'],
    ['Alt+Comma', '10'],
    ['Comma', '20'],
    ['Alt+Period', '5'],
  ]) {
    await window.press(key);
    await expect(window.field('Frame')).toHaveValue(expected);
  }
});

test('Follow centres a character that has run and climbed away, and opening or choosing a clip frames its motion', async ({
  window,
  open,
}) => {
  const tube = buildTube();
  const [clip] = tube.json.animations;
  const output = tube.addAccessor(Float32Array.of(0, 0, 0, 5, 3, 0, 10, 6, 0), 'VEC3');
  clip.samplers = [{ input: clip.samplers[0].input, output }];
  clip.channels = [{ sampler: 0, target: { node: 0, path: 'translation' } }];
  await open('tube.glb', tube.toGlb());
  await window.button('Last frame').click();
  expect((await tubeExtent(window)).height).toBeGreaterThan(20);
  await window.press('Shift+ArrowLeft', 'a', 'Shift+1');
  const start = await tubeExtent(window);
  await window.button('Last frame').click();
  await window.button('Follow root motion').click();
  expect(await tubeExtent(window)).toEqual(start);
  await window.type('Frame', 12);
  expect(await tubeExtent(window)).toEqual(start);
  await window.button('Follow root motion').click();
  expect(await tubeExtent(window)).toEqual(start);

  await window.selectClip('Bend');
  const first = await tubeExtent(window);
  await window.button('Last frame').click();
  const last = await tubeExtent(window);
  expect([first.height > 20, last.height - first.height]).toEqual([true, expect.closeTo(0, -0.7)]);
  expect(last.left).toBeGreaterThan(first.right);
});

test('a dropped animation binds by name, and lists what stayed unbound', async ({ window, open, write, page }) => {
  const still = buildTube();
  delete still.json.animations;
  await open('still.glb', still.toGlb());
  const moves = buildTube({ joints: 4 });
  const { json } = moves;
  json.nodes = json.nodes.slice(0, 5).map((node) => ({ ...node, name: `mixamorig:${node.name}` }));
  json.nodes[3].name = 'mixamorig:Tail';
  json.scenes[0].nodes = [4];
  delete json.meshes;
  delete json.skins;
  await window.drop(await write('moves.glb', moves.toGlb()));
  await expect(window.notices).toContainText('Tail');
  await expect(window.button('File: still.glb (edited)')).toBeVisible();
  await expect(page.getByRole('listbox', { name: 'Clips' }).getByRole('option', { selected: true })).toHaveAttribute(
    'title',
    /from another file/,
  );
  await expectPlaying(window);
  await window.tab('Model');
  await expect(page.getByRole('region', { name: 'Unbound tracks' }).getByRole('listitem')).toHaveText([
    'mixamorig:Tail',
  ]);
  await window.type('Frame', 18);
  await window.selectNode('Joint2');
  await window.tab('Selection');
  await expectNumbers(window, 'Local transform', Object.values(localChannels((await viewAt(buildTube(), 18)).pose, 2)));
});
