import * as z from 'zod/mini';
import { bindMeshes } from '../edit/bind/bind.js';
import { defineRepair, guess } from './repair.js';

export const BIND = guess(
  'Bind',
  'Gives new weights, from the body where that lies underneath, and else from the skeleton.',
);

export const missingSkin = defineRepair({
  request: z.object({}),
  // Weights whose skin was lost are the artist's work, and come back with a new export.
  offers: ({ kind }) => (kind === 'unbound' ? [BIND] : []),
  patch: (analysis) => bindMeshes(analysis),
});
