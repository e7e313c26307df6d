// `packDocument` runs in the document's worker. Background jobs take its packet to a worker of their own, so that
// the document can be edited and fetched meanwhile.

import { availableParallelism } from 'node:os';
import { createAnalysis } from '../../shared/analysis/analysis.js';
import { budgetUsesOf } from '../../shared/analysis/costs.js';
import type { RuleId } from '../../shared/checks/catalogue.js';
import type { Finding } from '../../shared/checks/finding.js';
import type { Config } from '../../shared/config/config.js';
import { InputError } from '../../shared/errors.js';
import { pack, unpack } from '../../shared/io/packet.js';
import { withoutOtherParts } from '../../shared/rig/levels.js';
import type { OpenedFile } from '../../shared/rig/rig.js';
import { withoutMeshes } from '../../shared/rig/shown-meshes.js';
import type { TargetProfile } from '../../shared/skin/targets/profile.js';
import type { Method } from '../../shared/skin/view.js';
import type { CheckOutcome } from '../batch/check-file.js';
import type { RuleOptions } from '../files/find-config.js';
import { requirementsOf } from '../files/project-files.js';
import type {
  CheckResponse,
  CompareResponse,
  CoversResponse,
  PokesResponse,
  Revisioned,
  WorstFrameResponse,
} from './background-protocol.js';
import { type JobContext, type Project, revisionOf } from './job-context.js';

type RevisionInfo = Pick<CheckResponse, 'revision' | 'hashes' | 'edits'>;

interface PackedDocument extends RevisionInfo {
  readonly opened: OpenedFile;
  readonly project: Pick<Project, 'master' | 'unboundClips' | 'fault'>;
}

/** One core is left to playback. */
const CHECK_THREADS = Math.max(1, Math.min(8, availableParallelism() - 1));

export function packDocument(context: JobContext): Uint8Array<ArrayBuffer> {
  const { revision, steps } = context;
  const hashes = [
    ...context.hashes,
    ...steps.flatMap(
      ({ edit }) => (context.clipFiles.get(edit.number) ?? context.pieceFiles.get(edit.number))?.hashes ?? [],
    ),
  ];
  const edits = steps.filter(({ edit }) => !('source' in edit)).length;
  const { master, unboundClips, fault } = context.project;
  const { opened, clipSources } = revisionOf(context);
  // A file that fits nothing of the bare model may fit a piece.
  const bound = new Set(clipSources.flatMap(({ file, attachedBy }) => (attachedBy < 0 ? file.name : [])));
  const project = { master, unboundClips: unboundClips.filter(({ name }) => !bound.has(name)), fault };
  return pack({ opened, project, revision, hashes, edits } satisfies PackedDocument);
}

/** Runs in the worker of the character that the packed file was dropped on. */
export async function fitsAsPiece(context: JobContext, packet: Uint8Array): Promise<boolean> {
  const { isPieceFor } = await import('../../shared/io/dress/is-piece.js');
  return isPieceFor(context.loaded.opened, unpack<PackedDocument>(packet).opened);
}

/** What `check` sends as each rule finishes. The outcome has that rule's findings alone. */
export interface RuleOutcome extends Revisioned {
  readonly rule: RuleId;
  readonly outcome: CheckOutcome;
}

export async function check(
  context: JobContext,
  { packet, rules, off, config }: { packet: Uint8Array; rules: RuleOptions; off: readonly number[]; config: Config },
): Promise<RevisionInfo & Pick<CheckResponse, 'budgets'> & { outcome: CheckOutcome }> {
  const { checkOpened } = await import('../batch/check-file.js');
  const { opened, project, ...revisionInfo } = unpack<PackedDocument>(packet);
  if (project.fault) throw new InputError(project.fault);
  const shown = { ...opened, rig: withoutMeshes(opened.rig, off), requirements: requirementsOf(config, project) };
  const onProgress = (fraction: number, stage: string): void => context.progress(stage, fraction);
  const clipNames = shown.rig.clips.map(({ name }) => name);
  const onRule = (rule: RuleId, findings: readonly Finding[]): void => {
    const outcome = { result: { findings, skipped: [], incomplete: false }, clipNames };
    context.sendPart({ revision: revisionInfo.revision, rule, outcome } satisfies RuleOutcome);
  };
  const outcome = await checkOpened(shown, { ...rules, partial: true, threads: CHECK_THREADS, onProgress, onRule });
  return { ...revisionInfo, outcome, budgets: budgetUsesOf(shown, config.budgets) };
}

export async function worst(
  context: JobContext,
  {
    packet,
    target,
    method,
    off,
  }: { packet: Uint8Array; target: TargetProfile; method: Method; off: readonly number[] },
): Promise<WorstFrameResponse> {
  const { clipsToSearch, findWorstDifference } = await import('../../shared/analysis/target-difference.js');
  const { opened, revision } = unpack<PackedDocument>(packet);
  const onProgress = (fraction: number): void => context.progress('Looking for the worst frame', fraction);
  return {
    revision,
    worst: findWorstDifference(
      createAnalysis({ ...opened, rig: withoutOtherParts(withoutMeshes(opened.rig, off)) }, { target }, onProgress),
      clipsToSearch(opened.rig),
      method,
    ),
  };
}

export async function covers(
  _context: JobContext,
  { packet, off }: { packet: Uint8Array; off: readonly number[] },
): Promise<Uint8Array<ArrayBuffer>> {
  const { coversOf } = await import('../../shared/analysis/cover/cover.js');
  const { opened, revision } = unpack<PackedDocument>(packet);
  const analysis = createAnalysis({ ...opened, rig: withoutMeshes(opened.rig, off) });
  return pack({ revision, covers: [...coversOf(analysis).values()] } satisfies CoversResponse);
}

export async function pokes(
  _context: JobContext,
  input: { packet: Uint8Array; rules: RuleOptions; off: readonly number[]; clip: number },
): Promise<PokesResponse> {
  const { findPokeSpans } = await import('../../shared/analysis/cover/poke-spans.js');
  const { rangeOfMotionClip } = await import('../../shared/humanoid/range-of-motion.js');
  const { opened, revision } = unpack<PackedDocument>(input.packet);
  const analysis = createAnalysis({ ...opened, rig: withoutMeshes(opened.rig, input.off) }, input.rules);
  const clip = analysis.rig.clips[input.clip] ?? rangeOfMotionClip(analysis.rig);
  return { revision, spans: clip ? findPokeSpans(analysis, clip) : [] };
}

export async function compare(
  context: JobContext,
  input: { old: Uint8Array; packet: Uint8Array; rules: RuleOptions },
): Promise<Uint8Array<ArrayBuffer>> {
  const { diffFiles } = await import('../../shared/diff/diff-files.js');
  const { opened, revision } = unpack<PackedDocument>(input.packet);
  const onProgress = (fraction: number, stage: string): void => context.progress(stage, fraction);
  const old = unpack<PackedDocument>(input.old);
  const outcome = await diffFiles(old.opened, opened, { ...input.rules, onProgress });
  return pack({ ...outcome, revision, oldHashes: old.hashes } satisfies CompareResponse);
}
