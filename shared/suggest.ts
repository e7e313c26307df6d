/** A sentence for a mistyped word: the nearest choice, or all of them when none is near. */
export function didYouMean(word: string, choices: readonly string[]): string {
  if (choices.length === 0) return 'There are none to choose from.';
  const near = nearestTo(word, choices);
  return near === undefined ? `The choices are: ${choices.join(', ')}.` : `Did you mean "${near}"?`;
}

/** The choice that a word may be a mistyping of. */
export function nearestTo(word: string, choices: readonly string[]): string | undefined {
  // No choice is this long, and the comparison takes time in proportion to it.
  const typed = normalise(word.slice(0, 100));
  const near = choices
    .map((choice) => ({
      choice,
      known: normalise(choice),
      edits: editDistance(typed, normalise(choice.slice(0, 100))),
    }))
    .filter(
      ({ known, edits }) =>
        edits <= Math.max(1, known.length / 3) ||
        (typed.length > 2 && known.length > 2 && (known.includes(typed) || typed.includes(known))),
    )
    .sort((a, b) => a.edits - b.edits);
  return near.at(0)?.choice;
}

const normalise = (word: string): string => word.toLowerCase().replace(/[-_. ]/g, '');

/** Insertions, deletions, replacements and swaps of neighbours. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(rows[i - 1][j] + 1, row[j - 1] + 1, rows[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) {
        row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
      }
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}
