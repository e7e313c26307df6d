import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { findBrowser } from '../../main/browser/find-browser.js';
import { startBrowserHost } from '../../main/browser/host.js';
import { openLink } from '../../main/browser/open-link.js';
import { CLI, rigscope, scratchFolder } from '../fixtures/cli.js';
import { writeFiles } from '../fixtures/service.js';
import { buildTube } from '../fixtures/tube.js';

const folder = writeFiles(scratchFolder(afterAll), {
  'page/index.html': 'index',
  'page/headless.html': 'headless',
  'page/assets/kernel-a_1.wasm': 'wasm',
  'private.txt': 'private',
  'tube.glb': buildTube().toGlb(),
});
const hosts = await Promise.all(
  [0, 1].map(() => startBrowserHost({ settingsFolder: null, pageFolder: join(folder, 'page') })),
);
afterAll(() => Promise.all(hosts.map((host) => host.close())));
const { port, origin } = new URL(hosts[0].url);
const [base, otherBase] = hosts.map(({ url }) => new URL('.', url).pathname);

/** Sends the path and headers exactly as given, which fetch would not. */
async function statusOf(path, headers = {}, method = 'GET') {
  const [response] = await once(request({ host: '127.0.0.1', port, path, headers, method }).end(), 'response');
  return response.resume().statusCode;
}

describe('the loopback host', () => {
  test('serves whatever is relative to its link, and sets no cookie', async () => {
    for (const [path, type] of [
      ['headless.html', 'text/html'],
      ['assets/kernel-a_1.wasm', 'application/wasm'],
      ['api/session', 'application/json'],
    ]) {
      const { status, headers } = await fetch(new URL(path, hosts[0].url));
      expect([status, headers.get('content-type').split(';')[0], headers.get('set-cookie')]).toEqual([200, type, null]);
    }
  });

  test('needs its own token', async () => {
    expect(base).toMatch(/^\/[\da-f]{32}\/$/);
    for (const path of [
      '/',
      '/index.html',
      '/api/session',
      `${otherBase}api/session`,
      `${base.slice(0, -2)}/api/session`,
    ]) {
      expect(await statusOf(path), path).toBe(403);
    }
  });

  test('stops loading when the page gives up on its request', async () => {
    const controller = new AbortController();
    const busy = new Worker('setInterval(() => {}, 1000)', { eval: true });
    const host = await startBrowserHost({ settingsFolder: null, startWorker: () => controller.abort() ?? busy });
    onTestFinished(() => host.close());
    const body = new FormData();
    body.append('slow.glb', new Blob(['x']));
    const stopped = once(busy, 'exit');
    const opening = fetch(new URL('api/open', host.url), { method: 'POST', body, signal: controller.signal });
    await expect(opening).rejects.toThrow(/abort/);
    expect(await stopped).toEqual([1]);
  });

  test('checks Host and Origin', async () => {
    expect(await statusOf(`${base}api/session`, { origin })).toBe(200);
    expect(await statusOf(`${base}api/session`, { host: `example.invalid:${port}` })).toBe(403);
    for (const other of ['https://example.invalid', 'null', new URL(hosts[1].url).origin]) {
      expect(await statusOf(`${base}api/open`, { origin: other }, 'POST'), other).toBe(403);
    }
  });

  test.each([
    '../private.txt',
    '..%2fprivate.txt',
    '%2e%2e/private.txt',
    '..%5cprivate.txt',
    'assets/..\\..\\private.txt',
    'assets',
    '%00',
  ])('serves nothing outside the page: %s', async (path) => expect(await statusOf(base + path)).toBeOneOf([400, 404]));

  test.each(['index.html', 'api/session', 'api/documents/none/model', 'nothing'])(
    'sends strict headers with %s',
    async (path) => {
      const headers = Object.fromEntries((await fetch(new URL(path, hosts[0].url))).headers);
      expect(headers).toMatchObject({
        'x-content-type-options': 'nosniff',
        'referrer-policy': 'same-origin',
        'cross-origin-resource-policy': 'same-origin',
      });
      expect(headers).not.toHaveProperty('access-control-allow-origin');
      const policy = headers['content-security-policy'];
      expect(policy.split('; ')).toEqual(
        expect.arrayContaining([
          "default-src 'none'",
          "script-src 'self' 'wasm-unsafe-eval'",
          "frame-ancestors 'none'",
        ]),
      );
      expect(policy).not.toMatch(/\*|https?:|wss?:/);
    },
  );
});

const canChangeAccount = () => spawnSync(process.execPath, ['-e', 'process.setuid(65534)']).status === 0;

