// What every app test starts from: the browser host, the window, a scratch folder, and a watch on the page.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test as base, expect, type Page } from '@playwright/test';
import { type BrowserHost, startBrowserHost } from '../../main/browser/host.js';
import { Window } from '../fixtures/window.js';

export { expect };

interface Fixtures {
  /** An empty folder, removed after the test. */
  scratch: string;
  host: BrowserHost;
  /** The empty window, loaded. */
  window: Window;
  /** Writes a file below the scratch folder and gives its path. */
  write(name: string, content: Uint8Array | string): Promise<string>;
  /** Writes a model and opens it from disk, so that it is watched. It is left on its first frame. */
  open(name: string, content: Uint8Array | string): Promise<string>;
  /** Console errors, page errors and outside requests so far. A test that expects one takes it out. */
  problems: string[];
}

/** Adds to `problems` each console error, page error and request that does not start with `root`. */
export function watchPage(page: Page, root: string, problems: string[]) {
  page.on('console', (message) => message.type() === 'error' && problems.push(`Console error: ${message.text()}`));
  page.on('pageerror', (error) => problems.push(`Page error: ${error.stack}`));
  page.context().on('request', (request) => {
    const url = request.url();
    if (!url.startsWith(root) && !/^(blob|data):/.test(url)) problems.push(`Request left the host: ${url}`);
  });
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  async scratch({}, use) {
    const folder = await mkdtemp(join(tmpdir(), 'rigscope-app-'));
    await use(folder);
    await rm(folder, { recursive: true, force: true });
  },
  async host({ scratch }, use) {
    const host = await startBrowserHost({ settingsFolder: join(scratch, '.settings') });
    await use(host);
    await host.close();
  },
  // biome-ignore lint/correctness/noEmptyPattern: as above.
  async problems({}, use) {
    const problems = [];
    await use(problems);
    expect(problems).toEqual([]);
  },
  async window({ page, host, problems }, use) {
    watchPage(page, new URL('/', host.url).href, problems);
    await page.goto(host.url);
    const window = new Window(page);
    await window.viewport.waitFor();
    await use(window);
    // The page must not outlive its host, or it would report the lost connection.
    await page.close();
  },
  async write({ scratch }, use) {
    await use(async (name, content) => {
      const path = join(scratch, name);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, content);
      return path;
    });
  },
  async open({ window, host, write }, use) {
    await use(async (name, content) => {
      const path = await write(name, content);
      await host.service.showPaths([path]);
      await window.opened(name.split('/').at(-1));
      return path;
    });
  },
});
