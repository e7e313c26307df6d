// A worker thread's part in a sweep.
import { DISTANCE } from './metrics/distance.js';
import { GIRTH_LOSS } from './metrics/girth.js';
import { PARTING } from './metrics/parting.js';
import { STRETCH } from './metrics/stretch.js';
import { Skinner } from './skinner.js';
import { claimFrame, type Metric, type SharedSweep } from './sweep.js';

/** The metrics that are slow enough to share. Any other is measured by the calling thread alone. */
const SHARED_METRICS: readonly Metric<object>[] = [DISTANCE, GIRTH_LOSS, PARTING, STRETCH];

export function helpSweep(shared: SharedSweep): void {
  const metric = SHARED_METRICS.find(({ name }) => name === shared.metric);
  if (!metric) return;
  const skinner = new Skinner(shared.plan);
  while (claimFrame(shared, metric, skinner));
}
