// Chooses how the clips of one model come to play on another: by name where the skeleton is the same, and retargeted
// between two different humanoids.
import { vec3 } from 'gl-matrix';
import { restValueOf } from '../animation/pose.js';
import { mapCurve } from '../curve/curve.js';
import { humanoidOf } from '../humanoid/map/humanoid.js';
import { type Figure, figureOf } from '../humanoid/retarget/figure.js';
import { hasAxesAlike, likenessOf } from '../humanoid/retarget/likeness.js';
import { Retargeter } from '../humanoid/retarget/retarget.js';
import { transformed } from '../math/space.js';
import { type Clip, createTrack, type Track, withTracks } from '../rig/clip.js';
import { withAncestors } from '../rig/hierarchy.js';
import type { Rig } from '../rig/rig.js';
import { bindClip, namesakesOf } from './bind-clips.js';
import { convertSpace } from './convert-space.js';

/** What users are told of each way, after the file's name. */
const NOTICES = {
  axes: "is retargeted: its joints' axes differ from the character's, in their roll or direction.",
  other: "is retargeted: its skeleton differs from the character's.",
  misfit:
    "will look wrong, as it would in an engine: its joints' axes and its rest pose both differ from the character's. Export both from one rig.",
};

/** The clips of `from`, as they play on `to`. `notice` is null where they play untouched. */
export function fitClips(from: Rig, to: Rig): { clips: Clip[]; notice: string | null } {
  const matches = namesakesOf(from, to);
  const [theirs, ours] = [from, to].map((rig) => humanoidOf(rig)?.bones);
  const [source, character] = theirs && ours ? [figureOf(from, theirs), figureOf(to, ours)] : [];
  const figures = source && character ? ([source, character] as const) : null;
  const likeness = figures ? likenessOf(...figures, matches) : 'same';
  const { changes, fits } = convertSpace(from, to, matches, likeness === 'axes');
  const byName = (clip: Clip): Clip => bindClip(from, to, clip, matches, changes);
  if (!figures || likeness !== 'other') {
    const notice = likeness === 'axes' ? NOTICES.axes : fits ? null : NOTICES.misfit;
    return { clips: from.clips.map(byName), notice };
  }

  const retargeter = new Retargeter(...figures);
  const [inTheirBody, inOurBody] = figures.map(bodyNodesOf);
  const axesAlike = hasAxesAlike(...figures);
  /** A joint that is no bone, such as one of a face or a cape, moves away from the character's own rest. */
  const fromOwnRest = (track: Track): Track => {
    const node = matches.indexOf(track.node);
    const change = changes.get(node);
    if (track.property !== 'translation' || !change) return track;
    const theirRest = transformed(change.before, restValueOf(from, { node, property: 'translation' }));
    const shift = vec3.subtract([], restValueOf(to, track), theirRest);
    return createTrack(track.node, track.property, [mapCurve(track.stored[0], () => {}, shift)]);
  };
  const clips = from.clips.map((clip): Clip => {
    if (!clip.tracks.some(({ node, property }) => property !== 'weights' && inTheirBody[node])) return byName(clip);
    const { tracks, played, placement } = retargeter.retarget(clip);
    const isExtra = (node: number): boolean =>
      matches[node] >= 0 && !inTheirBody[node] && !inOurBody[matches[node]] && !played.has(matches[node]);
    const extras = byName({
      ...clip,
      tracks: clip.tracks.filter(({ node, property }) => property === 'weights' || (axesAlike && isExtra(node))),
    });
    const taken = new Set(extras.tracks.map(({ node, property }) => `${node} ${property}`));
    const body = tracks.filter(({ node, property }) => !taken.has(`${node} ${property}`));
    return { ...withTracks(extras, [...body, ...extras.tracks.map(fromOwnRest)]), retargeted: { placement } };
  });
  return { clips, notice: clips.some(({ retargeted }) => retargeted) ? NOTICES.other : null };
}

/** 1 for each bone, and each node that moves one. */
const bodyNodesOf = ({ rig, bones }: Figure): Uint8Array => withAncestors(rig, Object.values(bones));
