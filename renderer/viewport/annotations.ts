// What is drawn over a pose to explain it: ghosts, a motion trail, measured distances, footprints and skin that is faded.
import { type VertexRef, vertexPosition } from '../../shared/inspect/explain-vertex.js';
import type { Bounds, Point } from '../../shared/math/bounds.js';
import { transformed, worldAt } from '../../shared/math/space.js';
import type { Clip } from '../../shared/rig/clip.js';
import type { Skin } from '../../shared/rig/rig.js';
import type { View } from '../../shared/skin/view.js';

/** A point that moves with the pose: a vertex, or a point in a node's own space. Node -1 is the world. */
export type Anchor = VertexRef | { readonly node: number; readonly local: Point };

export const jointAnchor = (node: number): Anchor => ({ node, local: [0, 0, 0] });

export const anchorPosition = (view: View, anchor: Anchor): Point =>
  'vertex' in anchor ? vertexPosition(view, anchor) : transformed(worldAt(view.pose.worlds, anchor.node), anchor.local);

/** Another pose of the same view, seen through. */
export interface Ghost {
  readonly label: string;
  /** In hexadecimal. */
  readonly colour: string;
  /** Seconds in the view's clip, or in `clip`. Null is the rest pose. */
  readonly time: number | null;
  readonly clip?: Clip;
  /** Only these take that pose. The rest of the body is as in the view, so that its own motion does not distract. */
  readonly nodes?: readonly number[];
  /** Moved by the root motion between the two poses, as a loop's next cycle is. */
  readonly inPlace?: boolean;
  /** Skinned with these in place of the rig's own. */
  readonly skins?: readonly Skin[];
}

/** The path of a point over some seconds of the view's clip. */
export interface Trail {
  readonly anchor: Anchor;
  readonly start: number;
  readonly end: number;
  /** The time at which the motion goes wrong. */
  readonly mark?: { readonly time: number; readonly label: string };
}

/** Two points that belong together. */
export type Gap = readonly [Anchor, Anchor];

/** A part's triangles, as indices, split by whether they hide a fault. */
export interface Fade {
  readonly solid: Uint32Array;
  readonly faded: Uint32Array;
}

export interface Annotations {
  readonly ghosts: readonly Ghost[];
  readonly trails: readonly Trail[];
  readonly gaps: readonly Gap[];
  readonly footprints: boolean;
  /** The master skeleton. */
  readonly master: boolean;
  /** In world space. */
  readonly box: Bounds | null;
  /** By part. */
  readonly fades: ReadonlyMap<number, Fade>;
}

export const NO_ANNOTATIONS: Annotations = {
  ghosts: [],
  trails: [],
  gaps: [],
  footprints: false,
  master: false,
  box: null,
  fades: new Map(),
};
