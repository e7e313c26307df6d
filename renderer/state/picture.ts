import { download } from '../download.js';
import { until } from '../viewport/until.js';
import type { Viewport, ViewportSize } from '../viewport/viewport.js';
import { frameOf } from './playback.js';
import { stagingOf } from './staging.js';
import { clipOf, getState } from './store.js';

/** The viewport that is in the window, set by its panel. */
export const mounted: { current: { readonly viewport: Viewport; size(): ViewportSize } | null } = { current: null };

/** Saves the viewport as it stands, named by file, clip and frame, so that a note to the rigger needs no caption. */
export async function savePicture(): Promise<void> {
  const state = getState();
  const { current } = mounted;
  if (!state.character || !current) return;
  const pose = state.basis === 'clip' ? `${clipOf(state)?.name} ${frameOf(state)}` : state.basis;
  const picture = await until(() => current.viewport.capture({ ...stagingOf(state), tool: 'select' }, current.size()));
  picture.toBlob(
    (png) => png && download(png, `${state.character?.document.name.replace(/\.[^.]*$/, '')} ${pose}.png`),
  );
}
