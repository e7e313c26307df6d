// Work is never lost unasked, and the window never misstates it.
import { readFile } from 'node:fs/promises';
import { animText } from '../fixtures/anim.js';
import { unweightedTube } from '../fixtures/flawed-tube.js';
import { memoryFile, rigOfFile } from '../fixtures/load.js';
import { clipFile } from '../fixtures/service.js';
import { buildTube } from '../fixtures/tube.js';
import { Window } from '../fixtures/window.js';
import { expect, test } from './fixture.js';

const tube = buildTube().toGlb();
const flawed = unweightedTube().toGlb();
const verdict = (page) => page.getByRole('status', { name: 'Verdict' });
const answer = (page, name) => page.getByRole('alertdialog').getByRole('button', { name }).click();
const unweighted = (page) => page.getByRole('button', { name: /^error Vertices without weights/ });

async function expectClips(page, ...names) {
  const options = page.getByRole('listbox', { name: 'Clips' }).getByRole('option');
  await expect
    .poll(() => options.evaluateAll((rows) => rows.map((row) => row.ariaLabel)))
    .toEqual([...names, 'Range of motion']);
}

/** The system's dialog cannot be driven, so the page is given one that keeps what is written. */
async function saveGlb(window) {
  await window.page.evaluate(() => {
    globalThis.saved = null;
    const file = { write: (bytes) => Object.assign(globalThis, { saved: [...bytes] }), close() {} };
    globalThis.showSaveFilePicker = async () => ({ name: 'saved.glb', createWritable: () => file });
    // A slow machine must not turn the save into a download.
    Object.defineProperty(navigator, 'userActivation', { value: { isActive: true }, configurable: true });
  });
  await window.choose('File', 'Save as GLB…');
  const bytes = await (await window.page.waitForFunction(() => globalThis.saved)).jsonValue();
  return rigOfFile(memoryFile('saved.glb', Uint8Array.from(bytes)));
}

test('added clips are unsaved work, and can be renamed, removed and undone', async ({ open, write, window, page }) => {
  await open('tube.glb', tube);
  await window.drop(await write('a/wave.glb', clipFile()));
  await expectClips(page, 'Bend', 'Wave');
  await window.drop(await write('b/wave.glb', clipFile()));
  await expectClips(page, 'Bend', 'Wave', 'Wave (2)');
  await window.press('Shift+ArrowLeft');
  await window.choose('File', 'Close');
  await answer(page, 'Cancel');

  await window.button('Rename clip').click();
  await window.type('Clip name', 'Bow');
  await expect(page.getByRole('option', { name: 'Bow' })).toHaveAttribute('aria-selected', 'true');
  await window.selectClip('Wave');
  await window.button('Remove clip').click();
  await expectClips(page, 'Bend', 'Bow');
  expect((await saveGlb(window)).clips.map(({ name }) => name)).toEqual(['Bend', 'Bow']);
  await expect(window.button('File: tube.glb')).toBeVisible();

  await window.press(...Array(4).fill('Control+Z'));
  await expectClips(page, 'Bend');
  await expect(window.button('File: tube.glb (edited)')).toBeVisible();
  await window.press('Control+Shift+Z');
  await expectClips(page, 'Bend', 'Wave');
});

test('a save says which edits the file has no place for', async ({ open, write, window, page, host }) => {
  await open('tube.glb', tube);
  const keys = [0, 1].map((time) => [time, [0, time, 0]]);
  const m_PositionCurves = ['Armature/Joint0', 'Missing'].map((path) => ({ path, keys }));
  await window.drop(await write('hop.anim', animText({ m_PositionCurves })));
  await expect(window.button('File: tube.glb (edited)')).toBeVisible();
  await window.press('Shift+ArrowLeft');
  const changes = [{ channel: 'curve/4', operation: { type: 'move', keys: [1], time: 0, value: 1 } }];
  const [{ id }] = host.service.documents.list();
  await host.service.documents
    .get(id)
    .edit(1, (log) => log.with({ type: 'clip', edit: { version: 1, clip: 1, changes } }));
  await saveGlb(window);
  await expect(page.getByText(/saved without your edits to 1 unbound curve/)).toBeVisible();
  await expect(window.button('File: tube.glb (edited)')).toBeVisible();
});

