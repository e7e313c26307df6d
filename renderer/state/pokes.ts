// What the poke-through view and the timeline's marks need. The service works each out when it is first wanted.
import { create } from 'zustand';
import { shallow } from 'zustand/vanilla/shallow';
import type { BackgroundJobName, CoversResponse, PokesResponse } from '../../main/service/background-protocol.js';
import type { PokeSpan } from '../../shared/analysis/cover/poke-spans.js';
import { messageOf } from '../../shared/errors.js';
import { requestJson, requestPacket } from '../service.js';
import { cancelJob, DEBOUNCE_MS, runJob } from './background-jobs.js';
import { useFindings } from './findings.js';
import { notify } from './notices.js';
import { getState, setState, subscribe } from './store.js';

/** Of the clip on show. */
export const usePokes = create<{ readonly spans: readonly PokeSpan[] }>(() => ({ spans: [] }));

/** The result runs the job again whenever it is given another key, and stops it for an empty one. */
function follower(
  job: BackgroundJobName,
  run: () => Promise<void>,
  clear = (): void => {},
): (key: readonly unknown[]) => void {
  let last: readonly unknown[] = [];
  let timer = 0;
  return (key) => {
    if (shallow(key, last)) return;
    last = key;
    cancelJob(job);
    clearTimeout(timer);
    clear();
    const start = (): void => void run().catch((error) => notify('error', messageOf(error), job));
    if (key.length > 0) timer = window.setTimeout(start, DEBOUNCE_MS);
  };
}

export function keepFindingPokes(): void {
  const followCovers = follower('covers', async () => {
    const found = await runJob<CoversResponse>('covers', requestPacket);
    if (found) setState({ covers: found.covers });
  });
  const followSpans = follower(
    'pokes',
    async () => {
      const found = await runJob<PokesResponse>('pokes', requestJson, { clip: getState().clip });
      if (found) usePokes.setState({ spans: found.spans });
    },
    () => usePokes.setState({ spans: [] }),
  );
  const update = (): void => {
    const { character, clip, target, shading, covers } = getState();
    const { checked, fresh } = useFindings.getState();
    const isViewed = character !== null && shading === 'poke-through';
    const isFound =
      fresh && checked?.report.findings.some(({ rule, severity }) => rule === 'poke-through' && severity !== 'info');
    followCovers(isViewed && !covers ? [character] : []);
    followSpans((isViewed || isFound) && clip !== null ? [character, clip, target] : []);
  };
  subscribe(update);
  useFindings.subscribe(update);
}
