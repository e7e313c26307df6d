// The opaque surface of one level of detail, in pieces, with probes spread over it at which to ask what covers what.

import { sampleHidden } from '../../animation/pose.js';
import { buildLists, Clusters, groupBy, type Lists, listsByKey } from '../../groups.js';
import { distanceAt } from '../../math/space.js';
import { faceNormal } from '../../math/triangle.js';
import { lengthOf, vector } from '../../math/vector.js';
import { cached, type RigAnalysis } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { facesOf } from '../geometry/shells.js';
import { weldAlike } from '../open-edges.js';
import { linkPoints, surfaceOf } from '../surface.js';
import { isOpaque } from '../visibility.js';

/**
 * As a fraction of the model's size, 7 mm on a person: a probe stands for the vertices of its piece that are this near.
 * What fits between probes is too small to notice, and a finer mesh then costs no more lines of sight.
 */
const PROBE_RADIUS = 0.004;

/** Plain data. Vertices are numbered as in the BindSpaceMesh. */
export interface Layers {
  /** The model's, in metres. */
  readonly size: number;
  /** Of all vertices, in the bind pose. */
  readonly positions: Float32Array;
  /** Three vertices a face, anticlockwise from outside. */
  readonly triangles: Uint32Array;
  /** By vertex: a number that it shares with those of its mesh that it is joined to. */
  readonly pieces: Uint32Array;
  /** By probe: the vertex that it is at. */
  readonly probes: Uint32Array;
  /** By probe: the vertices that it stands for, and their area in m². */
  readonly members: Lists;
  readonly areas: Float32Array;
  /** By probe: the faces round its own vertex, and the probes beside it. */
  readonly faces: Lists;
  readonly neighbours: Lists;
}

/** By level. What is see-through or hidden, and scenery, neither covers nor shows. */
export const layersOf = cached((analysis): Map<number, Layers> => {
  const { rig } = analysis;
  const { partOf, levels } = bindSpaceMeshOf(analysis);
  const { corners } = facesOf(analysis);
  const hidden = new Uint8Array(rig.nodes.count);
  sampleHidden(rig, null, 0, hidden);
  const counts = rig.parts.map((part) => !hidden[part.node] && isOpaque(analysis, part));
  const skinned = rig.parts.filter(({ skin }, part) => skin >= 0 && counts[part]);
  return new Map(
    [...groupBy(skinned, ({ node }) => rig.nodes.levels[node]).keys()].map((level) => {
      const triangles = new Uint32Array(corners.length);
      let count = 0;
      for (let at = 0; at < corners.length; at++) {
        if (levels[corners[at]] === level && counts[partOf[corners[at]]]) triangles[count++] = corners[at];
      }
      return [level, spreadProbes(analysis, triangles.slice(0, count))];
    }),
  );
});

function spreadProbes(analysis: RigAnalysis, triangles: Uint32Array): Layers {
  const { parts } = analysis.rig;
  const { positions, partOf, size } = bindSpaceMeshOf(analysis);
  const twins = weldAlike(surfaceOf(analysis), (a, b) => parts[partOf[a]].node === parts[partOf[b]].node);
  const { starts, items } = linkPoints(triangles, twins);
  const probeOf = new Int32Array(twins.length).fill(-1);
  const probes: number[] = [];
  for (let seed = 0; seed < twins.length; seed++) {
    if (probeOf[seed] >= 0 || starts[seed] === starts[seed + 1]) continue;
    probeOf[seed] = probes.push(seed) - 1;
    const reached = [seed];
    for (const vertex of reached) {
      for (let at = starts[vertex]; at < starts[vertex + 1]; at++) {
        const next = items[at];
        if (probeOf[next] >= 0 || distanceAt(positions, seed, positions, next) > PROBE_RADIUS * size) continue;
        probeOf[next] = probeOf[seed];
        reached.push(next);
      }
    }
  }
  for (let vertex = 0; vertex < twins.length; vertex++)
    if (twins[vertex] >= 0) probeOf[vertex] = probeOf[twins[vertex]];

  const areas = new Float32Array(probes.length);
  const normal = vector();
  for (let at = 0; at < triangles.length; at += 3) {
    const third = lengthOf(faceNormal(positions, triangles, at / 3, normal)) / 6;
    for (let corner = at; corner < at + 3; corner++) areas[probeOf[triangles[corner]]] += third;
  }
  const neighbours = linkPoints(triangles, probeOf);
  const joined = new Clusters(probes.length);
  for (let probe = 0; probe < probes.length; probe++) {
    for (let at = neighbours.starts[probe]; at < neighbours.starts[probe + 1]; at++)
      joined.join(probe, neighbours.items[at]);
  }
  return {
    size,
    positions: new Float32Array(positions),
    triangles,
    pieces: new Uint32Array(probeOf.map((probe) => (probe < 0 ? probes.length : joined.find(probe)))),
    probes: Uint32Array.from(probes),
    members: listsByKey(probes.length, probeOf),
    areas,
    faces: buildLists(probes.length, (add) => {
      for (let at = 0; at < triangles.length; at++) {
        const probe = probeOf[triangles[at]];
        if (probes[probe] === twins[triangles[at]]) add(probe, Math.floor(at / 3));
      }
    }),
    neighbours,
  };
}
