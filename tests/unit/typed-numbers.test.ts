import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fixed, formatWeight, parseTyped } from '../../renderer/ui/numbers.js';

it.each([
  [' 1.5 ', 1.5],
  ['1,5', 1.5],
  ['0,125', 0.125],
  ['−2', -2],
  ['+.5', 0.5],
  ['1e-3', 0.001],
  ['１２．５', 12.5],
])('reads %j', (text, value) => {
  expect(parseTyped(text)).toBe(value);
});

it.each(['', '1,000', '1.000,5', '1 2', '0x10', 'Infinity', '1e999', '-', '2²', '½'])('refuses %j', (text) => {
  expect(parseTyped(text)).toBeNull();
});

it('reads back what it prints, and never prints minus zero', () => {
  fc.assert(
    fc.property(fc.double({ min: -9e5, max: 9e5, noNaN: true }), fc.nat(6), (value, decimals) => {
      const text = fixed(value, decimals);
      expect(Math.abs(parseTyped(text) - value)).toBeLessThanOrEqual(0.501 * 10 ** -decimals);
      expect(text).not.toMatch(/^-[0.]*$/);
    }),
  );
});

it('prints only zero as a weight of zero', () => {
  fc.assert(
    fc.property(
      fc.float({ min: -1, max: 1, noNaN: true }),
      (weight) => (Number(formatWeight(weight)) === 0) === (weight === 0),
    ),
  );
});
