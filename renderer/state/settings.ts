import { messageOf } from '../../shared/errors.js';
import { isJsonObject } from '../../shared/json-object.js';
import { request, requestJson } from '../service.js';
import { notify } from './notices.js';
import { parseSettings, type Settings } from './settings-schema.js';
import { getState, setState } from './store.js';

let saving: Promise<unknown> = Promise.resolve();

export async function loadSettings(): Promise<void> {
  try {
    setState({ settings: parseSettings(await requestJson<object>('settings')) });
  } catch (error) {
    notify('error', `Your settings could not be read. ${messageOf(error)}`, 'settings');
  }
}

/** Of a setting that is an object, the entries that differ. Null removes one. */
function differenceOf(old: unknown, value: unknown): unknown {
  if (!isJsonObject(old) || !isJsonObject(value)) return value;
  const keys = Object.keys({ ...old, ...value }).filter((key) => old[key] !== value[key]);
  return Object.fromEntries(keys.map((key) => [key, value[key] ?? null]));
}

/** Only what changed is stored, so that what another window or release has set survives. */
export function changeSettings(change: Partial<Settings>): void {
  const { settings } = getState();
  setState({ settings: { ...settings, ...change } });
  const changes = Object.entries(change).map(([key, value]) => [key, differenceOf(settings[key], value)]);
  const body = JSON.stringify(Object.fromEntries(changes));
  saving = saving
    .then(() => request('settings', { method: 'PATCH', body, keepalive: true }))
    .catch((error) => notify('error', `Your settings could not be saved. ${messageOf(error)}`, 'settings'));
}

type SettingFlag =
  | 'skeleton'
  | 'names'
  | 'axes'
  | 'wire'
  | 'grid'
  | 'ghosts'
  | 'trails'
  | 'footprints'
  | 'master'
  | 'loop'
  | 'follow'
  | 'curves';

export function toggleSetting(name: SettingFlag): void {
  const on = !getState().settings[name];
  // Names and axes belong to the skeleton, so asking for them shows it.
  changeSettings({ [name]: on, ...(on && (name === 'names' || name === 'axes') && { skeleton: true }) });
}
