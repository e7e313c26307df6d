import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DEFAULT_CONFIG } from '../../shared/config/config.js';
import { InputError } from '../../shared/errors.js';
import { attemptInBatches } from '../../shared/repairs/batches.js';
import { fixFile } from '../../shared/repairs/fix.js';
import { Refusal } from '../../shared/repairs/guard.js';
import { REPAIRS } from '../../shared/repairs/offers.js';
import { buildRig } from '../bench/rig.js';
import { openGlb } from '../fixtures/repairs.js';

/** A bad request does harm in its own clip, or where `isBlamed` is off, is refused without a finding. */
async function run(requests, isBlamed = true) {
  const made = [];
  let attempts = 0;
  await attemptInBatches(requests, async (batch) => {
    attempts++;
    const bad = batch.filter(({ isBad }) => isBad);
    if (bad.length > 0) return isBlamed ? new Refusal('', bad) : new InputError('');
    made.push(...batch);
    return null;
  });
  return { made, attempts };
}

test('every repair that does no harm is made, once', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.record({ clip: fc.nat(20), isBad: fc.boolean() }), { minLength: 1, maxLength: 80, size: 'max' }),
      fc.boolean(),
      async (drawn, isBlamed) => {
        const requests = drawn.map((request, id) => ({ ...request, id }));
        const { made } = await run(requests, isBlamed);
        expect(made.sort((a, b) => a.id - b.id)).toEqual(requests.filter(({ isBad }) => !isBad));
      },
    ),
  ));

test.each([
  ['one', (clip) => clip === 7, 3],
  ['half', (clip) => clip % 2 === 0, 3],
  ['all', () => true, 1],
])('a thousand clips take few attempts where %s of them refuse', async (_, isBad, attempts) => {
  const requests = Array.from({ length: 1000 }, (_, clip) => ({ clip, isBad: isBad(clip) }));
  expect((await run(requests)).attempts).toBe(attempts);
});

test('fix sets aside the clip that a repair harms, and mends the others at once', { timeout: 60_000 }, async () => {
  const opened = await openGlb(buildRig({ vertices: 500, joints: 20, keys: 26, clips: 10, flawed: true }));
  const { patch } = REPAIRS.pop;
  const spy = vi.spyOn(REPAIRS.pop, 'patch').mockImplementation((analysis, requests) => {
    const own = patch(analysis, requests);
    for (const [curve] of own.curves.get(3)?.values() ?? []) curve.values[20] = Number.NaN;
    return own;
  });
  onTestFinished(() => spy.mockRestore());
  const { steps, left } = await fixFile(opened, { ...DEFAULT_CONFIG, rules: ['pop'], file: '' });
  expect(steps.map(({ changes }) => changes.length)).toEqual([9]);
  expect(left).toMatchObject([{ rule: 'pop', count: 1, reason: expect.stringMatching(/key-invalid.*Sway3/) }]);
});
