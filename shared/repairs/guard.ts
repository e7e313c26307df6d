// What every repair must pass: the checks, run again on the repaired file, find it better and nowhere worse.

import type { RuleId } from '../checks/catalogue.js';
import { RULES } from '../checks/catalogue.js';
import { type CheckResult, type Finding, SEVERITIES } from '../checks/finding.js';
import { ungrouped } from '../checks/finding-groups.js';
import { type CheckOptions, runChecks } from '../checks/run-checks.js';
import { identityOf } from '../config/waivers.js';
import { InputError } from '../errors.js';
import { getOrInsert, groupBy, maxOf, sumBy } from '../groups.js';
import type { OpenedFile } from '../rig/rig.js';
import { type RepairRule, repairOf } from './offers.js';

export interface RepairOptions extends Pick<CheckOptions, 'target' | 'thresholds' | 'severities'> {
  /** The mesh nodes that were switched off for the check. */
  readonly off?: readonly number[];
}

/** A finding's distance shifts a little with any change nearby. At this many times what it was, it has been made worse. */
const WORSE = 1.5;

/** Each repair starts from the file that the one before was judged on. */
const results = new WeakMap<OpenedFile, Map<string, Promise<CheckResult>>>();

function check(
  opened: OpenedFile,
  rule: RuleId,
  { target, thresholds, severities = {} }: RepairOptions,
): Promise<CheckResult> {
  // A rule that the user has switched off stands in no repair's way, but must still judge its own.
  const own = severities[rule] === 'off' ? { [rule]: RULES[rule].severity } : {};
  const options = { target, thresholds, severities: { ...severities, ...own }, partial: true };
  const known = getOrInsert(results, opened, () => new Map());
  return getOrInsert(known, JSON.stringify(options), () => runChecks(opened, options));
}

/** A repair that has been made in memory. */
export interface Trial {
  readonly rule: RepairRule;
  readonly placeKind: PlaceKind | undefined;
  readonly source: OpenedFile;
  readonly repaired: OpenedFile;
  /** Where those two have meshes switched off: the same with all on. */
  readonly whole?: Pick<Trial, 'source' | 'repaired'>;
  readonly editedClips: readonly number[];
  /** How far it moves the skin, and the least change that anyone would see. */
  readonly movedMetres: number;
  readonly visibleMetres: number;
}

/** What a request or a finding is about. */
export type Place = Pick<Finding, 'rule' | PlaceKind>;
type PlaceKind = 'clip' | 'mesh' | 'skin';

/** A request has one of these at most. */
export const placeKindOf = (request: Place): PlaceKind | undefined =>
  (['clip', 'mesh', 'skin'] as const).find((kind) => request[kind] !== undefined);

/** Why a repair must not be made. */
export class Refusal extends InputError {
  constructor(
    reason: string,
    /** Those that it would cause, or leave no better. */
    readonly findings: readonly Finding[] = [],
  ) {
    super(`The repair was not made, since ${reason}`);
  }
}

/** Null if the repair may be made. */
export async function objectionTo(trial: Trial, options: RepairOptions): Promise<Refusal | null> {
  const { rule, placeKind, source, repaired, whole, editedClips, movedMetres, visibleMetres } = trial;
  const [before, after] = [await check(source, rule, options), await check(repaired, rule, options)];
  const { approximates, uncoversClip } = repairOf(rule);
  const wasHidden = ({ severity, clip }: Finding): boolean =>
    severity === 'warning' && clip !== undefined && editedClips.includes(clip);
  // Levels of detail that share a flaw part when it is mended in one, until the others have its weights too.
  const isNextStep = (finding: Finding): boolean => finding.rule === 'lod-mismatch' && rule !== finding.rule;
  const found = harmDone(before, after, visibleMetres);
  if (whole) {
    // A mesh that is off may share a seam with one that is on. Only the rule itself cannot judge them all together.
    const [was, is] = [await check(whole.source, rule, options), await check(whole.repaired, rule, options)];
    found.push(...harmDone(was, is, visibleMetres).filter((finding) => finding.rule !== rule));
  }
  const harms = found.filter((finding) => !(uncoversClip && wasHidden(finding)) && !isNextStep(finding));
  if (harms.length > 0) return new Refusal(`it would cause this (${harms[0].rule}): ${harms[0].message}`, harms);
  const broken = after.skipped.find(
    ({ rule, incomplete }) => incomplete && !before.skipped.some((old) => old.rule === rule),
  );
  if (broken) return new Refusal(`${broken.rule} could not check its result.`);
  const [had, has] = [before, after].map(({ findings }) => ungrouped(findings).filter((each) => each.rule === rule));
  const isFartherOff = approximates && movedMetres > maxOf(had, ({ metres = 0 }) => metres) + visibleMetres;
  if (isBetter(had, has) && !isFartherOff) return null;
  const [was, is] = [had, has].map((findings) => groupBy(findings, (finding) => placeKind && finding[placeKind]));
  const unimproved = [...was].flatMap(([place, own]) => (isBetter(own, is.get(place) ?? []) ? [] : own));
  return new Refusal('it would leave the finding no better.', unimproved);
}

const isAlarm = ({ severity }: Finding): boolean => severity !== 'info';

/** The warnings and errors of `after` that are new, or worse than they were. */
function harmDone(before: CheckResult, after: CheckResult, visibleMetres: number): Finding[] {
  // What a rule could not judge until now was there already.
  const reasons = new Set(after.skipped.map(({ rule, reason }) => `${rule} ${reason}`));
  const uncovered = new Set(
    before.skipped.flatMap(({ rule, reason }) => (reasons.has(`${rule} ${reason}`) ? [] : rule)),
  );
  const alarms = ungrouped(before.findings).filter(isAlarm);
  const unmatched = new Set(alarms);
  const byIdentity = new Map(alarms.map((finding) => [identityOf(finding), finding]));
  const byRule = groupBy(alarms, ({ rule }) => rule);
  const match = (finding: Finding, old: Finding | undefined): boolean =>
    old?.rule === finding.rule &&
    SEVERITIES.indexOf(finding.severity) >= SEVERITIES.indexOf(old.severity) &&
    (finding.metres ?? 0) <= WORSE * (old.metres ?? Infinity) + visibleMetres &&
    unmatched.delete(old);
  return (
    ungrouped(after.findings)
      .filter((finding) => isAlarm(finding) && !uncovered.has(finding.rule))
      .filter((finding) => !match(finding, byIdentity.get(identityOf(finding))))
      // A finding is named for its worst joint or mesh, so the same flaw may come back under another subject.
      .filter((finding) => !byRule.get(finding.rule)?.some((old) => match(finding, old)))
  );
}

/** Of one rule's findings: the first of these measures that differs must have fallen. */
function isBetter(before: readonly Finding[], after: readonly Finding[]): boolean {
  const measures: ((finding: Finding) => number)[] = [
    ({ severity }) => Number(severity === 'error'),
    (finding) => Number(isAlarm(finding)),
    (finding) => (isAlarm(finding) ? finding.magnitude : 0),
    ({ magnitude }) => magnitude,
    ({ metres = 0 }) => metres,
    () => 1,
  ];
  const changes = measures.map((measure) => sumBy(after, measure) - sumBy(before, measure));
  return (changes.find((change) => change !== 0) ?? 0) < 0;
}
