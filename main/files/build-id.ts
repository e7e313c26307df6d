import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { WORKER_FOLDER } from './locations.js';

/** The packages that a verdict depends on and that are installed beside the bundle, at versions of their own. */
const UNBUNDLED = ['gltf-validator', 'draco3dgltf'];

let id: string | undefined;

/** A hash of the code that runs: the built files, which hold the version, and the engine, whose maths may differ. */
export function buildId(): string {
  if (id) return id;
  const require = createRequire(import.meta.url);
  const versions = UNBUNDLED.map((name) => require(`${name}/package.json`).version);
  const hash = createHash('sha256').update(JSON.stringify([process.versions.v8, process.arch, versions]));
  const scripts = readdirSync(WORKER_FOLDER).filter((name) => name.endsWith('.js'));
  for (const name of scripts.sort()) hash.update(readFileSync(join(WORKER_FOLDER, name)));
  id = hash.digest('hex');
  return id;
}
