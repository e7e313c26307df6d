// Puts a waiver into the text of a config or takes one out, and leaves every other character as the user typed it.
import { CONFIG_VERSION } from './schema.js';
import { fileKey, identityOf, type Waiver } from './waivers.js';

export const EMPTY_CONFIG = `{\n  "version": ${CONFIG_VERSION}\n}\n`;

interface Span {
  readonly start: number;
  readonly end: number;
}

/** `config` must be valid, and `line` a waiver as `waiverText` gives it. One for the same finding and file is replaced. */
export function addWaiver(config: string, line: string): string {
  const splice = ({ start, end }: Span, text: string): string => config.slice(0, start) + text + config.slice(end);
  /** The line break and indentation before a value. */
  const gapBefore = ({ start }: Span): string =>
    /(\r?\n)?[ \t]*$/.exec(config.slice(config.slice(0, start).trimEnd().length, start))?.[0] ?? '';
  const append = (last: Span, text: string): string => splice({ start: last.end, end: last.end }, `,${text}`);

  const top = valuesIn(config, config.indexOf('{'));
  const lists = waiverListsIn(config);
  const entries = lists.flatMap(({ start }) => valuesIn(config, start));
  const lapsed = entries.findLast((entry) => isWaiverFor(JSON.parse(line), config, entry));
  if (lapsed) return splice(lapsed, line);
  const last = entries.at(-1);
  if (last) return append(last, (gapBefore(last) || ' ') + line);

  const gap = gapBefore(top[top.length - 2]);
  const list = gap.includes('\n') ? `[${gap}${gap.replace(/^\r?\n/, '')}${line}${gap}]` : `[${line}]`;
  return lists.length > 0 ? splice(lists[0], list) : append(top[top.length - 1], `${gap || ' '}"waivers": ${list}`);
}

/** What tells one waiver from the others in a config. */
export type WaiverName = Pick<Waiver, 'file' | 'rule' | 'subject'>;

/** The valid `config` without any waiver of that name. */
export function removeWaiver(config: string, name: WaiverName): string {
  for (const list of waiverListsIn(config)) {
    const entries = valuesIn(config, list.start);
    const at = entries.findIndex((entry) => isWaiverFor(name, config, entry));
    if (at < 0) continue;
    // With the comma before it or, for the first, the one after.
    const [start, end] =
      at > 0
        ? [entries[at - 1].end, entries[at].end]
        : entries.length > 1
          ? [entries[0].start, entries[1].start]
          : [list.start + 1, list.end - 1];
    return removeWaiver(config.slice(0, start) + config.slice(end), name);
  }
  return config;
}

const parsed = (config: string, { start, end }: Span): unknown => JSON.parse(config.slice(start, end));

const keyOf = (waiver: WaiverName): string => `${fileKey(waiver.file ?? '')}\n${identityOf(waiver)}`;

const isWaiverFor = (name: WaiverName, config: string, entry: Span): boolean =>
  keyOf(parsed(config, entry) as Waiver) === keyOf(name);

const waiverListsIn = (config: string): Span[] =>
  valuesIn(config, config.indexOf('{')).filter(
    (_, at, top) => at % 2 === 1 && parsed(config, top[at - 1]) === 'waivers',
  );

/** The items of the JSON list that opens at `open`, or the keys and values, in turn, of the object that does. */
function valuesIn(json: string, open: number): Span[] {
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
