// Fits a garment's weights so that it stays over what it covers.

import type { RigAnalysis } from '../../analysis/analysis.js';
import { type Cover, cornersOver } from '../../analysis/cover/cover.js';
import { isWorthListing } from '../../analysis/cover/poke-throughs.js';
import { judgedFramesOf, type Sighting, sweepPokes, wholeSkinner } from '../../analysis/cover/sightings.js';
import { asTarget, deformationOf } from '../../analysis/deformation/deformation.js';
import { type ClipTime, framesOf, rangeOfMotion } from '../../analysis/sweep/frames.js';
import { type Skinner, weightsBinding } from '../../analysis/sweep/skinner.js';
import { hasSoundWeights } from '../../analysis/weights/flaws.js';
import { SAME_BLEND } from '../../analysis/weights/seams.js';
import { addWeight, type Blend, blendAt, blendDistance, withBlends } from '../../analysis/weights/weights.js';
import { groupBy, sampleEvenly, sumBy } from '../../groups.js';
import { isReachable } from '../../humanoid/range-of-motion.js';
import { capacityOf, storable } from '../influences.js';
import { type Garment, garmentOf } from './garment.js';
import { followBeneath, type Painted, pointsOver, pushOut } from './strokes.js';

/** As fractions of the model's size. A wider stroke is tried only where the one before leaves something showing. */
const RADII = [0.015, 0.03, 0.06];
/** Rounds of pushing, and the pokes that each one takes. */
const PUSHES = { rounds: 12, pokes: 8 };
/** A wider stroke or a further push must leave at most this share of what showed, to be worth its change. */
const GAIN = 0.95;
/** Frames are much like their neighbours, so the fit takes so many in which something shows, and as many others. */
const MAX_FRAMES = 64;
/** Of a clip, each fourth run of three frames is held out. Single frames would be too like those beside them. */
const HELD_OUT = { run: 3, every: 4 };

/** What shows in some frames, as the sum of its volumes in m³, and in how many of them it does. */
export interface Showing {
  readonly volume: number;
  readonly frames: number;
}

export interface CoverFit {
  /** By vertex, for those that change. */
  readonly blends: ReadonlyMap<number, Blend>;
  /** Over all frames. */
  readonly before: Showing;
  readonly after: Showing;
  /** What is left is more than specks. */
  readonly fallsShort: boolean;
  /** The same in the frames that the fit did not see. If those still showed something, it then went on to fit them too. */
  readonly heldOut: { readonly count: number; readonly before: Showing; readonly after: Showing };
}

const showingOf = (pokes: readonly Sighting[]): Showing => ({
  volume: sumBy(pokes, ({ volume }) => volume),
  frames: new Set(pokes.map(({ clipTime }) => clipTime)).size,
});

/** Null where no chosen poke shows in any frame. No vertex gets more than `most` influences. */
export function fitCover(
  analysis: RigAnalysis,
  cover: Cover,
  isChosen: (poke: Sighting) => boolean,
  most: number,
): CoverFit | null {
  const { fitted, heldOut } = splitFrames(analysis);
  const found: Sighting[] = [];
  sweepPokes(analysis, [...fitted, ...heldOut], (pokes) => found.push(...pokes), { covers: [cover] });
  const pieceOver = ({ probes }: Sighting): number => cover.pieces[cornersOver(cover, probes[0])[0]];
  const pieces = new Set(found.filter(isChosen).map(pieceOver));
  if (pieces.size === 0) return null;

  // The garment's own pokes through a further layer count too, so that it is not pushed through that.
  const counts = (poke: Sighting): boolean =>
    pieces.has(pieceOver(poke)) || pieces.has(cover.pieces[cover.probes[poke.probes[0]]]);
  const fitter = new Fitter(analysis, garmentOf(analysis, cover, pieces), counts, most);
  const before = found.filter(counts);
  const isHeldOut = new Set(heldOut);
  const some = (frames: readonly ClipTime[]): ClipTime[] => {
    const within = new Set(frames);
    const byFrame = [
      ...groupBy(
        before.filter(({ clipTime }) => within.has(clipTime)),
        ({ clipTime }) => clipTime,
      ),
    ];
    const worstFirst = byFrame.sort((a, b) => showingOf(b[1]).volume - showingOf(a[1]).volume).map(([frame]) => frame);
    return [...new Set([...sampleEvenly(worstFirst, MAX_FRAMES), ...sampleEvenly(frames, MAX_FRAMES)])];
  };
  const all = [...fitted, ...heldOut];
  let result = fitter.attempt(fitter.fit(some(fitted)), all);
  const [was, is] = [before, result.pokes].map((pokes) =>
    showingOf(pokes.filter(({ clipTime }) => isHeldOut.has(clipTime))),
  );
  if (is.frames > 0) {
    const left = sampleEvenly([...new Set(result.pokes.map(({ clipTime }) => clipTime))], MAX_FRAMES);
    const again = fitter.attempt(fitter.fit([...new Set([...some(all), ...left])]), all);
    if (again.volume < GAIN * result.volume) result = again;
  }
  return {
    blends: result.blends,
    before: showingOf(before),
    after: showingOf(result.pokes),
    fallsShort: result.pokes.some((poke) => isWorthListing(analysis, poke)),
    heldOut: { count: heldOut.length, before: was, after: is },
  };
}

