// JSON that keeps its numbers as they were written. A double cannot hold a 64-bit id or 1e999, and a script that reads
// `extras` can tell 1.0 from 1. The values stay plain numbers, and their holders carry the text beside them.

/** A symbol, so that a spread copies it and all that lists properties passes over it. */
const LITERALS = Symbol('literals');

interface Holder {
  [key: string | number]: unknown;
  /** By key: the text of each number that JSON.stringify would write another way. */
  [LITERALS]?: Record<string | number, string>;
}

const isHolder = (value: unknown): value is Holder => typeof value === 'object' && value !== null;

/** An object or list that the scan is inside. */
interface Level {
  readonly isList: boolean;
  /** Of a list's present item, or the offset of an object's present key. */
  at: number;
  /** The parsed value, and whether it is in `extras` or `extensions`. Looked up when first needed. */
  place?: { readonly holder: unknown; readonly isCustom: boolean };
}

/** Throws as JSON.parse does. */
export function parseJson(text: string): unknown {
  const json: unknown = JSON.parse(text);
  const levels: Level[] = [];
  const keyOf = ({ isList, at }: Level): string | number =>
    isList ? at : JSON.parse(text.slice(at, endOfString(text, at)));
  const placeOf = (depth: number): NonNullable<Level['place']> => {
    const level = levels[depth];
    if (depth === 0) return { holder: json, isCustom: false };
    if (level.place) return level.place;
    const { holder, isCustom } = placeOf(depth - 1);
    const key = keyOf(levels[depth - 1]);
    // Where a key is repeated, the parser has kept only its last value.
    level.place = {
      holder: isHolder(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined,
      isCustom: isCustom || isCustomKey(key),
    };
    return level.place;
  };
  const remember = (literal: string, level: Level): void => {
    const value = Number(literal);
    if (String(value) === literal) return;
    const [{ holder, isCustom }, key] = [placeOf(levels.length - 1), keyOf(level)];
    // glTF's own numbers are floats or small integers, however they are written.
    if (!isHolder(holder) || !(isCustom || isCustomKey(key) || Math.abs(value) > Number.MAX_SAFE_INTEGER)) return;
    holder[LITERALS] ??= Object.create(null) as Record<string, string>;
    holder[LITERALS][key] = literal;
  };

  let level: Level | undefined;
  for (let at = 0; at < text.length; at++) {
    const mark = text[at];
    if (mark === '"') {
      if (level?.at === AWAITING_KEY) level.at = at;
      at = endOfString(text, at) - 1;
    } else if (mark === '[' || mark === '{') {
      level = { isList: mark === '[', at: mark === '[' ? 0 : AWAITING_KEY };
      levels.push(level);
    } else if (mark === ']' || mark === '}') {
      levels.pop();
      level = levels.at(-1);
    } else if (level && mark === ',') level.at = level.isList ? level.at + 1 : AWAITING_KEY;
    else if (level && (mark === '-' || (mark >= '0' && mark <= '9'))) {
      SMALL_INTEGER.lastIndex = NUMBER.lastIndex = at;
      if (SMALL_INTEGER.test(text)) at = SMALL_INTEGER.lastIndex - 1;
      else {
        NUMBER.test(text);
        remember(text.slice(at, NUMBER.lastIndex), level);
        at = NUMBER.lastIndex - 1;
      }
    }
  }
  return json;
}

const AWAITING_KEY = -1;
/** Most of glTF's numbers. They have one spelling, and a double holds them. */
const SMALL_INTEGER = /\d{1,15}(?![.\deE])/y;
const NUMBER = /[-+.\deE]+/y;

const isCustomKey = (key: string | number): boolean => key === 'extras' || key === 'extensions';

/** Just past the closing quote. */
function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

/** A deep copy, without the properties that are undefined. */
export function copyJson<T>(value: T): T {
  if (!isHolder(value)) return value;
  const copy = Array.isArray(value)
    ? value.map(copyJson)
    : Object.fromEntries(definedEntries(value).map(([key, item]) => [key, copyJson(item)]));
  return (value[LITERALS] ? Object.assign(copy, { [LITERALS]: value[LITERALS] }) : copy) as T;
}

const definedEntries = (holder: Holder): [string, unknown][] =>
  Object.entries(holder).filter(([, item]) => item !== undefined);

/** As JSON.stringify, except that a number from `parseJson` which has not changed is written as it was. */
export function stringifyJson(json: unknown, indent = ''): string {
  const write = (value: unknown, literal: string | undefined, margin: string): string => {
    if (literal !== undefined && Object.is(Number(literal), value)) return literal;
    if (!isHolder(value)) return JSON.stringify(value) ?? 'null';
    const inner = margin + indent;
    const item = (key: string | number): string => write(value[key], value[LITERALS]?.[key], inner);
    const items = Array.isArray(value)
      ? Array.from(value.keys(), item)
      : definedEntries(value).map(([key]) => `${JSON.stringify(key)}:${indent && ' '}${item(key)}`);
    const body = items.length > 0 ? inner + items.join(`,${inner}`) + margin : '';
    return Array.isArray(value) ? `[${body}]` : `{${body}}`;
  };
  return write(json, undefined, indent && '\n');
}
