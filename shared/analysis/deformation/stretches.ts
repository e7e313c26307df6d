// Edges that grow far beyond their length in motion.

import { buildLists, groupBy, groupByOverlap, maxBy } from '../../groups.js';
import { jointMotionSteps } from '../../humanoid/joint-motion.js';
import { readJointName } from '../../humanoid/joint-names.js';
import { isReachable } from '../../humanoid/range-of-motion.js';
import { distanceAt } from '../../math/space.js';
import { isWithin } from '../../rig/skeleton.js';
import type { RigAnalysis } from '../analysis.js';
import { skeletonOf } from '../analysis.js';
import { bindSpaceMeshOf, visibleMetres } from '../bind-space-mesh.js';
import { forEachEdge } from '../surface.js';
import { AT_REST, type ClipTime, hasMotion } from '../sweep/frames.js';
import { measureStretch, STRETCH, type Stretch, type StretchInput } from '../sweep/metrics/stretch.js';
import { createSkinner } from '../sweep/skinner.js';
import { sweepMetric } from '../sweep/sweep.js';
import { areOpposite } from '../weights/carriers.js';
import { gainingJoint, weightDistance } from '../weights/weights.js';
import { collapsesOf } from './collapses.js';
import { deformationOf, holdersOf, reachablePoses } from './deformation.js';

/** Skin stretches at every armpit and groin, so it takes this many times the visible distance to be a flaw. */
const GROSS = 25;

/** Nobody chose the poses of the range of motion, and a sound armpit or neck reaches two thirds of this in them. */
const GROSS_UNPLAYED = 50;

/** Within this ratio, rounding decides which span is the worst, as between the two armpits of a symmetric body. */
const TIED = 0.99;

/** The joints between which weight passes along some edges, the deeper first. */
type Span = readonly [number, number];

export interface StretchedSpan extends Stretch {
  readonly nodes: Span;
  readonly clipTime: ClipTime;
  readonly clips: ReadonlySet<ClipTime['clip']>;
  /** The ends of the stretched edges. */
  readonly stretched: readonly number[];
}

/** Joints that riggers hang from the root as IK targets, and keep on their limbs by keys. */
const MAY_BE_DETACHED: readonly string[] = ['ankle', 'toe', 'wrist', 'unknown'];

/** Whether the skin tears, in a pose that the game will show. */
export function isTear(analysis: RigAnalysis, { nodes, extent, growth, clipTime }: StretchedSpan): boolean {
  const { rig } = analysis;
  const roles = nodes.map((node) => readJointName(rig.nodes.names[node]).role);
  if (clipTime.clip?.origin !== 'generated') {
    // On a body whose limbs are known, any other joint is an ear, a hat or a tail, which animators stretch for effect.
    const isAppendage = roles[0] === 'unknown' && jointMotionSteps(rig).some(({ reachable }) => reachable);
    return isAppendage
      ? growth >= 2 * GROSS_UNPLAYED * visibleMetres(analysis)
      : extent >= GROSS * visibleMetres(analysis);
  }
  const isDetached =
    !isWithin(skeletonOf(analysis), ...nodes) &&
    (hasMotion(analysis) || roles.some((role) => MAY_BE_DETACHED.includes(role)));
  // A skirt is meant to stretch between two legs that part.
  return (
    growth >= GROSS_UNPLAYED * visibleMetres(analysis) &&
    isReachable(rig, clipTime) &&
    !isDetached &&
    !areOpposite(analysis, ...nodes)
  );
}

/** Twice that is broken at a glance. A clip may stretch a tongue or a bowstring so far on purpose. */
export const isSevereTear = (analysis: RigAnalysis, span: StretchedSpan): boolean =>
  span.clipTime.clip?.origin === 'generated' && isTear(analysis, { ...span, growth: span.growth / 2 });

