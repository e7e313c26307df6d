// Checks electron-builder.yml, builds the real app.asar around a stand-in for Electron, and looks inside. Offline.

import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { listPackage } from '@electron/asar';
import { build, Platform } from 'electron-builder';
import { load } from 'js-yaml';
import type { DocumentJobs } from '../main/service/document-worker.js';
import { JobRunner } from '../main/workers/job-runner.js';
import { ASSOCIATED_EXTENSIONS } from '../shared/io/formats.js';
import { buildTube } from '../tests/fixtures/tube.js';
import { filesIn, manifestOf, packagesImportedIn } from './packages.js';

const scratch = mkdtempSync(join(tmpdir(), 'rigscope-package-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

// electron-builder rejects unknown keys itself, but accepts these mistakes.
type Associations = { fileAssociations?: { ext: string }[] };
const config = load(readFileSync('electron-builder.yml', 'utf8')) as Associations & {
  win: Associations;
  mac: Associations;
  linux: Associations & { target: string[] };
};
assert(!config.fileAssociations && !config.win.fileAssociations, 'The Windows installer would take over file types');
const offered = readFileSync('build/installer.nsh', 'utf8').match(/(?<=\{ACTION\} )\w+/g);
for (const types of [offered, ...[config.mac, config.linux].map((os) => os.fileAssociations?.map(({ ext }) => ext))]) {
  assert.deepEqual(
    types?.toSorted(),
    ASSOCIATED_EXTENSIONS.toSorted(),
    'An installer does not register every model type',
  );
}
for (const target of config.linux.target) assert.match(target, /^(AppImage|deb|rpm|snap|flatpak|zip|tar\.[gx]z)$/);

const electronDist = join(scratch, 'electron');
mkdirSync(join(electronDist, 'resources'), { recursive: true });
writeFileSync(join(electronDist, 'electron'), '');
let resources = '';
await build({
  targets: Platform.LINUX.createTarget('dir'),
  publish: 'never',
  config: {
    electronDist,
    directories: { output: join(scratch, 'release') },
    afterPack: ({ appOutDir }) => {
      resources = join(appOutDir, 'resources');
    },
  },
});

const packed = new Set(listPackage(join(resources, 'app.asar'), { isPack: false }).map((path) => join(path.slice(1))));
const unpacked = join(resources, 'app.asar.unpacked');
const within = (folder: string): string[] => filesIn(folder).map((path) => join(folder, path));
const workers = within('main')
  .filter((path) => path.endsWith('-worker.ts'))
  .map((path) => join('dist/node', `${basename(path, '.ts')}.js`));
const decoders = [...packagesImportedIn('dist/node')]
  .filter((name) => name !== 'playwright-core')
  .flatMap((name) => within(join('node_modules', name)).filter((path) => /(\.js|\.wasm|package\.json)$/.test(path)));
assert(
  decoders.some((path) => path.endsWith('.wasm')),
  'No decoder was found to check',
);
const needed = [
  ...[manifestOf('.').main, 'dist/node/preload.cjs', 'dist/renderer/index.html'],
  ...['dist/THIRD-PARTY-NOTICES.txt', 'build/icon.png'],
  ...[...within('dist'), ...within('samples'), ...workers, ...decoders],
];
assert.deepEqual(
  needed.filter((path) => !packed.has(join(path))),
  [],
  'Files are missing from app.asar',
);
assert.deepEqual(
  [...within('dist/node'), ...decoders].filter((path) => !existsSync(join(unpacked, path))),
  [],
  'Files that workers load are missing from app.asar.unpacked',
);

const path = join(scratch, 'tube.glb');
writeFileSync(path, buildTube().toGlb());
const runner = new JobRunner<DocumentJobs>(
  'tube.glb',
  new Worker(join(unpacked, 'dist/node/document-worker.js'), { execArgv: [] }),
);
assert.equal((await runner.run('load', { source: { path }, revision: 1 })).error, null);
await runner.close();
console.log(`app.asar holds all ${new Set(needed).size} files that the app needs, and its worker opens a model.`);
