import type { ModelFile } from '../asset/asset.js';
import { ReadError, reading } from '../errors.js';
import type { Clip } from '../rig/clip.js';
import type { Rig } from '../rig/rig.js';
import { counted } from '../text.js';
import { withExpressions, withoutExpressions } from './bind-expressions.js';
import { fitClips } from './fit-clips.js';
import { formatOf } from './formats.js';
import { openFile } from './open.js';
import { bindUnityClip } from './unity/bind.js';

/**
 * The Rig with the clips of another model or of a Unity .anim appended, retargeted or bound by name. Each lists
 * what stayed unbound. Throws a ReadError when the file has no clips, or when nothing in them binds; a humanoid clip
 * is attached all the same, so that its curves can be seen.
 */
export async function attachClips(rig: Rig, file: ModelFile, open = openFile): Promise<Rig> {
  const attach = (clips: readonly Clip[], notices: readonly string[]): Rig => ({
    ...rig,
    clips: [...rig.clips, ...clips],
    notices: [...rig.notices, ...notices],
  });
  const curves = await formatOf(file.name)?.readCurves?.(file);
  if (!curves) {
    const opened = await open(file);
    const donor = withoutExpressions(opened);
    if (donor.clips.length === 0) throw new ReadError(file.name, 'It has no clips. Export it with its animation.');
    const { clips: bound, notice } = await reading(file.name, () => fitClips(donor, rig));
    const clips = await reading(file.name, () => withExpressions(bound, opened, rig));
    // A model's own notices are about what stays behind, such as its textures.
    const notices = formatOf(file.name)?.holds === 'clips' ? donor.notices.map((each) => `${file.name}: ${each}`) : [];
    return attach(clips, [
      ...notices,
      ...reportUnbound(rig, file, clips),
      ...(notice ? [`${file.name} ${notice}`] : []),
    ]);
  }
  if (curves.kind === 'presets')
    throw new ReadError(file.name, 'It has no clips, only curve presets. Open it by itself.');
  const bound = await reading(file.name, () => bindUnityClip(rig, curves));
  const [clips, notices] = [[bound.clip], [...curves.notices, ...bound.notices]];
  if (bound.clip.muscles && bound.clip.tracks.length === 0) return attach(clips, notices);
  return attach(clips, [...reportUnbound(rig, file, clips, notices), ...notices]);
}

/** No sentence when everything is bound, and an error when nothing is. */
function reportUnbound(rig: Rig, file: ModelFile, clips: readonly Clip[], reasons: readonly string[] = []): string[] {
  const unbound = [...new Set(clips.flatMap((clip) => clip.unbound ?? []))];
  if (clips.every((clip) => clip.tracks.length === 0 && !clip.visibility?.length)) {
    const moved = unbound.length > 0 ? `It animates ${listed(unbound)}.` : 'Its clips move no joint or morph.';
    throw new ReadError(
      file.name,
      [`Nothing in it matches a joint or morph of ${rig.name} by name.`, moved, ...reasons].join(' '),
    );
  }
  return unbound.length > 0
    ? [`${file.name} plays with ${counted(unbound.length, 'name')} unbound: ${listed(unbound)}.`]
    : [];
}

const MAX_LISTED = 5;

function listed(names: readonly string[]): string {
  const more = names.length - MAX_LISTED;
  // Of a long Unity path, the last two steps say enough.
  const shown = names.slice(0, MAX_LISTED).map((name) => name.replace(/^(?:[^/]*\/){3,}(?=[^/]*\/)/, '…/'));
  return shown.join(', ') + (more > 0 ? ` and ${more} more` : '');
}
