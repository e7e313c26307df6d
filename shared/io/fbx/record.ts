import { InputError } from '../../errors.js';
// The tree that binary and ASCII FBX both spell out.

export type NumberArray = Float64Array | Float32Array | Int32Array | Uint8Array;

/** An array is a function, so that it is decoded only if it is wanted. An integer past 2^53 is its decimal text. */
export type FbxValue = number | string | Uint8Array | (() => NumberArray);

export interface FbxRecord {
  readonly name: string;
  readonly values: FbxValue[];
  readonly children: FbxRecord[];
  /** Where it is stored: in bytes, or in characters of an ASCII file. Any block of children lies after `valuesEnd`. */
  readonly start: number;
  valuesEnd: number;
  end: number;
}

export const childOf = (record: FbxRecord | undefined, name: string): FbxRecord | undefined =>
  record?.children.find((child) => child.name === name);

export const childrenOf = (record: FbxRecord | undefined, name: string): FbxRecord[] =>
  record?.children.filter((child) => child.name === name) ?? [];

export const asText = (value: FbxValue | undefined): string =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : '';

/** The first value of the named child, as text; empty where there is none. */
export const textOf = (record: FbxRecord | undefined, name: string): string => asText(childOf(record, name)?.values[0]);

/** The named child's numbers, whether they are stored as an array or one by one; empty where there are none. */
export function arrayOf(record: FbxRecord | undefined, name: string): NumberArray {
  const values = childOf(record, name)?.values ?? [];
  return typeof values[0] === 'function' ? values[0]() : Float64Array.from(values, (value) => Number(asText(value)));
}

/** Decodes at most once. */
export function lazily(decode: () => NumberArray): () => NumberArray {
  let array: NumberArray | undefined;
  return () => {
    array ??= decode();
    return array;
  };
}

/** `version` is as the file gives it: 7400 for FBX 7.4. */
export function requireVersion(version: number): void {
  if (version >= 7000 && version < 8000) return;
  throw new InputError(
    `It is FBX ${(version / 1000).toFixed(1)}, and Rigscope reads FBX 7. Export it again as FBX 2014 to 2020, binary or ASCII, or as glTF.`,
  );
}
