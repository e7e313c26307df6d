// Points and boxes to aim a camera at. They sample a dense mesh, so that framing takes bounded time.
import { sumBy } from '../groups.js';
import { type Bounds, emptyBounds, enclose, isEmpty, type Point } from '../math/bounds.js';
import type { Clip } from '../rig/clip.js';
import { withDescendants } from '../rig/hierarchy.js';
import type { Rig } from '../rig/rig.js';
import { createView, poseView, type View } from '../skin/view.js';
import { worldPosition } from './explain-joint.js';
import { vertexPosition } from './explain-vertex.js';

const MAX_SAMPLES = 20_000;

/** `keepsIn` is asked once a part, and returns the test for that part's vertices, or null to pass over the part. */
function sampleVertices(
  view: View,
  keepsIn: (part: number) => ((vertex: number) => boolean) | null,
  most = MAX_SAMPLES,
): number[] {
  const { parts } = view.rig;
  const step = Math.ceil(sumBy(parts, ({ geometry }) => geometry.vertexCount) / most);
  const points: number[] = [];
  for (const [part, { geometry }] of parts.entries()) {
    const keeps = keepsIn(part);
    for (let vertex = 0; keeps && vertex < geometry.vertexCount; vertex += step) {
      if (keeps(vertex)) points.push(...vertexPosition(view, { part, vertex }));
    }
  }
  return points;
}

/** World xyz on the posed meshes that are not hidden, or of the nodes where there are none. */
export function sampledPoints(view: View, hidden: Uint8Array | null = null, most = MAX_SAMPLES): number[] {
  const { rig, pose } = view;
  const isHidden = (node: number): boolean => Boolean(hidden?.[node] || pose.hidden[node]);
  const points = sampleVertices(view, (part) => (isHidden(rig.parts[part].node) ? null : () => true), most);
  if (points.some(Number.isFinite)) return points;
  return [...rig.nodes.order].flatMap((node) => (hidden?.[node] ? [] : worldPosition(pose, node)));
}

/** Enough poses, and vertices of each, to outline a clip's motion within the margin that framing leaves. */
const [MOTION_POSES, MOTION_VERTICES] = [24, 400];

/** The same over a whole clip, less what `travelOf` gives for each pose. */
export function motionPoints(
  rig: Rig,
  clip: Clip,
  hidden: Uint8Array | null = null,
  travelOf: (view: View) => Point = () => [0, 0, 0],
): number[] {
  const view = createView(rig);
  return Array.from({ length: MOTION_POSES + 1 }, (_, step) => {
    poseView(view, clip, clip.start + ((clip.end - clip.start) * step) / MOTION_POSES);
    const travel = travelOf(view);
    return sampledPoints(view, hidden, MOTION_VERTICES).map((value, at) => value - travel[at % 3]);
  }).flat();
}

export function sampledBounds(view: View, hidden: Uint8Array | null = null): Bounds {
  return enclose(emptyBounds(), sampledPoints(view, hidden));
}

/** A vertex is framed with joints that have more of its weight than this. */
const MIN_WEIGHT = 0.2;

/** The meshes on the marked nodes, and the vertices that they mainly move. */
function pointsMovedBy(view: View, marked: (node: number) => boolean): number[] {
  return sampleVertices(view, (part) => {
    const { node, skin } = view.rig.parts[part];
    const influences = view.influences[part];
    if (marked(node)) return () => true;
    if (!influences) return null;
    const { perVertex, slots, weights } = influences;
    return (vertex) => {
      let total = 0;
      for (let i = vertex * perVertex; i < (vertex + 1) * perVertex; i++)
        if (marked(view.rig.skins[skin].joints[slots[i]])) total += weights[i];
      return total > MIN_WEIGHT;
    };
  });
}

/** Around what a node mainly moves: its own mesh or skin, or else that of the nodes below it. */
export function nodeBounds(view: View, node: number): Bounds {
  const below = withDescendants(view.rig, [node]);
  const own = pointsMovedBy(view, (other) => other === node);
  const bounds = enclose(emptyBounds(), own.length > 0 ? own : pointsMovedBy(view, (other) => below[other] === 1));
  return view.rig.nodes.meshes[node] >= 0 && !isEmpty(bounds)
    ? bounds
    : enclose(bounds, worldPosition(view.pose, node));
}
