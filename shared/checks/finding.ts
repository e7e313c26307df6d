import type { FindingKind, RuleId } from './catalogue.js';

export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** The way of drawing that shows a finding best. */
export type FindingView = 'shaded' | 'normals' | 'facing' | 'weights' | 'joints' | 'influences' | 'stretch' | 'target';

/** `clip` goes with `clip`, `time` and `frame`; `range-of-motion` with `time` and `frame` in that generated clip. */
export type FindingPose = 'clip' | 'range-of-motion' | 'rest' | 'bind';

/** One cause of trouble. Plain JSON: every number is finite, and what does not apply is left out. */
export interface Finding {
  readonly rule: RuleId;
  /** Tells the rule's findings apart, for code. `message` and `subject` are for people and for waivers. */
  readonly kind: FindingKind;
  readonly severity: Severity;
  readonly message: string;
  /** What to do about it in Maya and Blender. */
  readonly fix: string;
  /**
   * What it is about, by names alone, such as "Body / Hand.L / Foot.R". With `rule` it identifies the finding within
   * a file, and still does after a re-export that renumbers everything.
   */
  readonly subject: string;
  /** Grows with the defect. Its unit is the rule's own: see `magnitude` in the catalogue. */
  readonly magnitude: number;
  /** The few nodes at fault, as numbered in the file, with the one to select first. */
  readonly nodes: readonly number[];
  /** The file that brought the mesh, skin or joint at fault, where that is one of a dressed character's pieces. */
  readonly piece?: string;
  readonly skin?: number;
  readonly mesh?: number;
  readonly primitive?: number;
  /** In ascending order, numbered within `mesh` and `primitive`. */
  readonly vertices?: readonly number[];
  /** On a mesh from an FBX: the numbers that those vertices have in Maya and Blender, in ascending order. */
  readonly controlPoints?: readonly number[];
  /** The morph of `mesh` that shows it, and at what weight. */
  readonly morph?: number;
  readonly morphWeight?: number;
  /** Where it is worst: an index into the Rig's clips, seconds on that clip's axis, and the frame at its rate. */
  readonly clip?: number;
  readonly time?: number;
  readonly frame?: number;
  /** How far the skin is from where it should be, at its worst. */
  readonly metres?: number;
  readonly view: FindingView;
  readonly pose: FindingPose;
  /** On a finding that stands for several with one cause: all of them, worst first. Its other fields are the first's. */
  readonly members?: readonly Finding[];
  /** What else a waiver can name to cover it: its group, a wider finding that it is part of, or its equal in the same place. */
  readonly aliases?: readonly Pick<Finding, 'subject' | 'magnitude'>[];
}

/** Errors, then warnings, then info; within each, the largest displacement first. */
export const worstFirst = (a: Finding, b: Finding): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || (b.metres ?? 0) - (a.metres ?? 0);

/** A rule that could not run, or could not run on everything. */
export interface Skipped {
  readonly rule: RuleId;
  readonly reason: string;
  /** There was something to look at, and a limit or a failure of the rule kept it from that. The file has not passed. */
  readonly incomplete?: true;
}

export const isIncomplete = ({ skipped }: { readonly skipped: readonly Skipped[] }): boolean =>
  skipped.some(({ incomplete }) => incomplete);

/** Why the verdict is Incomplete, each reason once. */
export const reasonsIncomplete = (skipped: readonly Skipped[]): string[] => [
  ...new Set(skipped.flatMap(({ reason, incomplete }) => (incomplete ? reason : []))),
];

export interface CheckResult {
  /** Sorted by `worstFirst`. */
  readonly findings: readonly Finding[];
  readonly skipped: readonly Skipped[];
  /** Part of the file was not looked at, as `skipped` says, so a lack of findings is no pass. */
  readonly incomplete: boolean;
}
