// Unity's YAML. Parsing takes some 25 bytes of memory for each byte of text, and a baked clip is nearly all keys, so
// each list of keys is parsed by itself, when it is wanted.
// The default build makes its parser's state with spread syntax. From the ninth call on, V8 gives each such object a
// shape of its own, and parsing takes three times as long. This build has no spread syntax.
import { FAILSAFE_SCHEMA, loadAll, YAMLException } from 'js-yaml/browser';
import { InputError } from '../../errors.js';
import { enforceLimit } from '../../limits.js';
import { lineAt } from '../../text.js';

export const MAX_DEPTH = 32;

export class UnityYaml {
  /**
   * The text as valid YAML, with every offset as it was. Unity's directives and tags are blanked, and each list of
   * keys has one item in place of its own: the offset at which the list starts, padded to the list's length.
   */
  readonly outline: string;
  /** Where each list of keys ends, by where its first line starts. */
  readonly #ends = new Map<number, number>();

  constructor(readonly text: string) {
    const pieces: string[] = [];
    const labels = /^( *)m_Curve: *\r?\n(?=(\1 *)- )/gm;
    let [copied, outside] = [0, text.length];
    for (let label = labels.exec(text); label; label = labels.exec(text)) {
      const [start, indent] = [labels.lastIndex, label[2]];
      const end = endOfList(text, start, indent);
      const item = `${indent}- "${start}`;
      // It is too short to hold a key.
      if (item.length >= end - start) continue;
      enforceLimit('unityPiece', end - start);
      pieces.push(withoutTags(text.slice(copied, start)), item.padEnd(end - start - 1), '"');
      this.#ends.set(start, end);
      outside -= end - start;
      copied = labels.lastIndex = end;
    }
    enforceLimit('unityPiece', outside);
    this.outline = [...pieces, withoutTags(text.slice(copied))].join('');
  }

  /** The outline's documents. */
  documents(): unknown[] {
    return this.#parse(this.outline, 0);
  }

  /** The text that a list of the outline stands for, or null where it stands for itself. */
  keyText(list: unknown): { start: number; text: string } | null {
    const start = Array.isArray(list) && list.length === 1 && typeof list[0] === 'string' ? Number(list[0]) : -1;
    const end = this.#ends.get(start);
    return end === undefined ? null : { start, text: this.text.slice(start, end) };
  }

  /** The items that a list of the outline stands for. */
  keys(list: unknown): unknown {
    const keys = this.keyText(list);
    return keys ? this.#parse(keys.text, keys.start)[0] : list;
  }

  #parse(yaml: string, offset: number): unknown[] {
    try {
      return loadAll(yaml, { schema: FAILSAFE_SCHEMA, json: true, maxAliases: 0, maxDepth: MAX_DEPTH });
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      if (/^<{7} /m.test(this.text)) throw new InputError('It holds an unresolved merge conflict.');
      if (error.reason.includes('maxDepth'))
        throw new InputError(`It has more than ${MAX_DEPTH} levels of nesting, which is the most that Rigscope reads.`);
      const where = error.mark ? ` at line ${lineAt(this.text, offset + error.mark.position)}` : '';
      throw new InputError(`Its YAML is cut short or malformed${where} (${error.reason}). Copy or save it again.`);
    }
  }
}

const withoutTags = (text: string): string =>
  text.replace(/^(?:%|--- !u!).*/gm, (line) => (line[0] === '%' ? '' : '---').padEnd(line.length));

/** Just past the last character of a block list, before any white space. */
function endOfList(text: string, start: number, indent: string): number {
  const nextField = new RegExp(`\\n(?!${indent}[- ]|[ \\t]*[\\r\\n#])`, 'g');
  nextField.lastIndex = start;
  return start + text.slice(start, nextField.exec(text)?.index).trimEnd().length;
}
