// Which installed packages our code uses.
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { join, resolve } from 'node:path';

/** Paths relative to `folder`. */
export function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => /\.\w+$/.test(path));
}

/** The packages that the code in `folder` imports by name, apart from Electron, which is the platform. */
export function packagesImportedIn(folder: string): Set<string> {
  const statement =
    /(?:^(?:import|export|\})[^'"`\n]*\bfrom |^import |(?<!\* .*)\bimport\()['"]((?:@[\w.-]+\/)?\w[\w.-]*)['"/]/gm;
  const names = filesIn(folder)
    .filter((path) => /\.(tsx?|js)$/.test(path))
    .flatMap((path) => [...readFileSync(join(folder, path), 'utf8').matchAll(statement)].map((match) => match[1]));
  return new Set(names.filter((name) => name !== 'electron' && !isBuiltin(name)));
}

/** The folders of these packages and of all that they depend on. */
export function withDependencies(names: Iterable<string>, from = '.', found = new Set<string>()): Set<string> {
  for (const name of names) {
    const places = createRequire(resolve(from, 'package.json')).resolve.paths(`${name}/`) ?? [];
    const link = places.map((place) => join(place, name)).find((folder) => existsSync(folder));
    if (!link) throw new Error(`${name} is not installed. Run "npm ci".`);
    const folder = realpathSync(link);
    if (!found.has(folder))
      withDependencies(Object.keys(manifestOf(folder).dependencies ?? {}), folder, found.add(folder));
  }
  return found;
}

export const manifestOf = (folder: string) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
