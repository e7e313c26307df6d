import { readFile } from 'node:fs/promises';
import { runChecks } from '../../shared/checks/run-checks.js';
import { openFile } from '../../shared/io/open.js';
import { Doll } from '../fixtures/doll.js';
import { fbxArm } from '../fixtures/fbx.js';
import { unweightedTube } from '../fixtures/flawed-tube.js';
import { memoryFile } from '../fixtures/load.js';
import { buildTube } from '../fixtures/tube.js';
import { unbound } from '../fixtures/unbound.js';
import { expect, test } from './fixture.js';

const flawed = unweightedTube().toGlb();
const verdict = (page) => page.getByRole('status', { name: 'Verdict' });

async function fix(page) {
  await page.getByRole('button', { name: /^error Vertices without weights/ }).click();
  await page.getByRole('button', { name: /^Fix: / }).click();
  await expect(verdict(page)).toHaveText('No errors or warnings');
}

test('one click repairs, shows before beside after with the distance, and can be undone', async ({
  open,
  window,
  page,
}) => {
  const path = await open('tube.glb', flawed);
  await fix(page);
  await expect(page.getByRole('region', { name: 'Side by side' })).toContainText(/The skin moved by up to [\d.]+ c?m/);
  await window.drawn();
  await expect(window.viewport).toHaveAttribute('aria-description', /^Before. After/);
  await expect(window.button('File: tube.glb (edited)')).toBeVisible();

  await page.getByRole('region', { name: 'Side by side' }).getByRole('button', { name: 'Undo' }).click();
  await expect(verdict(page)).toHaveText('1 error');
  await expect(window.button('File: tube.glb')).toBeVisible();
  await window.press('Control+Shift+Z');
  await expect(verdict(page)).toHaveText('No errors or warnings');

  // The service has the log, so it outlasts the page.
  page.once('dialog', (dialog) => dialog.accept());
  await page.reload();
  await window.opened('tube.glb (edited)');
  await window.press('Control+Z');
  await expect(verdict(page)).toHaveText('1 error');
  expect((await readFile(path)).equals(flawed)).toBe(true);
});

test('Bind weights a bare mesh once, and can be undone', async ({ open, window, page, problems }) => {
  await open('doll.glb', unbound(new Doll()));
  const bind = () => window.choose('File', 'Bind meshes without weights');
  await expect(verdict(page)).toHaveText('1 error');
  await bind();
  await expect(page.getByRole('region', { name: 'Side by side' })).toContainText('of Body from the skeleton.');
  await expect(verdict(page)).toHaveText('No errors or warnings');
  await bind();
  await expect(page.getByText('No mesh needs weights.')).toBeVisible();
  expect(problems.splice(0)).toEqual([expect.stringContaining('422')]);
  await window.press('Control+Z');
  await expect(verdict(page)).toHaveText('1 error');
  await expect(window.button('File: doll.glb')).toBeVisible();
});

test('the repaired character is saved to the file that the user picks', async ({ open, window, page }) => {
  await open('tube.glb', flawed);
  // The system's dialog cannot be driven, so a file in the browser's private storage stands for the user's choice.
  await page.evaluate(() =>
    Object.assign(globalThis, {
      showSaveFilePicker: async ({ suggestedName }) =>
        (await navigator.storage.getDirectory()).getFileHandle(suggestedName, { create: true }),
    }),
  );
  await fix(page);
  await window.choose('File', 'Save as GLB…');
  await expect(page.getByText('Saved tube-edited.glb')).toBeVisible();
  await expect(window.button('File: tube.glb')).toBeVisible();
  const bytes = await page.evaluate(async () => {
    const handle = await (await navigator.storage.getDirectory()).getFileHandle('tube-edited.glb');
    return [...new Uint8Array(await (await handle.getFile()).arrayBuffer())];
  });
  const { findings } = await runChecks(await openFile(memoryFile('tube.glb', Uint8Array.from(bytes))));
  expect(findings.filter(({ severity }) => severity !== 'info')).toEqual([]);
});

test('closing, opening another file, leaving and a re-export all ask before edits are lost', async ({
  open,
  write,
  window,
  page,
  host,
}) => {
  await open('tube.glb', flawed);
  await fix(page);
  const edited = window.button('File: tube.glb (edited)');
  const answer = (name) => page.getByRole('alertdialog').getByRole('button', { name }).click();

  await window.button(/^File: /).click();
  await page.getByRole('menuitem', { name: 'Close' }).click();
  await answer('Cancel');
  await expect(edited).toBeVisible();

  await window.drop(await write('other.glb', buildTube().toGlb()));
  await answer('Cancel');
  await expect(edited).toBeVisible();
  await expect.poll(() => host.service.documents.list().map(({ name }) => name)).toEqual(['tube.glb']);

  const leaving = page.waitForEvent('dialog');
  await page.close({ runBeforeUnload: true });
  await (await leaving).dismiss();

  await write('tube.glb', unweightedTube({ joints: 5 }).toGlb());
  await answer('Keep my edits');
  await expect(edited).toBeVisible();
  await write('tube.glb', unweightedTube({ joints: 6 }).toGlb());
  await answer('Reload');
  await expect(window.row('Joint5')).toBeVisible();
  await expect(window.button('File: tube.glb')).toBeVisible();
  await expect(verdict(page)).toHaveText('1 error');
});

test('a refused repair gives way to its reason, for that target', async ({ open, window, page, problems }) => {
  await open('tube.glb', flawed);
  // No repair does a tube any harm, so the service's answer is a mock.
  await page.route(/\/edits\?/, (route) => route.fulfill({ status: 422, json: { error: 'It would tear.' } }));
  await page.getByRole('button', { name: /^error Vertices without weights/ }).click();
  await window.button(/^Fix: /).click();
  await expect(page.getByRole('list', { name: 'Errors and warnings' })).toContainText('It would tear.');
  await expect(window.button('File: tube.glb')).toBeVisible();
  await expect(window.button('Accept…')).toBeEnabled();
  await expect(window.button(/^Fix: /)).toBeHidden();
  expect(problems.splice(0)).toEqual([expect.stringContaining('422')]);
  await window.choose('Target', 'Unity');
  await expect(window.button(/^Fix: /)).toBeEnabled();
});

test('an FBX is saved as FBX, or as GLB on request', async ({ open, window, page }) => {
  await open('arm.fbx', fbxArm().fbx.binary());
  await page.evaluate(() => Object.assign(globalThis, { showSaveFilePicker: undefined }));
  await window.choose('File', 'Save as FBX…');
  await expect(page.getByText('Saved arm-edited.fbx')).toBeVisible();
  await window.choose('File', 'Save as GLB…');
  await expect(page.getByText('Saved arm.glb')).toBeVisible();
});
