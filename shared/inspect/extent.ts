// Boxes to point a camera at. They sample a dense mesh, so that framing takes no longer for a million vertices.
import { type Bounds, emptyBounds, enclose, isEmpty } from '../math/bounds.js';
import { withDescendants } from '../rig/skeleton.js';
import type { View } from '../skin/view.js';
import { nodeWeights, worldPosition } from './explain-joint.js';
import { vertexPosition } from './explain-vertex.js';

const MOST_SAMPLES = 20_000;

/** `keepsIn` is asked once a part, and returns the test for that part's vertices, or null to pass over the part. */
function encloseVertices(view: View, keepsIn: (part: number) => ((vertex: number) => boolean) | null): Bounds {
  const { parts } = view.rig;
  const step = Math.ceil(parts.reduce((total, { geometry }) => total + geometry.vertexCount, 0) / MOST_SAMPLES);
  const bounds = emptyBounds();
  for (const [part, { geometry }] of parts.entries()) {
    const keeps = keepsIn(part);
    for (let vertex = 0; keeps && vertex < geometry.vertexCount; vertex += step) {
      if (keeps(vertex)) enclose(bounds, vertexPosition(view, { part, vertex }));
    }
  }
  return bounds;
}

/** Around the posed meshes that are not hidden, or around the nodes where there are none. */
export function sampledBounds(view: View, hidden: Uint8Array | null = null): Bounds {
  const { rig, pose } = view;
  const bounds = encloseVertices(view, (part) => (hidden?.[rig.parts[part].node] ? null : () => true));
  if (isEmpty(bounds))
    for (const node of rig.nodes.order) if (!hidden?.[node]) enclose(bounds, worldPosition(pose, node));
  return bounds;
}

/** Around what a node mainly moves: its own mesh, the skin that leans on it, or else the meshes below it. */
export function nodeBounds(view: View, node: number): Bounds {
  const { rig } = view;
  const own = encloseVertices(view, (part) => {
    if (rig.parts[part].node === node) return () => true;
    const weights = new Float32Array(rig.parts[part].geometry.vertexCount);
    nodeWeights(rig, part, node, weights, 1);
    return (vertex) => weights[vertex] > 0.2;
  });
  const below = withDescendants(rig, [node]);
  const bounds = isEmpty(own)
    ? encloseVertices(view, (part) => (below[rig.parts[part].node] ? () => true : null))
    : own;
  return rig.nodes.meshes[node] >= 0 && !isEmpty(bounds) ? bounds : enclose(bounds, worldPosition(view.pose, node));
}
