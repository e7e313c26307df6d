// Binds the clips of one model to the nodes and morphs of another. An importer may have put a helper node under a
// joint, whose animated scale keeps the joint's own from its children.
import { quat, vec3 } from 'gl-matrix';
import { restValueOf } from '../animation/pose.js';
import { componentOf, EMPTY_CURVE } from '../curve/curve.js';
import { groupBy } from '../groups.js';
import { UNIT_AXES } from '../math/transform.js';
import {
  type Clip,
  createTrack,
  sampleTrack,
  straightTrack,
  type Track,
  type TrackProperty,
  unboundLabel,
  withTracks,
} from '../rig/clip.js';
import { AMBIGUOUS, matchMorphs, matchNodes, type NamedTree, NO_MATCH } from '../rig/match-names.js';
import { morphNamesOf, nodeName, type Rig } from '../rig/rig.js';
import { convertCurve, type SpaceConversion } from './convert-space.js';

/** The hierarchy as users know it: an importer's helper nodes have no name in it. */
function namedTree({ nodes, source }: Rig): NamedTree {
  const inserted = new Set(source.insertedNodes);
  return { names: nodes.names.map((name, node) => (inserted.has(node) ? '' : name)), parents: nodes.parents };
}

/** The node for these morphs: the one matched by name if it has any of them, else the one with the most. */
export function findMorphNode(
  rig: Rig,
  namesake: number,
  morphs: readonly string[],
  namesOf = (node: number): readonly string[] => morphNamesOf(rig, node),
): number {
  const shared = (node: number): number => matchMorphs(morphs, namesOf(node)).filter((at) => at >= 0).length;
  if (namesake >= 0 && shared(namesake) > 0) return namesake;
  const candidates = [...rig.nodes.order].filter((node) => morphNamesOf(rig, node).length > 0);
  const counts = candidates.map(shared);
  const max = counts.reduce((a, b) => Math.max(a, b), 0);
  if (max === 0) return NO_MATCH;
  return counts.indexOf(max) === counts.lastIndexOf(max) ? candidates[counts.indexOf(max)] : AMBIGUOUS;
}

/** Two exports of one hierarchy match whole, even where nodes have no name or the same one. */
const isSameHierarchy = ({ nodes: a }: Rig, { nodes: b }: Rig): boolean =>
  a.count === b.count && a.names.every((name, node) => name === b.names[node] && a.parents[node] === b.parents[node]);

/** For each node of `from`, its node in `to`, NO_MATCH or AMBIGUOUS. */
export function namesakesOf(from: Rig, to: Rig): Int32Array {
  const matches = isSameHierarchy(from, to)
    ? Int32Array.from(from.nodes.names.keys())
    : matchNodes(namedTree(from), namedTree(to));
  matchHelpers(from, to, matches);
  return matches;
}

