// What one clip moves and another has no track for. Many players leave it as the clip before did.

import { restValueOf } from '../../animation/pose.js';
import { groupBy, maxBy } from '../../groups.js';
import { type Clip, hasKeys, type Track } from '../../rig/clip.js';
import { cached, type RigAnalysis } from '../analysis.js';
import { visibleMetres } from '../bind-space-mesh.js';
import type { Displacement } from '../sweep/displacement.js';
import { movesSkinOf } from './body.js';
import { isNamedAdditive } from './clip-names.js';
import { gapOf, trackDisplacement } from './track-displacement.js';
import { judgedClipsOf, keysOf } from './track-keys.js';

/** A track where it is farthest from rest. */
interface Extreme {
  readonly clip: Clip;
  readonly track: Track;
  readonly time: number;
  readonly gap: number;
}

export interface MissingTracks {
  /** Those that lack a track, the worst first. */
  readonly clips: readonly Clip[];
  /** What the worst lacks, the farthest moved first. */
  readonly nodes: readonly number[];
  /** How far the first of them can leave the skin, with the frame of the other clip that moves it most. */
  readonly displacement: Displacement;
}

/** Radians, or their like: 5°. A joint that keeps less goes unnoticed. */
const MIN_GAP = 0.09;

const PROPERTIES = ['translation', 'rotation', 'scale', 'weights'];
const idOf = ({ node, property }: Track): number => node * PROPERTIES.length + PROPERTIES.indexOf(property);

export const missingTracksOf = cached((analysis): MissingTracks | null => {
  // Clips of morphs alone, and additive ones, are played on top of others.
  const movesNode = (track: Track): boolean => track.property !== 'weights' && hasKeys(track);
  const clips = judgedClipsOf(analysis).filter((clip) => clip.tracks.some(movesNode) && !isNamedAdditive(clip));
  if (clips.length < 2 || analysis.rig.skins.length === 0) return null;
  const movesSkin = movesSkinOf(analysis);
  const tracks = clips.flatMap((clip) =>
    clip.tracks.filter((track) => movesNode(track) && movesSkin[track.node]).map((track) => ({ clip, track })),
  );
  const extremes = [...groupBy(tracks, ({ track }) => idOf(track)).values()]
    .filter((users) => users.length < clips.length)
    .map((users) =>
      maxBy(
        users.map(({ clip, track }) => extremeOf(analysis, clip, track)),
        ({ gap }) => gap,
      ),
    )
    .filter(({ gap }) => gap > MIN_GAP)
    .map((extreme) => {
      const { clip, time, track } = extreme;
      const metres = trackDisplacement(analysis, clip, time, [{ track, value: restValueOf(analysis.rig, track) }]);
      return { id: idOf(track), node: track.node, metres, clipTime: { clip, time } };
    })
    .filter(({ metres }) => metres > visibleMetres(analysis))
    .sort((a, b) => b.metres - a.metres);
  if (extremes.length === 0) return null;
  const lacking = clips.flatMap((clip) => {
    const own = new Set(clip.tracks.map(idOf));
    const worst = extremes.find(({ id }) => !own.has(id));
    return worst ? { clip, own, worst } : [];
  });
  if (lacking.length === 0) return null;
  const [{ own, worst }] = lacking.sort((a, b) => b.worst.metres - a.worst.metres);
  const nodes = [...new Set(extremes.filter(({ id }) => !own.has(id)).map(({ node }) => node))];
  return { clips: lacking.map(({ clip }) => clip), nodes, displacement: worst };
});

function extremeOf(analysis: RigAnalysis, clip: Clip, track: Track): Extreme {
  const { times, values } = keysOf(analysis, track);
  const [gap, rest] = [gapOf(analysis, track), restValueOf(analysis.rig, track)];
  const key = maxBy([...times.keys()], (at) => gap(values, at, rest, 0));
  return { clip, track, time: times[key], gap: gap(values, key, rest, 0) };
}