test('a file that has changed on disk stays marked until it is reloaded', async ({ host, write, window, page }) => {
  await host.service.showPaths([await write('tube.glb', flawed), await write('other.glb', tube)]);
  await window.opened('tube.glb');
  await write('other.glb', 'half');
  await unweighted(page).click();
  await page.getByRole('button', { name: /^Fix: / }).click();
  await expect(verdict(page)).toHaveText('No errors or warnings');
  await write('tube.glb', buildTube({ joints: 6 }).toGlb());
  await answer(page, 'Keep my edits');
  await saveGlb(window);
  await expect(window.button('File: tube.glb')).toBeVisible();
  await expect(page.getByText('tube.glb has changed on disk')).toBeVisible();
  await window.button('Reload').click();
  await expect(window.row('Joint5')).toBeVisible();
  await expect(page.getByText('has changed on disk')).toBeHidden();

  await window.choose('File', 'other.glb (changed on disk)');
  await expect(page.getByRole('alert')).toContainText('The last good version stays on show.');
});

test('two windows keep each other’s settings', async ({ window, page, host }) => {
  const second = await page.context().newPage();
  await second.goto(host.url);
  await new Window(second).choose('Settings', 'Blender');
  const stored = async () => (await page.request.get(new URL('api/settings', host.url).href)).json();
  await expect.poll(stored).toEqual({ navigation: 'blender' });
  await second.close();
  await window.choose('Settings', 'Colour-blind safe');
  await expect.poll(stored).toEqual({ navigation: 'blender', ramps: 'colour-blind' });
});

test('Accept writes the waiver, in a new config if there is none, and it can be withdrawn', async ({
  open,
  write,
  window,
  page,
  scratch,
}) => {
  const accept = async (reason) => {
    await unweighted(page).click();
    await window.button('Accept…').click();
    await expect(window.button('Accept')).toBeDisabled();
    await window.type('Why is this acceptable?', reason);
    await expect(verdict(page)).toHaveText('No errors or warnings');
  };
  const config = () => readFile(`${scratch}/rigscope.config.json`, 'utf8');
  await open('tube.glb', flawed);
  await expect(page.getByRole('note')).toBeHidden();
  await accept('A "pinned" tag');
  expect(JSON.parse(await config()).waivers).toMatchObject([{ file: 'tube.glb', reason: 'A "pinned" tag' }]);

  const typed = '{\r\n\t"severities": {"pop" : "off"},\r\n\t"version": 1';
  await write('rigscope.config.json', `${typed}\r\n}`);
  await open('art/other.glb', flawed);
  await accept('Meant');
  expect(await config()).toContain(`${typed},\r\n\t"waivers": [\r\n\t\t{ "file": "art/other.glb"`);

  await page.getByRole('button', { name: /^Waived/ }).click();
  await window.button('Withdraw waiver').click();
  await expect(verdict(page)).toHaveText('1 error');
  expect(await config()).toBe(`${typed},\r\n\t"waivers": []\r\n}`);
});

test('a dropped file says that it is a copy, and Accept gives a whole config', async ({ write, window, page }) => {
  await window.drop(await write('tube.glb', flawed));
  await window.opened('tube.glb');
  await expect(page.getByRole('note')).toContainText('does not reload, and no config on disk is seen');
  await unweighted(page).click();
  await window.button('Accept…').click();
  const download = page.waitForEvent('download');
  await window.type('Why is this acceptable?', 'Meant');
  const config = JSON.parse(await readFile(await (await download).path(), 'utf8'));
  expect(config).toMatchObject({ version: 1, waivers: [{ file: 'tube.glb', reason: 'Meant' }] });
  await expect(verdict(page)).toHaveText('No errors or warnings');
});

