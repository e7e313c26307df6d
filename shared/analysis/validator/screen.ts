// Finds the accessors in whose data the Khronos validator may find something. Suspecting a sound one costs only time.
// It follows one version of the validator, which package.json pins and a test holds it to.
import { readElements } from '../../asset/accessors.js';
import { type Asset, sliceOf } from '../../asset/asset.js';
import { COMPONENTS, type ComponentType, FLOAT, type StoredArray, WIDTHS } from '../../asset/components.js';
import { entryOf, type GltfAccessor, type GltfJson, type GltfPrimitive } from '../../asset/schema.js';
import { InputError } from '../../errors.js';

export const SCREENED_CODES = [
  'ACCESSOR_ANIMATION_INPUT_NEGATIVE',
  'ACCESSOR_ELEMENT_OUT_OF_MAX_BOUND',
  'ACCESSOR_ELEMENT_OUT_OF_MIN_BOUND',
  'ACCESSOR_INDEX_OOB',
  'ACCESSOR_INDEX_PRIMITIVE_RESTART',
  'ACCESSOR_INVALID_FLOAT',
  'ACCESSOR_INVALID_SIGN',
  'ACCESSOR_JOINTS_INDEX_DUPLICATE',
  'ACCESSOR_MAX_MISMATCH',
  'ACCESSOR_MIN_MISMATCH',
  'ACCESSOR_NON_CLAMPED',
  'ACCESSOR_SPARSE_INDEX_OOB',
  'ACCESSOR_SPARSE_INDICES_NON_INCREASING',
  'ACCESSOR_VECTOR3_NON_UNIT',
];

/** Just inside the 0.00674 by which the validator lets a normal or a tangent miss unit length. */
const UNIT_SLACK = 0.00673;

/** The widest stride that glTF allows, in bytes. */
const MAX_STRIDE = 252;

/** More than any engine's skin has. A table for all that 16 bits can name would cost 256 KB a primitive. */
const COMMON_SLOTS = 4096;

/** Whether an accessor's values pass. They are packed, and those that a sparse one leaves at zero may stand once. */
type Test = (values: StoredArray, accessor: GltfAccessor) => boolean;

export function suspectAccessors(json: GltfJson, buffers: Asset['buffers']): Set<number> {
  const { accessors = [], meshes = [], animations = [] } = json;
  const suspects = new Set<number>();
  const screen = (at: number | undefined, passes: Test): void => {
    if (at === undefined || suspects.has(at) || !hasData(accessors[at])) return;
    const values = valuesOf(json, buffers, accessors[at]);
    if (!values || !passes(values, accessors[at])) suspects.add(at);
  };

  for (const at of accessors.keys()) screen(at, (values, accessor) => areFinite(values) && hasBounds(values, accessor));
  const inputs = new Set<number>();
  for (const { samplers = [] } of animations) for (const { input } of samplers) inputs.add(input);
  for (const input of inputs) screen(input, (times) => isWithin(times, 0, Infinity));
  for (const primitive of meshes.flatMap((mesh) => mesh.primitives)) {
    const { attributes, indices } = primitive;
    screen(attributes.NORMAL, isUnit);
    screen(attributes.TANGENT, (values, accessor) => isUnit(values, accessor) && hasSigns(values, accessor));
    screen(attributes.COLOR_0, (values) => !(values instanceof Float32Array) || isWithin(values, 0, 1));
    const counts = Object.values(attributes).map((at) => accessors[at]?.count ?? 0);
    const vertexCount = counts.reduce((least, count) => Math.min(least, count), counts[0] ?? 0);
    // The greatest number of its type restarts a strip.
    screen(indices, (values, { componentType }) =>
      isWithin(values, 0, Math.min(vertexCount, COMPONENTS[componentType].one) - 1),
    );
    for (const at of suspectInfluences(json, buffers, primitive)) suspects.add(at);
  }
  return suspects;
}

/** The validator passes over the others, such as Draco's. */
const hasData = (accessor?: GltfAccessor): boolean => accessor?.bufferView !== undefined || !!accessor?.sparse;

