// Writes dist/types: the declarations that the library's entries reach, and no others.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import { TSC } from './check-examples.js';

const ENTRIES = ['main/library/index', 'main/library/playwright'];

/** Raw glTF is typed through zod, which is bundled and so is not installed for users. To them it is plain JSON. */
const STAND_INS: Record<string, string> = {
  'shared/asset/schema':
    'export type GltfJson = { readonly [property: string]: unknown };\nexport type GltfPrimitive = GltfJson;\nexport type GltfNode = GltfJson;\n',
};

const emitted = mkdtempSync(join(tmpdir(), 'rigscope-types-'));
process.on('exit', () => rmSync(emitted, { recursive: true, force: true }));
execFileSync(process.execPath, [TSC, '-p', 'main/library/tsconfig.types.json', '--outDir', emitted], {
  stdio: 'inherit',
});

rmSync('dist/types', { recursive: true, force: true });
const reached = new Set(ENTRIES);
for (const module of reached) {
  const source = STAND_INS[module] ?? readFileSync(join(emitted, `${module}.d.ts`), 'utf8');
  const text = source.replace(/(?<=from '|from "|import\(['"])[^'"]+/g, (specifier) => {
    assert(specifier.startsWith('.'), `The library's types reach ${module}, which needs the package ${specifier}.`);
    const bare = specifier.replace(/\.js$/, '');
    reached.add(posix.join(posix.dirname(module), bare));
    return `${bare}.mjs`;
  });
  const path = join('dist/types', `${module}.d.mts`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
