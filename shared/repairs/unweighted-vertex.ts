import { flawedWith } from '../analysis/weights/flaws.js';
import { bindMeshes } from '../edit/bind/bind.js';
import { fillHoles } from '../edit/fill-weights.js';
import { setWeights } from '../edit/influences.js';
import { BIND } from './missing-skin.js';
import { describeByMesh, within } from './places.js';
import { AT_PRIMITIVE, defineRepair, guess } from './repair.js';

export const unweightedVertex = defineRepair({
  request: AT_PRIMITIVE,
  offers: ({ kind }) => [
    kind === 'vertices' ? guess('Fill weights', 'Gives these vertices the weights of the surface round them.') : BIND,
  ],
  patch(analysis, requests) {
    const { parts, nodes } = analysis.rig;
    const bare = parts.filter(({ node, skin }) => skin < 0 && nodes.skins[node] >= 0);
    const bareOf = ({ mesh, primitive }: (typeof requests)[number]): number[] =>
      bare.flatMap((part) => (part.mesh === mesh && part.primitive === primitive ? part.node : []));
    const isNamed = within(
      analysis,
      requests.filter((request) => bareOf(request).length === 0),
    );
    // Every hole is filled, so that one which spans several meshes gets the same weights whichever is repaired first.
    const holes = flawedWith(analysis, 'unweighted');
    const { influences } = setWeights(
      analysis,
      new Map([...fillHoles(analysis, holes)].filter(([vertex]) => isNamed(vertex))),
    );
    const whole = requests.flatMap(bareOf);
    const bound = whole.length > 0 ? bindMeshes(analysis, whole) : null;
    return {
      influences: new Map([...influences, ...(bound?.influences ?? [])]),
      changes: [
        ...describeByMesh(analysis, influences.keys()).map((some) => `Filled ${some} from the surface.`),
        ...(bound?.changes ?? []),
      ],
    };
  },
});