/** The top of the heat map's legend. */
async function legendMetres(window) {
  await window.drawn();
  const [, top, unit] = /([\d.]+) (mm|m)\b[^\d]*$/.exec(await window.viewport.getAttribute('aria-description'));
  return Number(top) / (unit === 'mm' ? 1000 : 1);
}

test('the repair bar and the legend give the distance that the heat map shows', async ({
  open,
  write,
  window,
  page,
}) => {
  const targets = { ours: { influences: 2, keep: 'first', renormalise: 'none' } };
  await write('rigscope.config.json', JSON.stringify({ version: 1, target: 'ours', targets }));
  await open('tube.glb', buildTube({ influences: 4 }).toGlb());
  const bar = page.getByRole('region', { name: 'Side by side' });
  await bar.getByRole('button', { name: 'Heat map' }).click();
  const first = await legendMetres(window);
  await bar.getByRole('button', { name: 'Worst frame' }).click();
  await expect(page.getByText(/ours moves the skin by up to/)).toBeVisible();
  expect(first / (await legendMetres(window))).toBeCloseTo(1, 0);

  await page.getByRole('button', { name: /^\w+ Too many influences/ }).click();
  await page.getByRole('button', { name: /^Fix: Refit/ }).click();
  await expect(bar).toContainText('In ours, the skin moved');
  const [, moved, unit] = /up to ([\d.]+) (\w+)/.exec(await bar.textContent());
  expect((Number(moved) * { mm: 0.001, cm: 0.01, m: 1 }[unit]) / (await legendMetres(window))).toBeCloseTo(1, 1);
});

test('findings and saves take a typed rate, and Start at 0 shows no difference', async ({ open, window, page }) => {
  const late = buildTube();
  const [{ samplers }] = late.json.animations;
  const times = new Map();
  const rig = await rigOfFile(memoryFile('tube.glb', tube));
  for (const [at, sampler] of samplers.entries()) {
    const shifted = rig.clips[0].tracks[at].curves[0].times.map((time) => time + 0.5);
    if (!times.has(sampler.input)) times.set(sampler.input, late.addAccessor(shifted, 'SCALAR', { bounds: true }));
    sampler.input = times.get(sampler.input);
  }
  await open('tube.glb', late.toGlb());
  await page.getByRole('button', { name: /^warning Clip starts late/ }).click();
  await expect(page.getByText(/will pause for 12 frames/)).toBeAttached();
  await window.type('Frames a second', 60);
  await expect(page.getByText(/will pause for 30 frames/)).toBeAttached();
  await page.getByRole('button', { name: 'Fix: Start at 0' }).click();
  await expect(page.getByText('The skin did not move.')).toBeVisible();
  await window.button('Heat map').click();
  expect(await legendMetres(window)).toBeLessThan(0.003);
  expect((await saveGlb(window)).clips).toMatchObject([{ start: 0, frameRate: 60 }]);
});

test('nothing of one file carries over to the next, and a lost clip is named', async ({
  open,
  write,
  window,
  page,
}) => {
  await write('a/rigscope.config.json', JSON.stringify({ version: 1, target: 'unity' }));
  await open('a/first.glb', flawed);
  await expect(window.button(/^Target: Unity/)).toBeVisible();
  await unweighted(page).click();
  await expect(window.button(/^View: /)).not.toHaveText('Shaded');
  await window.type('Frame', 'soon');
  await expect(window.notices).toHaveCount(1);

  await open('b/tube.glb', tube);
  await expect(window.button('Target: As authored')).toBeVisible();
  await expect(window.button('View: Shaded')).toBeVisible();
  await expect(window.notices).toHaveCount(0);

  const renamed = buildTube();
  renamed.json.animations[0].name = 'Bow';
  await write('b/tube.glb', renamed.toGlb());
  await expect(page.getByText('The new export has no clip Bend. Bow is on show instead.')).toBeVisible();
});
