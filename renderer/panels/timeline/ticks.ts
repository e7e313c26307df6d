/** The least of 1, 2, 5, 10, 20… that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
}

/** The multiples of `step` from `first` to `last`. */
export function multiplesWithin(first: number, last: number, step: number): number[] {
  const start = Math.ceil(first / step);
  return Array.from({ length: Math.max(0, Math.floor(last / step) - start + 1) }, (_, i) => (start + i) * step);
}
