// Which of the Khronos validator's issues a player could see.
import { diagonalOf, emptyBounds, enclose } from '../../math/bounds.js';
import type { RigAnalysis } from '../analysis.js';
import type { Issue } from './run.js';

const ERROR = 0;

/** Errors that leave every vertex, colour and key as it is. Any other may not, or may stop a loader. */
const HARMLESS_CODES = new Set([
  // Hints and bookkeeping, which loaders do without.
  'SKIN_SKELETON_INVALID',
  'SKIN_NO_COMMON_ROOT',
  'ACCESSOR_MIN_MISMATCH',
  'ACCESSOR_MAX_MISMATCH',
  'ACCESSOR_USAGE_OVERRIDE',
  'BUFFER_VIEW_TARGET_OVERRIDE',
  'BUFFER_DATA_URI_MIME_TYPE_INVALID',
  'EMPTY_ENTITY',
  // A stride that is only needless: loaders read by it all the same.
  'ANIMATION_SAMPLER_ACCESSOR_WITH_BYTESTRIDE',
  'SKIN_IBM_ACCESSOR_WITH_BYTESTRIDE',
  'IMAGE_BUFFER_VIEW_WITH_BYTESTRIDE',
  'MESH_PRIMITIVE_ACCESSOR_WITHOUT_BYTESTRIDE',
  // Two weights on one joint add up.
  'ACCESSOR_JOINTS_INDEX_DUPLICATE',
  // Shaders normalise these. The `normals` rule reports those that shade wrongly.
  'ACCESSOR_VECTOR3_NON_UNIT',
  // Engines derive the tangents for a clear coat from the UVs, as they do for a normal map.
  'MESH_PRIMITIVE_NO_TANGENT_SPACE',
]);

/** Places that take no part in drawing a character. */
const UNDRAWN = /^\/(cameras|asset\/(copyright|generator))|\/(name|extras)(\/|$)/;

/** An engine culls a mesh by its stated bounds. That shows once it sticks out of them by this fraction of its size. */
const OUT_OF_BOUNDS = 0.05;

export function canChangeDrawing(analysis: RigAnalysis, { code, severity, pointer = '' }: Issue): boolean {
  if (severity !== ERROR || HARMLESS_CODES.has(code) || UNDRAWN.test(pointer)) return false;
  if (code === 'MESH_PRIMITIVE_POSITION_ACCESSOR_WITHOUT_BOUNDS') return !pointer.includes('/targets/');
  if (!code.startsWith('ACCESSOR_ELEMENT_OUT_OF_')) return true;
  return sticksOut(analysis, Number(pointer.split('/')[2]), code.includes('_MIN_') ? 'min' : 'max');
}

function sticksOut({ asset, rig }: RigAnalysis, accessor: number, end: 'min' | 'max'): boolean {
  const part = rig.parts.find(({ geometry }) => geometry.accessors.POSITION === accessor);
  const stored = asset.json.accessors?.[accessor];
  if (!part || !stored) return false;
  // The bounds of normalised integers are in other units than the Rig's positions, and have no rounding to excuse them.
  if (stored.normalized) return true;
  const bounds = enclose(emptyBounds(), part.geometry.positions);
  const sign = end === 'min' ? -1 : 1;
  return bounds[end].some(
    (value, axis) => sign * (value - Number((stored[end] as number[])[axis])) > OUT_OF_BOUNDS * diagonalOf(bounds),
  );
}
