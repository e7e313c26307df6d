// Pasting or a merge of branches can leave a key in a config twice, and JSON.parse would keep only the last.
import * as z from 'zod';
import { InputError } from '../errors.js';
import { groupBy } from '../groups.js';
import { isJsonObject } from '../json-object.js';

/** No setting lies this deep, so the schema refuses whatever does. */
const MAX_DEPTH = 6;

/** Parses valid JSON. Lists and objects under a repeated key are joined; other values must agree. */
export function parseJoiningRepeats(text: string): unknown {
  // Each key gets a number after a space, which makes it unlike any other.
  const pieces: string[] = [];
  let [inString, copied] = [false, 0];
  for (const { 0: token, 1: colon, index } of text.matchAll(/\\.|"(\s*:)?/g)) {
    if (token[0] === '"') inString = !inString;
    if (!colon || inString) continue;
    pieces.push(`${text.slice(copied, index)} ${pieces.length}`);
    copied = index;
  }
  return join([JSON.parse(pieces.join('') + text.slice(copied))], []);
}

function join(values: readonly unknown[], path: readonly PropertyKey[]): unknown {
  if (path.length > MAX_DEPTH) return values[0];
  if (values.every(Array.isArray)) return values.flat().map((item, at) => join([item], [...path, at]));
  if (values.every(isJsonObject)) {
    const byKey = groupBy(values.flatMap(Object.entries), ([key]) => key.slice(0, key.lastIndexOf(' ')));
    const joined = [...byKey].map(([key, entries]) => {
      const given = entries.map(([, value]) => value);
      return [key, join(given, [...path, key])];
    });
    return Object.fromEntries(joined);
  }
  if (values.every((value) => value === values[0])) return values[0];
  throw new InputError(`${z.core.toDotPath(path)} is given more than once, with different values. Keep one.`);
}
