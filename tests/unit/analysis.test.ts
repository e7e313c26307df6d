import { expect, test } from 'vitest';
import { createAnalysis } from '../../shared/analysis/analysis.js';
import { bindSpaceMeshOf } from '../../shared/analysis/bind-space-mesh.js';
import { skinSurfaceOf, surfaceOf } from '../../shared/analysis/surface.js';
import { framesBetween } from '../../shared/analysis/sweep/frames.js';
import { openGlb } from '../fixtures/repairs.js';
import { buildTube } from '../fixtures/tube.js';

const analysisOf = async (options) => createAnalysis(await openGlb(buildTube(options).toGlb()));

test('a range of frames includes both of its ends', async () => {
  const [clip] = (await analysisOf({})).rig.clips;
  const frames = framesBetween(clip, 0.25, 0.5);
  expect([frames[0].time, frames.at(-1).time]).toEqual([0.25, 0.5]);
});

test('the surface has the rigid parts, and the skin surface does not', async () => {
  const analysis = await analysisOf({ socket: true });
  const rigid = bindSpaceMeshOf(analysis).starts[analysis.rig.parts.findIndex(({ skin }) => skin < 0)];
  expect(surfaceOf(analysis).triangles).toContain(rigid);
  expect(skinSurfaceOf(analysis).triangles).not.toContain(rigid);
});
