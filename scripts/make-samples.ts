// Writes samples/figure.glb and its flawed twin. Run: npx tsx scripts/make-samples.ts
import { writeFileSync } from 'node:fs';
import { buildFigure } from './sample/figure.js';
import { plantFlaws } from './sample/flaws.js';
import { writeFigure } from './sample/write.js';

const figure = buildFigure();
for (const [name, content] of [
  ['figure.glb', figure],
  ['figure-flawed.glb', plantFlaws(figure)],
] as const) {
  const bytes = writeFigure(content);
  writeFileSync(new URL(`../samples/${name}`, import.meta.url), bytes);
  console.log(`samples/${name}: ${bytes.length.toLocaleString('en-US')} bytes`);
}
