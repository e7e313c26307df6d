// Background jobs: checks, comparisons and worst-frame searches. Each has its own worker, which aborting the request
// ends. Each route follows /api/documents/ID/. `target` is an engine's id, a custom target's, or "authored". All
// but `compare` also take `off`: the nodes whose meshes to leave out.
//
//   GET  targets       → Targets
//   POST check         { target, run } → CheckResponse. With `run`, an event gives RuleFindings as each rule finishes
//   POST worst         { target, method } → WorstFrameResponse
//   POST covers        { target } → a packet of CoversResponse
//   POST pokes         { target, clip } → PokesResponse. `clip` counts the Rig's clips, then the range of motion
//   POST compare       { target, old: ID } → a packet of CompareResponse

import type { Cover } from '../../shared/analysis/cover/cover.js';
import type { PokeSpan } from '../../shared/analysis/cover/poke-spans.js';
import type { WorstDifference } from '../../shared/analysis/target-difference.js';
import type { RuleId } from '../../shared/checks/catalogue.js';
import type { Diff } from '../../shared/diff/result.js';
import type { FileReport, StaleWaiver } from '../../shared/report/report.js';
import type { FileHash } from '../../shared/report/sections.js';
import type { BudgetUse } from '../../shared/rig/requirements.js';
import type { TargetProfile } from '../../shared/skin/targets/profile.js';

export type BackgroundJobName = 'check' | 'worst' | 'compare' | 'covers' | 'pokes';

/** What rigscope.config.json says of targets. */
export interface Targets {
  readonly defaultTarget: TargetProfile | null;
  readonly custom: readonly TargetProfile[];
}

/** A result for any other revision than the current one is stale. */
export interface Revisioned {
  readonly revision: number;
}

export interface CheckResponse extends Revisioned {
  readonly report: FileReport;
  readonly staleWaivers: readonly StaleWaiver[];
  /** Where a waiver would be written: the config, or the place for a new one. For a drop, a path inside it. */
  readonly configPath: string;
  /** Of the model's file and every other that was read with it. */
  readonly hashes: readonly FileHash[];
  /** How many edits in the window the findings take into account. */
  readonly edits: number;
  readonly budgets: readonly BudgetUse[];
}

/** One rule's part of a report's `findings`, with waivers and the baseline applied. */
export interface RuleFindings extends Revisioned {
  /** As the request gave it. Events travel apart from answers, so those of a check that was given up may still arrive. */
  readonly run: string;
  readonly rule: RuleId;
  readonly findings: FileReport['findings'];
}

export interface WorstFrameResponse extends Revisioned {
  /** Its `clip` counts the Rig's clips, then the range of motion. Null when the target skins as authored. */
  readonly worst: WorstDifference | null;
}

export interface CoversResponse extends Revisioned {
  readonly covers: readonly Cover[];
}

export interface PokesResponse extends Revisioned {
  readonly spans: readonly PokeSpan[];
}

export interface CompareResponse extends Revisioned, Diff {
  /** Of the older export's files. */
  readonly oldHashes: readonly FileHash[];
}
