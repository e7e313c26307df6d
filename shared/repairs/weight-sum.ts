import { bindSpaceMeshOf } from '../analysis/bind-space-mesh.js';
import { normalizeWeights } from '../edit/influences.js';
import { formatAt } from '../rig/pieces.js';
import { describeByMesh, within } from './places.js';
import { AT_PRIMITIVE, defineRepair, sure } from './repair.js';

export const weightSum = defineRepair({
  request: AT_PRIMITIVE,
  offers: () => [sure('Normalise', "Scales each vertex's weights to sum to exactly 1.")],
  patch(analysis, requests) {
    const { parts } = analysis.rig;
    const { partOf } = bindSpaceMeshOf(analysis);
    const isNamed = within(analysis, requests);
    // Other formats allow any sum, and have one finding for all their meshes.
    const isImported = parts.map(({ node, skin }) => skin >= 0 && formatAt(analysis.rig, node) !== 'gltf');
    const isChosen = (vertex: number): boolean => isImported[partOf[vertex]] || isNamed(vertex);
    const { influences } = normalizeWeights(analysis, [...partOf.keys()].filter(isChosen));
    return {
      influences,
      changes: describeByMesh(analysis, influences.keys()).map((some) => `Normalised the weights of ${some}.`),
    };
  },
});
