import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createAnalysis } from '../../shared/analysis/analysis.js';
import { findWorstDifference } from '../../shared/analysis/target-difference.js';
import { runChecks } from '../../shared/checks/run-checks.js';
import { waiverText } from '../../shared/config/waivers.js';
import { openFile } from '../../shared/io/open.js';
import { frameAt } from '../../shared/rig/frames.js';
import { findProfile } from '../../shared/skin/targets/engines.js';
import { formatLength } from '../../shared/text.js';
import { unweightedTube } from '../fixtures/flawed-tube.js';
import { memoryFile, rigOf } from '../fixtures/load.js';
import { buildTube } from '../fixtures/tube.js';
import { expect, test } from './fixture.js';

const flawed = unweightedTube().toGlb();
const findingOf = async (bytes) => (await runChecks(await openFile(memoryFile('tube.glb', bytes)))).findings[0];
const verdict = (page) => page.getByRole('status', { name: 'Verdict' });
const isMagenta = (r, g, b) => r > 230 && g < 90 && b > 220;

test('checks run on opening, and a click on a finding goes there', async ({ open, window, page }) => {
  const finding = await findingOf(flawed);
  expect(finding.rule).toBe('unweighted-vertex');
  await open('tube.glb', flawed);
  await expect(verdict(page)).toHaveText(/^1 error/);
  await expect(page.getByRole('region', { name: 'Not checked' })).toContainText('target');
  expect(await window.findPixels(isMagenta)).toEqual([]);

  await window.selectClip('Range of motion');
  await page.getByRole('button', { name: /^error Vertices without weights/ }).click();
  await expect(page.getByText(finding.message)).toBeVisible();
  await expect(page.getByText(finding.fix)).toBeVisible();
  await expect(page.getByRole('option', { name: 'Bend' })).toHaveAttribute('aria-selected', 'true');
  await expect(window.field('Frame')).toHaveValue(`${finding.frame}`);
  await expect(window.row(`Joint${finding.nodes[0]}`)).toHaveAttribute('aria-selected', 'true');
  await expect(window.button(/^View: /)).not.toHaveText('Shaded');
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await window.button('Select in Blender').click();
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(copied).toMatch(/^PLACE = .*"points": \[\[.*"name": "Bend".*import bpy/s);
  // The marked vertices are in view, and F centres them. In the shaded view, nothing else has their colour.
  await window.press('1');
  expect((await window.findPixels(isMagenta)).length).toBeGreaterThan(10);
  await window.press('f');
  const marks = await window.findPixels(isMagenta);
  const [x, y] = await window.point();
  expect(marks.length).toBeGreaterThan(10);
  const middleOf = (axis) =>
    (Math.min(...marks.map((mark) => mark[axis])) + Math.max(...marks.map((mark) => mark[axis]))) / 2;
  expect(Math.hypot(middleOf(0) - x, middleOf(1) - y)).toBeLessThan(50);

  await window.press('Shift+ArrowLeft');
  await window.button(`Vertices without weights at frame ${finding.frame}`).click();
  await expect(window.field('Frame')).toHaveValue(`${finding.frame}`);
});

test('findings can be used before the verdict, and the open one stays in its place', async ({
  open,
  host,
  page,
  window,
}) => {
  const { events } = host.service;
  const send = events.send.bind(events);
  let early = null;
  events.send = (event) => {
    if (event.rule === 'unweighted-vertex') early = event;
    send(event);
  };
  let release = () => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const worse = () => ({ ...early.findings[0], rule: 'weight-sum', kind: 'weight-sum', subject: 'Worse', metres: 99 });
  await page.route('**/check', async (route) => {
    const json = await (await route.fetch()).json();
    await held;
    json.report.findings.unshift(worse());
    await route.fulfill({ json });
  });
  await open('tube.glb', flawed);
  const cards = page.getByRole('list', { name: 'Errors and warnings' }).locator('.finding-summary');
  await cards.first().click();
  await expect(window.field('Frame')).toHaveValue(`${early.findings[0].frame}`);
  await expect(page.getByText('Checking… 1 found so far')).toBeVisible();
  await expect(verdict(page)).toBeHidden();

  const late = (subject) => ({ ...early, rule: 'weight-sum', findings: [{ ...worse(), subject }] });
  send({ ...late('Of another check'), rule: 'pop', run: 'given up' });
  send({ ...late('Of another revision'), rule: 'pop', revision: early.revision + 1 });
  send(late('Worse'));
  await expect(page.getByText('Checking… 2 found so far')).toBeVisible();
  await expect(cards).toHaveText([/^Vertices without weights/, /^Weights do/]);
  release();
  await expect(verdict(page)).toHaveText('2 errors');
  await expect(cards).toHaveText([/^Vertices without weights/, /^Weights do/]);
  await expect(cards.first()).toHaveAttribute('aria-expanded', 'true');
});

test('a re-export is checked again', async ({ open, write, page }) => {
  await open('tube.glb', flawed);
  await expect(verdict(page)).toHaveText(/^1 error/);
  await write('tube.glb', buildTube().toGlb());
  await expect(verdict(page)).toHaveText('No errors or warnings');
});

test('a rule that broke leaves the verdict incomplete', async ({ open, page }) => {
  await page.route('**/check', async (route) => {
    const json = await (await route.fetch()).json();
    json.report.skipped.push({ rule: 'pop', reason: 'It failed on this file: Out of memory', incomplete: true });
    await route.fulfill({ json });
  });
  await open('tube.glb', buildTube().toGlb());
  await expect(verdict(page)).toHaveText('Incomplete');
  await expect(page.getByRole('region', { name: 'Not checked' })).toContainText('Out of memory');
});

test('the window reads the config: target, custom targets, waivers, and its faults', async ({
  problems,
  open,
  write,
  window,
  page,
}) => {
  const waiver = JSON.parse(waiverText(await findingOf(flawed), 'art/tube.glb', 'A <b>pinned</b> tag.'));
  const config = { version: 1, target: 'ours', targets: { ours: { influences: 2 } }, waivers: [waiver] };
  await write('rigscope.config.json', JSON.stringify(config));
  await open('art/tube.glb', flawed);
  await expect(window.button('Target: ours')).toBeVisible();
  await expect(verdict(page)).toHaveText('No errors or warnings');
  await page.getByRole('button', { name: /^Waived/ }).click();
  await expect(page.getByText('Waived: A <b>pinned</b> tag.')).toBeVisible();

  await write('rigscope.config.json', JSON.stringify({ ...config, severities: { 'seam-spilt': 'off' } }));
  await window.button('Check again').click();
  await expect(page.getByRole('alert')).toContainText('Did you mean "seam-split"?');
  await expect(verdict(page)).toBeHidden();
  expect(problems.splice(0)).toEqual([expect.stringContaining('422')]);
});

test('a finding in the baseline fails nothing until it grows', async ({ open, write, window, page }) => {
  const { rule, subject, severity, magnitude } = await findingOf(flawed);
  const record = (upTo) => {
    const entries = [
      { rule, subject, severity, upTo },
      { rule: 'duplicate-joint', subject: 'Tail', severity, upTo },
    ];
    return write('rigscope.baseline.json', JSON.stringify({ version: 1, files: { 'art/tube.glb': entries } }));
  };
  await record(magnitude);
  await open('art/tube.glb', flawed);
  await expect(verdict(page)).toHaveText('No new errors or warnings');
  await page.getByRole('button', { name: /^Mended/ }).click();
  await expect(page.getByText('Joint listed twice: Tail')).toBeVisible();
  await page.getByRole('button', { name: /^In the baseline/ }).click();
  await page.getByRole('button', { name: /^error Vertices without weights/ }).click();
  await expect(page.getByRole('button', { name: /^Fix: / }).first()).toBeVisible();

  await record(magnitude - 1);
  await window.button('Check again').click();
  await expect(verdict(page)).toHaveText('1 error');
  await expect(page.getByText(/^It has grown/)).toBeVisible();
});

test('a config that is dropped with its folder counts too', async ({ write, window, page, scratch }) => {
  await write(
    'drop/rigscope.config.json',
    JSON.stringify({ version: 1, severities: { 'unweighted-vertex': 'warning' } }),
  );
  await write('drop/art/tube.glb', flawed);
  await window.drop(`${scratch}/drop`);
  await window.opened('tube.glb');
  await expect(verdict(page)).toHaveText('1 warning');
});

test('a target stands beside the authored skin, and the heat map jumps to its worst frame', async ({
  open,
  window,
  page,
}) => {
  const builder = buildTube({ joints: 10, influences: 8 });
  const rig = await rigOf(builder);
  const worst = findWorstDifference(createAnalysis({ rig }, { target: findProfile('bevy') }));
  await open('tube.glb', builder.toGlb());
  await window.choose('Target', 'Bevy');
  await expect(page.getByRole('button', { name: /Too many influences/ }).first()).toBeVisible();
  await window.button('Worst frame').click();
  await expect(page.getByText(`Bevy moves the skin by up to ${formatLength(worst.metres)}.`)).toBeVisible();
  await expect(window.field('Frame')).toHaveValue(`${frameAt(worst.time, rig.clips[0].frameRate)}`);
  await window.drawn();
  const top = Number(worst.metres.toPrecision(2)) * 1000;
  await expect(window.viewport).toHaveAttribute(
    'aria-description',
    new RegExp(`^As authored. Bevy. Distance.* ${top} mm$`),
  );
  const hot = await window.findPixels((r, g, b) => r > 150 && g < r * 0.35 && b < r * 0.35);
  const [middle] = await window.point();
  expect(hot.filter(([x]) => x > middle).length).toBeGreaterThan(1000);
});

test('the report holds the verdict, the hash, and each finding with its picture', async ({ open, window, page }) => {
  await open('<i>tube.glb'.replace(/[<>]/g, process.platform === 'win32' ? '' : '$&'), flawed);
  await expect(verdict(page)).toHaveText(/^1 error/);
  const before = await window.picture();
  const [download] = await Promise.all([page.waitForEvent('download'), window.button('Save report…').click()]);
  expect((await window.picture()).data.equals(before.data)).toBe(true);

  const report = await page.context().newPage();
  await report.setContent(await readFile(await download.path(), 'utf8'));
  await expect(report.getByText(createHash('sha256').update(flawed).digest('hex'))).toBeVisible();
  await expect(report.locator('i')).toHaveCount(0);
  const card = report.getByRole('article').filter({ hasText: (await findingOf(flawed)).message });
  expect(await card.getByRole('img').evaluate((image: HTMLImageElement) => image.naturalWidth)).toBeGreaterThan(400);
});

test('the empty window offers the flawed sample, whose faults are found', async ({ window, page }) => {
  await window.button('Try its flawed twin').click();
  await window.opened('figure-flawed.glb');
  await expect(verdict(page)).toHaveText('1 error, 6 warnings');

  await test.step('the timeline marks where the arms come through the jacket, and the view paints them', async () => {
    const [, aboveLegend] = await window.point(0, 0.8);
    const magenta = async () =>
      (await window.findPixels((r, g, b) => r > 150 && b > 120 && g < r / 2)).filter(([, y]) => y < aboveLegend).length;
    await window.selectClip('Jump');
    await window.type('Frame', 21);
    await expect(page.getByRole('img', { name: /^Poke-through between frames/ })).toBeVisible();
    await window.choose('View', 'Poke-through');
    await expect.poll(magenta).toBeGreaterThan(20);
    await page.getByText('Bind', { exact: true }).click();
    expect(await magenta()).toBe(0);
  });
});
