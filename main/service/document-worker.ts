// One document's thread. It runs jobs one at a time, in the order asked.
import { type MessagePort, parentPort } from 'node:worker_threads';
import { InputError, messageOf } from '../../shared/errors.js';
import { type JobContext, type JobReply, type JobRequest, jobs } from './jobs.js';

const port = parentPort as MessagePort;
const context = { clipFiles: new Map() as JobContext['clipFiles'] } as JobContext;
const reply = (message: JobReply, transfer: ArrayBuffer[] = []): void => port.postMessage(message, transfer);

async function run({ id, name, input }: JobRequest): Promise<void> {
  context.progress = (stage, share) => reply({ id, type: 'progress', stage, share });
  try {
    const output: unknown = await jobs[name](context, input as never);
    reply({ id, type: 'done', output }, output instanceof Uint8Array ? [output.buffer as ArrayBuffer] : []);
  } catch (error) {
    reply({ id, type: 'failed', message: messageOf(error), isInputError: error instanceof InputError });
  }
}

let queue = Promise.resolve();
port.on('message', (request: JobRequest) => {
  queue = queue.then(() => run(request));
});
