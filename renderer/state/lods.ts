// Which levels of detail are on show. All of them are checked, whichever those are.
import { frameAll } from './framing.js';
import { getState, setState } from './store.js';

/** Several take the place of two methods side by side, and are framed for their narrower panes. */
export function showLods(lods: readonly number[]): void {
  const { method } = getState();
  const several = lods.length > 1;
  setState({ lods, explanation: null, method: several && method === 'both' ? 'file' : method });
  if (several) frameAll();
}
