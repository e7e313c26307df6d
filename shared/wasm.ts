import { strToU8 } from 'fflate';
import { getOrInsert } from './groups.js';

/** Every JavaScript runtime has it, though the language itself does not define it. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { readonly exports: unknown };
  Memory: new (pages: { initial: number; maximum: number }) => { readonly buffer: ArrayBuffer };
};

const PAGE_BYTES = 65536;
const modules = new Map<string, object>();

/** A kernel from a binary.ts, with a memory of its own. That never grows, and is freed when the result is. */
export function instantiate<Exports>(base64: string, bytes: number): { exports: Exports; buffer: ArrayBuffer } {
  const module = getOrInsert(modules, base64, () => new WebAssembly.Module(strToU8(atob(base64), true)));
  const pages = Math.ceil(bytes / PAGE_BYTES);
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  return { exports: new WebAssembly.Instance(module, { env: { memory } }).exports as Exports, buffer: memory.buffer };
}
