import { bindClips } from '../animation/bind-clips.js';
import { ReadError } from '../errors.js';
import type { Rig } from '../rig/rig.js';
import { counted } from '../text.js';
import type { ModelFile } from './asset.js';
import { openFile } from './open.js';

/**
 * The Rig with another file's clips appended, bound by joint and morph name. Each lists what stayed unbound.
 * Throws a ReadError when the file has no clips, or when nothing in them binds.
 */
export async function attachClips(rig: Rig, file: ModelFile): Promise<Rig> {
  const { rig: donor } = await openFile(file);
  if (donor.clips.length === 0) throw new ReadError(file.name, 'It has no clips. Export it with its animation.');
  const clips = bindClips(donor, rig);
  const unbound = [...new Set(clips.flatMap((clip) => clip.unbound ?? []))];
  if (clips.every((clip) => clip.tracks.length === 0)) {
    const moved = unbound.length > 0 ? `It animates ${listed(unbound)}` : 'Its clips move no joint or morph';
    throw new ReadError(file.name, `Nothing in it matches a joint or morph of ${rig.name} by name. ${moved}.`);
  }
  const notices =
    unbound.length > 0
      ? [`${file.name} plays with ${counted(unbound.length, 'name')} unbound: ${listed(unbound)}.`]
      : [];
  return { ...rig, clips: [...rig.clips, ...clips], notices: [...rig.notices, ...notices] };
}

const MOST_LISTED = 5;

function listed(names: readonly string[]): string {
  const more = names.length - MOST_LISTED;
  return names.slice(0, MOST_LISTED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