/** A clip of `from`, as it plays on the namesakes in `to`. */
export function bindClip(
  from: Rig,
  to: Rig,
  clip: Clip,
  matches: Int32Array,
  changes: SpaceConversion['changes'],
): Clip {
  const unmatchedHelpers = new Set(from.source.insertedNodes.filter((node) => matches[node] < 0));
  const tracks: Track[] = [];
  const unbound = new Set<string>();
  const morphed = new Set(clip.tracks.filter((t) => t.property === 'weights').map((t) => matches[t.node]));
  for (const { node, property, stored } of foldHelpers(from, clip, unmatchedHelpers)) {
    const name = nodeName(from, node);
    if (property !== 'weights') {
      const change = changes.get(node);
      if (change) tracks.push(createTrack(matches[node], property, [convertCurve(stored[0], property, change)]));
      else unbound.add(unboundLabel(name, matches[node]));
      continue;
    }
    const morphs = morphNamesOf(from, node);
    let target = findMorphNode(to, matches[node], morphs);
    // A mesh that the character lacks must not take over the morphs of one that it has.
    if (target >= 0 && target !== matches[node] && morphed.has(target)) target = NO_MATCH;
    if (target < 0) {
      unbound.add(unboundLabel(name, target));
      continue;
    }
    morphed.add(target);
    const curves = morphNamesOf(to, target).map(() => EMPTY_CURVE);
    for (const [morph, match] of matchMorphs(morphs, morphNamesOf(to, target)).entries()) {
      if (match >= 0) curves[match] = stored.length > 1 ? stored[morph] : componentOf(stored[0], morph);
      else if (stored[morph] !== EMPTY_CURVE) unbound.add(unboundLabel(`${name}: ${morphs[morph]}`, match));
    }
    tracks.push(createTrack(target, property, curves));
  }
  const visibility = clip.visibility?.flatMap(({ node, curve }) => {
    if (matches[node] >= 0) return { node: matches[node], curve, channel: -1 };
    unbound.add(unboundLabel(nodeName(from, node), matches[node]));
    return [];
  });
  return {
    ...withTracks(visibility ? { ...clip, visibility } : clip, tracks),
    origin: 'attached',
    unbound: [...unbound],
  };
}

/** Adds to `matches` the helpers that both files have under the same joint. */
function matchHelpers(from: Rig, to: Rig, matches: Int32Array): void {
  const byParent = ({ source, nodes }: Rig): Map<number, number[]> =>
    groupBy(
      source.insertedNodes.filter((node) => nodes.meshes[node] < 0),
      (node) => nodes.parents[node],
    );
  const theirs = byParent(to);
  for (const [parent, ours] of byParent(from)) {
    const candidates = matches[parent] >= 0 ? theirs.get(matches[parent]) : undefined;
    if (ours.length === 1 && candidates?.length === 1) matches[ours[0]] = candidates[0];
  }
}

/** The clip's tracks, with the scale of each of the `unmatched` helpers moved into its children. Shear is lost. */
export function foldHelpers(rig: Rig, clip: Clip, unmatched: ReadonlySet<number>): Track[] {
  const tracks = new Map(clip.tracks.map((track) => [`${track.node} ${track.property}`, track]));
  const sampleOf = (node: number, property: TrackProperty, seconds: number): Float64Array => {
    const value = Float64Array.from(restValueOf(rig, { node, property }));
    const track = tracks.get(`${node} ${property}`);
    if (track) sampleTrack(track, seconds, value, 0);
    return value;
  };
  for (const [node, helper] of rig.nodes.parents.entries()) {
    if (!unmatched.has(helper) || !tracks.has(`${helper} scale`)) continue;
    const atRest = restValueOf(rig, { node: helper, property: 'scale' });
    const keyed = [`${helper} scale`, `${node} translation`, `${node} rotation`, `${node} scale`].flatMap(
      (id) => tracks.get(id)?.curves.flatMap((curve) => [...curve.times]) ?? [],
    );
    const times = Float32Array.from(new Set(keyed)).sort();
    const [translations, scales] = [0, 1].map(() => new Float32Array(times.length * 3));
    for (const [key, time] of times.entries()) {
      const change = vec3.divide([], sampleOf(helper, 'scale', time), atRest);
      const rotation = quat.normalize([], sampleOf(node, 'rotation', time));
      const stretched = sampleOf(node, 'scale', time).map((scale, axis) => {
        const direction = vec3.transformQuat([], UNIT_AXES[axis], rotation);
        return scale * vec3.length(vec3.multiply(direction, direction, change));
      });
      translations.set(vec3.multiply([], sampleOf(node, 'translation', time), change), key * 3);
      scales.set(stretched, key * 3);
    }
    tracks.set(`${node} translation`, straightTrack(node, 'translation', times, translations));
    tracks.set(`${node} scale`, straightTrack(node, 'scale', times, scales));
  }
  return [...tracks.values()].filter((track) => !unmatched.has(track.node));
}
