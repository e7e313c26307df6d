import { parentPort } from 'node:worker_threads';
import { helpSweep } from '../../shared/analysis/sweep/workers.js';
import { runValidator } from '../../shared/analysis/validator/run.js';
import { receiveClip } from './shared-clips.js';
import type { SweepTask } from './sweep-workers.js';

parentPort?.on('message', async (task: SweepTask) => {
  if ('input' in task) return parentPort?.postMessage(await runValidator(task.input));
  for (const clip of task.clips) receiveClip(clip);
  helpSweep(task.sweep);
});
