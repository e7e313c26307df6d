// Sends plain data with typed arrays over HTTP: a GLB-shaped container of JSON, and the arrays' raw bytes.
import { joinGlb, padToFour, splitGlb } from './formats/gltf/glb.js';

const ARRAYS = { Int8Array, Uint8Array, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array };
type ArrayName = keyof typeof ARRAYS;

/** Stands for a typed array in the JSON: its type, byte offset and byte length. */
type Placeholder = { $array: [ArrayName, number, number] };

/** `value` may hold anything that JSON can, and typed arrays. An array used twice is sent once. */
export function pack(value: unknown): Uint8Array<ArrayBuffer> {
  const placeholders = new Map<ArrayBufferView, Placeholder>();
  let byteLength = 0;
  const replace = (item: unknown): unknown => {
    if (ArrayBuffer.isView(item)) {
      if (!placeholders.has(item)) {
        const name = (Object.keys(ARRAYS) as ArrayName[]).find((type) => item instanceof ARRAYS[type]) ?? 'Uint8Array';
        placeholders.set(item, { $array: [name, byteLength, item.byteLength] });
        byteLength += padToFour(item.byteLength);
      }
      return placeholders.get(item);
    }
    if (Array.isArray(item)) return item.map(replace);
    if (typeof item !== 'object' || item === null) return item;
    return Object.fromEntries(Object.entries(item).map(([key, child]) => [key, replace(child)]));
  };
  const json = [replace(value)];
  const binary = new Uint8Array(byteLength);
  for (const [array, { $array }] of placeholders) {
    binary.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), $array[1]);
  }
  return joinGlb(json, binary);
}

export function unpack<T>(bytes: Uint8Array): T {
  const { json, binary } = splitGlb(bytes);
  const arrays = new Map<string, ArrayBufferView>();
  const restore = (item: unknown): unknown => {
    if (typeof item !== 'object' || item === null) return item;
    const { $array } = item as Partial<Placeholder>;
    if (Array.isArray($array)) {
      const [name, start, length] = $array;
      const key = $array.join();
      // A copy has its own alignment, and lets the packet be freed.
      if (!arrays.has(key))
        arrays.set(key, new ARRAYS[name](new Uint8Array(binary?.subarray(start, start + length) ?? []).buffer));
      return arrays.get(key);
    }
    const record = item as Record<string, unknown>;
    for (const key of Object.keys(record)) record[key] = restore(record[key]);
    return record;
  };
  return (restore(JSON.parse(new TextDecoder().decode(json))) as [T])[0];
}
