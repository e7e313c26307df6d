// Compiles the SIMD kernels into modules that are committed, so that shared/ runs from source with no build step.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import asc from 'assemblyscript/asc';

/** Each holds the kernels of its folder. */
export const KERNEL_MODULES = ['animation', 'skin'].map(
  (folder) => new URL(`../shared/${folder}/kernel/binary.ts`, import.meta.url),
);

const OPTIONS = {
  optimizeLevel: 3,
  enable: ['simd'],
  runtime: 'stub',
  importMemory: true,
  noExportMemory: true,
  // With a page promised, an offset within it needs no bounds check of its own.
  initialMemory: 1,
};

/** The text of a binary.ts. */
export async function compileKernels(module: URL): Promise<string> {
  let text = '// Generated from the .as files beside it by `npm run kernel`. Do not edit.\n';
  const files = readdirSync(new URL('.', module)).filter((file) => file.endsWith('.as'));
  for (const name of files.map((file) => basename(file, '.as')).sort()) {
    const source = readFileSync(new URL(`${name}.as`, module), 'utf8');
    const { error, stderr, binary } = await asc.compileString(source, OPTIONS);
    if (error || !binary) throw new Error(`${name}.as does not compile.\n${stderr}`);
    text += `export const ${name.toUpperCase()}_BASE64: string =\n  '${Buffer.from(binary).toString('base64')}';\n`;
  }
  return text;
}

if (process.argv[1] === import.meta.filename) {
  for (const module of KERNEL_MODULES) writeFileSync(module, await compileKernels(module));
}
