import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { loadRig } from '../../main/files/load-rig.js';
import { diffHtml } from '../../main/report/diff-html.js';
import { diffFiles } from '../../shared/diff/diff-files.js';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { unweightTop, writePaintedTube } from '../fixtures/painted-tube.js';

const cwd = scratchFolder(test.afterAll);
const FLAWED = "기사 &amp; 'orc'.glb";
test.beforeAll(() => {
  writePaintedTube(join(cwd, 'sound.glb'));
  writePaintedTube(join(cwd, FLAWED), { edit: unweightTop });
});

/** The share of a picture's pixels that are strongly of one colour. */
const shareOf = (picture, colour: 'red' | 'magenta') =>
  picture.evaluate((image, blue) => {
    const pen = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext('2d');
    pen.drawImage(image, 0, 0);
    // The legend is in the bottom quarter.
    const { data } = pen.getImageData(0, 0, image.naturalWidth, image.naturalHeight * 0.75);
    const matches = data.filter(
      (red, at) => at % 4 === 0 && red > 150 && data[at + 1] < 90 && data[at + 2] > 150 === blue,
    );
    return matches.length / (data.length / 4);
  }, colour === 'magenta');

test('check gives one page that needs nothing else, with the failed file first and its vertices marked', async ({
  page,
}) => {
  const { status, stdout } = await rigscope(['check', '.', '--format', 'html'], { cwd });
  expect(status).toBe(1);
  const trouble = [];
  page.on('request', (request) => trouble.push(request.url())).on('console', (message) => trouble.push(message.text()));
  await page.setContent(stdout);
  await expect(page.locator('h2')).toHaveText([FLAWED, 'sound.glb']);
  const tiles = page
    .getByRole('navigation', { name: 'Files' })
    .getByRole('link')
    .filter({ has: page.locator('img') });
  await expect(tiles).toContainText(['1 error', 'Passed']);
  await expect(tiles.first()).toHaveAttribute('href', '#file-1');
  await expect(page.getByRole('row').last()).toContainText('Vertices without weights');
  const chapter = page.locator('#file-1');
  await expect(chapter).toContainText(
    createHash('sha256')
      .update(readFileSync(join(cwd, FLAWED)))
      .digest('hex'),
  );
  expect(await shareOf(chapter.getByAltText('Vertices without weights'), 'magenta')).toBeGreaterThan(0.0005);
  expect(trouble).toEqual([]);
  expect(stdout.length).toBeLessThan(200_000);
});

test('without a browser the report and the verdict still come, and it says why it has no pictures', async () => {
  const env = { ...process.env, RIGSCOPE_BROWSER: join(cwd, 'no-browser') };
  const { status, stdout, stderr } = await rigscope(['check', FLAWED, '--format', 'html'], { cwd, env });
  expect(status).toBe(1);
  for (const text of [stdout, stderr]) expect(text).toMatch(/This report has no pictures. RIGSCOPE_BROWSER/);
  expect(stdout).toContain('Vertices without weights');
});

test('a diff shows the worst frame as a heat map', async ({ page }) => {
  const [oldPath, newPath] = ['sound.glb', FLAWED].map((name) => join(cwd, name));
  await page.setContent(
    await diffHtml(await diffFiles(await loadRig(oldPath), await loadRig(newPath)), { oldPath, newPath }),
  );
  await expect(page.locator('header')).toContainText(/1 new error.*The skin moves up to .* in Bend.*Different/s);
  expect(await shareOf(page.locator('figure img'), 'red')).toBeGreaterThan(0.0002);
});
