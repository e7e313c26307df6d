// Puts a waiver into the text of a config or takes one out, and leaves every other character as the user typed it.
import { appendTo, listsIn, parsed, removeFrom, type Span, splice, valuesIn } from './edit-text.js';
import { fileKey, identityOf, type Waiver } from './waivers.js';

/** `config` must be valid, and `line` a waiver as `waiverText` gives it. One for the same finding and file is replaced. */
export function addWaiver(config: string, line: string): string {
  const entries = listsIn(config, 'waivers').flatMap(({ start }) => valuesIn(config, start));
  const lapsed = entries.findLast((entry) => isWaiverFor(JSON.parse(line), config, entry));
  return lapsed ? splice(config, lapsed, line) : appendTo(config, 'waivers', line);
}

/** What tells one waiver from the others in a config. */
export type WaiverName = Pick<Waiver, 'file' | 'rule' | 'subject'>;

/** The valid `config` without any waiver of that name. */
export function removeWaiver(config: string, name: WaiverName): string {
  for (const list of listsIn(config, 'waivers')) {
    const entries = valuesIn(config, list.start);
    const at = entries.findIndex((entry) => isWaiverFor(name, config, entry));
    if (at >= 0) return removeWaiver(removeFrom(config, list, entries, at), name);
  }
  return config;
}

const keyOf = (waiver: WaiverName): string => `${fileKey(waiver.file ?? '')}\n${identityOf(waiver)}`;

const isWaiverFor = (name: WaiverName, config: string, entry: Span): boolean =>
  keyOf(parsed(config, entry) as Waiver) === keyOf(name);
