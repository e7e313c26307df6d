/** Seeded choices: the same seed always gives the same ones. */
export class Dice {
  constructor(private state: number) {}

  /** A whole number from 0 to `limit` − 1. */
  below(limit: number): number {
    // A counter, hashed, so that neighbouring seeds have nothing in common.
    this.state = (Math.imul(this.state, 747796405) + 2891336453) | 0;
    let bits = Math.imul((this.state >>> ((this.state >>> 28) + 4)) ^ this.state, 277803737);
    bits ^= bits >>> 22;
    return Math.floor(((bits >>> 0) / 2 ** 32) * limit);
  }

  pick<T>(options: readonly T[]): T {
    return options[this.below(options.length)];
  }

  /** Applies `change` once or a few times. */
  repeat<T>(start: T, change: (value: T) => T): T {
    return Array.from({ length: this.pick([1, 1, 1, 2, 3, 6]) }).reduce<T>(change, start);
  }
}
