// Everything that a document's worker can do. To add a job, write a function of (context, input) and list it in
// `jobs`; a route then calls `document.run('name', input)` with its types checked.
import { extractMaterials } from '../../shared/formats/gltf/materials.js';
import type { OpenedFile } from '../../shared/formats/open.js';
import { pack } from '../../shared/packet.js';
import { attach, load } from './load-jobs.js';
import type { DocumentInfo, Model } from './protocol.js';

export interface JobContext {
  /** The document's Asset and Rig, which stay in the worker between jobs. `load` sets them first. */
  opened: OpenedFile;
  /** `share` runs from 0 to 1. */
  progress(stage: string, share: number): void;
}

function model({ opened }: JobContext, document: DocumentInfo): Uint8Array<ArrayBuffer> {
  return pack({ document, rig: opened.rig, materials: extractMaterials(opened.asset) } satisfies Model);
}

/** A job that returns a bare Uint8Array gives up its buffer, which crosses threads without a copy. */
export const jobs = { load, attach, model };

export type JobName = keyof typeof jobs;
export type JobInput<Name extends JobName> = Parameters<(typeof jobs)[Name]>[1];
export type JobOutput<Name extends JobName> = Awaited<ReturnType<(typeof jobs)[Name]>>;

export interface JobRequest {
  readonly id: number;
  readonly name: JobName;
  readonly input: unknown;
}

export type JobReply = { readonly id: number } & (
  | { readonly type: 'progress'; readonly stage: string; readonly share: number }
  | { readonly type: 'done'; readonly output: unknown }
  | { readonly type: 'failed'; readonly message: string; readonly isInputError: boolean }
);
