// Whole processes, against themselves on larger rigs.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '../fixtures/cli.js';
import { figure, report, runNode } from './measure.js';
import { buildRig, STANDARD } from './rig.js';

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
