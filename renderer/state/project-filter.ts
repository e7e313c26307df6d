// Which of a project's files are shown, and in what order.
import type { ProjectFile } from '../../main/service/project-protocol.js';
import type { RuleId } from '../../shared/checks/catalogue.js';
import { type Fault, type VerdictId, worstFirst } from '../../shared/report/overview.js';
import { matcherFor } from '../ui/matcher.js';

/** Null lets everything through. */
export interface FileFilter {
  readonly query: string;
  readonly verdict: VerdictId | 'waiting' | null;
  readonly rule: RuleId | null;
  /** One of that rule's. */
  readonly subject: string | null;
}

export const EVERY_FILE: FileFilter = { query: '', verdict: null, rule: null, subject: null };

const collator = new Intl.Collator('en', { numeric: true });

type Order = (a: ProjectFile, b: ProjectFile) => number;

/** Ties go by name. */
export const SORTS = {
  name: { label: 'By name', order: () => 0 },
  verdict: {
    label: 'Worst first',
    order: ({ summary: a }, { summary: b }) => (a && b ? worstFirst(a, b) : Number(!a) - Number(!b)),
  },
  modified: { label: 'Newest first', order: (a, b) => b.modified - a.modified },
} as const satisfies Record<string, { label: string; order: Order }>;

export type SortId = keyof typeof SORTS;

export const standingOf = ({ summary }: ProjectFile): VerdictId | 'waiting' => summary?.verdict ?? 'waiting';

/** The first fault that the filter asks for, or undefined if it asks for none. */
export const soughtFaultOf = ({ summary }: ProjectFile, { rule, subject }: FileFilter): Fault | undefined =>
  summary?.faults.find((fault) => fault.rule === rule && (subject === null || fault.subject === subject));

export function shownFiles(files: readonly ProjectFile[], filter: FileFilter, sort: SortId): ProjectFile[] {
  const matches = matcherFor(filter.query);
  return files
    .filter(
      (file) =>
        (!filter.verdict || standingOf(file) === filter.verdict) &&
        (!filter.rule || soughtFaultOf(file, filter)) &&
        matches(file.name),
    )
    .sort((a, b) => SORTS[sort].order(a, b) || collator.compare(a.name, b.name));
}
