import { parentPort } from 'node:worker_threads';
import { helpSweep } from '../../shared/analysis/sweep/workers.js';
import { runValidator } from '../../shared/analysis/validator/run.js';
import type { SweepTask } from './sweep-workers.js';

parentPort?.on('message', async (task: SweepTask) => {
  if ('sweep' in task) helpSweep(task.sweep);
  else parentPort?.postMessage(await runValidator(task.input));
});
