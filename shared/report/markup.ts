import { printable } from '../text.js';

/** HTML that is ready to send. Anything else that goes into a page is text. */
export class Markup {
  constructor(readonly source: string) {}
}

/** False, null and undefined give nothing, so that `condition && html`…`` reads well. */
export type Content = Markup | string | number | false | null | undefined | readonly Content[];

/** Escapes every value that is not Markup already. Attributes must be in double quotes. */
export function html(strings: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return new Markup(strings.map((string, at) => string.replace(/\n\s*/g, '\n') + sourceOf(values[at])).join(''));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  if (content === false || content === null || content === undefined) return '';
  return printable(String(content)).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
