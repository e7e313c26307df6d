// Babylon's parser takes a backslash for an escape, which ruins every Windows texture path.
import { InputError } from '../../errors.js';
import { enforceLimit, LIMITS } from '../../limits.js';
import { lineAt } from '../../text.js';
import { type FbxRecord, type FbxValue, lazily, requireVersion } from './record.js';

/** Space or a comment; a string; the start of an array; a brace; or a word, which a colon makes a record's name. */
const TOKEN = /[\s,]+|;[^\r\n]*|"([^"]*)"|\*(\d+)\s*\{\s*(?:a\s*:)?|([{}])|([^\s,;:"{}*]+)([ \t]*:)?/y;
/** What space and comments start with. */
const NO_ENTRY = /[\s,;]/;

/** A translation, rotation or scale of more than three numbers. */
const SPLIT_VECTOR = /\bP: "Lcl \w+"(?:, ?"[^"\n]*"){3}(?:, ?-?\d+){4}/;
const DECIMAL_COMMAS = 'It has too many numbers, as decimal commas would give. Export it again with decimal points.';

/** Returns a nameless record whose children are the file's top-level records. */
export function parseAscii(bytes: Uint8Array): FbxRecord {
  enforceLimit('textBytes', bytes.length);
  const text = new TextDecoder().decode(bytes);
  const version =
    /FBXVersion:\s*(\d+)/.exec(text)?.[1] ?? /; FBX (\d\.\d)/.exec(text)?.[1].replace('.', '').concat('00');
  if (version) requireVersion(Number(version));
  const damaged = (at: number, advice = 'Copy or export it again.'): InputError =>
    new InputError(`Its FBX text is damaged on line ${lineAt(text, at)}. ${advice}`);
  const splitVector = SPLIT_VECTOR.exec(text);
  if (splitVector) throw damaged(splitVector.index, DECIMAL_COMMAS);
  // Each takes a character at least, so a shorter text cannot pass the limit.
  if (text.length > LIMITS.fbxEntries.max) enforceLimit('fbxEntries', countEntries(text));
  const cutShort = new InputError('It ends in the middle of a record. Copy or export it again.');

  const open: FbxRecord[] = [{ name: '', values: [], children: [], start: 0, valuesEnd: 0, end: text.length }];
  let record: FbxRecord | undefined;
  for (let at = 0; at < text.length; ) {
    const start = at;
    TOKEN.lastIndex = at;
    const token = TOKEN.exec(text);
    if (!token) throw damaged(start);
    at = TOKEN.lastIndex;
    const [, string, count, brace, word, colon] = token;
    if ((string ?? count ?? brace ?? word) === undefined) continue;
    if (colon) {
      record = { name: word, values: [], children: [], start, valuesEnd: at, end: at };
      open[open.length - 1].children.push(record);
    } else if (brace === '}' && open.length > 1) {
      (open.pop() as FbxRecord).end = at;
      record = undefined;
    } else if (!record || brace === '}') throw damaged(start);
    else if (brace) {
      enforceLimit('nesting', open.push(record) - 1);
      record = undefined;
    } else if (count) {
      const [from, to] = [at, text.indexOf('}', at)];
      if (to < 0) throw cutShort;
      record.values.push(
        lazily(() => parseArray(text.slice(from, to), Number(count), (advice) => damaged(start, advice))),
      );
      at = to + 1;
    } else record.values.push(string?.replaceAll('&quot;', '"') ?? parseWord(word));
    if (record) record.valuesEnd = record.end = at;
  }
  if (open.length > 1) throw cutShort;
  return open[0];
}

/** Records, values and braces, up to any damage or just past the limit. It keeps nothing, unlike parsing. */
function countEntries(text: string): number {
  let entries = 0;
  TOKEN.lastIndex = 0;
  for (let at = 0; entries <= LIMITS.fbxEntries.max && TOKEN.test(text); at = TOKEN.lastIndex) {
    if (!NO_ENTRY.test(text[at])) entries++;
    if (text[at] === '*') TOKEN.lastIndex = text.indexOf('}', at) + 1 || text.length;
  }
  return entries;
}

function parseWord(word: string): FbxValue {
  const number = Number(word);
  return Number.isNaN(number) || (/^-?\d+$/.test(word) && !Number.isSafeInteger(number)) ? word : number;
}

/** Spellings such as 1.#INF become NaN. */
function parseArray(body: string, count: number, damaged: (advice?: string) => Error): Float64Array {
  if (count > body.length) throw damaged();
  const numbers = new Float64Array(count);
  let at = 0;
  for (let i = 0; i < count; i++) {
    if (at > body.length) throw damaged();
    const comma = body.indexOf(',', at);
    const end = comma < 0 ? body.length : comma;
    numbers[i] = Number(body.slice(at, end));
    at = end + 1;
  }
  // Numbers to spare mean decimal commas, or a count that is wrong, and either would shift every value.
  if (/[^\s,]/.test(body.slice(at))) throw damaged(DECIMAL_COMMAS);
  return numbers;
}
