import { parentPort } from 'node:worker_threads';
import { type CheckJob, checkFile } from './check-file.js';

parentPort?.on('message', async (job: CheckJob) => parentPort?.postMessage(await checkFile(job)));
