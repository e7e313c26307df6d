import { expect, test } from 'vitest';
import { sharedPrefixOf } from '../../renderer/ui/shared-prefix.js';

test.each([
  [['Rig|Walk', 'Rig|Run'], 'Rig|'],
  [['Rig|Walk', 'Other|Run'], ''],
  [['Rig|Walk', 'Rig|'], ''],
  [[], ''],
])('%j share %j', (names, prefix) => {
  expect(sharedPrefixOf(names, /^[^|]+\|/)).toBe(prefix);
});
