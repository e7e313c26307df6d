// The order of the findings on show, which come in rule by rule.

import { RULE_IDS, type RuleId } from '../../shared/checks/catalogue.js';
import { worstFirst } from '../../shared/checks/finding.js';
import type { ReportedFinding } from '../../shared/report/report.js';

type Findings = readonly ReportedFinding[];

/** It lasts from one check to the next. */
export const keyOf = ({ rule, subject }: Pick<ReportedFinding, 'rule' | 'subject'>): string => `${rule} ${subject}`;

/** The list with a rule's new findings in place of its old ones, in a report's order. */
export const withRule = (listed: Findings, rule: RuleId, findings: Findings): Findings =>
  [...listed.filter((finding) => finding.rule !== rule), ...findings].sort(
    (a, b) => worstFirst(a, b) || RULE_IDS.indexOf(a.rule) - RULE_IDS.indexOf(b.rule),
  );

/** `next`, except that the chosen finding and those above it keep their places, so that it does not move as it is read. */
export function keepingPlace(listed: Findings, next: Findings, chosen: string | null): Findings {
  const rest = new Map(next.map((finding) => [keyOf(finding), finding]));
  if (chosen === null || !rest.has(chosen)) return next;
  const keys = listed.map(keyOf);
  const above = keys.slice(0, keys.indexOf(chosen) + 1).flatMap((key) => rest.get(key) ?? []);
  const placed = new Set(above);
  return [...above, ...next.filter((finding) => !placed.has(finding))];
}
