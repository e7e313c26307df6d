// What a thumbnail shows of a model: its triangles as seen from the front, and their colours.
import { mat3, vec3 } from 'gl-matrix';
import * as z from 'zod/mini';
import type { Asset } from '../asset/asset.js';
import { imageSizeOf } from '../asset/images/image-type.js';
import { index, maybe, orElse } from '../asset/vrm/lenient.js';
import { materialsWithMToon } from '../asset/vrm/mtoon.js';
import { maxOf, sumBy } from '../groups.js';
import { LIMITS } from '../limits.js';
import { centreOf, emptyBounds, enclose, sizeOf } from '../math/bounds.js';
import { frontYawOf, type OpenedFile, type Rig } from '../rig/rig.js';
import { buildSkeleton } from '../rig/skeleton.js';
import { isMirrored, skinPositions } from '../skin/skin.js';
import { createView, poseView } from '../skin/view.js';

export interface ThumbnailSurface {
  /** xyz a vertex. The picture runs from 0 to 1, rightwards and upwards, and z comes towards the eye. */
  readonly points: Float32Array;
  readonly indices: Uint32Array;
  /** 1 where only anticlockwise triangles show, -1 where only clockwise ones do, and 0 for both. */
  readonly winding: number;
  /** Linear RGBA. */
  readonly colour: readonly number[];
  /** What is less opaque than this is not drawn. */
  readonly cutoff: number;
  readonly vertexColours?: Float32Array | null;
  /** `image` is an index into the scene's images. */
  readonly texture?: { readonly image: number; readonly uvs: Float32Array };
}

export interface ThumbnailScene {
  readonly surfaces: readonly ThumbnailSurface[];
  /** Encoded. Only those that give a surface its colour. */
  readonly images: readonly Uint8Array[];
}

/** Degrees. A little from the side and from above, so that what is long or flat shows too. */
const [YAW, PITCH] = [20, 6];
/** How much of the picture the model spans. */
const FILL = 0.9;
const CLAY = [0.6, 0.6, 0.6, 1];
const BONE = [0.45, 0.55, 0.75, 1];
/** Half of a bone's width at its head, as a fraction of the picture. */
const BONE_RADIUS = 0.011;

const pair = (fallback: number) => orElse(z.tuple([z.number(), z.number()]), [fallback, fallback]);
const TRANSFORM = z.object({ offset: pair(0), scale: pair(1), rotation: orElse(z.number(), 0) });
const SLOT = z.object({
  index,
  texCoord: orElse(index, 0),
  extensions: maybe(z.object({ KHR_texture_transform: TRANSFORM })),
});
const FACTOR = maybe(z.array(z.number()).check(z.length(4)));
const MATERIAL = z.object({
  doubleSided: orElse(z.boolean(), false),
  alphaMode: orElse(z.string(), 'OPAQUE'),
  alphaCutoff: orElse(z.number(), 0.5),
  pbrMetallicRoughness: maybe(z.object({ baseColorFactor: FACTOR, baseColorTexture: maybe(SLOT) })),
  extensions: maybe(
    z.object({ KHR_materials_pbrSpecularGlossiness: z.object({ diffuseFactor: FACTOR, diffuseTexture: maybe(SLOT) }) }),
  ),
});

/** The first level of detail at rest. A file without meshes shows its skeleton, halfway through its longest clip. */
export function thumbnailSceneOf({ asset, rig }: OpenedFile): ThumbnailScene {
  const view = createView(rig);
  const materials = materialsWithMToon(asset.json).map((material) => MATERIAL.parse(material));
  const images: Uint8Array[] = [];
  const surfaces = rig.parts.flatMap(({ node, geometry }, part): ThumbnailSurface | [] => {
    if (geometry.topology !== 'triangles' || rig.nodes.levels[node] > 0 || view.pose.hidden[node]) return [];
    const material = materials[geometry.material] ?? MATERIAL.parse({});
    const diffuse = material.extensions?.KHR_materials_pbrSpecularGlossiness;
    const slot = diffuse?.diffuseTexture ?? material.pbrMetallicRoughness?.baseColorTexture;
    const factor = diffuse?.diffuseFactor ?? material.pbrMetallicRoughness?.baseColorFactor;
    const [image, uvs] = slot ? [imageOf(asset, slot.index), geometry.uvSets[slot.texCoord]] : [];
    if (image && uvs && !images.includes(image)) images.push(image);
    const texture = image && uvs && { image: images.indexOf(image), uvs: transformed(uvs, slot) };
    return {
      points: skinPositions(view, part),
      indices: geometry.indices,
      winding: material.doubleSided ? 0 : isMirrored(view, part) ? -1 : 1,
      colour: factor ?? (texture || geometry.colours ? [1, 1, 1, 1] : CLAY),
      cutoff: material.alphaMode === 'OPAQUE' ? 0 : material.alphaCutoff,
      vertexColours: geometry.colours,
      ...(texture && { texture }),
    };
  });
  // Some exporters write a skin only with a mesh, so a clip file gets a triangle or two.
  const isPlaceholder =
    sumBy(surfaces, ({ indices }) => indices.length / 3) < maxOf(rig.skins, ({ joints }) => joints.length);
  if (surfaces.length === 0 || isPlaceholder) return { surfaces: [skeletonOf(rig)], images: [] };
  project(
    rig,
    surfaces.map(({ points }) => points),
  );
  return { surfaces, images };
}

