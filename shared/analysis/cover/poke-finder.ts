// What shows through its cover in one skinned frame.

import { listAt, sumBy } from '../../groups.js';
import { pointAt } from '../../math/space.js';
import { faceNormal } from '../../math/triangle.js';
import { lengthOf, vector } from '../../math/vector.js';
import { type Cover, coverFaces } from './cover.js';
import { sightOf } from './sight.js';

/** As a fraction of the model's size, 2 mm on a person: what stands out by less shows as a few pixels at most. */
export const NEGLIGIBLE = 0.001;

/** Where this share of a patch entered its cover in the bind pose already, the line on which they meet has only moved. */
const SLIDES = 0.1;

/** What stands out by this many times its own width is a torn vertex, which the rules of weights report. */
const SPIKE = 4;

/** A connected patch of the inner surface that has come through its cover, and can be seen. */
export interface Poke {
  /** The deepest first. */
  readonly probes: readonly number[];
  /** How far that one stands out, in metres. */
  readonly depth: number;
  /** In m². */
  readonly area: number;
  /** Area times depth, over the patch, in m³. It ranks pokes. */
  readonly volume: number;
}

const normal = vector();

/** Metres by which a covered probe is in front of the plane of the face that covered it. NaN if that has no area. */
export function heightOf({ probes, over, triangles }: Cover, positions: Float32Array, probe: number): number {
  const p = probes[probe] * 3;
  const a = triangles[over[probe] * 3] * 3;
  faceNormal(positions, triangles, over[probe], normal);
  let along = 0;
  for (let axis = 0; axis < 3; axis++) along += normal[axis] * (positions[p + axis] - positions[a + axis]);
  return along / lengthOf(normal);
}

/**
 * `positions` has every vertex, numbered as in the BindSpaceMesh, and NaN for any that is not drawn. Only the probes
 * that have passed the plane of their cover get lines of sight, so a frame in which none has costs next to nothing.
 */
export function findPokes(cover: Cover, positions: Float32Array, among: ArrayLike<number> = cover.movable): Poke[] {
  const least = NEGLIGIBLE * cover.size;
  const suspects: number[] = [];
  for (let at = 0; at < among.length; at++) if (heightOf(cover, positions, among[at]) > least) suspects.push(among[at]);
  if (suspects.length === 0) return [];

  const sight = sightOf(cover);
  sight.pose(positions);
  const shown = new Map<number, boolean>();
  /** True once for each probe that shows. */
  const claim = (probe: number): boolean => {
    if (cover.over[probe] < 0 || shown.has(probe)) return false;
    const shows = sight.shows(probe);
    shown.set(probe, shows);
    return shows;
  };
  const pokes: Poke[] = [];
  for (const suspect of suspects) {
    if (!claim(suspect)) continue;
    const patch = [suspect];
    for (const probe of patch) for (const next of listAt(cover.neighbours, probe)) if (claim(next)) patch.push(next);
    // Skin that slides out past a hem shows too, but has passed through nothing.
    const isThrough = patch.some((probe) =>
      listAt(cover.neighbours, probe).some(
        (next) => !shown.get(next) && sight.crosses(probe, next, coverFaces(cover, probe)),
      ),
    );
    const entering = sumBy(patch, (probe) => cover.entering[probe] * cover.areas[probe]);
    if (!isThrough || entering > SLIDES * sumBy(patch, (probe) => cover.areas[probe])) continue;
    const poke = measure(cover, positions, patch);
    if (poke.depth > least && poke.depth < SPIKE * Math.sqrt(poke.area)) pokes.push(poke);
  }
  return pokes;
}

function measure(cover: Cover, positions: Float32Array, patch: readonly number[]): Poke {
  const { bvh } = sightOf(cover);
  const depths = new Map<number, number>();
  let [area, volume] = [0, 0];
  for (const probe of patch) {
    // The cover may have slid, so that another of its faces is nearer than the plane.
    const height = Math.max(0, heightOf(cover, positions, probe) || 0);
    const nearest =
      height > 0 ? bvh.closest(pointAt(positions, cover.probes[probe]), height, coverFaces(cover, probe)) : null;
    const depth = nearest?.distance ?? height;
    depths.set(probe, depth);
    area += cover.areas[probe];
    volume += cover.areas[probe] * depth;
  }
  const sorted = [...depths].sort((a, b) => b[1] - a[1]);
  return { probes: sorted.map(([probe]) => probe), depth: sorted[0][1], area, volume };
}

/** The vertices that show, numbered as in the BindSpaceMesh. */
export const verticesOf = ({ members }: Cover, pokes: readonly Poke[]): number[] =>
  pokes.flatMap(({ probes }) => probes.flatMap((probe) => [...listAt(members, probe)]));
