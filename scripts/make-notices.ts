// Writes the licences of the code that the build bundles, which would otherwise ship without them.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { manifestOf, packagesImportedIn, withDependencies } from './packages.js';

const names = ['main', 'renderer', 'shared'].flatMap((folder) => [...packagesImportedIn(folder)]);
const sections = [...withDependencies(names)].map((folder) => {
  const { name, version, license } = manifestOf(folder);
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|notice|copying)/i.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
});
writeFileSync(
  'dist/THIRD-PARTY-NOTICES.txt',
  `${['Rigscope includes code from these packages.', ...sections.sort()].join(`\n\n${'='.repeat(80)}\n`)}\n`,
);