/** The range of motion has each pose once, so what is held out of it are its other keys, on the way to each pose. */
function splitFrames(analysis: RigAnalysis): { fitted: ClipTime[]; heldOut: ClipTime[] } {
  const [fitted, heldOut]: ClipTime[][] = [[], []];
  for (const [clip, frames] of groupBy(judgedFramesOf(analysis), ({ clip }) => clip)) {
    for (const [at, frame] of frames.entries()) {
      const isHeld =
        clip?.origin !== 'generated' && Math.floor(at / HELD_OUT.run) % HELD_OUT.every === HELD_OUT.every - 1;
      (isHeld ? heldOut : fitted).push(frame);
    }
  }
  if (heldOut.length > 0) return { fitted, heldOut };
  // Its keys alternate between those at rest, halfway and at the extreme, and those in between.
  const between = framesOf(rangeOfMotion(analysis)).filter(
    (frame, key) => key % 2 === 1 && isReachable(analysis.rig, frame),
  );
  return { fitted, heldOut: between };
}

/** Some weights, and what shows with them. */
interface Attempt {
  readonly painted: Painted;
  readonly blends: ReadonlyMap<number, Blend>;
  readonly skinner: Skinner;
  readonly pokes: readonly Sighting[];
  readonly volume: number;
}

class Fitter {
  /** With new weights, any covered probe may move against its cover. */
  private readonly cover: Cover;

  constructor(
    private readonly analysis: RigAnalysis,
    private readonly garment: Garment,
    private readonly counts: (poke: Sighting) => boolean,
    private readonly most: number,
  ) {
    const { probes, over, entering } = garment.cover;
    const movable = Uint32Array.from(probes.keys()).filter((probe) => over[probe] >= 0 && !entering[probe]);
    this.cover = { ...garment.cover, movable };
  }

  fit(frames: readonly ClipTime[]): Painted {
    const { analysis, garment } = this;
    const { size } = garment.cover;
    let best = this.attempt(new Map(), frames);
    const seeds = new Set<number>();
    let last = best;
    for (const radius of RADII) {
      if (last.volume === 0) break;
      for (const point of pointsOver(garment, last.pokes)) seeds.add(point);
      last = this.attempt(followBeneath(analysis, garment, seeds, radius * size), frames);
      if (last.volume < GAIN * best.volume) best = last;
    }
    for (let round = 0, radius = 0; round < PUSHES.rounds && radius < RADII.length && best.volume > 0; round++) {
      const worst = sampleEvenly(
        best.pokes.toSorted((a, b) => b.volume - a.volume),
        PUSHES.pokes,
      );
      const pushed = this.attempt(
        pushOut(analysis, garment, best.painted, worst, best.skinner, RADII[radius] * size),
        frames,
      );
      if (pushed.volume < GAIN * best.volume) best = pushed;
      else radius++;
    }
    return best.painted;
  }

  attempt(painted: Painted, frames: readonly ClipTime[]): Attempt {
    const { analysis } = this;
    const blends = this.blendsOf(painted);
    const weights = withBlends(deformationOf(analysis).weights, blends);
    const skinner = wholeSkinner(analysis, asTarget(analysis, weightsBinding(analysis, weights)));
    const pokes: Sighting[] = [];
    sweepPokes(analysis, frames, (found) => pokes.push(...found.filter(this.counts)), {
      skinner,
      covers: [this.cover],
    });
    return { painted, blends, skinner, pokes, volume: showingOf(pokes).volume };
  }

  /** By vertex, as they can be stored. */
  private blendsOf(painted: Painted): Map<number, Blend> {
    const { analysis, garment } = this;
    const { weights } = deformationOf(analysis);
    const blends = new Map<number, Blend>();
    const paint = (vertices: readonly number[], wanted: Blend): void => {
      // The weights of an unsound vertex are only an estimate, and another repair's business.
      if (!vertices.every((vertex) => hasSoundWeights(analysis, vertex))) return;
      const own = blendAt(weights, vertices[0]);
      if (blendDistance(limited(wanted, Infinity), own) < SAME_BLEND) return;
      const most = Math.min(this.most, ...vertices.map((vertex) => capacityOf(analysis, vertex)));
      const blend = storable(analysis, vertices, limited(wanted, most));
      if (blend.size > 0) for (const vertex of vertices) blends.set(vertex, blend);
    };
    for (const [point, blend] of painted) paint(garment.vertices.get(point) ?? [point], blend);
    for (const [vertex, point] of garment.riders) {
      const seat = painted.get(point);
      if (!seat) continue;
      const blend = blendAt(weights, vertex);
      for (const [node, weight] of seat) addWeight(blend, node, weight);
      for (const [node, weight] of blendAt(weights, point)) addWeight(blend, node, -weight);
      paint([vertex], blend);
    }
    return blends;
  }
}

/** At most so many positive weights, summing to 1. Each gives up the heaviest that is dropped, so none appears in a step. */
function limited(blend: Blend, most: number): Blend {
  const sorted = [...blend].filter(([, weight]) => weight > SAME_BLEND).sort((a, b) => b[1] - a[1]);
  const cut = sorted[most]?.[1] < sorted[0]?.[1] ? sorted[most][1] : 0;
  const kept = sorted.slice(0, most).filter(([, weight]) => weight > cut);
  const sum = sumBy(kept, ([, weight]) => weight - cut);
  return new Map(kept.map(([node, weight]) => [node, (weight - cut) / sum]));
}
