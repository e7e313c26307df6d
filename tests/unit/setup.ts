import fc from 'fast-check';

// One seed, so that a failure repeats. Set SEED to explore others.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1), numRuns: 100 });
