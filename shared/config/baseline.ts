// Sets one file's findings against those that a baseline recorded. Waivers apply first.
import { RULE_IDS, type RuleId } from '../checks/catalogue.js';
import { type CheckResult, type Finding, isIncomplete, SEVERITIES } from '../checks/finding.js';
import { grouped, ungrouped } from '../checks/finding-groups.js';
import { Allowances, upToFor } from './waivers.js';

/** A finding as a baseline records it. */
export interface BaselineEntry {
  readonly rule: string;
  readonly subject: string;
  readonly severity: 'error' | 'warning';
  /** In the unit of the rule's magnitude. */
  readonly upTo: number;
}

interface Checked extends Pick<CheckResult, 'findings' | 'skipped'> {
  readonly waived: readonly Finding[];
  readonly off: readonly string[];
}

export interface BaselineResult {
  /** New and grown ones, and info, which no baseline holds. `recorded` is set on one that has grown. */
  readonly findings: readonly (Finding & { readonly recorded?: BaselineEntry })[];
  /** Those that are no worse than they were. */
  readonly known: readonly Finding[];
  readonly mended: readonly (BaselineEntry & { readonly rule: RuleId })[];
}

const isFault = (finding: Finding): finding is Finding & Pick<BaselineEntry, 'severity'> => finding.severity !== 'info';
const rank = ({ severity }: Pick<Finding, 'severity'>): number => SEVERITIES.indexOf(severity);

/** A group's members are matched one by one, so that a new one cannot hide among the old. */
export function applyBaseline(checked: Checked, entries: readonly BaselineEntry[]): BaselineResult {
  const allowances = new Allowances(entries);
  const findings: BaselineResult['findings'][number][] = [];
  const known: Finding[] = [];
  for (const whole of checked.findings) {
    const [old, rest]: Finding[][] = [[], []];
    for (const finding of whole.members ?? [whole]) {
      const { covering, lapsed } = isFault(finding) ? allowances.match(finding) : {};
      const recorded = covering ?? lapsed;
      if (covering && rank(finding) >= rank(covering)) old.push(finding);
      else if (recorded) findings.push({ ...finding, recorded });
      else rest.push(finding);
    }
    findings.push(...grouped(whole.subject, rest));
    known.push(...grouped(whole.subject, old));
  }
  // Waiving a finding does not mend it.
  for (const finding of ungrouped(checked.waived)) allowances.match(finding);
  const judged = rulesJudged(checked);
  const mended = entries.filter(
    (entry): entry is BaselineResult['mended'][number] => judged.has(entry.rule) && !allowances.wasFound(entry),
  );
  return { findings: findings.sort((a, b) => rank(a) - rank(b)), known, mended };
}

/** The rules whose silence shows that a fault is gone. */
function rulesJudged(checked: Checked): Set<string> {
  const unsure = new Set([...checked.off, ...checked.skipped.map(({ rule }) => rule)]);
  return new Set(isIncomplete(checked) ? [] : RULE_IDS.filter((rule) => !unsure.has(rule)));
}

/** In headrooms. An old limit that lies further above its finding comes down, since the fault has really shrunk. */
const MAX_SLACK = 3;

/** What to record for a file that was checked whole, and had the `old` entries. */
export function entriesFor(checked: Checked, old: readonly BaselineEntry[]): readonly BaselineEntry[] {
  const before = new Allowances(old);
  const entries = ungrouped(checked.findings)
    .filter(isFault)
    .map(({ rule, subject, severity, magnitude }): BaselineEntry => {
      const upTo = upToFor(magnitude);
      const was = before.get({ rule, subject })?.upTo;
      // The noise of a re-export must neither change the line nor raise the limit bit by bit.
      const isSame = was !== undefined && magnitude <= was && was - magnitude <= MAX_SLACK * (upTo - magnitude);
      return { rule, subject: subject.normalize(), severity, upTo: isSame ? was : upTo };
    });
  const [now, judged] = [new Allowances(entries), rulesJudged(checked)];
  return [...entries, ...old.filter((entry) => !judged.has(entry.rule) && !now.get(entry))];
}