/** Null where the data cannot be read, or is laid out so oddly that the validator may read other numbers than we do. */
function valuesOf(json: GltfJson, buffers: Asset['buffers'], accessor: GltfAccessor): StoredArray | null {
  const { bufferView, byteOffset, componentType, count, type, sparse } = accessor;
  const read = (
    at: number,
    start: number | undefined,
    component: ComponentType,
    length: number,
    width: number,
  ): StoredArray => {
    const view = entryOf(json.bufferViews, at, 'buffer view');
    const { byteStride } = view;
    if (byteStride !== undefined && (sparse || byteStride === 0 || byteStride % 4 !== 0 || byteStride > MAX_STRIDE))
      throw new InputError('Its stride is unusual.');
    return readElements(
      sliceOf(buffers, view),
      { byteOffset: start, byteStride, componentType: component },
      length,
      width,
    );
  };
  // The columns of a matrix of small integers are padded.
  if (count === 0 || sparse?.count === 0 || (type.startsWith('MAT') && componentType !== FLOAT)) return null;
  const width = WIDTHS[type];
  try {
    const base = bufferView === undefined ? null : read(bufferView, byteOffset, componentType, count, width);
    if (!sparse) return base;
    const { indices, values } = sparse;
    const places = read(indices.bufferView, indices.byteOffset, indices.componentType, sparse.count, 1);
    for (let i = 0; i < places.length; i++)
      if (places[i] >= count || (i > 0 && places[i] <= places[i - 1])) return null;
    const entries = read(values.bufferView, values.byteOffset, componentType, sparse.count, width);
    const all = base?.slice() ?? new COMPONENTS[componentType].array(Math.min(count, sparse.count + 1) * width);
    if (!base) all.set(entries);
    else for (let i = 0; i < entries.length; i++) all[places[Math.floor(i / width)] * width + (i % width)] = entries[i];
    return all;
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}

function areFinite(values: StoredArray): boolean {
  if (!(values instanceof Float32Array)) return true;
  for (let i = 0; i < values.length; i++) if (!Number.isFinite(values[i])) return false;
  return true;
}

function isWithin(values: StoredArray, least: number, most: number): boolean {
  for (let i = 0; i < values.length; i++) if (values[i] < least || values[i] > most) return false;
  return true;
}

/** Stated bounds must be exactly those of the values. */
const hasBounds: Test = (values, { min, max, type }) => {
  if (min === undefined && max === undefined) return true;
  const width = WIDTHS[type];
  const states = (bounds: unknown, component: number, actual: number): boolean => {
    if (bounds === undefined) return true;
    const stated = Array.isArray(bounds) && bounds.length === width && bounds[component];
    return typeof stated === 'number' && (values instanceof Float32Array ? Math.fround(stated) : stated) === actual;
  };
  for (let component = 0; component < width; component++) {
    let least = Infinity;
    let most = -Infinity;
    for (let i = component; i < values.length; i += width) {
      if (values[i] < least) least = values[i];
      if (values[i] > most) most = values[i];
    }
    if (!states(min, component, least) || !states(max, component, most)) return false;
  }
  return true;
};

const oneOf = ({ componentType, normalized }: GltfAccessor): number => (normalized ? COMPONENTS[componentType].one : 1);

const isUnit: Test = (values, accessor) => {
  const [width, one] = [WIDTHS[accessor.type], oneOf(accessor)];
  // The least normalised integer also means −1.
  const floor = one > 1 ? -1 : -Infinity;
  for (let at = 0; at < values.length; at += width) {
    let squared = 0;
    for (let i = at; i < at + 3; i++) squared += Math.max(values[i] / one, floor) ** 2;
    if (!(Math.abs(Math.sqrt(squared) - 1) <= UNIT_SLACK)) return false;
  }
  return true;
};

const hasSigns: Test = (values, accessor) => {
  const one = oneOf(accessor);
  for (let at = 3; at < values.length; at += 4) if (Math.abs(values[at]) !== one) return false;
  return true;
};

/** All of a primitive's slots and weights, if a vertex may have weight on one slot twice. Otherwise none. */
function suspectInfluences(json: GltfJson, buffers: Asset['buffers'], { attributes }: GltfPrimitive): number[] {
  const numbers: number[] = [];
  for (let set = 0; `JOINTS_${set}` in attributes; set++)
    numbers.push(attributes[`JOINTS_${set}`], attributes[`WEIGHTS_${set}`]);
  const accessors = numbers.flatMap((at) => json.accessors?.[at] ?? []);
  if (numbers.length === 0 || accessors.length < numbers.length || !accessors.every(hasData)) return [];
  const isUsual = ({ type, count, sparse }: GltfAccessor): boolean =>
    type === 'VEC4' && count === accessors[0].count && !sparse;
  const arrays = accessors.flatMap((accessor) => (isUsual(accessor) && valuesOf(json, buffers, accessor)) || []);
  if (arrays.length < numbers.length) return numbers;

  // By slot: the last vertex with weight on it, counted from 1. A slot that is not in the table is suspect too.
  const users = new Uint32Array(COMMON_SLOTS);
  for (let vertex = 1; vertex <= accessors[0].count; vertex++) {
    for (let set = 0; set < arrays.length; set += 2) {
      const slots = arrays[set];
      const weights = arrays[set + 1];
      for (let at = vertex * 4 - 4; at < vertex * 4; at++) {
        if (weights[at] === 0) continue;
        if (!(users[slots[at]] < vertex)) return numbers;
        users[slots[at]] = vertex;
      }
    }
  }
  return [];
}
