import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { JsonStore } from '../../main/files/json-store.js';
import { configFolder } from '../../main/files/locations.js';
import { scratchFolder } from '../fixtures/cli.js';
import { startService, writeFiles } from '../fixtures/service.js';

const folderWith = (content) => writeFiles(scratchFolder(onTestFinished), { 'settings.json': content });
const contents = (folder) => readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));

test('the last settings stored are there in the next run', async () => {
  const settingsFolder = join(scratchFolder(onTestFinished), 'new');
  const { request } = await startService(onTestFinished, { settingsFolder });
  const put = (body) => request('api/settings', { method: 'PATCH', body });
  expect(await (await request('api/settings')).json()).toEqual({});
  await Promise.all([1, 2, 3].map((speed) => put(JSON.stringify({ speed }))));
  expect([(await put('[]')).status, (await put('{')).status]).toEqual([422, 422]);
  expect(contents(settingsFolder).map((text) => JSON.parse(text))).toEqual([{ version: 1, values: { speed: 3 } }]);
  expect(await new JsonStore(settingsFolder, 'settings').read()).toEqual({ speed: 3 });
});

test('a file saved with a BOM and CRLF reads the same', async () => {
  const store = new JsonStore(folderWith('\ufeff{"version":1,\r\n"values":{"speed":2}}'), 'settings');
  expect(await store.read()).toEqual({ speed: 2 });
});

test.each(['{"version":1,"values":{"spe', '[]'])('a damaged file is set aside, with a warning: %s', async (damaged) => {
  const [folder, warn] = [folderWith(damaged), vi.fn()];
  const store = new JsonStore(folder, 'settings', warn);
  expect(await store.read()).toEqual({});
  await store.update(() => ({ speed: 1 }));
  expect([await store.read(), contents(folder)[1]]).toEqual([{ speed: 1 }, damaged]);
  expect(warn).toHaveBeenCalledOnce();
});

test("a later release's file stays in its place", async () => {
  const newer = '{"version":2,"panels":[]}';
  const folder = folderWith(newer);
  await new JsonStore(folder, 'settings').update(() => ({ speed: 1 }));
  expect(readFileSync(join(folder, 'settings.json'), 'utf8')).toBe(newer);
  expect(await new JsonStore(folder, 'settings').read()).toEqual({ speed: 1 });
});

test("settings live in the system's usual folder", () => {
  expect(configFolder({ APPDATA: '/roaming' }, 'win32')).toBe(join('/roaming', 'Rigscope'));
  expect(configFolder({}, 'darwin')).toContain(join('Library', 'Application Support', 'Rigscope'));
  expect(configFolder({ XDG_CONFIG_HOME: '/xdg' }, 'linux')).toBe(join('/xdg', 'Rigscope'));
  expect(configFolder({ RIGSCOPE_CONFIG_DIR: 'here', XDG_CONFIG_HOME: '/xdg' }, 'linux')).toBe(resolve('here'));
});

test('two services each change only their own settings, down to the entries of one', async () => {
  const settingsFolder = folderWith('{"version":1,"values":{"later":[1],"layouts":{"old":{"a":1}}}}');
  const services = await Promise.all([0, 1].map(() => startService(onTestFinished, { settingsFolder })));
  const patch = (at, values) => services[at].request('api/settings', { method: 'PATCH', body: JSON.stringify(values) });
  await patch(0, { grid: false, layouts: { rows: { a: 2 } } });
  await patch(1, { wire: true, layouts: { columns: { a: 3 }, old: null } });
  expect(await new JsonStore(settingsFolder, 'settings').read()).toEqual({
    later: [1],
    grid: false,
    wire: true,
    layouts: { rows: { a: 2 }, columns: { a: 3 } },
  });
});

test('two processes that write at the same moment lose nothing', async () => {
  const folder = scratchFolder(onTestFinished);
  const script = `
    const { JsonStore } = await import(${JSON.stringify(new URL('../../main/files/json-store.ts', import.meta.url))});
    const store = new JsonStore(process.argv[1], 'settings');
    console.log('ready');
    for await (const _ of process.stdin);
    for (let i = 0; i < 25; i++) await store.update(({ count = 0 }) => ({ count: count + 1 }));`;
  const children = [0, 1].map(() =>
    spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script, folder]),
  );
  await Promise.all(children.map((child) => once(child.stdout, 'data')));
  for (const child of children) child.stdin.end();
  await Promise.all(children.map((child) => once(child, 'exit')));
  expect(await new JsonStore(folder, 'settings').read()).toEqual({ count: 50 });
});

test('the lock of a process that was killed is taken over', async () => {
  const folder = scratchFolder(onTestFinished);
  mkdirSync(join(folder, 'settings.json.lock'));
  utimesSync(join(folder, 'settings.json.lock'), 1, 1);
  await new JsonStore(folder, 'settings').update(() => ({ speed: 1 }));
  expect(readdirSync(folder)).toEqual(['settings.json']);
});
