// Binary FBX, laid out as Autodesk's SDK does it. Stored values are copied as they are, compressed or not.
import { zlibSync } from 'fflate';
import { dataViewOf } from '../../../asset/glb.js';
import { WIDE_VERSION } from '../parse-binary.js';
import type { FbxRecord } from '../record.js';
import type { NewArray, NewRecord, NewValue, RecordEdits } from './record-edits.js';

/** The footer is an id, 1 to 16 zeros that align what follows, and a tail with the version and a signature. */
const FOOTER = { id: 16, alignment: 16, tail: 144 } as const;
/** The SDK leaves smaller arrays uncompressed. */
const DEFLATE_FROM_BYTES = 1024;

export function writeBinary(stored: Uint8Array, root: FbxRecord, edits: RecordEdits): Uint8Array<ArrayBuffer> {
  const offsetBytes = dataViewOf(stored).getUint32(23, true) >= WIDE_VERSION ? 8 : 4;
  const nullRecord = new Uint8Array(offsetBytes * 3 + 1);
  const chunks: Uint8Array[] = [];
  /** Where each record starts and ends. Its first number says the latter. */
  const spans: number[] = [];
  let length = 0;
  const put = (bytes: Uint8Array): void => {
    chunks.push(bytes);
    length += bytes.length;
  };

  const putNew = ([name, values, children]: NewRecord): void => {
    const start = length;
    const data = joinBytes(values.flatMap(encodeValue));
    const header = nullRecord.slice();
    dataViewOf(header).setUint32(offsetBytes, values.length, true);
    dataViewOf(header).setUint32(offsetBytes * 2, data.length, true);
    header[offsetBytes * 3] = name.length;
    for (const bytes of [header, utf8(name), data]) put(bytes);
    children?.forEach(putNew);
    if (children) put(nullRecord);
    spans.push(start, length);
  };
  const putChildren = (parent: FbxRecord): void => {
    const appended = edits.appended.get(parent);
    for (const record of parent.children) {
      edits.inserted.get(record)?.forEach(putNew);
      const replacement = edits.replaced.get(record);
      if (replacement) putNew(replacement);
      if (replacement !== undefined) continue;
      const start = length;
      put(stored.subarray(record.start, record.valuesEnd));
      putChildren(record);
      spans.push(start, length);
    }
    appended?.forEach(putNew);
    // A null record closes every block, even an empty one, and Autodesk's reader tells that from no block.
    if (appended || parent.end > parent.valuesEnd) put(nullRecord);
  };
  put(stored.subarray(0, root.valuesEnd));
  putChildren(root);

  // The id is made from the creation time, which stays. A footer of another shape is copied.
  const footer = stored.subarray(root.end);
  if (footer.length < FOOTER.id + FOOTER.tail - 4 || footer.length > FOOTER.id + FOOTER.alignment + FOOTER.tail)
    put(footer);
  else {
    put(footer.subarray(0, FOOTER.id));
    put(new Uint8Array(FOOTER.alignment - (length % FOOTER.alignment) + 4));
    // The tail starts with four zeros, which Blender writes before the padding instead.
    put(footer.subarray(4 - FOOTER.tail));
  }

  const bytes = joinBytes(chunks);
  const view = dataViewOf(bytes);
  for (let at = 0; at < spans.length; at += 2) view.setUint32(spans[at], spans[at + 1], true);
  return bytes;
}

export function joinBytes(chunks: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(chunks.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return bytes;
}

export const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

const typeCodeOf = (array: NewArray): string =>
  array instanceof Int32Array ? 'i' : array instanceof Float32Array ? 'f' : array instanceof Float64Array ? 'd' : 'l';

function encodeValue(value: NewValue): Uint8Array[] {
  if (typeof value === 'number') return [utf8('D'), bytesOf(Float64Array.of(value))];
  if (typeof value === 'bigint') return [utf8('L'), bytesOf(BigInt64Array.of(value))];
  if (typeof value === 'string') return [utf8('S'), bytesOf(Uint32Array.of(utf8(value).length)), utf8(value)];
  if ('int32' in value) return [utf8('I'), bytesOf(Int32Array.of(value.int32))];
  if ('label' in value) return encodeValue(`${value.label}\0\x01${value.className}`);
  const deflates = value.byteLength >= DEFLATE_FROM_BYTES;
  const data = deflates ? zlibSync(bytesOf(value)) : bytesOf(value);
  return [utf8(typeCodeOf(value)), bytesOf(Uint32Array.of(value.length, Number(deflates), data.length)), data];
}
