// Jumping to a pose: that of a finding, or the frame where two views side by side differ most.

import type { WorstFrameResponse } from '../../main/service/background-protocol.js';
import { messageOf } from '../../shared/errors.js';
import { lodOf } from '../../shared/rig/levels.js';
import { formatLength } from '../../shared/text.js';
import { requestJson } from '../service.js';
import { orbitOnto, rangeFor } from '../viewport/finding-view.js';
import { runJob } from './background-jobs.js';
import { pointCamera } from './framing.js';
import { notify } from './notices.js';
import { resetPose } from './posing.js';
import type { State } from './store.js';
import { getState, setState } from './store.js';
import { inspectedOf, posingOf } from './viewport-state.js';

/** Stops on a pose. A limb posed by hand would hide what is to be seen, so that is reset, which Undo takes back. */
export function goToPose(pose: Pick<State, 'basis' | 'time'> & { clip: number | null }, more: Partial<State>): void {
  resetPose();
  const { clip, basis, time } = pose;
  setState({
    ...(clip === null ? { basis } : { clip, basis, time, range: null }),
    playing: false,
    explanation: null,
    hiddenNodes: new Set(),
    isolated: null,
    ...more,
  });
}

interface Place {
  /** Among the character's clips. Null is the rest pose. */
  readonly clip: number | null;
  readonly time: number;
  readonly metres: number;
  /** Null where no one vertex stands out, and the whole model is framed. */
  readonly part: number | null;
  readonly vertex?: number;
}

/** Shows the place as a heat map whose top is that distance. */
export function goToWorst({ clip, time, metres, part, vertex = 0 }: Place): void {
  const chosen = part === null ? null : { part, vertex };
  const { character } = getState();
  if (character && chosen) setState({ lods: [lodOf(character.rig, character.parts[chosen.part].node)] });
  const pane = posingOf(getState()).columns.length - 1;
  goToPose(
    { clip, time, basis: clip === null ? 'rest' : 'clip' },
    { shading: 'difference', differenceRange: rangeFor(metres), vertex: chosen, highlights: [], pane },
  );
  const posed = inspectedOf(getState());
  if (posed) pointCamera(orbitOnto(posed, chosen, getState().aspect / (pane + 1)));
}

/** Searches every frame for where the target's skin is farthest from the authored one. */
export async function goToWorstOfTarget(): Promise<void> {
  const { target, method } = getState();
  try {
    const result = await runJob<WorstFrameResponse>('worst', requestJson, {
      method: method === 'both' ? 'linear' : method,
    });
    if (!result || getState().target !== target) return;
    if (result.worst) goToWorst(result.worst);
    notify(
      'done',
      result.worst
        ? `${target?.label} moves the skin by up to ${formatLength(result.worst.metres)}.`
        : `${target?.label} skins every frame as authored.`,
      'worst',
    );
  } catch (error) {
    notify('error', messageOf(error), 'worst');
  }
}
