// The whole `rigscope check` process: against three.js's skinning alone, and against itself without poke-through.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { framesOf } from '../../shared/analysis/sweep/frames.js';
import { CLI } from '../fixtures/cli.js';
import { bestOf, figure, milliseconds, report, runNode, type Subject } from './measure.js';
import { rigscopePlayer, threePlayer } from './players.js';
import { buildRig, STANDARD } from './rig.js';

export async function benchCheck({ file, glb, checkGoal }: Subject) {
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
  report('whole check, times three.js’s skinning alone', (frame * frames) / ours, checkGoal, detail);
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