/** The worst of each place on the body, and those that tie with it: in the clips, or else in the range of motion. */
export function findStretches(analysis: RigAnalysis): (StretchedSpan & { readonly tied: readonly Span[] })[] {
  const { binding, frames } = deformationOf(analysis);
  const { spans, vertices, input } = listSpans(analysis);
  if (spans.length === 0) return [];
  // Without morphs, which stretch an eyelid or a lip on purpose.
  const skinner = createSkinner(analysis, [{ binding, vertices }]);
  const least = (GROSS / 2) * visibleMetres(analysis);
  const worstIn = (times: readonly ClipTime[]): StretchedSpan[] => {
    const peaks = spans.map((_, span) => ({ span, extent: 0, clipTime: AT_REST, clips: new Set<ClipTime['clip']>() }));
    sweepMetric(analysis, skinner, STRETCH, input, times, (clipTime, extents) => {
      for (let at = 0; at < spans.length; at++) {
        if (!(extents[at] >= least)) continue;
        peaks[at].clips.add(clipTime.clip);
        if (extents[at] > peaks[at].extent) Object.assign(peaks[at], { extent: extents[at], clipTime });
      }
    });
    // The sweep gave one number a span. The rest is measured at its worst frame alone.
    const byFrame = groupBy(
      peaks.filter(({ extent }) => extent > 0),
      ({ clipTime }) => clipTime,
    );
    return [...byFrame].flatMap(([clipTime, own]) => {
      skinner.skinAt(clipTime);
      return own.map(({ span, clips }) => {
        const ends: number[] = [];
        const stretch = measureStretch(input, span, skinner, ends);
        return { ...stretch, nodes: spans[span], clipTime, clips, stretched: ends.map((place) => vertices[place]) };
      });
    });
  };
  // The game may bend joints that these clips do not.
  const found = [...worstIn(frames), ...worstIn(reachablePoses(analysis)).filter((span) => isTear(analysis, span))];
  if (found.length === 0) return [];
  const collapses = new Map(collapsesOf(analysis).map(({ ring, clips }) => [ring.node, clips]));
  const isCause = ({ nodes, clipTime }: StretchedSpan): boolean =>
    !nodes.some((node) => collapses.get(node)?.has(clipTime.clip) || holdersOf(analysis).has(node));
  // Spans that touch, or hang on one joint, are one place on the body.
  const places = groupByOverlap(found.filter(isCause), ({ stretched, nodes }) => [...stretched, -1 - nodes[0]]);
  return places.map((all) => {
    const tears = all.filter((span) => isTear(analysis, span));
    const played = tears.filter(({ clipTime }) => clipTime.clip?.origin !== 'generated');
    const severe = tears.filter((span) => isSevereTear(analysis, span));
    const rivals = [severe, played, tears].find(({ length }) => length > 0) ?? all;
    const worst = maxBy(rivals, ({ extent }) => extent);
    const tied = rivals.filter(({ nodes, extent }) => nodes !== worst.nodes && extent >= TIED * worst.extent);
    return { ...worst, tied: [...new Set(tied.map(({ nodes }) => nodes))] };
  });
}

/** An edge whose ends have the same weights is only ever as long as its joints make it. */
function listSpans(analysis: RigAnalysis): { spans: Span[]; vertices: number[]; input: StretchInput } {
  const { weights, neighbours } = deformationOf(analysis);
  const { positions, partOf, worlds } = bindSpaceMeshOf(analysis);
  const { depths } = skeletonOf(analysis);
  const spans: Span[] = [];
  const numbers = new Map<number, number>();
  const spanOf = (a: number, b: number): number => {
    if (weightDistance(weights, a, b) < 1e-4) return -1;
    const first = gainingJoint(weights, a, b);
    const second = gainingJoint(weights, b, a);
    if (first < 0 || second < 0) return -1;
    const lower = (depths[first] - depths[second] || first - second) > 0 ? first : second;
    const upper = first + second - lower;
    const known = numbers.get(lower * depths.length + upper);
    if (known !== undefined) return known;
    numbers.set(lower * depths.length + upper, spans.length);
    return spans.push([lower, upper]) - 1;
  };
  const edgeSpans = new Int32Array(neighbours.items.length);
  let count = 0;
  forEachEdge(neighbours, (a, b) => {
    edgeSpans[count++] = spanOf(a, b);
  });
  const { starts, items: ends } = buildLists(spans.length, (add) => {
    let edge = 0;
    forEachEdge(neighbours, (a, b) => {
      const span = edgeSpans[edge++];
      if (span < 0) return;
      add(span, a);
      add(span, b);
    });
  });

  const lengths = new Float64Array(ends.length / 2);
  for (let edge = 0; edge < lengths.length; edge++) {
    lengths[edge] = distanceAt(positions, ends[edge * 2], positions, ends[edge * 2 + 1]);
  }
  const vertices = renumber(ends, partOf.length);
  const nodes = Uint32Array.from(spans.flat());
  const limit = analysis.thresholds.stretchRatio;
  const edgeStarts = starts.map((start) => start / 2);
  return {
    spans,
    vertices,
    input: { starts: edgeStarts, nodes, bound: worlds, ends, lengths, limit },
  };
}

/** Lists the vertices that occur, in rising order, and replaces each by its place in that list. */
function renumber(ends: Uint32Array, vertexCount: number): number[] {
  const places = new Uint32Array(vertexCount);
  for (let at = 0; at < ends.length; at++) places[ends[at]] = 1;
  const vertices: number[] = [];
  for (let vertex = 0; vertex < vertexCount; vertex++) if (places[vertex]) places[vertex] = vertices.push(vertex) - 1;
  for (let at = 0; at < ends.length; at++) ends[at] = places[ends[at]];
  return vertices;
}
