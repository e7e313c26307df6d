/** "1 joint", "2,048 joints". */
export function counted(count: number, singular: string, plural: string = `${singular}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? singular : plural}`;
}

/** A length in the unit an artist would say it in, to about three digits. */
export function formatLength(metres: number): string {
  const size = Math.abs(metres);
  // Less than a nanometre is rounding.
  if (size < 1e-9) return '0 mm';
  const [value, unit] = size >= 1 ? [metres, 'm'] : size >= 0.01 ? [metres * 100, 'cm'] : [metres * 1000, 'mm'];
  return `${Number(value.toPrecision(size >= 1 ? 3 : 2))} ${unit}`;
}

/**
 * Spells out control characters, so that a name from a file cannot steer a terminal or start a new line. So too the
 * bracket of "##[", which GitHub Actions takes for a command anywhere in a log.
 */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]|(?<=##)\[/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Lower case, without the dot; empty when the name has none. */
export function extensionOf(fileName: string): string {
  return /\.([^./\\]+)$/.exec(fileName)?.[1].toLowerCase() ?? '';
}

/** The first `most` lines, and how many more there are. */
export function firstFew(lines: readonly string[], most = 3): string {
  return [...lines.slice(0, most), ...(lines.length > most ? [`…and ${lines.length - most} more.`] : [])].join('\n');
}

/** Three digits, since it is typed into a game. */
export const formatSpeed = (metresASecond: number): string => `${Number(metresASecond.toPrecision(3))} m/s`;

/** The line that holds the character at `offset`, counting from 1. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}
