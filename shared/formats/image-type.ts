/** Each image format's leading bytes, as Latin-1 text. */
const SIGNATURES: readonly (readonly [mimeType: string, signature: RegExp])[] = [
  ['image/png', /^\x89PNG\r\n/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/webp', /^RIFF.{4}WEBP/s],
  ['image/avif', /^.{4}ftypavi[fs]/s],
  ['image/ktx2', /^\xabKTX 20\xbb/],
  ['image/gif', /^GIF8[79]a/],
  ['image/bmp', /^BM.{4}\0{4}/s],
];

/** The MIME type of an image by its content, since file names and declared types are often wrong. */
export function imageTypeOf(bytes: Uint8Array): string | null {
  const head = String.fromCharCode(...bytes.subarray(0, 12));
  return SIGNATURES.find(([, signature]) => signature.test(head))?.[0] ?? null;
}
