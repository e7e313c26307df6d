// Repairs a whole file, rule by rule.
import type { StoredArray } from '../asset/components.js';
import { RULE_IDS, type RuleId } from '../checks/catalogue.js';
import type { Finding } from '../checks/finding.js';
import { runChecks } from '../checks/run-checks.js';
import type { Config } from '../config/config.js';
import { applyWaivers, type WaivedResult } from '../config/waivers.js';
import { sameData } from '../edit/data-writer.js';
import type { Side } from '../edit/mirror-weights.js';
import { InputError } from '../errors.js';
import { groupBy } from '../groups.js';
import type { OpenedFile, Rig } from '../rig/rig.js';
import { applyRepairs, type Moved } from './apply.js';
import { attemptInBatches } from './batches.js';
import { offersFor, REPAIR_RULES, type RepairOffer, type RepairRequest, type RepairRule } from './offers.js';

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
  readonly why: 'guess' | 'unasked' | 'harmless' | 'waived' | 'no remedy';
  /** Where a repair refused. */
  readonly reason?: string;
}

export interface Fixed {
  readonly opened: OpenedFile;
  readonly steps: readonly FixStep[];
  readonly left: readonly Leftover[];
}

/** One repair can uncover work for another, or for itself. Two or three rounds settle any real file. */
const MAX_ROUNDS = 8;

/** Those that are repaired unasked. The others are then checked only once, to list what is left. */
const SURE_RULES: readonly RepairRule[] = ['weight-invalid', 'weight-sum', 'influence-limit', 'joint-limit'];

/** A harmless pop may be a blink. Harmless sign changes are not worth unpacking a compressed clip for, unless named. */
const isHarmless = ({ rule, severity }: Finding, { rules }: FixOptions): boolean =>
  severity === 'info' && (rule === 'pop' || (rule === 'rotation-flip' && rules.length === 0));

function wantedOffers(finding: Finding, options: FixOptions): RepairOffer[] {
  const { rules, from } = options;
  return (isHarmless(finding, options) ? [] : offersFor(finding)).filter(({ guesses, request }) =>
    rules.length > 0 ? !('from' in request) || request.from === from : !guesses,
  );
}

/** Goes on until no repair has more to do, so that fixing the result changes nothing. Waived findings stay. */
export async function fixFile(source: OpenedFile, options: FixOptions): Promise<Fixed> {
  const { rules, severities } = options;
  const listed = REPAIR_RULES.filter((rule) => (rules.length > 0 ? rules.includes(rule) : severities[rule] !== 'off'));
  const applied = listed.filter((rule) => rules.length > 0 || SURE_RULES.includes(rule));
  let opened = source;
  let found = await find(opened, applied, options);
  const steps: FixStep[] = [];
  const refusals = new Map<RuleId, string>();
  /** Resolves to the refusal, if there is one. */
  const attempt = async (requests: readonly RepairRequest[]): Promise<InputError | null> => {
    const [{ rule }] = requests;
    try {
      const { opened: repaired, changes, moved } = await applyRepairs(opened, requests, options);
      if (repaired !== opened) steps.push({ rule, changes, moved });
      opened = repaired;
      return null;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      refusals.set(rule, error.message);
      return error;
    }
  };
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const before = { opened, found, steps: steps.length };
    for (const rule of applied) {
      const requests = found.findings
        .filter((finding) => finding.rule === rule)
        .flatMap((finding) => wantedOffers(finding, options).map(({ request }) => request));
      if (requests.length === 0) continue;
      const made = steps.length;
      await attemptInBatches(requests, attempt);
      if (steps.length > made) found = await find(opened, applied, options);
    }
    if (!isSame(before.opened.rig, opened.rig)) continue;
    // Nothing changed, or the repairs of two harmless findings undid each other.
    ({ opened, found } = before);
    steps.length = before.steps;
    break;
  }
  const others = listed.filter((rule) => !applied.includes(rule));
  const results = others.length > 0 ? [found, await find(opened, others, options)] : [found];
  return { opened, steps, left: results.flatMap((result) => leftovers(result, options, refusals)) };
}

function isSame(a: Rig, b: Rig): boolean {
  const arraysOf = ({ skins, parts, otherParts }: Rig): StoredArray[] => [
    ...skins.flatMap(({ joints, inverseBinds }) => [joints, inverseBinds]),
    ...[...parts, ...otherParts].flatMap(({ geometry: { influences, indices, normals, morphs } }) => [
      influences.slots,
      influences.weights,
      indices,
      normals ?? indices,
      morphs?.positions ?? indices,
    ]),
  ];
  const others = arraysOf(b);
  return a.clips === b.clips && arraysOf(a).every((array, at) => sameData(array, others[at]));
}

function leftovers(
  { findings, waived }: WaivedResult,
  options: FixOptions,
  refusals: ReadonlyMap<RuleId, string>,
): Leftover[] {
  const whyLeft = (finding: Finding): Leftover['why'] => {
    if (isHarmless(finding, options)) return 'harmless';
    // Other files and the game may share the skeleton, and count on its list.
    if (finding.rule === 'unused-joint' && options.rules.length === 0) return 'unasked';
    return offersFor(finding).length > 0 && wantedOffers(finding, options).length === 0 ? 'guess' : 'no remedy';
  };
  const all = [
    ...findings.map((finding) => ({ rule: finding.rule, why: whyLeft(finding) })),
    ...waived.map(({ rule }) => ({ rule, why: 'waived' as const })),
  ];
  return [...groupBy(all, ({ rule, why }) => `${rule} ${why}`).values()].map((alike) => {
    const { rule, why } = alike[0];
    return { rule, why, count: alike.length, ...(why === 'no remedy' && { reason: refusals.get(rule) }) };
  });
}

async function find(opened: OpenedFile, rules: readonly RuleId[], options: FixOptions): Promise<WaivedResult> {
  const { target, thresholds, waivers, file } = options;
  const off = RULE_IDS.filter((rule) => !rules.includes(rule));
  const severities = Object.fromEntries(off.map((rule) => [rule, 'off']));
  return applyWaivers(await runChecks(opened, { target, thresholds, severities }), waivers, file, off);
}
