// Compiles the SIMD kernels into a module that is committed, so that shared/ runs from source with no build step.
import { readFileSync, writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

const FOLDER = new URL('../shared/skin/kernel/', import.meta.url);
export const KERNEL_MODULE = new URL('binary.ts', FOLDER);

const OPTIONS = {
  optimizeLevel: 3,
  enable: ['simd'],
  runtime: 'stub',
  importMemory: true,
  noExportMemory: true,
  // With a page promised, an offset within it needs no bounds check of its own.
  initialMemory: 1,
};

/** The text of binary.ts. */
export async function compileKernel(): Promise<string> {
  let text = '// Generated from the .as files beside it by `npm run kernel`. Do not edit.\n';
  for (const name of ['skin', 'edges']) {
    const source = readFileSync(new URL(`${name}.as`, FOLDER), 'utf8');
    const { error, stderr, binary } = await asc.compileString(source, OPTIONS);
    if (error || !binary) throw new Error(`${name}.as does not compile.\n${stderr}`);
    text += `export const ${name.toUpperCase()}_BASE64: string =\n  '${Buffer.from(binary).toString('base64')}';\n`;
  }
  return text;
}

if (process.argv[1] === import.meta.filename) writeFileSync(KERNEL_MODULE, await compileKernel());
