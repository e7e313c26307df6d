import { bindSpaceMeshOf } from '../analysis/bind-space-mesh.js';
import { hasSoundWeights } from '../analysis/weights/flaws.js';
import { loosePiecesOf } from '../analysis/weights/loose-pieces.js';
import { type Blend, meanBlend } from '../analysis/weights/weights.js';
import { setWeights } from '../edit/influences.js';
import { transferWeights } from '../edit/transfer-weights.js';
import { groupBy } from '../groups.js';
import { describeByMesh, within } from './places.js';
import { AT_VERTICES, defineRepair, guess } from './repair.js';

/** A piece that sits on one joint for this much of its contact goes to it whole, so that hair does not bend with the neck. */
const ONE_HOST = 0.8;

export const leftBehind = defineRepair({
  request: AT_VERTICES,
  offers: ({ kind }) =>
    kind === 'skinned'
      ? [guess('Attach to the body', 'Gives the piece the weights of the surface that it sits on.')]
      : [],
  patch(analysis, requests) {
    const isNamed = within(analysis, requests);
    const { pieces, isBody } = loosePiecesOf(analysis);
    const { levels } = bindSpaceMeshOf(analysis);
    const rigid = new Map<number, Blend>();
    const bending: number[][] = [];
    for (const { vertices, contacts } of pieces) {
      const named = vertices.filter(isNamed);
      const under = meanBlend(contacts.map(({ to }) => to));
      const whole: Blend = new Map([...under].filter(([, weight]) => weight >= ONE_HOST));
      if (whole.size > 0) for (const vertex of named) rigid.set(vertex, whole);
      else bending.push(named);
    }
    const transferred = [...groupBy(bending.flat(), (vertex) => levels[vertex])].map(([level, own]) =>
      transferWeights(
        analysis,
        own,
        (vertex) => levels[vertex] === level && isBody(vertex) && hasSoundWeights(analysis, vertex),
      ),
    );
    const influences = new Map([setWeights(analysis, rigid), ...transferred].flatMap((patch) => [...patch.influences]));
    return {
      influences,
      changes: describeByMesh(analysis, influences.keys()).map((some) => `Attached ${some} to the body.`),
    };
  },
});
