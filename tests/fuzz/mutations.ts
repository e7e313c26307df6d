// Ways to damage a file: blindly, and with an eye to its structure, so that the damage gets past the parser.
import { joinGlb, splitGlb } from '../../shared/asset/glb.js';
import { getOrInsert } from '../../shared/groups.js';
import type { Fbx, Rec } from '../fixtures/fbx.js';
import type { Dice } from './dice.js';

const NUMBERS = [0, 1, -1, 2, 3, 7, 0.5, 255, 65535, 1e-30, 1e6, 2 ** 31, 2 ** 32 - 1, 1e12, -1e12, 3e38, 1e300];
const FLOATS = [...NUMBERS, Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
const NAMES = ['', 'constructor', '__proto__', 'length', '한 #%', '../x'];

/** Removes, repeats or moves one item. */
function shuffleOne<T>(dice: Dice, items: T[]): T[] {
  const at = dice.below(items.length);
  const taken = items.slice(at, at + 1);
  const rest = dice.below(3) === 0 ? items : items.toSpliced(at, 1);
  return dice.below(2) === 0 ? rest : rest.toSpliced(dice.below(rest.length + 1), 0, ...taken);
}

export const mutateBytes = (dice: Dice, sound: Uint8Array): Uint8Array =>
  dice.repeat(Buffer.from(sound), (bytes) => {
    const [at, kind] = [dice.below(bytes.length), dice.below(10)];
    if (kind === 0) return bytes.subarray(0, at);
    if (kind === 1)
      return Buffer.concat([bytes.subarray(0, at), bytes.subarray(Math.max(0, at + dice.below(32) - 16))]);
    if (kind < 4 && at + 4 <= bytes.length) bytes.writeUInt32LE(dice.pick(NUMBERS) >>> 0, at);
    else bytes[at] = kind < 7 ? bytes[at] ^ (1 << dice.below(8)) : dice.below(256);
    return bytes;
  });

/** An awkward number or, as often, one of any size, which keeps inputs from repeating. */
const anyOf = (dice: Dice, awkward: number[]): number =>
  dice.below(2) === 0 ? dice.pick(awkward) : (dice.below(2001) - 1000) * 10 ** -(1 + dice.below(4));

/** By sound text: its words and what lies between them, and the places of the words and of the numbers. */
const split = new Map<string, { parts: string[]; words: number[]; numbers: number[] }>();

/** Swaps a number for another, or any word for another. */
export function mutateWords(dice: Dice, sound: string): string {
  const { parts, words, numbers } = getOrInsert(split, sound, () => {
    const parts = sound.split(/([\w.-]+)/);
    const words = [...parts.keys()].filter((at) => at % 2 === 1);
    return { parts, words, numbers: words.filter((at) => /^-?\d/.test(parts[at])) };
  });
  return dice
    .repeat(parts, (now) => {
      if (dice.below(2) === 0) return now.with(dice.pick(numbers), String(anyOf(dice, FLOATS)));
      return now.with(dice.pick(words), dice.pick([now[dice.pick(words)], dice.pick([...NAMES, '{', '"', '<'])]));
    })
    .join('');
}

export const mutateLines = (dice: Dice, sound: string): string =>
  dice.repeat(sound.split('\n'), (lines) => shuffleOne(dice, lines)).join('\n');

/** Removes, empties or copies a whole element, or changes an attribute. The XML stays well formed. */
export const mutateXml = (dice: Dice, sound: string): string =>
  dice.repeat(sound, (text) => {
    const cut = (from: number, length: number, put = '') => text.slice(0, from) + put + text.slice(from + length);
    if (dice.below(3) === 0) {
      const attributes = [...text.matchAll(/ (\w+)="([^"]*)"/g)];
      const { 0: whole, 1: name, index } = dice.pick(attributes);
      const value = dice.pick([dice.pick(attributes.filter((other) => other[1] === name))[2], dice.pick(FLOATS)]);
      return cut(index, whole.length, dice.pick(['', ` ${name}="${value}"`, ` ${name}="${dice.pick(NAMES)}"`]));
    }
    const tags = [...text.matchAll(/<(\w+)[^>]*>/g)];
    const { 0: tag, 1: name, index } = dice.pick(tags.slice(1));
    let end = index + tag.length;
    for (let open = tag.endsWith('/>') ? 0 : 1, marks = /<\/?\w[^>]*>/g; open > 0; end = marks.lastIndex) {
      marks.lastIndex = end;
      const [mark] = marks.exec(text);
      open += mark[1] === '/' ? -1 : mark.endsWith('/>') ? 0 : 1;
    }
    const element = text.slice(index, end);
    const emptied = tag.endsWith('/>') ? tag : `${tag}</${name}>`;
    return dice.below(3) === 0
      ? cut(dice.pick(tags.slice(1)).index, 0, element)
      : cut(index, element.length, dice.pick(['', emptied, element + element]));
  });

/** Every value in a JSON document, as its holder and key. */
function placesIn(holder, places: [object, string][] = []) {
  for (const key of holder && typeof holder === 'object' ? Object.keys(holder) : []) {
    places.push([holder, key]);
    placesIn(holder[key], places);
  }
  return places;
}

/** Half of the changes to a document with extensions are made in those. */
export function mutateJson(dice: Dice, sound: string): object {
  return dice.repeat(JSON.parse(sound), (json) => {
    const ofExtensions = placesIn(json.extensions);
    const places = ofExtensions.length > 0 && dice.below(2) === 0 ? ofExtensions : placesIn(json);
    if (places.length === 0) return json;
    const [holder, key] = dice.pick(places);
    const [peer] = dice.pick(places.filter(([, other]) => other === key));
    const replacements = [
      () => anyOf(dice, NUMBERS),
      () => dice.below(12),
      () => structuredClone(peer[key]),
      () => dice.pick([undefined, null, true, [], {}, [0], [null], 5121, 5126, 'VEC4', 'MAT4', ...NAMES]),
      () => (Array.isArray(holder[key]) ? structuredClone(shuffleOne(dice, holder[key])) : undefined),
    ];
    holder[key] = dice.pick(replacements)();
    return json;
  });
}

export function mutateGlbJson(dice: Dice, sound: Uint8Array): Uint8Array {
  const { json, binary } = splitGlb(sound);
  return joinGlb(mutateJson(dice, new TextDecoder().decode(json)), binary);
}

/** Plants awkward floats in the positions, weights, matrices and keys. */
export function mutateGlbData(dice: Dice, sound: Uint8Array): Uint8Array {
  const bytes = sound.slice();
  const { json, binary } = splitGlb(bytes);
  const { bufferViews } = JSON.parse(new TextDecoder().decode(json));
  return dice.repeat(bytes, () => {
    const { byteOffset, byteLength } = dice.pick<Record<string, number>>(bufferViews);
    const floats = new Float32Array(bytes.buffer, binary.byteOffset + byteOffset, byteLength >> 2);
    const at = dice.below(floats.length);
    floats.fill(anyOf(dice, FLOATS), at, dice.pick([at + 1, at + 1, floats.length]));
    return bytes;
  });
}

/** Changes records, values and connections before the file is written, so that its offsets and sizes stay right. */
export function mutateFbx(dice: Dice, fbx: Fbx): Fbx {
  const root: Rec = ['', [], fbx.records()];
  dice.repeat(root, () => {
    const records = [root];
    for (const [, , children = []] of records) records.push(...children);
    const ids = fbx.objects.map(([, [id]]) => id);
    const kind = dice.below(6);
    if (kind === 0) {
      const parent = dice.pick(records.filter(([, , children]) => children?.length));
      parent[2] = structuredClone(shuffleOne(dice, parent[2]));
    } else if (kind === 1) {
      const [, [, , , property]] = dice.pick(fbx.connections);
      fbx.connect(dice.pick(ids) as bigint, dice.pick(ids) as bigint, property as string);
    } else {
      const [name, values] = dice.pick(records.filter(([, values]) => values.length > 0));
      const at = dice.pick([values.length - 1, dice.below(values.length)]);
      const value = values[at];
      if (!ArrayBuffer.isView(value)) {
        const peer = dice.pick(records.filter(([other]) => other === name))[1][at] ?? 0;
        values[at] = dice.pick([peer, anyOf(dice, FLOATS), dice.below(16), dice.pick([...NAMES, Int32Array.of(1)])]);
      } else if (kind === 2) values[at] = value.slice(0, dice.below(value.length));
      else {
        const big = value instanceof BigInt64Array;
        value[dice.below(value.length)] = big ? BigInt(Math.round(dice.pick(NUMBERS))) : anyOf(dice, FLOATS);
      }
    }
    return root;
  });
  return Object.assign(fbx, { records: () => root[2] });
}
