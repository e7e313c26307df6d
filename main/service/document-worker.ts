// One document's thread. To add a job, write a function of (context, input) and list it in `jobs`; a route then calls
// `document.run('name', input)` with its types checked.

import { extractMaterials } from '../../shared/asset/materials.js';
import { outsideImageNotes, outsidePathsOf, withoutOutsideImages } from '../../shared/asset/outside-images.js';
import { InputError } from '../../shared/errors.js';
import { masterOverlayOf } from '../../shared/inspect/master-overlay.js';
import { pack } from '../../shared/io/packet.js';
import { serveJobs } from '../workers/job-runner.js';
import { check, compare, covers, fitsAsPiece, packDocument, pokes, worst } from './background-jobs.js';
import { save, setEdits } from './edit-jobs.js';
import { correct, nameCorrections } from './humanoid-jobs.js';
import { clipSourcesOf, type JobContext, revisionOf } from './job-context.js';
import { leaveOut, load, readAdded, splitUpload } from './load-jobs.js';
import type { DocumentInfo, Model } from './protocol.js';

async function model(
  context: JobContext,
  { info, known, forFile }: { info: DocumentInfo; known?: string; forFile: boolean },
): Promise<Uint8Array<ArrayBuffer>> {
  const { opened, clipSources } = revisionOf(context);
  const { asset, rig } = opened;
  const clipKeys = clipSources.map(({ key }) => key);
  const document = { ...info, revision: context.revision };
  const [shown, notices] = forFile ? [withoutOutsideImages(asset), outsideImageNotes(asset)] : [asset, []];
  // No edit touches a material, but pieces bring their own.
  const worn = context.steps.flatMap(({ edit }) =>
    edit.type === 'dress' || edit.type === 'remove-piece' ? edit.number : [],
  );
  const materialsKey = [info.generation, ...worn].join('-');
  const materials = known === materialsKey ? new Uint8Array() : await extractMaterials(shown, notices);
  return pack({
    document,
    rig,
    clipKeys,
    materials,
    materialsKey,
    outsideImages: outsidePathsOf(shown),
    master: context.project.master && masterOverlayOf(opened, context.project.master),
  } satisfies Model);
}

/** The file that a retargeted clip came from. Its `clipKeys` are those that its clips have on the character. */
async function clipSource(
  context: JobContext,
  { info, clipKey }: { info: DocumentInfo; clipKey?: string },
): Promise<Uint8Array<ArrayBuffer>> {
  const attachedBy = revisionOf(context).clipSources.find(({ key }) => key === clipKey)?.attachedBy ?? 0;
  const { file, clips = [], source } = context.clipFiles.get(attachedBy) ?? {};
  if (!file || !source) throw new InputError('That clip was not retargeted, so it has no source to show.');
  return pack({
    document: info,
    rig: source.rig,
    clipKeys: clipSourcesOf(attachedBy, file, clips).map(({ key }) => key),
    // Without outside images, so that no saved picture holds them unasked.
    materials: await extractMaterials(withoutOutsideImages(source.asset), []),
    materialsKey: `${info.generation} source ${attachedBy}`,
    outsideImages: [],
  } satisfies Model);
}

const jobs = {
  load,
  readAdded,
  leaveOut,
  fitsAsPiece,
  model,
  clipSource,
  splitUpload,
  setEdits,
  nameCorrections,
  correct,
  save,
  packDocument,
  check,
  worst,
  covers,
  pokes,
  compare,
};
export type DocumentJobs = typeof jobs;

const empty: Partial<JobContext> = { clipFiles: new Map(), pieceFiles: new Map(), steps: [] };
serveJobs(jobs, empty as JobContext);