test.runIf(existsSync('/proc/net/tcp6') && canChangeAccount())(
  'the one-time link leads another account nowhere, by either kind of socket',
  async () => {
    const follow = `const { host, port, pathname: path } = new URL(process.argv[1]);
      http.get({ host: process.argv[2], port, path, headers: { host } }, (r) => process.exit(r.statusCode - 300));`;
    for (const [uid, address, status] of [
      [0, '127.0.0.1', 303],
      [65534, '127.0.0.1', 403],
      [65534, '::ffff:127.0.0.1', 403],
    ] as const) {
      const host = await startBrowserHost({ settingsFolder: null });
      onTestFinished(host.close);
      const script = `process.setuid(${uid}); ${follow}`;
      const [exit] = await once(spawn(process.execPath, ['-e', script, host.oneTimeUrl, address]), 'exit');
      expect(exit + 300).toBe(status);
    }
  },
);

test.skipIf(process.platform === 'win32')('on macOS the link is in no program’s arguments', async () => {
  const standIn = join(folder, 'osascript');
  writeFileSync(standIn, '#!/bin/sh\n{ echo "$#"; /bin/cat; } > "$0.got"', { mode: 0o755 });
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  vi.stubEnv('PATH', folder).stubEnv('RIGSCOPE_BROWSER', '');
  const opened = openLink('http://127.0.0.1:1/a/');
  platform.mockRestore();
  vi.unstubAllEnvs();
  expect(await opened).toBe(true);
  expect(readFileSync(`${standIn}.got`, 'utf8')).toBe('0\nopen location "http://127.0.0.1:1/a/"');
});

describe('rigscope view', () => {
  const env = { ...process.env, RIGSCOPE_CONFIG_DIR: folder };

  test('--no-open prints only the URL, and holds the opened file for a page that comes later', async () => {
    const child = spawn(process.execPath, [CLI, 'view', join(folder, 'tube.glb'), '--no-open'], { env });
    onTestFinished(() => void child.kill());
    const url = String((await once(child.stdout, 'data'))[0]);
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\w+\/index\.html\n$/);
    const documents = async () => (await (await fetch(new URL('api/session', url))).json()).documents;
    await expect.poll(documents, { timeout: 20_000 }).toHaveLength(1);
    const { value } = await (await fetch(new URL('api/events', url))).body.getReader().read();
    expect(JSON.parse(new TextDecoder().decode(value))).toMatchObject({
      type: 'opened',
      documents: [{ name: 'tube.glb' }],
    });
  });

  test.skipIf(process.platform === 'win32')('the browser’s argument has no token, and works only once', async () => {
    const browser = join(folder, 'browser.sh');
    writeFileSync(browser, '#!/bin/sh\nprintf %s "$1" > "$0.link"', { mode: 0o755 });
    const child = spawn(process.execPath, [CLI, 'view', '--browser'], { env: { ...env, RIGSCOPE_BROWSER: browser } });
    onTestFinished(() => void child.kill());
    const url = new URL(String((await once(child.stdout, 'data'))[0]));
    const link = () => readFileSync(`${browser}.link`, 'utf8');
    await expect.poll(link, { timeout: 20_000 }).toContain(url.origin);
    expect(link()).not.toContain(url.pathname.split('/')[1]);
    const follow = (headers = {}) => fetch(link(), { redirect: 'manual', headers });
    expect((await follow({ origin: 'null' })).status).toBe(403);
    expect((await follow()).headers.get('location')).toBe(url.pathname);
    expect((await follow()).status).toBe(403);
  });

  test('a path that does not exist is bad input', async () => {
    const result = await rigscope(['view', join(folder, 'gone.glb'), '--no-open'], { env });
    expect(result).toEqual({ status: 2, stdout: '', stderr: 'rigscope: gone.glb: There is no such file.\n' });
  });
});

describe('findBrowser', () => {
  const find = (platform, env, ...files) =>
    findBrowser({ platform, env, isFile: (path) => files.includes(path), playwrightPath: () => '/cache/chrome' });

  test.each([
    ['win32', { 'PROGRAMFILES(X86)': 'C:\\P' }, 'C:\\P\\Microsoft\\Edge\\Application\\msedge.exe'],
    ['darwin', {}, '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'],
    ['linux', { PATH: '/a:/b' }, '/b/chromium'],
    ['linux', { PATH: '/a', RIGSCOPE_BROWSER: 'brave' }, '/a/brave'],
    ['linux', {}, '/cache/chrome'],
  ])('on %s with %o', (platform, env, path) => expect(find(platform, env, path, '/cache/chrome')).toBe(path));

  test('says what to do when there is none', () => {
    expect(() => find('linux', {})).toThrow(/Install one.*RIGSCOPE_BROWSER/);
    expect(() => find('linux', { RIGSCOPE_BROWSER: '/gone' }, '/cache/chrome')).toThrow(/set to \/gone/);
  });
});
