import type { Source } from '../../asset/asset.js';
import type { Rig } from '../../rig/rig.js';

/** What an engine does to one vertex's influences, in the order listed. */
export interface Skinning {
  /** The most influences that a vertex keeps. */
  readonly influences: number;
  /** `first` goes by the file's order, in which a zero weight takes up a place too. */
  readonly keep: 'first' | 'largest';
  /** Weights below this are dropped, except a vertex's heaviest. */
  readonly minWeight: number;
  /** What the kept weights are divided by: their sum, the sum of their sizes, or nothing. */
  readonly renormalise: 'sum' | 'absolute-sum' | 'none';
  /** 32 is floating point; `file` is whatever the file stores. */
  readonly weightBits: 8 | 16 | 32 | 'file';
  /** `keep-sum` rounds down and gives what was lost to the heaviest weight. */
  readonly rounding: 'nearest' | 'down' | 'keep-sum';
  /** Where a vertex goes when no weight is left: with its first listed slot, to the origin, or with its mesh node. */
  readonly unweighted: 'first-joint' | 'origin' | 'mesh';
}

/** How an engine plays a clip, where that differs from the authoring tool. What is left out does not differ. */
export interface Playback {
  /** With `name`, a track goes to the first node that has its node's name. */
  readonly trackBinding?: 'node' | 'name';
  /** Maya's segment scale compensation. With `unkeyed` it is worked out once, at rest, and any scale keys replace it. */
  readonly segmentScale?: 'kept' | 'unkeyed' | 'lost';
}

/** What can differ from one of an engine's importers to the next. */
interface Importer extends Skinning, Playback {
  /** It refuses a skeleton that has several roots. */
  readonly singleRoot?: boolean;
}

export interface JointLimit {
  readonly most: number;
  /** Whether the engine splits a mesh that has more, at the cost of a draw call, or draws it wrongly or not at all. */
  readonly beyond: 'splits' | 'breaks';
  /** A sentence on the engine's setting that raises the limit, if it has one. */
  readonly setting?: string;
}

/** An engine's way of skinning, as plain data that survives JSON. */
export interface TargetProfile extends Importer {
  readonly id: string;
  readonly label: string;
  readonly dualQuaternions: boolean;
  /** Joints in one skin. */
  readonly jointLimit: JointLimit | null;
  /** Whether the skeleton's root joint may carry weight. */
  readonly rootWeights: boolean;
  /** Plays broken and unsorted keys as they are stored. Only the picture of such a finding asks for it. */
  readonly storedKeys?: boolean;
  /** What is not confirmed by the engine's source or manual, a sentence each. Show them beside any result. */
  readonly assumptions: readonly string[];
  /** Where one of the engine's importers differs from the above. Its assumptions add to the general ones. */
  readonly formats: {
    readonly [Format in Source['format']]?: Partial<Importer> & { readonly assumptions?: readonly string[] };
  };
}

/** The profile as it applies to a file of one format, usually `rig.source.format`. */
export function profileFor(profile: TargetProfile, format: Source['format']): TargetProfile {
  const own = profile.formats[format];
  return { ...profile, ...own, assumptions: [...profile.assumptions, ...(own?.assumptions ?? [])], formats: {} };
}

/** Such as "the 4 largest influences, renormalised, linear only". Pass the result of `profileFor`. */
export function describeProfile(profile: TargetProfile): string {
  const { influences, keep, renormalise, weightBits, jointLimit, dualQuaternions } = profile;
  return [
    `the ${keep === 'first' ? `first ${influences}` : `${influences} largest`} influence${influences === 1 ? '' : 's'}`,
    renormalise === 'none' ? 'not renormalised' : 'renormalised',
    (weightBits === 8 || weightBits === 16) && `${weightBits}-bit weights`,
    jointLimit && `${jointLimit.most} joints a ${jointLimit.beyond === 'splits' ? 'draw call' : 'skin'}`,
    !dualQuaternions && 'linear only',
  ]
    .filter(Boolean)
    .join(', ');
}

/** A target as reports name it. */
export interface ReportedTarget {
  readonly id: string;
  readonly label: string;
  readonly description: string;
  readonly assumptions: readonly string[];
}

/** The profile as it applies to this model's format. */
export function reportedTarget(target: TargetProfile | null, rig: Rig): ReportedTarget | undefined {
  if (!target) return undefined;
  const profile = profileFor(target, rig.source.format);
  const { id, label, assumptions } = profile;
  return { id, label, description: describeProfile(profile), assumptions };
}
