import { join } from 'node:path';
import { _electron } from '@playwright/test';
import { findElectron } from '../../main/electron/find-electron.js';
import { APP_ROOT } from '../../main/electron/session.js';
import { PACKAGE_FOLDER } from '../../main/files/locations.js';
import { buildTube } from '../fixtures/tube.js';
import { Window } from '../fixtures/window.js';
import { expectPlaying, isTube } from './expected.js';
import { expect, test, watchPage } from './fixture.js';

const executablePath = findElectron();
test.skip(executablePath === null, 'Electron’s binary is not installed.');

test('in Electron, a dropped file plays, and reloads from disk', async ({ write, scratch, problems }) => {
  // Editors built on Electron set this, and it would start the binary as plain Node.
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  const app = await _electron.launch({
    executablePath,
    args: [PACKAGE_FOLDER],
    env: { ...env, RIGSCOPE_CONFIG_DIR: join(scratch, '.settings') },
  });
  try {
    const window = new Window(await app.firstWindow());
    watchPage(window.page, APP_ROOT, problems);
    await expect(window.button('Try the sample')).toBeVisible();
    await window.drop(await write('tube.glb', buildTube().toGlb()));
    await expect(window.button('File: tube.glb')).toBeVisible();
    await expectPlaying(window);
    await window.opened('tube.glb');
    expect((await window.findPixels(isTube)).length).toBeGreaterThan(10_000);

    // Only the desktop app learns the path of a dropped file.
    await write('tube.glb', buildTube({ joints: 5 }).toGlb());
    await expect(window.row('Joint4')).toBeVisible();
  } finally {
    await app.close();
  }
});
