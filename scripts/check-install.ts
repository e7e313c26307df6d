// Installs the committed project elsewhere, from `npm pack`'s tarball and from a git URL, and uses it as a user would.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { Session } from '../main/service/protocol.js';
import { checkExamples } from './check-examples.js';
import { manifestOf } from './packages.js';

const scratch = mkdtempSync(join(tmpdir(), 'rigscope-install-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const env = { ...process.env, RIGSCOPE_CONFIG_DIR: join(scratch, 'config') };

function npm(cwd: string, ...args: string[]): void {
  const npmCli = process.env.npm_execpath ?? assert.fail('Run this as "npm run check:install".');
  execFileSync(process.execPath, [npmCli, '--loglevel=error', ...args], { cwd, env, stdio: 'inherit' });
}

async function checkView(cli: string, sample: string): Promise<void> {
  const view = spawn(process.execPath, [cli, 'view', sample, '--no-open'], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const signal = AbortSignal.timeout(60_000);
    const url = String((await once(view.stdout, 'data', { signal }))[0]).trim();
    const get = async (path: string): Promise<Response> => {
      const response = await fetch(new URL(path, url), { signal });
      assert(response.ok, `${path} answered ${response.status}`);
      return response;
    };
    const script = /<script[^>]* src="([^"]+)"/.exec(await (await get(url)).text());
    await get(script?.[1] ?? assert.fail('The page has no script.'));
    const documents = async () => ((await (await get('api/session')).json()) as Session).documents;
    while ((await documents()).length === 0) await sleep(100);
    await (await get(`api/documents/${(await documents())[0].id}/model`)).arrayBuffer();
  } finally {
    view.kill();
  }
}

async function checkInstall(label: string, spec: string): Promise<string> {
  const project = join(scratch, `${label} 설치`);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');
  npm(project, 'install', '--no-audit', '--no-fund', '--prefer-offline', spec);
  const installed = join(project, 'node_modules/rigscope');
  assert(existsSync(join(installed, 'dist/THIRD-PARTY-NOTICES.txt')), 'The licences are missing.');
  const samples = readdirSync(join(installed, 'samples'))
    .filter((name) => name.endsWith('.glb'))
    .map((name) => join(installed, 'samples', name));
  assert(samples.length > 0, 'The samples are missing.');
  await checkView(join(installed, manifestOf(installed).bin.rigscope), samples[0]);
  npm(project, 'exec', '--no', '--', 'rigscope', 'verify', ...samples);
  console.log(`From the ${label}, view and verify work.`);
  return project;
}

// A clone holds what is committed and nothing else, as a user's would.
const clone = join(scratch, 'clone');
execFileSync('git', ['clone', '--quiet', '.', clone]);
npm('.', 'pack', '--pack-destination', scratch);
checkExamples(await checkInstall('tarball', join(scratch, `rigscope-${manifestOf('.').version}.tgz`)), env);
await checkInstall('git URL', `git+${pathToFileURL(clone)}`);
