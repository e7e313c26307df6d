// Compiles the skinning kernel into a module that is committed, so that shared/ runs from source with no build step.
import { readFileSync, writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

const SOURCE = new URL('../shared/skin/kernel/skin.as', import.meta.url);
export const KERNEL_MODULE = new URL('../shared/skin/kernel/binary.ts', import.meta.url);

/** Of 64 KiB each. Enough for the layout in skin.as; the system backs only those that are touched. */
const PAGES = 176;

/** The text of binary.ts. */
export async function compileKernel(): Promise<string> {
  const { error, stderr, binary } = await asc.compileString(readFileSync(SOURCE, 'utf8'), {
    optimizeLevel: 3,
    enable: ['simd'],
    runtime: 'stub',
    initialMemory: PAGES,
    maximumMemory: PAGES,
  });
  if (error || !binary) throw new Error(`skin.as does not compile.\n${stderr}`);
  const base64 = Buffer.from(binary).toString('base64');
  return `// Generated from skin.as by \`npm run kernel\`. Do not edit.\nexport const KERNEL_BASE64: string =\n  '${base64}';\n`;
}

if (process.argv[1] === import.meta.filename) writeFileSync(KERNEL_MODULE, await compileKernel());
