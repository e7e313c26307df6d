// Repairs a whole file, rule by rule.
import { RULE_IDS, type RuleId } from '../checks/catalogue.js';
import type { Config } from '../checks/config.js';
import type { Finding } from '../checks/finding.js';
import { runChecks } from '../checks/run-checks.js';
import { applyWaivers, type WaivedResult } from '../checks/waivers.js';
import { InputError } from '../errors.js';
import type { OpenedFile } from '../formats/open.js';
import { groupBy } from '../group-by.js';
import { applyRepairs, type Moved } from './apply.js';
import { offersFor, type RepairOffer } from './offers.js';
import { REPAIR_RULES, type RepairRule, type Side } from './request.js';

export interface FixOptions extends Pick<Config, 'target' | 'severities' | 'thresholds' | 'waivers'> {
  /** These alone, even where they guess or are switched off. With none, every repair that does not guess. */
  readonly rules: readonly RepairRule[];
  /** The side to mirror from. */
  readonly from?: Side;
  /** How waivers spell the model. */
  readonly file: string;
}

export interface FixStep {
  readonly rule: RepairRule;
  readonly changes: readonly string[];
  readonly moved: Moved | null;
}

/** Findings of one rule that are still there, and why. */
export interface Leftover {
  readonly rule: RuleId;
  readonly count: number;
  readonly why: 'guess' | 'waived' | 'no remedy';
  /** Where a repair refused. */
  readonly reason?: string;
}

export interface Fixed {
  readonly opened: OpenedFile;
  readonly steps: readonly FixStep[];
  readonly left: readonly Leftover[];
}

/** One repair can uncover work for another, or for itself. Two or three rounds settle any real file. */
const MOST_ROUNDS = 8;

/** Goes on until no repair has more to do, so that fixing the result changes nothing. Waived findings stay. */
export async function fixFile(source: OpenedFile, options: FixOptions): Promise<Fixed> {
  const { rules, from } = options;
  const isWanted = ({ guesses, request }: RepairOffer): boolean =>
    rules.length > 0 ? !('from' in request) || request.from === from : !guesses;
  const chosen = REPAIR_RULES.filter((rule) =>
    rules.length > 0 ? rules.includes(rule) : options.severities[rule] !== 'off',
  );
  let opened = source;
  let found = await find(opened, chosen, options);
  const steps: FixStep[] = [];
  const refusals = new Map<RuleId, string>();
  for (let round = 0, before: OpenedFile | null = null; opened !== before && round < MOST_ROUNDS; round++) {
    before = opened;
    for (const rule of chosen) {
      const offers = found.findings.filter((finding) => finding.rule === rule).flatMap(offersFor);
      const requests = offers.filter(isWanted).map(({ request }) => request);
      if (requests.length === 0) continue;
      try {
        const { opened: repaired, changes, moved } = await applyRepairs(opened, requests, options);
        if (repaired === opened) continue;
        steps.push({ rule, changes, moved });
        opened = repaired;
        found = await find(opened, chosen, options);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        refusals.set(rule, error.message);
      }
    }
  }
  const whyLeft = (finding: Finding): Leftover['why'] => {
    const offers = offersFor(finding);
    return offers.length > 0 && !offers.some(isWanted) ? 'guess' : 'no remedy';
  };
  const left = chosen.flatMap((rule) => {
    const whys = [
      ...found.findings.filter((finding) => finding.rule === rule).map(whyLeft),
      ...found.waived.filter((finding) => finding.rule === rule).map(() => 'waived' as const),
    ];
    return [...groupBy(whys, (why) => why)].map(([why, { length: count }]) => ({
      ...{ rule, count, why },
      ...(why === 'no remedy' && { reason: refusals.get(rule) }),
    }));
  });
  return { opened, steps, left };
}

async function find(opened: OpenedFile, rules: readonly RuleId[], options: FixOptions): Promise<WaivedResult> {
  const { target, thresholds, waivers, file } = options;
  const off = RULE_IDS.filter((rule) => !rules.includes(rule));
  const severities = Object.fromEntries(off.map((rule) => [rule, 'off']));
  return applyWaivers(await runChecks(opened, { target, thresholds, severities }), waivers, file, off);
}
