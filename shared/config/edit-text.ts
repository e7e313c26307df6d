// Edits to the text of a valid config, which leave every other character as the user typed it.
import { CONFIG_VERSION } from './schema.js';

export const EMPTY_CONFIG = `{\n  "version": ${CONFIG_VERSION}\n}\n`;

export interface Span {
  readonly start: number;
  readonly end: number;
}

export const parsed = (config: string, { start, end }: Span): unknown => JSON.parse(config.slice(start, end));

export const splice = (config: string, { start, end }: Span, text: string): string =>
  config.slice(0, start) + text + config.slice(end);

/** The members of the object that opens at `open`, each from its key to the end of its value. */
export function membersIn(config: string, open: number): (Span & { key: unknown; value: Span })[] {
  return valuesIn(config, open).flatMap((value, at, all) =>
    at % 2 === 1 ? { start: all[at - 1].start, end: value.end, key: parsed(config, all[at - 1]), value } : [],
  );
}

/** A key at the top may be given more than once. */
export const listsIn = (config: string, name: string): Span[] =>
  membersIn(config, config.indexOf('{')).flatMap(({ key, value }) => (key === name ? value : []));

/** Puts `line` at the end of the list of that name, which is made if there is none. */
export function appendTo(config: string, name: string, line: string): string {
  /** The line break and indentation before a value. */
  const gapBefore = ({ start }: Span): string =>
    /(\r?\n)?[ \t]*$/.exec(config.slice(config.slice(0, start).trimEnd().length, start))?.[0] ?? '';
  const append = ({ end }: Span, text: string): string => splice(config, { start: end, end }, `,${text}`);

  const lists = listsIn(config, name);
  const last = lists.flatMap(({ start }) => valuesIn(config, start)).at(-1);
  if (last) return append(last, (gapBefore(last) || ' ') + line);

  const [member] = membersIn(config, config.indexOf('{')).slice(-1);
  const gap = gapBefore(member);
  const list = gap.includes('\n') ? `[${gap}${gap.replace(/^\r?\n/, '')}${line}${gap}]` : `[${line}]`;
  return lists.length > 0 ? splice(config, lists[0], list) : append(member, `${gap || ' '}"${name}": ${list}`);
}

/** Takes one of the `items` out of a list or an object, with the comma before it or, for the first, the one after. */
export function removeFrom(config: string, container: Span, items: readonly Span[], at: number): string {
  const [start, end] =
    at > 0
      ? [items[at - 1].end, items[at].end]
      : items.length > 1
        ? [items[0].start, items[1].start]
        : [container.start + 1, container.end - 1];
  return splice(config, { start, end }, '');
}

/** The items of the JSON list that opens at `open`, or the keys and values, in turn, of the object that does. */
export function valuesIn(json: string, open: number): Span[] {
  const tokens = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s"{}[\],:]+/g;
  tokens.lastIndex = open + 1;
  const values: Span[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of json.matchAll(tokens)) {
    if (depth === 0) start = index;
    if (token === '{' || token === '[') depth++;
    else if (token === '}' || token === ']') depth--;
    if (depth < 0) break;
    if (depth === 0) values.push({ start, end: index + token.length });
  }
  return values;
}
