/** Hands a file to the browser's downloads, or in Electron to a Save dialog. Both make the name safe for the disk. */
export function download(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
