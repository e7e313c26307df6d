// What the skeleton alone says of each point: which bone it lies round, and which way is out.
import { vec3 } from 'gl-matrix';
import type { RigAnalysis } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { getOrInsert, groupBy, maxBy, maxOf } from '../../groups.js';
import { enforceLimit } from '../../limits.js';
import type { Point } from '../../math/bounds.js';
import { distanceAt, meanPoint, originAt, pointAt } from '../../math/space.js';
import { isListed } from '../influences.js';
import { type Bone, BoneSearch, type NearestBone } from './bones.js';
import type { DeformingBones, Holder } from './deforming-bones.js';
import type { Anchor } from './diffuse.js';
import type { Region } from './region.js';

export interface Seat extends NearestBone {
  /** The point's normal, turned round on a flipped mesh. */
  readonly normal: Point;
  /** It faces the nearest bone, as a lining or an armpit does. */
  readonly facesIn: boolean;
  /** Its whole shell goes with this joint, as an eyeball does. */
  readonly isRigid: boolean;
}

/** Weights blend over this fraction of a limb's radius. Bone heat has 1, and artists paint tighter. */
const BLUR = 0.55;
/** Skin that does not have its back to any bone is still drawn to one this firmly, against 1 for skin that has. */
const LEAST_TRUST = 0.1;
/** In a shell's radii, how far from its centre its joint may be. A hand's is at its rim, and lashes must stay off the eye's. */
const [HOLDER_OFFSET, EYE_OFFSET] = [1.2, 0.5];
/** That joint is also nearer than this fraction of the way to any bone. */
const NEARER = 0.5;

export const boneAnchor = ({ bone, distance, facing, isRigid }: Seat): Anchor => ({
  blend: new Map([[bone.node, 1]]),
  blur: isRigid ? 0 : (BLUR * distance) / Math.sqrt(Math.max(LEAST_TRUST, facing)),
});

/** By point. Each point's skin must list a joint. */
export function seatsOf(analysis: RigAnalysis, region: Region, { bones, holders }: DeformingBones): Seat[] {
  enforceLimit('boundPairs', region.vertices.length * bones.length);
  const searches = searchesOf(analysis, region, bones);
  const { positions, normals, areas, shells } = region;
  const facings = searches.map(
    (search, point) => search.nearest(pointAt(positions, point), pointAt(normals, point)).facing,
  );
  // The inside of a mouth, and a mirrored or flipped mesh, face their bones all over.
  const outwards = new Float64Array(areas.length);
  for (const [point, facing] of facings.entries()) outwards[shells[point]] += areas[point] * facing;
  const carriers = new Map<number, Bone>();
  for (const [shell, points] of groupBy(shells.keys(), (point) => shells[point])) {
    const listed = holders.filter(({ node }) => isListed(analysis, region.vertices[shell], node));
    const holder = listed.length > 0 && holderOf(region, points, listed, searches[shell]);
    if (holder) carriers.set(shell, holder);
  }
  return Array.from(shells, (shell, point) => {
    const sign = outwards[shell] < 0 ? -1 : 1;
    const normal = vec3.scale([0, 0, 0], pointAt(normals, point), sign) as Point;
    const { bone, distance, facing } = searches[point].wrappedBy(pointAt(positions, point), normal);
    const holder = carriers.get(shell);
    return {
      bone: holder ?? bone,
      distance,
      facing,
      normal,
      facesIn: sign * facings[point] < 0,
      isRigid: holder !== undefined,
    };
  });
}

/** By point: among the bones that its skin lists or, where that lists none of them, among its joints. */
function searchesOf(analysis: RigAnalysis, { vertices }: Region, bones: readonly Bone[]): BoneSearch[] {
  const { parts, skins } = analysis.rig;
  const { partOf, worlds } = bindSpaceMeshOf(analysis);
  const bySkin = new Map<number, BoneSearch>();
  return vertices.map((vertex) => {
    const { skin } = parts[partOf[vertex]];
    return getOrInsert(bySkin, skin, () => {
      const listed = bones.filter(({ node }) => isListed(analysis, vertex, node));
      const asPoint = (node: number): Bone => ({ node, head: originAt(worlds, node), tail: originAt(worlds, node) });
      return new BoneSearch(listed.length > 0 ? listed : Array.from(skins[skin].joints, asPoint));
    });
  });
}

function holderOf(
  { positions }: Region,
  points: number[],
  holders: readonly Holder[],
  bones: BoneSearch,
): Holder | null {
  const centre = meanPoint(points.map((point) => pointAt(positions, point)));
  const radius = maxOf(points, (point) => distanceAt(positions, point, centre, 0));
  const holder = maxBy(holders, ({ head }) => -vec3.distance(head, centre));
  const distance = vec3.distance(holder.head, centre);
  const isOn = distance < (holder.isEye ? EYE_OFFSET : HOLDER_OFFSET) * radius;
  return isOn && distance < NEARER * bones.nearest(centre).distance ? holder : null;
}
