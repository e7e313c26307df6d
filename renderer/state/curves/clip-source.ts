// A clip's channels under the names and colours that an animator expects.
import { channelLabel, channelTitle, isQuaternion, usualOrderOf } from '../../../shared/animation/channel-names.js';

import { type Channel, channelCurve, listChannels } from '../../../shared/animation/channels.js';
import { angleShapes, type Rotation, stableOrder } from '../../../shared/curve/euler-curves.js';
import type { CurveOperation } from '../../../shared/curve/operations.js';
import { type CurveShape, plainShape } from '../../../shared/curve/shape.js';
import { applyClipEdit, type ClipEdit } from '../../../shared/edit/clip-edit.js';
import { groupBy } from '../../../shared/groups.js';
import type { EulerOrder } from '../../../shared/math/euler.js';
import type { Clip } from '../../../shared/rig/clip.js';
import type { Rig } from '../../../shared/rig/rig.js';
import type { Character } from '../../viewport/character.js';
import { editClip } from '../edits.js';
import { notify } from '../notices.js';
import { setState } from '../store.js';
import { quaternionOperations } from './euler-edits.js';
import { AXIS_COLOURS, type ChannelRow, type CurveSource, type Edit } from './source.js';

interface ClipRow extends ChannelRow {
  /** On an angle of a quaternion, whose id is no channel's: which angle, and the channels of x, y, z and w. */
  readonly angle?: { readonly axis: number; readonly channels: readonly string[] };
}

const ORDER = ['Position', 'Rotation', 'Scale', ''];
const OTHER_COLOURS = ['#5fdcc8', '#e9d9a8', '#f29ad0', '#c9a2f2', '#f5a05a', '#8fd0f5'];

export const isQuaternionRow = (row: ClipRow): boolean => row.angle !== undefined || row.label === 'Rotation W';

/** With `degrees`, three angles stand in for the four curves of each quaternion. */
function clipRows(rig: Rig, clip: Clip, degrees: boolean): ClipRow[] {
  const channels = listChannels(rig, clip);
  const rowOf = (channel: Channel, at: number): ClipRow => {
    const { id, path, property, target, joint, inDegrees } = channel;
    const node = target?.node ?? joint ?? null;
    const suffix = /\.([xyzwrgba])$/.exec(property)?.[1];
    return {
      id,
      label: channelLabel(clip, channel),
      path,
      node,
      colour: suffix ? AXIS_COLOURS['xyzwrgba'.indexOf(suffix) % 4] : OTHER_COLOURS[at % OTHER_COLOURS.length],
      inDegrees,
      unbound: node === null && rig.nodes.names.length > 0,
    };
  };
  return [
    ...groupBy(channels, ({ path, target }) => `${path}\n${clip.namedCurves ? '' : target?.node}`).values(),
  ].flatMap((own) => {
    const byTitle = groupBy(own, channelTitle);
    return ORDER.flatMap((title) => {
      const group = byTitle.get(title) ?? [];
      const rows = group.map(rowOf);
      if (!(degrees && title === 'Rotation' && isQuaternion(clip, group))) return rows;
      const ids = group.map(({ id }) => id);
      return rows
        .slice(0, 3)
        .map((row, axis) => ({ ...row, id: `${row.id}/degrees`, inDegrees: true, angle: { axis, channels: ids } }));
    });
  });
}

/** How quaternions show. */
interface Angles {
  /** Whether as three angles at all. */
  readonly degrees: boolean;
  readonly order: EulerOrder | 'automatic';
  /** Automatic orders, by the quaternion's first channel. Each is chosen when first shown, so that no edit changes it. */
  readonly settled: Map<string, EulerOrder>;
}

function rotationOf(clip: Clip, { order, settled }: Angles, channels: readonly string[]): Rotation {
  const curves = channels.map((channel) => channelCurve(clip, channel));
  if (order !== 'automatic') return { curves, order };
  const steady = settled.get(channels[0]) ?? stableOrder(curves, usualOrderOf(clip));
  settled.set(channels[0], steady);
  return { curves, order: steady };
}

const shapeIn = (clip: Clip, angles: Angles, { id, angle }: ClipRow): CurveShape =>
  angle ? angleShapes(rotationOf(clip, angles, angle.channels))[angle.axis] : plainShape(channelCurve(clip, id));

function changesOf(clip: Clip, angles: Angles, edits: readonly Edit[]): ClipEdit['changes'] {
  const angleOf = (row: ClipRow): ClipRow['angle'] => row.angle;
  return [...groupBy(edits, ({ row }) => angleOf(row)?.channels[0] ?? '').values()].flatMap((group) => {
    const channels = angleOf(group[0].row)?.channels;
    if (!channels) return group.map(({ row, operation }) => ({ channel: row.id, operation }));
    const angleEdits = group.map(({ row, operation }) => ({ axis: angleOf(row)?.axis ?? 0, operation }));
    return quaternionOperations(rotationOf(clip, angles, channels), angleEdits).flatMap((operations, component) =>
      operations.map((operation) => ({ channel: channels[component], operation })),
    );
  });
}

const NO_WHOLE_TURNS =
  'The turn is made. A quaternion stores no count of turns, so its angles are shown starting within ±180°.';

function windsFirstKey({ angle }: ClipRow, operation: CurveOperation, { curve }: CurveShape): boolean {
  if (!angle || operation.type !== 'move' || operation.keys[0] !== 0) return false;
  return Math.abs(curve.values[0] + operation.value) > 180;
}

function noteOn(clip: Clip): string {
  if (clip.origin === 'generated') return 'The range of motion is generated, so its curves are read-only.';
  return clip.namedCurves && clip.tracks.length === 0 ? 'These curves move no character.' : '';
}

export function clipSource(
  { rig, clips, document }: Character,
  index: number,
  rate: number,
  angles: Angles,
): CurveSource {
  const clip = clips[index];
  const editOf = (edits: readonly Edit[]): ClipEdit => ({
    version: 1,
    clip: index,
    changes: changesOf(clip, angles, edits),
  });
  const presets = clip.namedCurves?.some(({ label }) => label !== undefined);
  return {
    id: `${document.id}/${index}`,
    kind: 'clip',
    rows: clipRows(rig, clip, angles.degrees),
    rate: presets ? null : rate,
    start: clip.start,
    end: clip.end,
    readOnly: clip.origin === 'generated',
    note: noteOn(clip),
    shapeOf: (row) => shapeIn(clip, angles, row),
    unusualOrderOf({ angle }: ClipRow) {
      const order = angle && rotationOf(clip, angles, angle.channels).order;
      return order === usualOrderOf(clip) ? undefined : order;
    },
    preview(edits) {
      const previewClip = applyClipEdit(rig, editOf(edits)).clips[index];
      setState({ previewClip, basis: 'clip' });
      return (row) => shapeIn(previewClip, angles, row);
    },
    endPreview: () => setState({ previewClip: null }),
    commit(label, edits) {
      const edit = editOf(edits);
      if (edit.changes.length === 0) return;
      editClip(label, edit);
      if (edits.some(({ row, operation }) => windsFirstKey(row, operation, shapeIn(clip, angles, row))))
        notify('notice', NO_WHOLE_TURNS, 'curves');
      setState({ basis: 'clip' });
    },
  };
}
