import type { RigAnalysis } from '../analysis/analysis.js';
import { type AnalysisOptions, createAnalysis, skeletonOf } from '../analysis/analysis.js';
import { skinDiagnosesOf } from '../analysis/bind/diagnosis.js';
import { KEY_LIMITS, unjudgedClips } from '../analysis/motion/track-keys.js';
import { messageOf, ReadError } from '../errors.js';
import { groupBy } from '../groups.js';
import { controlPointsOf } from '../rig/control-points.js';
import type { OpenedFile } from '../rig/rig.js';
import { ALL_RULES } from './all-rules.js';
import { type FindingKind, RULES, type RuleId } from './catalogue.js';
import { type CheckResult, type Finding, isIncomplete, type Severity, type Skipped, worstFirst } from './finding.js';
import { grouped } from './finding-groups.js';
import { seenFromAfar, withoutLodSymptoms } from './lod-findings.js';
import { pieceFields, withoutSwitchedOff } from './outfit-findings.js';
import type { Draft, Rule } from './rule.js';
import { listed, namesOf } from './wording.js';

export interface CheckOptions extends AnalysisOptions {
  /** Replaces a rule's default severity. Findings that a rule judges harmless stay info. */
  readonly severities?: Readonly<Partial<Record<RuleId, Severity | 'off'>>>;
  /** Makes the result incomplete where a rule fails. Without it the whole run fails, since a gate must not pass what it never saw. */
  readonly partial?: boolean;
  /** `done` rises from 0 to 1, and `step` says in a few words what is under way. */
  readonly onProgress?: (done: number, step: string) => void;
  /** Hears of each rule's findings as soon as it has run. They are those that the result will have. */
  readonly onRule?: (rule: RuleId, findings: readonly Finding[]) => void;
}

/** A finding points at the few nodes at fault; its message counts the rest. */
const MAX_NODES = 4;

/** Rough fractions of the time, so that progress moves evenly. Other rules count 1. */
const COSTS: Partial<Record<RuleId, number>> = {
  'unweighted-vertex': 4,
  collapse: 10,
  stretch: 40,
  'poke-through': 30,
  'gltf-spec': 15,
};

/** These skin every frame, or wait for the validator. They run last, so that the others' findings need not wait. */
const SLOW: readonly RuleId[] = [
  'collapse',
  'stretch',
  'poke-through',
  'influence-limit',
  'engine-difference',
  'gltf-spec',
];

export async function runChecks(opened: OpenedFile, options: CheckOptions = {}): Promise<CheckResult> {
  const rules = ALL_RULES.flatMap((rule) => {
    const severity = options.severities?.[rule.id] ?? RULES[rule.id].severity;
    return severity === 'off'
      ? []
      : { ...rule, severity, isSet: options.severities?.[rule.id] !== undefined, cost: COSTS[rule.id] ?? 1 };
  });
  const total = rules.reduce((sum, { cost }) => sum + cost, 0);
  let [current, spent, done] = [rules[0], 0, 0];
  const skipped: Skipped[] = [];
  const progress = (fraction: number): void => {
    // A rule may sweep more than once, and progress never goes back.
    done = Math.max(done, (spent + fraction * current.cost) / total);
    options.onProgress?.(done, RULES[current.id].title);
  };
  const leaveOut = (reason: string): void => {
    const isKnown = skipped.some((skip) => skip.rule === current.id && skip.reason === reason);
    if (!isKnown) skipped.push({ rule: current.id, reason, incomplete: true });
  };
  const analysis = createAnalysis(opened, options, progress, leaveOut);

  if (options.helpers) for (const rule of rules) rule.start?.(analysis);
  const found = new Map<RuleId, Finding[]>();
  for (current of rules.toSorted((a, b) => Number(SLOW.includes(a.id)) - Number(SLOW.includes(b.id)))) {
    const { cost } = current;
    analysis.progress(0);
    const drafts = await runRule(analysis, current, options.partial, skipped);
    const { id } = current;
    const skip = (reason: string): void => void skipped.push({ rule: id, reason });
    const causes =
      options.severities?.['lod-mismatch'] === 'off' ? drafts : withoutLodSymptoms(analysis, id, drafts, skip);
    const own = finish(analysis, current, seenFromAfar(analysis, id, causes));
    found.set(id, own);
    options.onRule?.(id, own);
    spent += cost;
  }
  options.onProgress?.(1, 'Done');
  return {
    findings: rules.flatMap(({ id }) => found.get(id) ?? []).sort(worstFirst),
    skipped: rules.flatMap(({ id }) => skipped.filter(({ rule }) => rule === id)),
    incomplete: isIncomplete({ skipped }),
  };
}

