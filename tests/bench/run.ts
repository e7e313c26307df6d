// Rigscope beside three.js and Babylon, in one run. docs/performance.md gives the method.
//
//   npm run bench -- [FILE...] [--only frames,check,browser,scaling,dressed,large,bind,curves,retarget,project,morphs]
//   npm run bench -- --only scaling [--scale fix,meshes,4]
//   npm run bench -- FOLDER [--against CHECKOUT]
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { loadRig } from '../../main/files/load-rig.js';
import { messageOf } from '../../shared/errors.js';
import { CLI, scratchFolder } from '../fixtures/cli.js';
import { benchBind } from './bind.js';
import { benchBrowser } from './browser.js';
import { benchCheck, benchDressed } from './check.js';
import { benchCurves } from './curves.js';
import { benchFolder } from './folder.js';
import { benchFrames } from './frames.js';
import { benchLarge } from './large.js';
import { type Goal, runNode, type Subject } from './measure.js';
import { benchMorphs } from './morphs.js';
import { benchProject } from './project.js';
import { benchRetarget } from './retarget.js';
import { buildRig, STANDARD } from './rig.js';
import { benchScaling } from './scaling.js';

const ON_ANY_MODEL = { frames: benchFrames, check: benchCheck, browser: benchBrowser };
const ON_THEIR_OWN = {
  scaling: (folder: string) => benchScaling(folder, values.scale?.split(',')),
  dressed: benchDressed,
  large: benchLarge,
  bind: benchBind,
  curves: benchCurves,
  retarget: benchRetarget,
  project: benchProject,
  morphs: benchMorphs,
};
const ON_A_FOLDER = { folder: benchFolder };
const PARTS = Object.keys({ ...ON_ANY_MODEL, ...ON_A_FOLDER, ...ON_THEIR_OWN });

const CORPUS = resolve(import.meta.dirname, '../../../shared/corpus');
/** Real characters, each with its goal for the whole `check`. */
const CHARACTERS: [string, Goal][] = [
  ['gltf/KayKitKnight/Knight.glb', { least: 2 }],
  ['gltf/Mannequiny/mannequiny.glb', null],
];

const { values, positionals: files } = parseArgs({
  options: { only: { type: 'string' }, against: { type: 'string' }, scale: { type: 'string' } },
  allowPositionals: true,
});
const chosen = values.only?.split(',') ?? PARTS;
if (chosen.some((part) => !PARTS.includes(part))) throw new Error(`--only takes some of ${PARTS.join(', ')}.`);
const folder = scratchFolder((cleanUp) => process.on('exit', cleanUp));
/** npm runs scripts from the package's folder. */
const fromCaller = (path: string) => resolve(process.env.INIT_CWD ?? '.', path);

async function runParts(parts, ...inputs) {
  for (const [name, part] of Object.entries(parts)) {
    try {
      if (chosen.includes(name)) await part(...inputs);
    } catch (error) {
      // A peer may not read a user's file, and the other parts can still run.
      console.log(`FAIL ${name}: ${messageOf(error)}`);
      process.exitCode = 1;
    }
  }
}

async function runOnFile(file: string, checkGoal: Goal) {
  runNode(CLI, 'convert', file, '--out', glb);
  const { asset } = await loadRig(glb);
  const needsDecoder = asset.json.extensionsUsed?.some((name) => /draco|meshopt|basisu/.test(name));
  await runParts(ON_ANY_MODEL, { file, glb, isGenerated: false, needsDecoder, checkGoal } satisfies Subject, folder);
}

console.log(`Node ${process.versions.node}, ${availableParallelism()} cores, ${cpus()[0].model}, ${process.arch}`);
const glb = join(folder, 'model.glb');
if (files.length === 0) {
  const { vertices, joints, keys } = STANDARD;
  console.log(
    `\nGenerated rig: ${vertices} vertices, 4 influences, ${joints} joints, ${joints * 3} tracks of ${keys} keys`,
  );
  writeFileSync(glb, buildRig(STANDARD));
  await runParts(
    ON_ANY_MODEL,
    { file: glb, glb, isGenerated: true, checkGoal: { least: 4 } } satisfies Subject,
    folder,
  );
  for (const [name, checkGoal] of CHARACTERS) {
    const file = join(CORPUS, name);
    console.log(`\n${name}${existsSync(file) ? '' : ' is skipped: the corpus is not beside the checkout.'}`);
    if (existsSync(file)) await runOnFile(file, checkGoal);
  }
  console.log();
  await runParts(ON_THEIR_OWN, folder);
}
for (const name of files) {
  console.log(`\n${name}`);
  const file = fromCaller(name);
  if (statSync(file).isDirectory())
    await runParts(ON_A_FOLDER, file, folder, values.against && fromCaller(values.against));
  else await runOnFile(file, null);
}
