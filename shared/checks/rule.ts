import type { RigAnalysis } from '../analysis/analysis.js';
import type { FindingKind, KINDS, RuleId } from './catalogue.js';
import type { Finding } from './finding.js';

/** A finding as a rule states it. The runner adds the rest, and keeps the first few of its nodes. */
export type Draft<Id extends RuleId = RuleId> = Omit<
  Finding,
  'rule' | 'kind' | 'severity' | 'subject' | 'members' | 'aliases'
> & {
  /** Names, never numbers. Waivers store it, so it never changes. */
  readonly subject: readonly string[];
  /** The subject under which to show it together with the rule's other findings that have this cause and severity. */
  readonly group?: readonly string[];
  /** What else stored waivers may name: a wider finding that this one is part of, or its equal in the same place. */
  readonly aliases?: readonly { readonly subject: readonly string[]; readonly magnitude: number }[];
  /** Makes it info, whatever the rule's severity. */
  readonly harmless?: boolean;
  /** It is broken at a glance. That makes it an error, unless the user has set the rule's severity. */
  readonly severe?: boolean;
} & (Id extends keyof typeof KINDS ? { readonly kind: FindingKind<Id> } : { readonly kind?: never });

export interface Rule<Id extends RuleId = RuleId> {
  readonly id: Id;
  /** Its findings are held back where they name a joint whose slot or inverse bind is in doubt. */
  readonly needsSoundSkin?: boolean;
  /** It looks at the keys of `judgedClipsOf` alone, and the verdict is Incomplete where there are other clips. */
  readonly readsKeys?: boolean;
  /** Called before any rule runs, where there are workers, to hand them work that can go on meanwhile. */
  start?(analysis: RigAnalysis): unknown;
  /** `skip` says why there is nothing to look at. What is there and is passed over goes to `analysis.leaveOut`. */
  check(
    analysis: RigAnalysis,
    report: (draft: Draft<Id>) => void,
    skip: (reason: string) => void,
  ): void | Promise<void>;
}