async function runRule(
  analysis: RigAnalysis,
  rule: Rule,
  partial: boolean | undefined,
  skipped: Skipped[],
): Promise<Draft[]> {
  const skip = (reason: string): void => void skipped.push({ rule: rule.id, reason });
  const unjudged = rule.readsKeys ? unjudgedClips(analysis).map(({ name }) => name) : [];
  if (unjudged.length > 0)
    analysis.leaveOut(`The keys of ${listed(unjudged)} were not checked. The limits are ${KEY_LIMITS}.`);
  const drafts: Draft[] = [];
  try {
    await rule.check(analysis, (draft) => drafts.push(draft), skip);
  } catch (error) {
    if (!partial) {
      const reason = `The rule ${rule.id} failed on this file (${messageOf(error)}). To run the others, turn it off.`;
      throw new ReadError(analysis.asset.name, reason, { cause: error });
    }
    analysis.leaveOut(`It failed on this file: ${messageOf(error)}`);
  }
  if (!rule.needsSoundSkin || drafts.length === 0) return drafts;
  const doubtful = new Set(skinDiagnosesOf(analysis).flatMap((diagnosis) => diagnosis.doubtful));
  const withheld = drafts.flatMap(({ nodes }) => nodes.filter((node) => doubtful.has(node)));
  if (withheld.length > 0) {
    skip(`The skin of ${namesOf(analysis, withheld)} cannot be judged until the joint list and inverse binds agree.`);
  }
  return drafts.filter(({ nodes }) => !nodes.some((node) => doubtful.has(node)));
}

/** Five digits are all that float32 skinning can vouch for, and JSON has no word for the numbers that are not finite. */
const tidy = (value: number): number => (Number.isFinite(value) ? Number(value.toPrecision(5)) : 0);

interface ConfiguredRule {
  readonly id: RuleId;
  readonly severity: Severity;
  /** The user chose the severity. */
  readonly isSet: boolean;
}

function finish(
  analysis: RigAnalysis,
  { id: rule, severity, isSet }: ConfiguredRule,
  drafts: readonly Draft[],
): Finding[] {
  const { shown } = skeletonOf(analysis);
  const places = new Set<string>();
  const subjects = new Map<string, number>();
  // Of namesakes, the one in the default scene has the plain subject, which a waiver may hold.
  const { parts, nodes: all } = analysis.rig;
  const drawn = new Set(parts.flatMap(({ node, mesh }) => (all.inScene[node] ? mesh : [])));
  const isUndrawn = ({ mesh }: Draft): number => Number(mesh !== undefined && !drawn.has(mesh));
  const sorted = withoutSwitchedOff(analysis, drafts).toSorted(
    (a, b) =>
      isUndrawn(a) - isUndrawn(b) || tidy(b.magnitude) - tidy(a.magnitude) || tidy(b.metres ?? 0) - tidy(a.metres ?? 0),
  );
  const made = sorted.flatMap(({ group, aliases: others = [], ...draft }) => {
    const { harmless, severe, kind = rule, subject: names, nodes, magnitude, metres, ...rest } = draft;
    // A mesh that several nodes draw has its flaws once.
    const place = rest.vertices && `${kind}/${rest.mesh}/${rest.primitive}/${rest.vertices}`;
    if (place && places.has(place)) return [];
    if (place) places.add(place);
    const subject = names.join(' / ');
    const namesakes = (subjects.get(subject) ?? 0) + 1;
    subjects.set(subject, namesakes);
    const aliases = [group && { subject: group, magnitude }, ...others].flatMap((alias) =>
      alias ? { subject: alias.subject.join(' / '), magnitude: tidy(alias.magnitude) } : [],
    );
    const controlPoints = controlPointsOf(analysis.rig, draft);
    const finding: Finding = {
      rule,
      kind: kind as FindingKind,
      severity: harmless ? 'info' : severe && !isSet ? 'error' : severity,
      subject: namesakes > 1 ? `${subject} #${namesakes}` : subject,
      ...rest,
      ...(controlPoints && { controlPoints }),
      ...pieceFields(analysis, draft),
      magnitude: tidy(magnitude),
      nodes: [...new Set(nodes.map((node) => shown[node] ?? -1))].filter((node) => node >= 0).slice(0, MAX_NODES),
      ...(metres !== undefined && { metres: tidy(metres) }),
      ...(aliases.length > 0 && { aliases }),
    };
    return { finding, group: group?.join(' / ') };
  });
  return [...groupBy(made, ({ group }) => group)].flatMap(([group, own]) => {
    const findings = own.map(({ finding }) => finding);
    return group === undefined ? findings : grouped(group, findings);
  });
}
