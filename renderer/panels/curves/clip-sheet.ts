import { channelCurve } from '../../../shared/animation/channels.js';
import type { Clip } from '../../../shared/animation/clip.js';
import { applyClipEdit, type ClipEdit } from '../../../shared/animation/clip-edit.js';
import { groupBy } from '../../../shared/groups.js';
import { editClip } from '../../state/edits.js';
import { setState } from '../../state/store.js';
import type { Character } from '../../viewport/character.js';
import { type ClipRow, clipRows } from './clip-rows.js';
import { angleShapes, quaternionOperations, type Rotation } from './degrees.js';
import { type Edit, plainShape, type Shape, type Sheet } from './sheet.js';

/** Angles are in the order that the clip's own world shows: Unity's, or the inspector's. */
const rotationOf = (clip: Clip, channels: readonly string[]): Rotation => ({
  curves: channels.map((channel) => channelCurve(clip, channel)),
  order: clip.namedCurves ? 'ZXY' : 'XYZ',
});

const shapeIn = (clip: Clip, { id, angle }: ClipRow): Shape =>
  angle ? angleShapes(rotationOf(clip, angle.channels))[angle.axis] : plainShape(channelCurve(clip, id));

function changesOf(clip: Clip, edits: readonly Edit[]): ClipEdit['changes'] {
  const angleOf = (row: ClipRow): ClipRow['angle'] => row.angle;
  return [...groupBy(edits, ({ row }) => angleOf(row)?.channels[0] ?? '').values()].flatMap((group) => {
    const channels = angleOf(group[0].row)?.channels;
    if (!channels) return group.map(({ row, operation }) => ({ channel: row.id, operation }));
    const angleEdits = group.map(({ row, operation }) => ({ axis: angleOf(row)?.axis ?? 0, operation }));
    return quaternionOperations(rotationOf(clip, channels), angleEdits).flatMap((operations, component) =>
      operations.map((operation) => ({ channel: channels[component], operation })),
    );
  });
}

function noteOn(clip: Clip): string {
  if (clip.origin === 'generated') return 'The range of motion is generated, so its curves are read-only.';
  return clip.namedCurves && clip.tracks.length === 0 ? 'These curves move no character.' : '';
}

export function clipSheet({ rig, clips, document }: Character, index: number, rate: number, degrees: boolean): Sheet {
  const clip = clips[index];
  const editOf = (edits: readonly Edit[]): ClipEdit => ({ version: 1, clip: index, changes: changesOf(clip, edits) });
  const presets = clip.namedCurves?.some(({ label }) => label !== undefined);
  return {
    id: `${document.id}/${index}`,
    kind: 'clip',
    rows: clipRows(rig, clip, degrees),
    rate: presets ? null : rate,
    start: clip.start,
    end: clip.end,
    readOnly: clip.origin === 'generated',
    note: noteOn(clip),
    shapeOf: (row) => shapeIn(clip, row),
    preview(edits) {
      const previewClip = applyClipEdit(rig, editOf(edits)).clips[index];
      setState({ previewClip, basis: 'clip' });
      return (row) => shapeIn(previewClip, row);
    },
    endPreview: () => setState({ previewClip: null }),
    commit(label, edits) {
      const edit = editOf(edits);
      if (edit.changes.length === 0) return;
      editClip(label, edit);
      setState({ basis: 'clip' });
    },
  };
}
