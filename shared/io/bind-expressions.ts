// A .vrma animates each expression as the x of a node's translation. On a VRM those become morph tracks.
import { addExpressions } from '../animation/expressions.js';
import { animatedNodesOf } from '../asset/vrm/animation.js';
import { EMPTY_CURVE, NO_TANGENTS } from '../curve/curve.js';
import { enforceLimit } from '../limits.js';
import { type Clip, createTrack, sampleTrack, type Track, timeAxesOf, withTracks } from '../rig/clip.js';
import { frameCount, frameTimes } from '../rig/frames.js';
import { morphNamesOf, type OpenedFile, type Rig } from '../rig/rig.js';

/** The file's Rig without the tracks that stand for expressions and gaze, since those move no joint. */
export function withoutExpressions({ asset, rig }: OpenedFile): Rig {
  const { expressions, gaze } = animatedNodesOf(asset.json);
  const nodes = new Set([...expressions.values(), ...(gaze === undefined ? [] : [gaze])]);
  if (nodes.size === 0) return rig;
  return {
    ...rig,
    clips: rig.clips.map((clip) => ({ ...clip, tracks: clip.tracks.filter(({ node }) => !nodes.has(node)) })),
  };
}

/** `clips` are the file's, in its order, as they play on `to`. Each gains its expressions. */
export function withExpressions(clips: readonly Clip[], from: OpenedFile, to: Rig): readonly Clip[] {
  const { expressions } = animatedNodesOf(from.asset.json);
  // VRM 0.x exporters change the case of names.
  const names = new Map(
    to.expressions.flatMap(({ name }) => [
      [name.toLowerCase(), name],
      [name, name],
    ]),
  );
  return clips.map((clip, index) => {
    const source = from.rig.clips[index];
    const byNode = new Map(
      source.tracks.flatMap((track) => (track.property === 'translation' ? [[track.node, track]] : [])),
    );
    const driven = new Map<string, Track>();
    const unbound = [...(clip.unbound ?? [])];
    for (const [name, node] of expressions) {
      const [track, own] = [byNode.get(node), names.get(name) ?? names.get(name.toLowerCase())];
      if (track && own !== undefined) driven.set(own, track);
      else if (track) unbound.push(`Expression: ${name}`);
    }
    const tracks = driven.size > 0 ? morphTracks(to, source, driven) : [];
    return { ...(tracks.length > 0 ? withTracks(clip, [...clip.tracks, ...tracks]) : clip), unbound };
  });
}

/** Sampled at every frame as well as every key, since expressions are clamped, switched and overridden by others. */
function morphTracks(rig: Rig, clip: Clip, driven: ReadonlyMap<string, Track>): Track[] {
  enforceLimit('trackFrames', frameCount(clip));
  const keys = timeAxesOf({ tracks: [...driven.values()] }).flatMap((times) => [...times]);
  const times = Float32Array.from(new Set([...frameTimes(clip), ...keys])).sort();
  const { restMorphs, morphStarts } = rig.nodes;
  const binds = rig.expressions.flatMap(({ name, binds }) => (driven.has(name) ? binds : []));
  const places = [...new Set(binds.map(({ node, morph }) => morphStarts[node] + morph))];
  enforceLimit('keyValues', (places.length + rig.expressions.length) * times.length);
  const weights = new Map(places.map((place) => [place, new Float32Array(times.length)]));
  const [morphs, translation] = [new Float64Array(restMorphs.length), new Float64Array(3)];
  const values = new Map<string, number>();
  for (const [key, seconds] of times.entries()) {
    for (const [name, track] of driven) {
      sampleTrack(track, seconds, translation.fill(0), 0);
      values.set(name, translation[0]);
    }
    for (const place of places) morphs[place] = restMorphs[place];
    addExpressions(rig, values, morphs);
    for (const [place, own] of weights) own[key] = morphs[place];
  }
  return [...new Set(binds.map(({ node }) => node))].map((node) => {
    const curves = morphNamesOf(rig, node).map((_, morph) => {
      const values = weights.get(morphStarts[node] + morph);
      return values
        ? ({
            interpolation: 'linear',
            width: 1,
            times,
            values,
            inTangents: NO_TANGENTS,
            outTangents: NO_TANGENTS,
          } as const)
        : EMPTY_CURVE;
    });
    return createTrack(node, 'weights', curves);
  });
}
