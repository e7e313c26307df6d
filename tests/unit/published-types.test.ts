import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { TSC } from '../../scripts/check-examples.js';

test('the library’s declarations compile as they are published', () => {
  const entries = ['index', 'playwright'].map((entry) => `dist/types/main/library/${entry}.d.mts`);
  const options = '--ignoreConfig --noEmit --strict --module nodenext --target es2023 --types node'.split(' ');
  const { status, stdout } = spawnSync(process.execPath, [TSC, ...options, ...entries], { encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
