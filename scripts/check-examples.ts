// Type-checks and runs the examples of docs/library.md in a project that has the package installed.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export const TSC: string = resolve('node_modules/typescript/bin/tsc');

/** As strict as a user's project gets, and with the package's own declarations checked too. */
const COMPILER_OPTIONS = {
  module: 'nodenext',
  target: 'es2022',
  types: ['node'],
  strict: true,
  noUncheckedIndexedAccess: true,
  exactOptionalPropertyTypes: true,
  skipLibCheck: false,
  rootDir: 'examples',
  outDir: 'built',
};

/** Each `ts` block starts with a comment that names its file. A `text` block straight after it is what it prints. */
const EXAMPLE = /^```ts\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms;

export function checkExamples(project: string, env: NodeJS.ProcessEnv): void {
  const installed = join(project, 'node_modules/rigscope');
  const page = readFileSync(join(installed, 'docs/library.md'), 'utf8').replaceAll('\r\n', '\n');
  const examples = Array.from(page.matchAll(EXAMPLE), ([, code, output]) => {
    const name = /^\/\/ (\S+)\.ts\n/.exec(code)?.[1] ?? assert.fail(`This example has no file name:\n${code}`);
    return { name, code, output };
  });
  assert(examples.length > 0, 'docs/library.md has no examples.');

  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  writeFileSync(
    join(project, 'tsconfig.json'),
    JSON.stringify({ compilerOptions: COMPILER_OPTIONS, include: ['examples'] }),
  );
  mkdirSync(join(project, 'examples'));
  for (const { name, code } of examples) writeFileSync(join(project, 'examples', `${name}.ts`), code);
  for (const sample of ['figure.glb', 'figure-flawed.glb'])
    copyFileSync(join(installed, 'samples', sample), join(project, sample));
  // What users install themselves. Links are quicker than a download, and lead the package to none of our own.
  for (const name of ['@playwright/test', '@types/node']) {
    const link = join(project, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(realpathSync(join('node_modules', name)), link, 'junction');
  }

  const node = (args: string[], stdout: 'pipe' | 'inherit'): string =>
    execFileSync(process.execPath, args, { cwd: project, env, encoding: 'utf8', stdio: ['ignore', stdout, 'inherit'] });
  node([TSC], 'inherit');
  for (const { name, output } of examples.filter((example) => !example.name.endsWith('.spec'))) {
    assert.equal(node([`built/${name}.js`], 'pipe'), output, `${name}.ts does not print what docs/library.md says.`);
  }
  // Playwright turns imports into this in a project that is not "type": "module".
  node(['--input-type=commonjs', '-e', 'require("rigscope"); require("rigscope/playwright");'], 'inherit');
  node(['node_modules/@playwright/test/cli.js', 'test', '-c', 'built', '--reporter=line', '-u', 'all'], 'inherit');
  console.log(`The ${examples.length} examples of docs/library.md type-check and run.`);
}
