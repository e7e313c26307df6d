import type { Asset } from '../formats/asset.js';
import type { Rig } from '../rig/rig.js';
import type { TargetProfile } from '../skin/targets/profile.js';
import type { RuleId, Thresholds } from './catalogue.js';
import type { Finding } from './finding.js';

export interface Context {
  readonly asset: Asset;
  readonly rig: Rig;
  readonly target: TargetProfile | null;
  readonly thresholds: Thresholds;
}

/** A finding as a rule states it. The runner adds the rest. */
export interface Draft extends Omit<Finding, 'rule' | 'severity' | 'subject'> {
  /** Names, never numbers. */
  readonly subject: readonly string[];
  /** Makes it info, whatever the rule's severity. */
  readonly harmless?: boolean;
}

export interface Rule {
  readonly id: RuleId;
  check(context: Context, report: (draft: Draft) => void, skip: (reason: string) => void): void | Promise<void>;
}
