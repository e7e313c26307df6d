// Whether a vertex can be seen from outside the character, or lies under another surface.

import { vec3 } from 'gl-matrix';
import { getOrInsert, groupBy, sampleEvenly } from '../groups.js';
import type { Point } from '../math/bounds.js';
import { pointAt } from '../math/space.js';
import { TriangleBvh } from '../math/triangle-bvh.js';
import type { Part } from '../rig/rig.js';
import { fastPositions } from '../skin/fast.js';
import { isMirrored } from '../skin/skin.js';
import { createView, poseView } from '../skin/view.js';
import { cached, type RigAnalysis } from './analysis.js';
import { bindSpaceMeshOf } from './bind-space-mesh.js';
import type { Displacement, Pair } from './sweep/displacement.js';
import { AT_REST, type ClipTime } from './sweep/frames.js';

/** Lines of sight, some 25° apart. What shows only between them is too deep in a crevice to notice. */
const SIGHT_LINES = 64;
/** A flaw that shows at none of this many places, spread over it, is hidden. */
const MAX_PLACES = 96;
/** As a fraction of the model's size: how far a ray starts from the surface that it leaves, so as not to meet it. */
const CLEARANCE = 1e-4;

/** A Fibonacci spiral, which spreads them evenly over the sphere. */
const DIRECTIONS = Array.from({ length: SIGHT_LINES }, (_, at): Point => {
  const y = 1 - (2 * at + 1) / SIGHT_LINES;
  const [radius, angle] = [Math.sqrt(1 - y * y), at * Math.PI * (3 - Math.sqrt(5))];
  return [radius * Math.cos(angle), y, radius * Math.sin(angle)];
});

/** Nothing shows through it. Cut-outs, as of hair cards, count as see-through. */
export function isOpaque({ asset }: RigAnalysis, { geometry }: Part): boolean {
  const { alphaMode = 'OPAQUE', extensions } = asset.json.materials?.[geometry.material] ?? {};
  const glass = extensions as { KHR_materials_transmission?: { transmissionFactor?: number } } | undefined;
  return alphaMode === 'OPAQUE' && !glass?.KHR_materials_transmission?.transmissionFactor;
}

/** Takes a vertex numbered as in the BindSpaceMesh. */
type IsExposed = (vertex: number) => boolean;

const exposedAtRestOf = cached((analysis) => exposedIn(analysis, AT_REST));

/** Vertices that part, and the pose in which they are farthest apart. */
interface Gap {
  readonly pairs: readonly Pair[];
  readonly displacement: Displacement;
}

/**
 * The flaws whose pairs have both ends under other surfaces, at rest and in that pose. Ask about all at once, since
 * each pose skins the whole model.
 */
export function hiddenAmong<Flaw>(
  analysis: RigAnalysis,
  flaws: readonly Flaw[],
  gapOf: (flaw: Flaw) => Gap,
): Set<Flaw> {
  const covered = flaws.flatMap((flaw) => {
    const { pairs, displacement } = gapOf(flaw);
    const farthest = pairs.filter(([first]) => first === displacement.vertex);
    const vertices = [...farthest, ...sampleEvenly(pairs, MAX_PLACES)].flat();
    return vertices.some(exposedAtRestOf(analysis)) ? [] : { ...displacement.clipTime, flaw, vertices };
  });
  const hidden = new Set<Flaw>();
  for (const [clip, inClip] of groupBy(covered, ({ clip }) => clip)) {
    for (const [time, together] of groupBy(inClip, ({ time }) => time)) {
      const isExposed = clip ? exposedIn(analysis, { clip, time }) : exposedAtRestOf(analysis);
      for (const { flaw, vertices } of together) if (!vertices.some(isExposed)) hidden.add(flaw);
    }
  }
  return hidden;
}

/** Only the character's own opaque faces, of the vertex's level of detail, hide anything, and only from the side on which they are drawn. */
function exposedIn(analysis: RigAnalysis, { clip, time }: ClipTime): IsExposed {
  const { rig, asset } = analysis;
  const { starts, partOf, levels, carried, size } = bindSpaceMeshOf(analysis);
  const view = createView(rig);
  poseView(view, clip, time);
  const positions = new Float32Array(partOf.length * 3);
  const triangles: number[] = [];
  /** By part: 1 or -1 for the way that its drawn side winds, and 0 if both are drawn. */
  const windings: number[] = [];
  for (const [part, { node, skin, geometry }] of rig.parts.entries()) {
    fastPositions(view, part, positions.subarray(starts[part] * 3, starts[part + 1] * 3));
    const { doubleSided } = asset.json.materials?.[geometry.material] ?? {};
    if (geometry.topology !== 'triangles' || !isOpaque(analysis, rig.parts[part]) || (skin < 0 && !carried[node]))
      continue;
    windings[part] = doubleSided ? 0 : isMirrored(view, part) ? -1 : 1;
    for (let at = 0; at < geometry.indices.length; at += 3) {
      for (let corner = at; corner < at + 3; corner++) triangles.push(starts[part] + geometry.indices[corner]);
    }
  }
  const bvh = new TriangleBvh(positions, triangles);

  const escapes = (vertex: number, direction: Point): boolean => {
    const origin = pointAt(positions, vertex);
    for (let step = 0; ; ) {
      vec3.scaleAndAdd(origin, origin, direction, step + CLEARANCE * size);
      const hit = bvh.raycast(origin, direction, Infinity);
      if (!hit) return true;
      const first = hit.triangle * 3;
      const [a, b, c] = [0, 1, 2].map((corner) => pointAt(positions, triangles[first + corner]));
      const normal = vec3.cross(b, vec3.sub(b, b, a), vec3.sub(c, c, a));
      const isDrawn = vec3.dot(normal, direction) * windings[partOf[triangles[first]]] >= 0;
      if (isDrawn && levels[triangles[first]] === levels[vertex]) return false;
      // So far from the origin that a step is lost in rounding, the ray would never get past the face.
      if (hit.distance === 0) return true;
      step = hit.distance;
    }
  };
  const known = new Map<number, boolean>();
  return (vertex) => getOrInsert(known, vertex, () => DIRECTIONS.some((direction) => escapes(vertex, direction)));
}
