// For each mesh and its cover, the worst that comes through.

import { getOrInsert, groupBy } from '../../groups.js';
import type { RigAnalysis } from '../analysis.js';
import { bindSpaceMeshOf, visibleMetres } from '../bind-space-mesh.js';
import type { ClipTime } from '../sweep/frames.js';
import { type Cover, cornersOver, coversOf } from './cover.js';
import { FrameScreen } from './frame-screen.js';
import { carrierOf, jointsOfPiece, maySwing } from './layer-test.js';
import { judgedFramesOf, morphPokes, type Sighting, sweepPokes } from './sightings.js';

// Each is the side of a cube with the volume that shows, in multiples of the visible distance.
/** Less is a speck, or a line along a crease. */
const WORTH_LISTING = 1.5;
/** On a person, a patch the size of a palm that stands out by 2 mm, or of a thumb by 2 cm. */
const WORTH_FIXING = 3;

export interface PokeThrough {
  readonly worst: Sighting;
  /** All that shows between the same two meshes in that frame. */
  readonly together: readonly Sighting[];
  /** Wherever it is as serious: the clips, and the joints that carry the inner surface. */
  readonly clips: Set<ClipTime['clip']>;
  readonly joints: Set<number>;
}

const sideOf = (analysis: RigAnalysis, { volume }: Sighting): number => Math.cbrt(volume) / visibleMetres(analysis);

export const isWorthListing = (analysis: RigAnalysis, sighting: Sighting): boolean =>
  sideOf(analysis, sighting) >= WORTH_LISTING;

export const isWorthFixing = (analysis: RigAnalysis, sighting: Sighting): boolean =>
  sideOf(analysis, sighting) >= WORTH_FIXING && swingingJointOf(analysis, sighting) < 0;

/** The joint that carries the cover, if it is the cover's own and is left still, as a skirt's is for physics. Otherwise -1. */
export function swingingJointOf(
  analysis: RigAnalysis,
  { cover, probes: [probe], outer, clipTime: { clip } }: Sighting,
): number {
  if (!clip || analysis.rig.parts[outer].skin < 0) return -1;
  const [inner, over] = [cover.probes[probe], cornersOver(cover, probe)[0]];
  const joint = carrierOf(analysis, over);
  const isOwn = cover.pieces[inner] === cover.pieces[over] || !jointsOfPiece(analysis, cover, inner).has(joint);
  return isOwn && maySwing(analysis, joint, [clip]) ? joint : -1;
}

/** One for each pair of meshes in motion, and one for each in morphs. */
export function findPokeThroughs(analysis: RigAnalysis): PokeThrough[] {
  if (coversOf(analysis).size === 0) return [];
  const { parts, nodes } = analysis.rig;
  // What is worth fixing comes first, and of that what the file's own clips show.
  const rankOf = (sighting: Sighting): number =>
    !isWorthFixing(analysis, sighting) ? 0 : sighting.clipTime.clip?.origin === 'generated' ? 1 : 2;
  const { partOf } = bindSpaceMeshOf(analysis);
  const pairOf = (inner: number, outer: number): number => parts[inner].node * nodes.count + parts[outer].node;
  const screens = new Map<Cover, FrameScreen>();
  const screenOf = (cover: Cover): FrameScreen =>
    getOrInsert(
      screens,
      cover,
      () =>
        new FrameScreen(cover, (WORTH_LISTING * visibleMetres(analysis)) ** 3, (probe) =>
          pairOf(partOf[cover.probes[probe]], partOf[cornersOver(cover, probe)[0]]),
        ),
    );
  const found = new Map<string, PokeThrough>();
  const visit = (sightings: readonly Sighting[]): void => {
    const listed = sightings.filter((sighting) => isWorthListing(analysis, sighting));
    for (const [pair, together] of groupBy(
      listed,
      ({ inner, outer, morph }) => `${pairOf(inner, outer)} ${morph === undefined}`,
    )) {
      for (const worst of together) {
        const fresh = (): PokeThrough => ({ worst, together, clips: new Set(), joints: new Set() });
        const known = getOrInsert(found, pair, fresh);
        const gain = rankOf(worst) - rankOf(known.worst);
        if (rankOf(worst) > 0) screenOf(worst.cover).settled.add(pairOf(worst.inner, worst.outer));
        if (gain < 0) continue;
        const kept = gain > 0 ? fresh() : worst.volume > known.worst.volume ? { ...known, worst, together } : known;
        kept.clips.add(worst.clipTime.clip);
        kept.joints.add(carrierOf(analysis, worst.cover.probes[worst.probes[0]]));
        found.set(pair, kept);
      }
    }
  };
  sweepPokes(analysis, judgedFramesOf(analysis), visit, {
    isWanted: (cover, positions, { clip }) => screenOf(cover).isWanted(positions, clip),
  });
  for (const sightings of morphPokes(analysis)) visit(sightings);
  return [...found.values()];
}
