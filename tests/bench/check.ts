// The whole `rigscope check` process: against three.js's skinning alone, and against itself on larger rigs.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { framesOf } from '../../shared/analysis/sweep/frames.js';
import { CLI } from '../fixtures/cli.js';
import { bestOf, figure, milliseconds, report, runNode, type Subject } from './measure.js';
import { rigscopePlayer, threePlayer } from './players.js';
import { buildRig, STANDARD } from './rig.js';

export async function benchCheck({ file, glb, isGenerated }: Subject) {
  const bytes = readFileSync(glb);
  const frames = framesOf((await rigscopePlayer(bytes)).rig.clips).length;
  if (frames === 0) return;
  const three = await threePlayer(bytes);
  three.pose();
  const runs = [];
  const [ours, frame] = bestOf(
    5,
    () => runs[runs.push(runNode(CLI, 'check', file)) - 1].wall,
    () => bestOf(10, milliseconds(three.skin))[0],
  );
  const cpu = Math.min(...runs.map((run) => run.cpu));
  const detail = `${figure(ours)} ms by the clock, ${figure(cpu)} of CPU, and ${figure(frame * frames)} ms for ${frames} frames`;
  report(
    'whole check, times three.js’s skinning alone',
    (frame * frames) / ours,
    isGenerated ? { least: 3 } : null,
    detail,
  );
}

export function benchScaling(folder: string) {
  const measure = (size, rounds: number) => {
    const file = join(folder, 'scaled.glb');
    writeFileSync(file, buildRig(size));
    const runs = Array.from({ length: rounds }, () => runNode(CLI, 'check', file));
    return { cpu: Math.min(...runs.map((run) => run.cpu)), memory: Math.max(...runs.map((run) => run.memory)) };
  };
  const base = measure(STANDARD, 3);
  for (const what of ['vertices', 'joints', 'keys']) {
    const { cpu, memory } = measure({ ...STANDARD, [what]: STANDARD[what] * 10 }, 2);
    report(
      `check at 10× the ${what}, time`,
      cpu / base.cpu,
      { most: 12 },
      `${figure(cpu)} and ${figure(base.cpu)} ms of CPU`,
    );
    report(
      `check at 10× the ${what}, memory`,
      memory / base.memory,
      { most: 12 },
      `${figure(memory)} and ${figure(base.memory)} MB`,
    );
    if (what === 'vertices') report('check at a million vertices, peak MB', memory, { most: 1000 }, 'all threads');
  }
}

export function benchDressed(folder: string) {
  const [file, config, out] = ['dressed.glb', 'without.json', 'findings.json'].map((name) => join(folder, name));
  writeFileSync(file, buildRig({ ...STANDARD, dressed: true }));
  writeFileSync(config, JSON.stringify({ version: 1, severities: { 'poke-through': 'off' } }));
  const runs = [[], []];
  const contestants = [['--config', config], []].map((options, at) => () => {
    runs[at].push(runNode(CLI, 'check', file, '--format', 'json', '--out', out, ...options));
    return runs[at].at(-1).cpu;
  });
  const [without, all] = bestOf(3, ...contestants);
  const { findings } = JSON.parse(readFileSync(out, 'utf8')).files[0];
  if (!findings.some(({ rule, severity }) => rule === 'poke-through' && severity === 'warning'))
    throw new Error('Nothing shows through the suit, so the rule has too little to do.');
  const [quick, slow] = runs.map((own) => figure(Math.min(...own.map(({ wall }) => wall))));
  const detail = `${figure(all)} and ${figure(without)} ms of CPU; ${slow} and ${quick} by the clock`;
  report('check of a dressed rig, times that without poke-through', all / without, { most: 2 }, detail);
}
