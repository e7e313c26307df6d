import type { RuleId } from '../checks/catalogue.js';
import type { CheckResult, Finding } from '../checks/finding.js';
import { grouped } from '../checks/finding-groups.js';

/** Accepts one finding for as long as it gets no worse. */
export interface Allowance {
  readonly rule: string;
  readonly subject: string;
  /** The greatest `magnitude` that is accepted. */
  readonly upTo: number;
}

export interface Waiver extends Allowance {
  /** The model, from the config's folder. Without it the waiver covers every model. */
  readonly file?: string;
  readonly rule: RuleId;
  readonly reason: string;
}

export interface WaivedResult extends Pick<CheckResult, 'skipped'> {
  /** Those that are not waived. `waiver` is set on one that exceeds its waiver. */
  readonly findings: readonly (Finding & { readonly waiver?: Waiver })[];
  readonly waived: readonly (Finding & { readonly waiver: Waiver })[];
  /** Waivers that name this file, for something that it no longer has. */
  readonly stale: readonly Waiver[];
}

/** Alike for every spelling that Windows or macOS takes for one file, so that a config means the same everywhere. */
export const fileKey = (path: string): string =>
  path
    .normalize()
    .toLowerCase()
    .replaceAll('\\', '/')
    .replace(/^(\.\/)+/, '');

/** What a finding is identified by, in any export of its file. */
export const identityOf = ({ rule, subject }: { rule: string; subject: string }): string =>
  `${rule} ${subject.normalize()}`;

/** Pairs one file's findings with its waivers, or with its entries in a baseline. */
export class Allowances<T extends Allowance> {
  readonly #byIdentity: Map<string, T>;
  readonly #found = new Set<string>();

  constructor(allowances: readonly T[]) {
    // Of several for one finding, the most generous comes last and stays.
    this.#byIdentity = new Map(allowances.toSorted((a, b) => a.upTo - b.upTo).map((each) => [identityOf(each), each]));
  }

  get(name: Pick<Allowance, 'rule' | 'subject'>): T | undefined {
    return this.#byIdentity.get(identityOf(name));
  }

  /** One that the finding is within, and one that it exceeds, under its own subject or an alias. */
  match(finding: Finding): { covering?: T; lapsed?: T } {
    const names = [finding, ...(finding.aliases ?? [])].map(({ subject, magnitude }) => {
      const name = { rule: finding.rule, subject };
      this.#found.add(identityOf(name));
      return { magnitude, allowance: this.get(name) };
    });
    return {
      covering: names.find(({ magnitude, allowance }) => allowance && magnitude <= allowance.upTo)?.allowance,
      lapsed: names.find(({ allowance }) => allowance && finding.magnitude > allowance.upTo)?.allowance,
    };
  }

  /** Whether it names a finding that was given to `match`. */
  wasFound(allowance: T): boolean {
    return this.#found.has(identityOf(allowance));
  }
}

/**
 * The members of a group are waived one by one, and those that are left make the group. `file` is the model's path from
 * the config's folder. `rulesOff` did not run, so their waivers are not stale.
 */
export function applyWaivers(
  { findings, skipped }: Pick<CheckResult, 'findings' | 'skipped'>,
  waivers: readonly Waiver[],
  file: string,
  rulesOff: readonly RuleId[] = [],
): WaivedResult {
  const own = waivers.filter((waiver) => waiver.file === undefined || fileKey(waiver.file) === fileKey(file));
  const allowances = new Allowances(own);
  const standing: WaivedResult['findings'][number][] = [];
  const waived: WaivedResult['waived'][number][] = [];
  for (const { members, ...whole } of findings) {
    const [accepted, unwaived]: Finding[][] = [[], []];
    const groupWaiver = members && allowances.get(whole);
    for (const finding of members ?? [whole]) {
      const { covering, lapsed } = allowances.match(finding);
      if (covering && covering === groupWaiver) accepted.push(finding);
      else if (covering) waived.push({ ...finding, waiver: covering });
      else if (lapsed) standing.push({ ...finding, waiver: lapsed });
      else unwaived.push(finding);
    }
    standing.push(...grouped(whole.subject, unwaived));
    if (groupWaiver) waived.push(...grouped(whole.subject, accepted).map((each) => ({ ...each, waiver: groupWaiver })));
  }
  const unsure = new Set([...rulesOff, ...skipped.map(({ rule }) => rule)]);
  const stale = own.filter(
    (waiver) => waiver.file !== undefined && !allowances.wasFound(waiver) && !unsure.has(waiver.rule),
  );
  return { findings: standing, waived, skipped, stale };
}

/** A measured magnitude varies slightly from one export to the next; a count does not. */
const HEADROOM = 0.02;

export const upToFor = (magnitude: number): number =>
  Number.isInteger(magnitude) ? magnitude : Number((magnitude + Math.abs(magnitude) * HEADROOM).toPrecision(3));

/** One line to paste into "waivers". With no reason, the config is refused until the user writes one. */
export function waiverText(
  { rule, subject, magnitude }: Pick<Finding, 'rule' | 'subject' | 'magnitude'>,
  file: string,
  reason = '',
): string {
  const waiver: Waiver = { file, rule, subject, upTo: upToFor(magnitude), reason };
  return oneLineJson(waiver);
}

export function oneLineJson(object: object): string {
  const fields = Object.entries(object).map(([key, value]) => `"${key}": ${JSON.stringify(value)}`);
  return `{ ${fields.join(', ')} }`;
}
