// What each kind of edit makes of the step before it. What a kind needs is loaded on first use, so that opening a file
// does not wait for it.

import { appendClips, renameClip, withFrameRate } from '../../shared/edit/clip-list.js';
import { InputError } from '../../shared/errors.js';
import { attachClips } from '../../shared/io/attach-clips.js';
import type { Moved } from '../../shared/repairs/apply.js';
import type { OpenedFile, Rig } from '../../shared/rig/rig.js';
import type { LoggedEdit } from './edit-log.js';
import {
  type ClipFile,
  clipSourcesOf,
  type EditStep,
  type JobContext,
  type PieceFile,
  type Revision,
} from './job-context.js';
import type { ClipListEdit, EditOutcome } from './protocol.js';
import { refitClips } from './refit-clips.js';

export const EMPTY_OUTCOME: EditOutcome = { changes: [], moved: null, movedInTarget: null };

export async function stepAfter(context: JobContext, before: Revision, edit: LoggedEdit): Promise<EditStep> {
  const { opened, clipSources } = before;
  const step: EditStep = { edit, opened, clipSources, ...EMPTY_OUTCOME };
  const withRig = (rig: Rig): EditStep => ({ ...step, opened: { ...opened, rig } });
  const wearing = async (dressed: OpenedFile): Promise<EditStep> => ({
    ...step,
    ...(await refitClips(context, before, dressed)),
  });
  switch (edit.type) {
    case 'repair': {
      const { applyRepair } = await import('../../shared/repairs/apply.js');
      const { findWorstChange } = await import('../../shared/analysis/target-difference.js');
      const { moved, ...repaired } = await applyRepair(opened, edit.request, edit.options);
      const { target = null } = edit.options;
      const movedInTarget = target && findWorstChange(opened, repaired.opened.rig, target);
      return { ...step, ...repaired, moved: amongClips(opened.rig, moved), movedInTarget };
    }
    case 'bind': {
      const { applyBind } = await import('../../shared/repairs/apply.js');
      const { moved, ...bound } = await applyBind(opened);
      return { ...step, ...bound, moved: amongClips(opened.rig, moved) };
    }
    case 'patch': {
      const { applyPatch } = await import('../../shared/edit/patch.js');
      return { ...step, opened: await applyPatch(opened, edit.patch) };
    }
    case 'clip': {
      const { applyClipEdit } = await import('../../shared/edit/clip-edit.js');
      return { ...withRig(applyClipEdit(opened.rig, edit.edit)), clipKey: clipSources[edit.edit.clip].key };
    }
    case 'attach': {
      const bound = context.clipFiles.get(edit.number) as ClipFile;
      const { file } = bound;
      // They were bound to the bare model, and may move a piece's own joints too.
      const { clips, notices } =
        file && opened.rig.source.pieces?.length
          ? await attachClips({ ...opened.rig, clips: [], notices: [] }, file)
          : bound;
      const added = file ? clipSourcesOf(edit.number, file, clips) : [];
      return { ...withRig(appendClips(opened.rig, clips, notices)), clipSources: [...clipSources, ...added] };
    }
    case 'dress': {
      const { dress } = await import('../../shared/io/dress/dress.js');
      const { opened: piece, notices } = context.pieceFiles.get(edit.number) as PieceFile;
      return piece ? wearing(await dress(opened, piece)) : withRig(appendClips(opened.rig, [], notices));
    }
    case 'remove-piece': {
      const { undress } = await import('../../shared/io/dress/undress.js');
      const piece = opened.asset.source.pieces?.find(({ name }) => name === edit.name);
      // After a reload, its file may have been left out.
      return piece ? wearing(await undress(opened, piece)) : step;
    }
    default:
      return { ...step, ...changeClipList(before, edit), clipKey: edit.clipKey };
  }
}

/** The page lists the range of motion after the Rig's clips. */
const amongClips = (rig: Rig, moved: Moved | null): EditOutcome['moved'] =>
  moved && { ...moved, clip: moved.pose === 'range-of-motion' ? rig.clips.length : moved.clip };

function changeClipList({ opened, clipSources }: Revision, edit: ClipListEdit): Revision {
  const { rig } = opened;
  const index = clipSources.findIndex(({ key }) => key === edit.clipKey);
  // A re-export may no longer have the clip.
  if (index < 0) return { opened, clipSources };
  const revised = (next: Rig, sources = clipSources): Revision => ({
    opened: { ...opened, rig: next },
    clipSources: sources,
  });
  if (edit.type === 'frame-rate') return revised(withFrameRate(rig, index, edit.frameRate));
  if (rig.clips[index].origin !== 'attached') throw new InputError('Only an added clip can be renamed or removed.');
  return edit.type === 'rename-clip'
    ? revised(renameClip(rig, index, edit.name))
    : revised({ ...rig, clips: rig.clips.toSpliced(index, 1) }, clipSources.toSpliced(index, 1));
}
