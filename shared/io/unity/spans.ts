// Where each value of a YAML text lies, so that it can be patched in place.
import { EVENT_ID, parseEvents } from 'js-yaml/browser';
import { MAX_DEPTH } from './yaml.js';

export interface Span {
  readonly start: number;
  /** Just past its last scalar. */
  end: number;
  /** A sequence's items, or a mapping's keys and values in turn. */
  readonly children: Span[];
}

/** One span for each document's content. `yaml` starts at `offset` in its file. */
export function spansOf(yaml: string, offset = 0): Span[] {
  const top: Span = { start: 0, end: 0, children: [] };
  const open = [top];
  for (const event of parseEvents(yaml, { maxDepth: MAX_DEPTH })) {
    const parent = open[open.length - 1];
    if (event.type === EVENT_ID.POP) {
      open.pop();
      const above = open[open.length - 1];
      above.end = Math.max(above.end, parent.end);
    } else if (event.type === EVENT_ID.SCALAR) {
      parent.children.push({ start: offset + event.valueStart, end: offset + event.valueEnd, children: NONE });
      parent.end = Math.max(parent.end, offset + event.valueEnd);
    } else {
      const start = offset + ('start' in event ? event.start : 0);
      const span = { start, end: start, children: [] };
      parent.children.push(span);
      open.push(span);
    }
  }
  return top.children.map((document) => document.children[0]);
}

const NONE: Span[] = [];

/** The key and the value of a mapping's field. */
export function fieldOf(text: string, mapping: Span, name: string): { key: Span; value: Span } | undefined {
  const at = mapping.children.findLastIndex((key, i) => i % 2 === 0 && text.slice(key.start, key.end) === name);
  return at < 0 ? undefined : { key: mapping.children[at], value: mapping.children[at + 1] };
}

export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** The part of `text` from `start` to `end`, with the splices made. They must not overlap. */
export function spliced(text: string, splices: readonly Splice[], start = 0, end = text.length): string {
  let result = '';
  let at = start;
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(at, splice.start) + splice.text;
    at = splice.end;
  }
  return result + text.slice(at, end);
}

/** The whole lines that a span touches, with the last one's line break. */
export function linesOf(text: string, { start, end }: Span): { start: number; end: number } {
  return { start: text.lastIndexOf('\n', start) + 1, end: text.indexOf('\n', end) + 1 || text.length };
}
