import { RAMP_SETS, type Ramps } from '../viewport/surfaces/ramps.js';
import type { State } from './store.js';

/** The ramps in force. It stays the same object while they do not change. */
export const rampsOf = (state: State): Ramps => RAMP_SETS[state.settings.ramps];
