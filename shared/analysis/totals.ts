import { sumBy } from '../groups.js';
import { jointNodesOf } from '../rig/hierarchy.js';
import { isInLod, partsToDraw } from '../rig/levels.js';
import { influenceCount, type Rig } from '../rig/rig.js';

/** The counts that an artist compares with a budget. They cover the default scene at one level of detail. */
export interface RigTotals {
  readonly nodes: number;
  /** Nodes that are in any skin's list. */
  readonly joints: number;
  readonly vertices: number;
  readonly triangles: number;
  readonly materials: number;
  readonly morphs: number;
  readonly mostInfluences: number;
}

export function totalsOf(rig: Rig, lod = 0): RigTotals {
  const parts = partsToDraw(rig).filter(({ node }) => isInLod(rig, node, lod));
  let vertices = 0;
  let triangles = 0;
  let mostInfluences = 0;
  for (const { geometry, skin } of parts) {
    vertices += geometry.vertexCount;
    if (geometry.topology === 'triangles') triangles += geometry.indices.length / 3;
    for (let vertex = 0; skin >= 0 && vertex < geometry.vertexCount; vertex++) {
      mostInfluences = Math.max(mostInfluences, influenceCount(geometry.influences, vertex));
    }
  }
  const meshes = [...new Set(parts.map((part) => part.mesh))];
  return {
    nodes: rig.nodes.count - rig.source.insertedNodes.length,
    joints: jointNodesOf(rig).size,
    vertices,
    triangles,
    materials: new Set(parts.map((part) => part.geometry.material).filter((material) => material >= 0)).size,
    morphs: sumBy(meshes, (mesh) => rig.meshes[mesh].morphNames.length),
    mostInfluences,
  };
}
