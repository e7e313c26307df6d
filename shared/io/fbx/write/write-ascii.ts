// Splices new records into ASCII FBX. They are spaced as Autodesk's SDK does it, since three.js goes by the indentation.
import type { FbxRecord } from '../record.js';
import type { NewArray, NewRecord, NewValue, RecordEdits } from './record-edits.js';
import { joinBytes, utf8 } from './write-binary.js';

/** The SDK also breaks arrays into lines of a few thousand characters. */
const NUMBERS_A_LINE = 100;

export function writeAscii(stored: Uint8Array, root: FbxRecord, edits: RecordEdits): Uint8Array<ArrayBuffer> {
  const text = new TextDecoder().decode(stored);
  const newline = /\r?\n/.exec(text)?.[0] ?? '\n';
  const byteAt = byteOffsets(text, stored);
  const chunks: Uint8Array[] = [];
  let copied = 0;
  /** Calls come in the file's order. */
  const splice = (from: number, to: number, spelt: string): void => {
    chunks.push(stored.subarray(copied, byteAt(from)), utf8(spelt.replaceAll('\n', newline)));
    copied = byteAt(to);
  };
  const spaceBefore = (at: number): number => {
    let from = at;
    while (/[ \t]/.test(text[from - 1])) from--;
    return from;
  };

  const visit = (parent: FbxRecord, depth: number): void => {
    const indent = '\t'.repeat(depth);
    for (const record of parent.children) {
      const { start, end } = record;
      for (const added of edits.inserted.get(record) ?? []) splice(start, start, `${spell(added, indent)}\n${indent}`);
      const replacement = edits.replaced.get(record);
      if (replacement === undefined) visit(record, depth + 1);
      else splice(start, end, replacement ? spell(replacement, indent) : '');
    }
    const lines = edits.appended.get(parent)?.map((added) => `${indent}${spell(added, indent)}\n`);
    if (!lines) return;
    const { valuesEnd, end } = parent;
    if (end === valuesEnd) splice(end, end, ` {\n${lines.join('')}${indent.slice(1)}}`);
    else {
      const at = spaceBefore(end - 1);
      splice(at, at, (text[at - 1] === '\n' ? '' : '\n') + lines.join(''));
    }
  };
  visit(root, 0);
  return joinBytes([...chunks, stored.subarray(copied)]);
}

/**
 * Turns rising offsets in the text, each just after an ASCII character, into offsets in the bytes. Decoding keeps every
 * ASCII byte, so counting those also works where names are not UTF-8.
 */
function byteOffsets(text: string, bytes: Uint8Array): (offset: number) => number {
  let [character, byte] = [0, 0];
  return (offset) => {
    for (; character < offset; character++) {
      if (text.charCodeAt(character) < 0x80) while (bytes[byte++] >= 0x80);
    }
    return byte;
  };
}

function spell([name, values, children]: NewRecord, indent: string): string {
  const words = values.map((value) => spellValue(value, indent));
  const head = `${name}: ${words.map((word, at) => (at === 0 ? '' : word[0] === '"' ? ', ' : ',') + word).join('')}`;
  if (!children) return head;
  const lines = children.map((child) => `${indent}\t${spell(child, `${indent}\t`)}\n`);
  return `${head} {\n${lines.join('')}${indent}}`;
}

function spellValue(value: NewValue, indent: string): string {
  if (typeof value === 'string') return `"${value.replaceAll('"', '&quot;')}"`;
  if (typeof value !== 'object') return String(value);
  if ('int32' in value) return String(value.int32);
  if ('label' in value) return spellValue(`${value.className}::${value.label}`, indent);
  return `*${value.length} {\n${indent}\ta: ${spellArray(value)}\n${indent}}`;
}

function spellArray(array: NewArray): string {
  // Nine digits tell every float32 from its neighbours.
  const round = (x: number | bigint): number | bigint =>
    array instanceof Float32Array ? Number(Number(x).toPrecision(9)) : x;
  const words = Array.from<number | bigint, string>(array, (x, at) => {
    const separator = at === 0 ? '' : at % NUMBERS_A_LINE === 0 ? ',\n' : ',';
    return separator + (Object.is(x, -0) ? '-0' : round(x));
  });
  return words.join('');
}
