// A clip from another file may move a piece's own joints, so it is bound again whenever the outfit changes.

import type { ModelFile } from '../../shared/asset/asset.js';
import { appendClips } from '../../shared/edit/clip-list.js';
import { ReadError } from '../../shared/errors.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import { openFile } from '../../shared/io/open.js';
import type { Clip } from '../../shared/rig/clip.js';
import type { OpenedFile, Rig } from '../../shared/rig/rig.js';
import { clipSourcesOf, type JobContext, type Revision } from './job-context.js';

type Fit = Pick<Rig, 'clips' | 'notices'>;

/** None where nothing in the file binds. */
async function fitTo(rig: Rig, file: ModelFile, open: typeof openFile): Promise<Fit> {
  try {
    return await attachClips({ ...rig, clips: [], notices: [] }, file, open);
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    return { clips: [], notices: [] };
  }
}

/** What the user gave a clip in its list. */
const withLabels = (clip: Clip, { name, renamed, frameRate, frameRateBasis, rateEdited }: Clip): Clip => ({
  ...clip,
  ...{ name, renamed, frameRate, frameRateBasis, rateEdited },
});

/** `dressed` is `before` in another outfit. A clip whose keys were edited stays as it is. */
export async function refitClips({ clipFiles }: JobContext, before: Revision, dressed: OpenedFile): Promise<Revision> {
  let { rig } = dressed;
  let { clipSources } = before;
  const unedited = new Set(
    clipSources.flatMap(({ key, tracks }, clip) => (before.opened.rig.clips[clip].tracks === tracks ? key : [])),
  );
  for (const [number, { file, source }] of clipFiles) {
    const isConfigs = number < 0;
    if (!file || !(isConfigs || clipSources.some(({ attachedBy }) => attachedBy === number))) continue;
    let opened = source;
    const open = async (): Promise<OpenedFile> => (opened ??= await openFile(file));
    const [old, now] = [await fitTo(before.opened.rig, file, open), await fitTo(dressed.rig, file, open)];
    const sources = clipSourcesOf(number, file, now.clips);
    rig = { ...rig, notices: rig.notices.filter((notice) => !old.notices.includes(notice)) };
    // A file of the config's that moves only a piece comes and goes with it.
    if (isConfigs && old.clips.length === 0) {
      rig = appendClips(rig, now.clips, now.notices);
      clipSources = [...clipSources, ...sources];
    } else if (isConfigs && now.clips.length === 0) {
      rig = { ...rig, clips: rig.clips.filter((_, clip) => clipSources[clip].attachedBy !== number) };
      clipSources = clipSources.filter(({ attachedBy }) => attachedBy !== number);
    } else {
      const fitted = new Map(sources.flatMap(({ key }, at) => (unedited.has(key) ? [[key, at]] : [])));
      const clips = rig.clips.map((clip, at) => {
        const fresh = now.clips[fitted.get(clipSources[at].key) ?? -1];
        return fresh ? withLabels(fresh, clip) : clip;
      });
      rig = { ...rig, clips, notices: [...rig.notices, ...now.notices] };
      clipSources = clipSources.map((each) => sources[fitted.get(each.key) ?? -1] ?? each);
    }
  }
  return { opened: { ...dressed, rig }, clipSources };
}
