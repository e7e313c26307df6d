// What is to be looked at, in the user's terms. The viewport turns it into a RenderRequest and overlays.

import type { Cover } from '../../shared/analysis/cover/cover.js';
import { type HandPose, NO_HAND_POSE } from '../../shared/animation/hand-pose.js';
import type { Ramps } from '../../shared/curve/ramps.js';
import { RAMP_SETS } from '../../shared/curve/ramps.js';
import type { VertexRef } from '../../shared/inspect/explain-vertex.js';
import type { Clip } from '../../shared/rig/clip.js';
import { isInLod } from '../../shared/rig/levels.js';
import type { TargetProfile } from '../../shared/skin/targets/profile.js';
import type { Method } from '../../shared/skin/view.js';
import { type Annotations, NO_ANNOTATIONS } from './annotations.js';
import type { Orbit } from './camera.js';
import type { Character } from './character.js';

export const SHADINGS = {
  shaded: 'Shaded',
  clay: 'Clay',
  wireframe: 'Wireframe',
  normals: 'Normals',
  weights: 'Weights',
  joints: 'Joints by colour',
  influences: 'Influence count',
  stretch: 'Stretch',
  'gpu-cpu': 'GPU against CPU',
  difference: 'Difference',
  facing: 'Face orientation',
  'poke-through': 'Poke-through',
} as const;
export type Shading = keyof typeof SHADINGS;

export type Basis = 'bind' | 'rest' | 'clip';
export type Tool = 'select' | 'move' | 'rotate' | 'scale';

/** One view to draw. Several are drawn side by side, with one camera and one playhead. */
export interface Column {
  readonly label: string;
  readonly character: Character;
  /** Null shows the rest pose. */
  readonly clip: Clip | null;
  /** Seconds added to the playhead, for a clip that starts at another time than its neighbour's. */
  readonly shift?: number;
  readonly method: Method;
  /** The level of detail to draw. The default is 0, the finest. */
  readonly lod?: number;
  /** Null is as authored. */
  readonly target: TargetProfile | null;
  /** For another file than the one that the selection is numbered in: its own node for each of those, or -1. */
  readonly nodeMap?: Int32Array;
  /**
   * For a view whose vertices are numbered unlike the leftmost view's. By part, two numbers a vertex: the part and
   * vertex that it is there, or -1 where it has no counterpart.
   */
  readonly counterparts?: readonly Int32Array[];
  /** For the source of a retargeted clip: the matrix that stands it where the character is. */
  readonly placement?: readonly number[];
}

export interface Posing {
  readonly columns: readonly Column[];
  readonly basis: Basis;
  /** Seconds. */
  readonly time: number;
  readonly hand: HandPose;
}

export interface Overlays {
  readonly skeleton: boolean;
  readonly names: boolean;
  readonly axes: boolean;
  readonly wire: boolean;
  readonly grid: boolean;
  readonly ghosts: boolean;
  readonly trails: boolean;
  readonly footprints: boolean;
  readonly master?: boolean;
}

/** Vertices to mark, such as those of a finding. */
export interface Highlight {
  readonly part: number;
  readonly vertices: readonly number[];
}

export interface ViewportState extends Posing {
  readonly orbit: Orbit;
  /** Whether the camera follows the horizontal root motion. */
  readonly follow: boolean;
  readonly shading: Shading;
  readonly ramps: Ramps;
  /** The distance at the top of the difference ramp, in metres. Null picks one from the model's size. */
  readonly differenceRange: number | null;
  /** What covers what, for the poke-through view. Null until the service has found that. */
  readonly covers: readonly Cover[] | null;
  readonly overlays: Overlays;
  /** 1 for each hidden node. */
  readonly hidden: Uint8Array | null;
  readonly node: number | null;
  readonly vertex: VertexRef | null;
  readonly highlights: readonly Highlight[];
  readonly annotations: Annotations;
  readonly tool: Tool;
}

/** For pictures made without the window: nothing is hidden, selected or being posed. */
export const PLAIN_VIEW = {
  follow: false,
  ramps: RAMP_SETS.spectrum,
  overlays: {
    skeleton: false,
    names: false,
    axes: false,
    wire: false,
    grid: true,
    ghosts: false,
    trails: false,
    footprints: false,
  },
  covers: null,
  hidden: null,
  vertex: null,
  highlights: [],
  annotations: NO_ANNOTATIONS,
  tool: 'select',
} as const satisfies Partial<ViewportState>;

/** The authored views, then the first of them as the target skins it. */
export const besideTarget = (authored: readonly Column[], target: TargetProfile): Column[] => [
  ...authored.map((column) => ({ ...column, label: column.label || 'As authored' })),
  { ...authored[0], target, label: target.label },
];

/** Whether the column's level of detail has the node's mesh. A file with fewer levels shows its last. */
export const drawsNode = ({ character: { rig, lodCount }, lod = 0 }: Column, node: number): boolean =>
  isInLod(rig, node, Math.min(lod, lodCount - 1));

/** The manual pose, in the column's own node numbers. */
export function handFor({ nodeMap }: Column, hand: HandPose): HandPose {
  if (!nodeMap) return hand;
  const offsets = [...hand.nodes].filter(([node]) => nodeMap[node] >= 0);
  return {
    ...hand,
    morphs: NO_HAND_POSE.morphs,
    nodes: new Map(offsets.map(([node, offset]) => [nodeMap[node], offset])),
  };
}

/** The state in the column's own numbers. Another file shares the selected joint, and nothing else that is numbered. */
export function stateForColumn({ nodeMap, character }: Column, viewState: ViewportState): ViewportState {
  if (!nodeMap) return viewState;
  const node = nodeMap[viewState.node ?? -1] ?? -1;
  return {
    ...viewState,
    node: node < 0 ? null : node,
    vertex: null,
    highlights: [],
    annotations: NO_ANNOTATIONS,
    covers: null,
    hidden: null,
    tool: 'select',
    // With no mesh, the skeleton is all that there is to see.
    overlays: character.rig.parts.length === 0 ? { ...viewState.overlays, skeleton: true } : viewState.overlays,
  };
}
