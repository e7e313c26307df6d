import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import type { EnvironmentOptions, Plugin } from 'vite';

/** Every main/…/NAME-worker.ts is an entry. All output lies flat in dist/node, so code finds it as ./NAME-worker.js. */
const workers = readdirSync('main', { recursive: true, encoding: 'utf8' }).filter((path) =>
  path.endsWith('-worker.ts'),
);

/** In the desktop app, workers run from a copy of dist/node that has no package.json above it. */
const markAsModules: Plugin = {
  name: 'mark-as-modules',
  generateBundle() {
    this.emitFile({ type: 'asset', fileName: 'package.json', source: '{ "type": "module" }\n' });
  },
};

/** The Vite environments that build main/. */
export const nodeEnvironments: Record<string, EnvironmentOptions> = {
  node: {
    consumer: 'server',
    // Everything is bundled, for a quick start, except packages that find files of their own at run time.
    resolve: { noExternal: true, external: ['draco3dgltf', 'gltf-validator', 'playwright-core', 'electron'] },
    build: {
      outDir: 'dist/node',
      target: 'node20',
      rolldownOptions: {
        input: {
          cli: 'main/cli/index.ts',
          desktop: 'main/electron/index.ts',
          library: 'main/library/index.ts',
          playwright: 'main/library/playwright.ts',
          ...Object.fromEntries(workers.map((path) => [basename(path, '.ts'), `main/${path}`])),
        },
        output: {
          chunkFileNames: '[name]-[hash].js',
          banner: ({ name }) => (name === 'cli' ? '#!/usr/bin/env node' : ''),
        },
        plugins: [markAsModules],
      },
    },
  },
  // A sandboxed preload is one CommonJS file.
  preload: {
    consumer: 'server',
    resolve: { noExternal: true, external: ['electron'] },
    build: {
      outDir: 'dist/node',
      emptyOutDir: false,
      rolldownOptions: { input: 'main/electron/preload.ts', output: { format: 'cjs', entryFileNames: 'preload.cjs' } },
    },
  },
};
