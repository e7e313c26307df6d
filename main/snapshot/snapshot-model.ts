import { PNG } from 'pngjs';
import { applyWaivers } from '../../shared/config/waivers.js';
import { InputError, messageOf } from '../../shared/errors.js';
import { type Camera, comparePictures, type Picture } from '../../shared/picture.js';
import type { FileHash } from '../../shared/report/sections.js';
import { reportedTarget, type TargetProfile } from '../../shared/skin/targets/profile.js';
import { comparePerceptually } from '../../shared/snapshot/compare-pictures.js';
import {
  clipIndexOf,
  MANIFEST_VERSION,
  type Manifest,
  type PlannedPicture,
  planPictures,
} from '../../shared/snapshot/manifest.js';
import {
  comparePoses,
  IncompleteError,
  POSE_DATA_VERSION,
  type PoseData,
  type PoseDifference,
  recordPoses,
} from '../../shared/snapshot/pose-data.js';
import type { ComparedPicture, SnapshotResult } from '../../shared/snapshot/result.js';
import { reasonFor } from '../batch/check-file.js';
import type { Model } from '../batch/check-models.js';
import { ruleOptionsOf, waiverFileOf } from '../files/find-config.js';
import { type HashedFile, loadHashed } from '../files/load-rig.js';
import { sha256Of } from '../files/model-file.js';
import { type BatchViewport, bytesOf, type HeadlessViewport } from '../headless/headless-viewport.js';
import { BrokenApproval, type ReviewPictures, SnapshotStore } from './store.js';

export interface SnapshotJob extends Model {
  readonly target: TargetProfile | null;
}

export interface SnapshotSettings {
  readonly dir: string;
  readonly anims: readonly string[];
  /** The path of the config that was asked for. */
  readonly config?: string;
  readonly update?: boolean;
  /** With `update`: choose poses and cameras anew. */
  readonly reframe?: boolean;
  readonly browser: BatchViewport;
  /** Called with the model still open, for a report to take what it needs. */
  readonly onShow?: (shown: ShownModel) => Promise<void>;
}

interface SnapshotContext {
  readonly job: SnapshotJob;
  readonly settings: SnapshotSettings;
  readonly store: SnapshotStore;
  readonly manifest: Manifest | null;
  readonly opened: HashedFile;
  readonly viewport: HeadlessViewport;
}

export interface ShownModel extends Pick<SnapshotContext, 'job' | 'opened' | 'viewport'> {
  readonly result: SnapshotResult;
  /** By picture's name. */
  readonly reviews: ReadonlyMap<string, ReviewPictures>;
}

interface Drawn extends PlannedPicture {
  readonly camera: Camera;
  readonly png: Buffer;
  readonly pixels: Picture;
}

interface Comparison extends Pick<SnapshotResult, 'differences' | 'pictures' | 'notes'> {
  readonly reviews: ReadonlyMap<string, ReviewPictures>;
  /** Whether approving again would store nothing new. */
  readonly current: boolean;
}

/** Rejects only when there is no browser: whatever else stops one model is that model's result. */
export async function snapshotModel(job: SnapshotJob, settings: SnapshotSettings): Promise<SnapshotResult> {
  const { file, target } = job;
  const store = new SnapshotStore(settings.dir, file, target?.id ?? 'authored');
  const failure = (cause: unknown): SnapshotResult => {
    const error =
      cause instanceof InputError
        ? reasonFor(file, cause)
        : `Rigscope stopped on it (${messageOf(cause).split('\n')[0]}).`;
    return {
      file,
      status: cause instanceof IncompleteError ? 'incomplete' : 'error',
      error,
      folder: store.folder,
      differences: [],
      pictures: [],
      notes: [],
    };
  };
  let manifest: Manifest | null;
  let opened: HashedFile;
  try {
    manifest = await store.readManifest();
    opened = await loadHashed(file, settings.anims, { config: settings.config, requirements: false });
    // Its approval would hold nothing, and so could never fail.
    if (opened.rig.nodes.count === 0)
      throw new InputError('It has no mesh or skeleton. For a clip, name its character and add --anim.');
  } catch (error) {
    return failure(error);
  }
  await settings.browser.start();
  return settings.browser
    .show(
      [file],
      settings.anims,
      (viewport) =>
        // A fault in the stored files is no reason to restart the browser.
        compareOrApprove({ job, settings, store, manifest, opened, viewport }).catch((error: unknown) =>
          error instanceof InputError ? failure(error) : Promise.reject(error),
        ),
      { config: settings.config },
    )
    .catch(failure);
}

