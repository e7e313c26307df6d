// The faces of the character in shells: those that are joined edge to edge and wind the same way.
import { Clusters, listsByKey, sumBy } from '../../groups.js';
import { determinantAt } from '../../math/transform.js';
import { faceNormal } from '../../math/triangle.js';
import { lengthOf, vector } from '../../math/vector.js';
import { cached, type RigAnalysis } from '../analysis.js';
import { correctedBindPoseOf } from '../bind/bind-pose.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { surfaceOf } from '../surface.js';

export interface Faces {
  /** Three vertices a face, numbered as in the BindSpaceMesh, anticlockwise from the side that is drawn. */
  readonly corners: Uint32Array;
  /** By face: its number within its part. */
  readonly numbers: Uint32Array;
}

export interface Shell {
  /** A shell keeps to one part, so that it has one material. */
  readonly part: number;
  readonly faces: readonly number[];
  /** It goes round something, as a tube or a ball does and a card does not. */
  readonly wraps: boolean;
  /** The shells that share an edge with it and wind the other way, so that one of the two is flipped. */
  readonly opposed: Set<Shell>;
}

/** The faces' normals, by area, add up to less than this fraction of their length. A hemisphere has 0.5. */
const WRAPS = 0.6;

/** Scenery is left out: a room or a sky is meant to be seen from within. */
export const facesOf = cached((analysis): Faces => {
  const { rig } = analysis;
  const { starts, worlds, carried } = bindSpaceMeshOf(analysis);
  const { meshWorlds } = correctedBindPoseOf(analysis);
  const { pointOf } = surfaceOf(analysis);
  const isSkinned = rig.parts.some(({ skin }) => skin >= 0);
  const corners = new Uint32Array(sumBy(rig.parts, ({ geometry }) => geometry.indices.length));
  const numbers = new Uint32Array(corners.length / 3);
  let count = 0;
  for (const [part, { node, skin, geometry }] of rig.parts.entries()) {
    if (geometry.topology !== 'triangles' || (isSkinned && skin < 0 && !carried[node])) continue;
    // Under a transform that mirrors, engines draw the other side.
    const turn = (skin < 0 ? determinantAt(worlds, node * 16) : determinantAt(meshWorlds[skin], 0)) < 0 ? 1 : 0;
    for (let at = 0; at + 2 < geometry.indices.length; at += 3) {
      const a = starts[part] + geometry.indices[at];
      const b = starts[part] + geometry.indices[at + 1 + turn];
      const c = starts[part] + geometry.indices[at + 2 - turn];
      if (pointOf[a] === pointOf[b] || pointOf[b] === pointOf[c] || pointOf[c] === pointOf[a]) continue;
      if (Math.min(pointOf[a], pointOf[b], pointOf[c]) < 0) continue;
      corners[count * 3] = a;
      corners[count * 3 + 1] = b;
      corners[count * 3 + 2] = c;
      numbers[count++] = at / 3;
    }
  }
  return { corners: corners.subarray(0, count * 3), numbers: numbers.subarray(0, count) };
});

export const shellsOf = cached((analysis): Shell[] => {
  const { positions, partOf } = bindSpaceMeshOf(analysis);
  const { corners, numbers } = facesOf(analysis);
  const clusters = new Clusters(numbers.length);
  const opposed: [number, number][] = [];
  forEachSharedEdge(analysis, (one, other, agree) => {
    if (partOf[corners[one * 3]] !== partOf[corners[other * 3]]) return;
    if (agree) clusters.join(one, other);
    else opposed.push([one, other]);
  });
  const shells = new Map<number, Shell>();
  for (const faces of clusters.groups()) {
    const part = partOf[corners[faces[0] * 3]];
    shells.set(faces[0], { part, faces, wraps: wraps(positions, corners, faces), opposed: new Set() });
  }
  for (const faces of opposed) {
    const [one, other] = faces.map((face) => shells.get(clusters.find(face)) as Shell);
    if (one === other) continue;
    one.opposed.add(other);
    other.opposed.add(one);
  }
  return [...shells.values()];
});

const normal = vector();

function wraps(positions: Float64Array, corners: Uint32Array, faces: readonly number[]): boolean {
  const sum = vector();
  let area = 0;
  for (const face of faces) {
    area += lengthOf(faceNormal(positions, corners, face, normal));
    for (let axis = 0; axis < 3; axis++) sum[axis] += normal[axis];
  }
  return lengthOf(sum) < WRAPS * area;
}

/** Each edge that exactly two faces have. They `agree` if they run along it in opposite directions. */
function forEachSharedEdge(analysis: RigAnalysis, visit: (one: number, other: number, agree: boolean) => void): void {
  const { corners } = facesOf(analysis);
  const { pointOf } = surfaceOf(analysis);
  // By side: the lower and the higher of its points.
  const lows = new Uint32Array(corners.length);
  const highs = new Uint32Array(corners.length);
  for (let side = 0; side < corners.length; side++) {
    const from = pointOf[corners[side]];
    const to = pointOf[corners[side % 3 === 2 ? side - 2 : side + 1]];
    lows[side] = Math.min(from, to);
    highs[side] = Math.max(from, to);
  }
  const { starts, items } = listsByKey(pointOf.length, lows);
  // By an edge's higher point: how many sides have it, and the last that was seen.
  const counts = new Uint32Array(pointOf.length);
  const last = new Uint32Array(pointOf.length);
  for (let point = 0; point < pointOf.length; point++) {
    for (let at = starts[point]; at < starts[point + 1]; at++) {
      counts[highs[items[at]]]++;
      last[highs[items[at]]] = items[at];
    }
    for (let at = starts[point]; at < starts[point + 1]; at++) {
      const side = items[at];
      const other = last[highs[side]];
      if (counts[highs[side]] === 2)
        visit(Math.floor(side / 3), Math.floor(other / 3), pointOf[corners[side]] !== pointOf[corners[other]]);
      counts[highs[side]] = 0;
    }
  }
}
