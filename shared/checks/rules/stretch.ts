import { formatLength } from '../../text.js';
import { Clusters, groupBy, maxBy } from '../analysis/groups.js';
import { layoutOf, visibleMetres } from '../analysis/layout.js';
import { skeletonOf } from '../analysis/skeleton.js';
import { distanceAt } from '../analysis/space.js';
import { forEachEdge, withCoincident } from '../analysis/surface.js';
import { gainingJoint, weightDistance } from '../analysis/weights.js';
import { deformationGap, deformationOf, scaleRange } from '../deformation.js';
import type { Context, Rule } from '../rule.js';
import { AT_REST, type Moment, Skinner, sweep } from '../sweep.js';
import { harmFields, mainPart, meshNameOf, nameOf, otherClips, rounded, vertexFields, when } from '../wording.js';
import { collapsesOf } from './collapse.js';
import { missingJointsOf } from './missing-joint.js';

/** Skin stretches at every armpit and groin, so it takes this many times the visible distance to be a flaw. */
const GROSS = 25;

/** The edges along which weight passes between two joints, and the worst that happens to them. */
interface Span {
  /** The deeper joint first. */
  readonly nodes: readonly [number, number];
  /** Two places in the sweep's vertices an edge, and its length in the bind pose. */
  readonly ends: number[];
  readonly lengths: number[];
  /** Metres: the growth of one edge, or the side of the square that all have added, whichever is more. */
  extent: number;
  ratio: number;
  growth: number;
  moment: Moment;
  stretched: number[];
  readonly clips: Set<Moment['clip']>;
}

export const stretch: Rule = {
  id: 'stretch',
  needsSoundSkin: true,
  check(context, report, skip) {
    const gap = deformationGap(context);
    if (gap) skip(gap);
    for (const { nodes, ratio, growth, extent, moment, stretched, clips } of findStretches(context)) {
      const part = mainPart(context, stretched);
      const [lower, upper] = nodes.map((node) => nameOf(context, node));
      report({
        subject: [lower, upper],
        message: `${meshNameOf(context, part)} stretches to ${rounded(ratio, 2)} times its length between ${upper} and ${lower} ${when(context, moment)}, where an edge grows by ${formatLength(growth)}.${otherClips(clips, moment)}`,
        fix: 'Spread the blend between the two joints over more of the surface, or move them apart less. Maya: Skin > Smooth Skin Weights. Blender: in Weight Paint, Weights > Smooth.',
        harmless: moment.clip?.origin === 'generated' || extent < GROSS * visibleMetres(context),
        magnitude: growth,
        nodes,
        ...vertexFields(context, part, withCoincident(context, stretched)),
        ...harmFields(context, { metres: growth, moment }),
        view: 'stretch',
      });
    }
  },
};

function findStretches(context: Context): Span[] {
  const { binding, moments } = deformationOf(context);
  const { spans, vertices } = listSpans(context);
  if (spans.length === 0) return [];
  // Without morphs, which stretch an eyelid or a lip on purpose.
  const skinner = new Skinner(context, [{ binding, vertices }]);
  sweep(context, skinner, moments, (moment) => {
    for (const span of spans) measure(context, span, skinner, moment);
  });
  const collapses = new Map(collapsesOf(context).map(({ ring, clips }) => [ring.node, clips]));
  const holders = new Set(missingJointsOf(context).map(({ holder }) => holder));
  const found = spans
    .filter(({ clips }) => clips.size > 0)
    .filter(({ nodes, moment }) => !nodes.some((node) => collapses.get(node)?.has(moment.clip) || holders.has(node)))
    .map((span) => ({ ...span, stretched: span.stretched.map((place) => vertices[place]) }));
  // Spans that touch, or hang on one joint, are one place on the body.
  const places = new Clusters(found.length);
  const firstAt = new Map<number, number>();
  for (const [at, { stretched, nodes }] of found.entries()) {
    for (const key of [...stretched, -1 - nodes[0]]) {
      places.join(at, firstAt.get(key) ?? at);
      firstAt.set(key, at);
    }
  }
  return [...groupBy(found.keys(), (at) => places.find(at)).values()].map(
    (all) => found[maxBy(all, (at) => found[at].extent)],
  );
}

/** An edge whose ends have the same weights is only ever as long as its joints make it. */
function listSpans(context: Context): { spans: Span[]; vertices: number[] } {
  const { weights, neighbours } = deformationOf(context);
  const { positions } = layoutOf(context);
  const { depths } = skeletonOf(context);
  const spans = new Map<number, Span>();
  const places = new Map<number, number>();
  forEachEdge(neighbours, (a, b) => {
    const [first, second] = [gainingJoint(weights, a, b), gainingJoint(weights, b, a)];
    if (weightDistance(weights, a, b) < 1e-4 || first < 0 || second < 0) return;
    const nodes: Span['nodes'] =
      (depths[first] - depths[second] || first - second) > 0 ? [first, second] : [second, first];
    const key = nodes[0] * depths.length + nodes[1];
    const span = spans.get(key) ?? {
      ...{ nodes, ends: [], lengths: [] },
      ...{ extent: 0, ratio: 0, growth: 0, moment: AT_REST, stretched: [], clips: new Set() },
    };
    spans.set(key, span);
    for (const vertex of [a, b]) {
      if (!places.has(vertex)) places.set(vertex, places.size);
      span.ends.push(places.get(vertex) ?? 0);
    }
    span.lengths.push(distanceAt(positions, a, positions, b));
  });
  return { spans: [...spans.values()], vertices: [...places.keys()] };
}

const scales = new Float64Array(2);

function measure(context: Context, span: Span, { view, positions: [posed] }: Skinner, moment: Moment): void {
  const { nodes, ends, lengths } = span;
  // A limb that the clip scales up is meant to grow.
  scaleRange(context, view.pose.worlds, nodes[0], scales);
  let scale = scales[1];
  scaleRange(context, view.pose.worlds, nodes[1], scales);
  scale = Math.max(scale, scales[1]);
  const limit = context.thresholds.stretchRatio * scale;
  const stretched: number[] = [];
  let [growth, ratio, area] = [0, 0, 0];
  for (let edge = 0; edge < lengths.length; edge++) {
    const length = distanceAt(posed, ends[edge * 2], posed, ends[edge * 2 + 1]);
    if (!(length > limit * lengths[edge] && length < Infinity)) continue;
    const grown = length - scale * lengths[edge];
    // Summed, so that a fine mesh, whose edges each grow little, counts as a coarse one does.
    area += (grown * lengths[edge]) / 2;
    if (grown > growth) [growth, ratio] = [grown, length / (scale * lengths[edge])];
    stretched.push(ends[edge * 2], ends[edge * 2 + 1]);
  }
  const extent = Math.max(growth, Math.sqrt(area));
  if (stretched.length === 0 || !(scale > 0.01) || extent < (GROSS / 2) * visibleMetres(context)) return;
  span.clips.add(moment.clip);
  if (extent > span.extent) Object.assign(span, { extent, ratio, growth, moment, stretched });
}