async function compareOrApprove(context: SnapshotContext): Promise<SnapshotResult> {
  const { job, settings, store, manifest, opened, viewport } = context;
  const { update, reframe } = settings;
  const plan = planPictures(opened.rig, reframe ? [] : manifest?.pictures);
  const drawn = await drawPlan(context, plan);
  let comparison: Comparison | null = null;
  try {
    // Read even where it is not compared, so that a later release's is refused and not replaced.
    const poses = manifest && (await store.readPoses());
    if (manifest && poses && !reframe) comparison = await compare(context, manifest, poses, drawn);
  } catch (error) {
    if (!(update && error instanceof BrokenApproval)) throw error;
  }
  const { differences = [], pictures = [] } = comparison ?? {};
  const reviews = comparison?.reviews ?? new Map(drawn.map(({ name, png }) => [name, { actual: png }]));
  const changed = differences.length > 0 || pictures.some(({ differs }) => differs);
  const incomplete = differences.some(({ kind }) => kind === 'incomplete');
  const compared = !comparison ? 'unapproved' : incomplete ? 'incomplete' : changed ? 'changed' : 'same';
  const status = update && !comparison?.current ? 'approved' : compared;

  await store.clearReview([...plan, ...(manifest?.pictures ?? [])].map(({ name }) => name));
  if (status === 'approved') await approve(context, drawn);
  const failed = status !== 'approved' && status !== 'same';
  if (failed) for (const [name, review] of reviews) await store.writeReview(name, review);

  const blank = drawn.length > 0 && drawn.every(({ pixels }) => comparePictures(pixels, pixels).modelPixels === 0);
  const result: SnapshotResult = {
    file: job.file,
    status,
    target: reportedTarget(job.target, opened.rig),
    folder: store.folder,
    review: failed && reviews.size > 0 ? store.reviewFolder : undefined,
    differences,
    pictures,
    notes: [
      ...opened.rig.notices,
      ...(comparison?.notes ?? []),
      ...(blank ? ['The pictures show nothing. If the model has moved, use --update --reframe.'] : []),
    ],
  };
  await settings.onShow?.({ viewport, opened, job, result, reviews });
  return result;
}

async function drawPlan({ viewport, opened, job }: SnapshotContext, plan: readonly PlannedPicture[]): Promise<Drawn[]> {
  const drawn: Drawn[] = [];
  for (const planned of plan) {
    const columns = [{ clip: clipIndexOf(opened.rig, planned), method: 'file', target: job.target } as const];
    // Text and grid lines are what differs most between machines, and they say nothing of the model.
    const { url, camera } = await viewport.call('drawPicture', { ...planned, columns, bare: true });
    const png = bytesOf(url);
    drawn.push({ ...planned, camera, png, pixels: PNG.sync.read(png) });
  }
  return drawn;
}

async function approve({ job, store, manifest, opened }: SnapshotContext, drawn: readonly Drawn[]): Promise<void> {
  const pictures = drawn.map(({ png, pixels: _, ...picture }) => ({ ...picture, sha256: sha256Of(png) }));
  await store.approve(
    manifest,
    { version: MANIFEST_VERSION, sources: [...opened.hashes], pictures },
    await recordPoses(opened, { ...ruleOptionsOf(job.config), target: job.target }),
    drawn.map(({ png }) => png),
  );
}

const OUTDATED =
  'The approval is of version 1, which holds no sockets, humanoid table or keys between frames. --update adds them.';

async function compare(
  { job, store, opened }: SnapshotContext,
  manifest: Manifest,
  poses: PoseData,
  drawn: readonly Drawn[],
): Promise<Comparison> {
  const hashesOf = (sources: readonly FileHash[]): string => sources.map(({ sha256 }) => sha256).join();
  const sameFiles = hashesOf(manifest.sources) === hashesOf(opened.hashes);
  const isOutdated = poses.version < POSE_DATA_VERSION;
  const notes: string[] = [];
  if (isOutdated && !sameFiles) notes.push(OUTDATED);
  const found = await comparePoses(poses, opened, { ...ruleOptionsOf(job.config), target: job.target });
  // In the very files that were approved, what an earlier release did not look at, or did not know for an error, is not new.
  const all = found.filter(({ kind, finding }) => {
    const isExcused = isOutdated && sameFiles && (kind === 'incomplete' || kind === 'error');
    if (isExcused && finding)
      notes.push(`The approved files have an error that the approval does not list: ${finding.message}`);
    return !isExcused;
  });
  const differences = all.filter((difference) => {
    const reason = reasonToWaive(job, difference);
    if (reason !== undefined) notes.push(`Waived: ${difference.message} Reason: ${reason}`);
    return reason === undefined;
  });

  const pictures: ComparedPicture[] = [];
  const reviews = new Map<string, ReviewPictures>();
  let drift = false;
  for (const approved of manifest.pictures) {
    const { name, label } = approved;
    const actual = drawn.find((picture) => picture.name === name && clipIndexOf(opened.rig, approved) !== -1);
    // Its clip or its mesh is gone, which the pose data tells.
    if (!actual) continue;
    const expected = await store.readPicture(approved);
    const { marked, differs, ...counts } = comparePerceptually(expected.picture, actual.pixels);
    // Files identical to the approved ones have not changed, so any difference is the renderer's.
    const byRenderer = differs && sameFiles && expected.intact && all.length === 0;
    drift ||= byRenderer;
    pictures.push({ name, label, ...counts, differs: differs && !byRenderer });
    const difference = PNG.sync.write({ ...marked, data: Buffer.from(marked.data) } as PNG, { filterType: 1 });
    reviews.set(name, { expected: expected.png, actual: actual.png, difference });
  }
  if (drift)
    notes.push('The files are as approved, but this renderer draws them differently. --update renews the pictures.');
  const current = sameFiles && !isOutdated && !drift && all.length === 0 && !pictures.some(({ differs }) => differs);
  return { differences, pictures, notes, reviews, current };
}

function reasonToWaive({ file, path, config }: SnapshotJob, { finding }: PoseDifference): string | undefined {
  if (!finding || path === null) return undefined;
  const { waived } = applyWaivers({ findings: [finding], skipped: [] }, config.waivers, waiverFileOf(path, file));
  return waived.at(0)?.waiver.reason;
}
