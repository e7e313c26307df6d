// The fuzzer runs as a bundle, as the product does, and so the source can be edited during a long run.
import { defineConfig } from 'vite';

export default defineConfig({
  logLevel: 'warn',
  ssr: { noExternal: true, external: ['draco3dgltf', 'gltf-validator'] },
  build: { ssr: 'tests/fuzz/run.ts', outDir: 'node_modules/.cache/fuzz', target: 'node20' },
});
