import type { Source } from '../asset/asset.js';
import type { Point } from '../math/bounds.js';

export const BUDGETS = {
  triangles: 'Triangles',
  vertices: 'Vertices',
  joints: 'Joints',
  influences: 'Influences',
  materials: 'Materials',
  morphs: 'Morphs',
  textureMemory: 'Texture memory',
} as const;

export type BudgetName = keyof typeof BUDGETS;
export const BUDGET_NAMES = Object.keys(BUDGETS) as readonly BudgetName[];

/** Texture memory is in MiB. Null is no limit. */
export type Budgets = Readonly<Partial<Record<BudgetName, number | null>>>;

/** A node at rest, in world space. */
export interface Placed {
  readonly place: Point;
  readonly rotation: number[];
  readonly scale: number;
}

export interface MasterJoint extends Placed {
  readonly name: string;
  /** Among the master's joints, or -1. */
  readonly parent: number;
  /** A `root` lies at the origin above all skin, and exporters keep their axes on it. An `end` only ends a chain. */
  readonly role: 'root' | 'joint' | 'socket' | 'end';
}

export interface Master {
  /** Of its file. */
  readonly name: string;
  readonly format: Source['format'];
  /** It is a clip file, whose joints may rest on any frame. */
  readonly isClipFile: boolean;
  /** Parents first, without the nodes that an exporter wraps a skeleton in. */
  readonly joints: readonly MasterJoint[];
  /** The node that the first joint below the roots hangs from. */
  readonly above: Placed;
}

export interface Requirements {
  readonly master?: Master;
  readonly budgets: Budgets;
  readonly requiredClips: readonly string[];
  /** A name may be that of a built-in set. */
  readonly requiredMorphs: readonly string[];
  /** The config's clip files that do not play on this character, and why. */
  readonly unboundClips: readonly { readonly name: string; readonly reason: string }[];
}

export const NO_REQUIREMENTS: Requirements = { budgets: {}, requiredClips: [], requiredMorphs: [], unboundClips: [] };

export interface BudgetUse {
  readonly name: BudgetName;
  readonly used: number;
  readonly limit: number;
  /** Textures that could not be read would add to it. */
  readonly partial?: true;
}

/** "20,000", or "21.3 MiB". */
export const formatCost = (name: BudgetName, amount: number): string =>
  `${amount.toLocaleString('en-US', { maximumFractionDigits: 2 })}${name === 'textureMemory' ? ' MiB' : ''}`;
