// Babylon's parser would allocate whatever size an array declares, so limits could not be kept with it.
import { unzlibSync } from 'fflate';
import { dataViewOf, endsEarly } from '../../asset/glb.js';
import { InputError } from '../../errors.js';
import { enforceLimit } from '../../limits.js';
import { type FbxRecord, type FbxValue, lazily, type NumberArray, requireVersion } from './record.js';

const HEADER_BYTES = 27;
/** From this version on, a record's offsets take eight bytes. */
export const WIDE_VERSION = 7500;
/** Deflate cannot pack more tightly than this. */
const MAX_INFLATION = 1032;

/** 64-bit integers as the nearest doubles, in place, and without making a BigInt of each. */
function asDoubles(buffer: ArrayBuffer): Float64Array {
  const [halves, doubles] = [new Int32Array(buffer), new Float64Array(buffer)];
  for (let at = 0; at < doubles.length; at++) doubles[at] = halves[at * 2 + 1] * 2 ** 32 + (halves[at * 2] >>> 0);
  return doubles;
}

const ARRAYS: Readonly<Record<string, readonly [size: number, view: (buffer: ArrayBuffer) => NumberArray]>> = {
  b: [1, (buffer) => new Uint8Array(buffer)],
  c: [1, (buffer) => new Uint8Array(buffer)],
  i: [4, (buffer) => new Int32Array(buffer)],
  f: [4, (buffer) => new Float32Array(buffer)],
  d: [8, (buffer) => new Float64Array(buffer)],
  l: [8, asDoubles],
};

export const isBinaryFbx = (bytes: Uint8Array): boolean =>
  new TextDecoder().decode(bytes.subarray(0, HEADER_BYTES)).startsWith('Kaydara FBX Binary');

/** Returns a nameless record whose children are the file's top-level records. */
export function parseBinary(bytes: Uint8Array): FbxRecord {
  return new BinaryParser(bytes).parse();
}

/** Returns whether the data was valid and filled `out`, which never grows. */
function inflate(stored: Uint8Array, out: Uint8Array<ArrayBuffer>): boolean {
  try {
    return unzlibSync(stored, { out }).length === out.length;
  } catch {
    return false;
  }
}

/** Offsets are from the start of the file. The values follow the name, and the children follow the values. */
interface RecordHeader {
  readonly start: number;
  readonly nameAt: number;
  readonly valueCount: number;
  readonly valuesEnd: number;
  readonly recordEnd: number;
}

class BinaryParser {
  private readonly view: DataView;
  private readonly decoder = new TextDecoder();
  private at = 0;
  private wide = false;
  private arrayBytes = 0;

  constructor(private readonly bytes: Uint8Array) {
    this.view = dataViewOf(bytes);
  }

  parse(): FbxRecord {
    this.take(HEADER_BYTES);
    if (this.bytes[22] !== 0) throw new InputError('It is big-endian FBX. Export it again as FBX 2014 or later.');
    const version = this.view.getUint32(23, true);
    requireVersion(version);
    this.wide = version >= WIDE_VERSION;
    enforceLimit('fbxEntries', this.countEntries(Number.POSITIVE_INFINITY, 0));
    this.at = HEADER_BYTES;
    const children = this.records(Number.POSITIVE_INFINITY);
    return { name: '', values: [], children, start: 0, valuesEnd: HEADER_BYTES, end: this.at };
  }

  /** The next record of a list, which runs up to `end` or to the empty record that closes it. */
  private header(end: number): RecordHeader | null {
    if (this.at >= end) return null;
    const start = this.at;
    const recordEnd = this.offset();
    const valueCount = this.offset();
    const valueBytes = this.offset();
    const nameAt = this.take(this.bytes[this.take(1)]);
    if (recordEnd === 0) return null;
    if (recordEnd > this.bytes.length) throw endsEarly(this.bytes, recordEnd);
    const valuesEnd = this.at + valueBytes;
    if (recordEnd > end || valuesEnd > recordEnd || valueCount > valueBytes) throw this.damaged();
    return { start, nameAt, valueCount, valuesEnd, recordEnd };
  }

  /** Records and values. It keeps nothing, so that the limits hold before the tree takes any memory. */
  private countEntries(end: number, depth: number): number {
    enforceLimit('nesting', depth);
    let entries = 0;
    for (let header = this.header(end); header; header = this.header(end)) {
      this.at = header.valuesEnd;
      entries += 1 + header.valueCount + this.countEntries(header.recordEnd, depth + 1);
      this.at = header.recordEnd;
    }
    return entries;
  }

  private records(end: number): FbxRecord[] {
    const records: FbxRecord[] = [];
    for (let header = this.header(end); header; header = this.header(end)) {
      const name = this.decoder.decode(this.bytes.subarray(header.nameAt, this.at));
      const values: FbxValue[] = [];
      while (values.length < header.valueCount) values.push(this.value());
      if (this.at !== header.valuesEnd) throw this.damaged();
      const { start, valuesEnd, recordEnd } = header;
      records.push({ name, values, children: this.records(recordEnd), start, valuesEnd, end: recordEnd });
      this.at = recordEnd;
    }
    return records;
  }

  private value(): FbxValue {
    const { view } = this;
    const type = String.fromCharCode(this.bytes[this.take(1)]);
    switch (type) {
      case 'B':
      case 'C':
      case 'Z':
        return this.bytes[this.take(1)];
      case 'Y':
        return view.getInt16(this.take(2), true);
      case 'I':
        return view.getInt32(this.take(4), true);
      case 'F':
        return view.getFloat32(this.take(4), true);
      case 'D':
        return view.getFloat64(this.take(8), true);
      case 'L': {
        const integer = view.getBigInt64(this.take(8), true);
        return Number.isSafeInteger(Number(integer)) ? Number(integer) : String(integer);
      }
      case 'S':
        return this.decoder.decode(this.slice(this.word()));
      case 'R':
        return this.slice(this.word());
      default:
        return this.array(type);
    }
  }

  private array(type: string): () => NumberArray {
    if (!(type in ARRAYS)) throw this.damaged();
    const [size, view] = ARRAYS[type];
    const [byteLength, deflated, stored] = [this.word() * size, this.word() === 1, this.slice(this.word())];
    this.arrayBytes += byteLength;
    enforceLimit('decodedBytes', this.arrayBytes);
    if (deflated ? byteLength > stored.length * MAX_INFLATION : byteLength !== stored.length) throw this.damaged();
    const { at } = this;
    return lazily(() => {
      const out = new Uint8Array(byteLength);
      if (!deflated) out.set(stored);
      else if (byteLength > 0 && !inflate(stored, out)) throw this.damaged(at);
      return view(out.buffer);
    });
  }

  /** Moves past `length` bytes and returns where they start. */
  private take(length: number): number {
    this.at += length;
    if (this.at > this.bytes.length) throw endsEarly(this.bytes, this.at);
    return this.at - length;
  }

  private slice(length: number): Uint8Array {
    return this.bytes.subarray(this.take(length), this.at);
  }

  private word(): number {
    return this.view.getUint32(this.take(4), true);
  }

  private offset(): number {
    return this.word() + (this.wide ? this.word() * 2 ** 32 : 0);
  }

  private damaged(at: number = this.at): InputError {
    return new InputError(`Its FBX data is damaged near byte ${at}. Copy or export it again.`);
  }
}
