// Retargeting a minute of capture, against the time that it takes to play.
import { fitClips } from '../../shared/io/fit-clips.js';
import { rigOf } from '../fixtures/load.js';
import { A_POSE, person, stride } from '../fixtures/person.js';
import { bestOf, figure, milliseconds, report } from './measure.js';

const [SECONDS, CAPTURE_RATE] = [60, 120];

export async function benchRetarget() {
  const source = person({ bind: null, motion: stride, seconds: SECONDS, frameRate: CAPTURE_RATE });
  const character = person({ thigh: 0.3, spines: 2, axes: 1, rest: A_POSE, twists: true });
  const [from, to] = await Promise.all([source, character].map(({ builder }) => rigOf(builder)));
  if (!fitClips(from, to).clips[0].retargeted) throw new Error('The clip was not retargeted.');
  const [time] = bestOf(
    2,
    milliseconds(() => fitClips(from, to)),
  );
  const detail = `${figure(time)} ms for ${from.nodes.count} joints at ${CAPTURE_RATE} frames a second`;
  report('retargeting a minute of capture, over its length', time / (SECONDS * 1000), { most: 0.1 }, detail);
}