function imageOf({ json, images }: Asset, texture: number): Uint8Array | undefined {
  const { source, extensions } = json.textures?.[texture] ?? {};
  const others = Object.values((extensions ?? {}) as Record<string, { source?: number } | null>);
  const image = images[source ?? others[0]?.source ?? -1];
  const size = image instanceof Uint8Array && imageSizeOf(image);
  return size && Math.max(...size) <= LIMITS.imageSide.max ? image : undefined;
}

function transformed(uvs: Float32Array, slot: z.output<typeof SLOT> | undefined): Float32Array {
  if (!slot?.extensions) return uvs;
  const { offset, scale, rotation } = slot.extensions.KHR_texture_transform;
  const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
  return uvs.map((_, at) => {
    const axis = at % 2;
    const [u, v] = [uvs[at - axis] * scale[0], uvs[at - axis + 1] * scale[1]];
    return offset[axis] + (axis === 0 ? u * cos + v * sin : v * cos - u * sin);
  });
}

/** Moves world positions into the picture, in place, so that together they fill it. */
function project(rig: Rig, lists: readonly Float32Array[]): void {
  const [yaw, pitch] = [frontYawOf(rig) + YAW, PITCH].map((degrees) => (degrees * Math.PI) / 180);
  const [cy, sy, cp, sp] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  const turn = mat3.fromValues(cy, -sy * sp, sy * cp, 0, cp, sp, -sy, -cy * sp, cy * cp);
  const bounds = emptyBounds();
  for (const points of lists) {
    for (let at = 0; at < points.length; at += 3) {
      const point = points.subarray(at, at + 3);
      vec3.transformMat3(point, point, turn);
    }
    enclose(bounds, points);
  }
  const [width, height] = sizeOf(bounds);
  const centre = centreOf(bounds);
  const scale = FILL / Math.max(width, height);
  for (const points of lists)
    for (let at = 0; at < points.length; at++) points[at] = 0.5 + (points[at] - centre[at % 3]) * scale;
}

/** A thin triangle from each bone's parent to it. */
function skeletonOf(rig: Rig): ThumbnailSurface {
  const view = createView(rig);
  const [clip] = rig.clips.toSorted((a, b) => b.end - b.start - (a.end - a.start));
  if (clip) poseView(view, clip, (clip.start + clip.end) / 2);
  const { bones, boneParents, children } = buildSkeleton(rig);
  // A root with one child often stays at the origin while the body walks away from it.
  const branched = new Set<number>();
  for (const bone of bones) if (children[bone].length > 1 || branched.has(boneParents[bone])) branched.add(bone);
  const limbs = bones.filter((bone) => branched.has(boneParents[bone]));
  const drawn = limbs.length > 0 ? limbs : bones.filter((bone) => boneParents[bone] >= 0);
  const points = Float32Array.from(
    drawn
      .flatMap((bone) => [boneParents[bone], boneParents[bone], bone])
      .flatMap((node) => [...view.pose.worlds.subarray(node * 16 + 12, node * 16 + 15)]),
  );
  project(rig, [points]);
  for (let at = 0; at < points.length; at += 9) {
    const [x, y] = [points[at + 6] - points[at], points[at + 7] - points[at + 1]];
    const length = Math.hypot(x, y);
    const side = Math.min(BONE_RADIUS / length, 0.25);
    points.set([points[at] - y * side, points[at + 1] + x * side], at);
    points.set([points[at + 3] + y * side, points[at + 4] - x * side], at + 3);
  }
  const indices = Uint32Array.from({ length: points.length / 3 }, (_, vertex) => vertex);
  return { points, indices, winding: 0, colour: BONE, cutoff: 0 };
}
