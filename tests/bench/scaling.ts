// Each command's whole process, against itself on ten times the vertices, joints, morphs, clips, keys, meshes or files.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '../fixtures/cli.js';
import { figure, report, runNode } from './measure.js';
import { buildRig, type RigSize, STANDARD } from './rig.js';

interface Size extends RigSize {
  /** Copies of the rig, in one folder. */
  readonly files?: number;
}

const GROWTH = 10;
const GOAL = { most: 12 };

/** A run on this is all start-up. */
const SMALLEST: Size = { vertices: 500, joints: 20, keys: 26 };

/** Each is as large as a run of about five minutes allows, and the rest of the rig is kept small. */
const DIMENSIONS: Record<string, (scale: number) => Size> = {
  vertices: (scale) => ({ vertices: 25_000 * scale, joints: 50, keys: 26 }),
  joints: (scale) => ({ vertices: 5000, joints: 400 * scale, keys: 26 }),
  morphs: (scale) => ({ ...SMALLEST, vertices: 5000, morphs: 1000 * scale }),
  clips: (scale) => ({ ...SMALLEST, vertices: 2000, clips: 60 * scale }),
  keys: (scale) => ({ ...SMALLEST, vertices: 2000, keys: 3000 * scale }),
  // Each brings its own vertices and skin.
  meshes: (scale) => ({ ...SMALLEST, vertices: 10_000 * scale, meshes: 100 * scale }),
  files: (scale) => ({ ...SMALLEST, files: 4 * scale }),
};

/** Writes the model, or the folder of them. */
function write(folder: string, name: string, size: Size): string {
  const path = join(folder, size.files ? name : `${name}.glb`);
  if (size.files) mkdirSync(path);
  else writeFileSync(path, buildRig(size));
  for (let file = 0; file < (size.files ?? 0); file++) write(path, `${file}`, { ...size, files: 0 });
  return path;
}

/** Runs a command with a JSON report, and fails unless `hasWorked` holds of that. */
function runReporting(folder: string, args: string[], hasWorked: (report) => boolean) {
  const out = join(folder, 'report.json');
  const run = runNode(CLI, ...args, '--format', 'json', '--out', out);
  if (!hasWorked(JSON.parse(readFileSync(out, 'utf8')))) throw new Error(`${args[0]} had too little to do.`);
  return run;
}

/** Runs a command that writes a model, and fails unless that differs from what it read. */
function runWriting(folder: string, command: string, model: string, ...options: string[]) {
  const out = join(folder, 'out.glb');
  const run = runNode(CLI, command, model, '--out', out, ...options);
  if (readFileSync(out).equals(readFileSync(model))) throw new Error(`${command} changed nothing.`);
  return run;
}

const COMMANDS: Record<string, (folder: string, size: Size) => ReturnType<typeof runNode>> = {
  check: (folder, size) =>
    runReporting(folder, ['check', write(folder, 'flawed', { ...size, flawed: true })], ({ files }) =>
      files.every(({ findings }) => findings.some(({ rule }) => rule === 'weight-sum')),
    ),
  diff: (folder, size) =>
    runReporting(
      folder,
      ['diff', write(folder, 'sound', size), write(folder, 'flawed', { ...size, flawed: true })],
      ({ differs }) => differs,
    ),
  // Unasked, it mends every mesh's weights. A pop is mended only on request.
  fix: (folder, size) =>
    runWriting(
      folder,
      'fix',
      write(folder, 'flawed', { ...size, flawed: true }),
      ...(size.clips ? ['--rule', 'pop'] : []),
    ),
  bind: (folder, size) => runWriting(folder, 'bind', write(folder, 'bare', { ...size, bare: true })),
  snapshot(folder, size) {
    const args = ['snapshot', write(folder, 'sound', size), '--dir', join(folder, 'approvals')];
    runNode(CLI, ...args, '--update');
    return runReporting(folder, args, ({ files }) => files.every(({ status }) => status === 'same'));
  },
};

/** The dimensions that only some commands are run on. */
const ONLY_FOR = { keys: ['check'], files: ['check', 'snapshot'] };

/**
 * `choices` name commands and dimensions. Where there is none of either kind, all of that kind are run. A number among
 * them makes every rig that many times as large, so that start-up hides less of the growth.
 */
export function benchScaling(scratch: string, choices: readonly string[] = []) {
  const base = Number(choices.find(Number) ?? 1);
  const names = choices.filter((choice) => !Number(choice));
  const known = Object.keys({ ...COMMANDS, ...DIMENSIONS });
  if (names.some((name) => !known.includes(name)))
    throw new Error(`--scale takes some of ${known.join(', ')}, and a number.`);
  const [commands, dimensions] = [COMMANDS, DIMENSIONS].map((table) => {
    const named = names.filter((name) => name in table);
    return named.length > 0 ? named : Object.keys(table);
  });
  const folder = join(scratch, 'scaling');
  const emptied = () => {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    return folder;
  };
  for (const command of commands) {
    const startUp = COMMANDS[command](emptied(), SMALLEST);
    for (const dimension of dimensions.filter((name) => ONLY_FOR[name]?.includes(command) ?? true)) {
      const [small, large] = [base, base * GROWTH].map((scale) =>
        COMMANDS[command](emptied(), DIMENSIONS[dimension](scale)),
      );
      const compare = (what: string, key: keyof typeof small, unit: string) => {
        const [least, from, to] = [startUp, small, large].map((run) => figure(run[key]));
        const detail = `${to} and ${from} ${unit}, of which start-up takes ${least}`;
        report(`${command} at ${GROWTH}× the ${dimension}, ${what}`, large[key] / small[key], GOAL, detail);
      };
      const aside = command === 'snapshot' ? ' without the browser' : '';
      compare(`time${aside}`, 'cpu', 'ms of CPU');
      compare(`memory${aside}`, 'memory', 'MB');
      if (aside) compare('time with the browser', 'wall', 'ms by the clock');
    }
  }
  if (commands.includes('check') && dimensions.includes('vertices')) {
    const { memory } = runNode(CLI, 'check', write(emptied(), 'million', { ...STANDARD, vertices: 1_000_000 }));
    report('check at a million vertices, peak MB', memory, { most: 1000 }, 'all threads');
  }
}
