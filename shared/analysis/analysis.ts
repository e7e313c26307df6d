// What is true of a rig. Each fact is a function of a RigAnalysis, worked out when first asked for and then shared.

import { createPose } from '../animation/pose.js';
import { withAllParts } from '../rig/levels.js';
import { NO_REQUIREMENTS, type Requirements } from '../rig/requirements.js';
import type { OpenedFile } from '../rig/rig.js';
import { buildSkeleton } from '../rig/skeleton.js';
import type { TargetProfile } from '../skin/targets/profile.js';
import type { SharedSweep } from './sweep/sweep.js';
import { DEFAULT_THRESHOLDS, type Thresholds } from './thresholds.js';
import type { Validation, ValidatorInput } from './validator/run.js';

/** Other threads. shared/ starts none, so a host lends them. */
export interface AnalysisWorkers {
  /** Resolves to what `runValidator` gives. It may transfer the input's bytes. */
  validate(input: ValidatorInput): Promise<Validation>;
  /** Has each worker call `helpSweep` once it is free. Nothing waits for them, so a late or dead one does no harm. */
  share(sweep: SharedSweep): void;
}

export interface AnalysisOptions {
  /** The engine to hold the rig against. Without one, the target rules are skipped. */
  readonly target?: TargetProfile | null;
  readonly thresholds?: Partial<Thresholds>;
  /** Other threads, to run the validator and share the sweeps. The results are the same without them. */
  readonly helpers?: AnalysisWorkers;
}

/** Its Rig's `parts` are those of every scene and level of detail. */
export interface RigAnalysis extends OpenedFile {
  readonly requirements: Requirements;
  readonly target: TargetProfile | null;
  readonly thresholds: Thresholds;
  readonly workers?: AnalysisWorkers;
  /** Long loops call it with the fraction that they have done. It may throw, to cancel. */
  readonly progress: (done: number) => void;
  /** Whatever passes over part of the file, because of a limit, says so in a sentence. The verdict is then Incomplete. */
  readonly leaveOut: (reason: string) => void;
}

export function createAnalysis(
  { asset, rig, requirements = NO_REQUIREMENTS }: OpenedFile,
  { target = null, thresholds, helpers }: AnalysisOptions = {},
  progress: RigAnalysis['progress'] = () => {},
  leaveOut: RigAnalysis['leaveOut'] = () => {},
): RigAnalysis {
  return {
    asset,
    rig: withAllParts(rig),
    requirements,
    target,
    thresholds: { ...DEFAULT_THRESHOLDS, ...thresholds },
    workers: helpers,
    progress,
    leaveOut,
  };
}

/** Memoises a fact, so that it is worked out at most once for each RigAnalysis. */
export function cached<T>(compute: (analysis: RigAnalysis) => T): (analysis: RigAnalysis) => T {
  const results = new WeakMap<RigAnalysis, T>();
  return (analysis) => {
    if (!results.has(analysis)) results.set(analysis, compute(analysis));
    return results.get(analysis) as T;
  };
}

export const skeletonOf = cached(({ rig }) => buildSkeleton(rig));

/** By node: its world matrix in the rest pose. */
export const restWorldsOf = cached(({ rig }) => createPose(rig).worlds);
