import type { OpenedFile } from '../formats/open.js';
import type { TargetProfile } from '../skin/targets/profile.js';
import { DEFAULT_THRESHOLDS, RULES, type RuleId, type Thresholds } from './catalogue.js';
import { type CheckResult, type Finding, SEVERITIES, type Severity, type Skipped } from './finding.js';
import type { Draft } from './rule.js';
import { duplicateJoint } from './rules/duplicate-joint.js';
import { inverseBindCount } from './rules/inverse-bind-count.js';

export interface CheckOptions {
  /** The engine to hold the rig against. Without one, the target rules are skipped. */
  readonly target?: TargetProfile | null;
  /** Replaces a rule's default severity. Findings that a rule judges harmless stay info. */
  readonly severities?: Readonly<Partial<Record<RuleId, Severity | 'off'>>>;
  readonly thresholds?: Partial<Thresholds>;
  /** `done` rises from 0 to 1, and `step` says in a few words what is under way. */
  readonly onProgress?: (done: number, step: string) => void;
}

const RULES_IN_ORDER = [duplicateJoint, inverseBindCount];

export async function runChecks({ asset, rig }: OpenedFile, options: CheckOptions = {}): Promise<CheckResult> {
  const thresholds = { ...DEFAULT_THRESHOLDS, ...options.thresholds };
  const context = { asset, rig, target: options.target ?? null, thresholds };
  const findings: Finding[] = [];
  const skipped: Skipped[] = [];
  for (const [index, { id, check }] of RULES_IN_ORDER.entries()) {
    options.onProgress?.(index / RULES_IN_ORDER.length, RULES[id].title);
    const severity = options.severities?.[id] ?? RULES[id].severity;
    if (severity === 'off') continue;
    const report = ({ harmless, subject, ...rest }: Draft): void => {
      findings.push({ rule: id, severity: harmless ? 'info' : severity, subject: subject.join(' / '), ...rest });
    };
    await check(context, report, (reason) => skipped.push({ rule: id, reason }));
  }
  options.onProgress?.(1, 'Done');
  findings.sort(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || (b.metres ?? 0) - (a.metres ?? 0),
  );
  return { findings, skipped };
}
