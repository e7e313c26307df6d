import { expect, test } from 'vitest';
import { findingsOf, openGlb, pressFix } from '../fixtures/repairs.js';
import { buildTube } from '../fixtures/tube.js';

test('normalises weights', async () => {
  const opened = await openGlb(buildTube({ edit: (tube) => tube.weights.fill(0.3, 400, 402) }).toGlb());
  const fixed = await pressFix(opened, 'weight-sum');
  expect(fixed.changes).toEqual(['Normalised the weights of 1 vertex of Tube.']);
  expect(await findingsOf(fixed.opened, 'weight-sum')).toEqual([]);
});
