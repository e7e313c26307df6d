import { parentPort } from 'node:worker_threads';
import { helpSweep } from '../../shared/checks/helpers.js';
import { runValidator } from '../../shared/checks/validator.js';
import type { HelperTask } from './helper-threads.js';

parentPort?.on('message', async (task: HelperTask) => {
  if ('sweep' in task) helpSweep(task.sweep);
  else parentPort?.postMessage(await runValidator(task.input));
});
