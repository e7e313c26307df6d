// Takes a packet of a ThumbnailScene, and answers with its picture or null. The browser decodes and encodes the images.
import type { Bitmap } from '../../shared/asset/images/png.js';
import { rasterise } from '../../shared/inspect/rasterise.js';
import type { ThumbnailScene } from '../../shared/inspect/thumbnail-scene.js';
import { unpack } from '../../shared/io/packet.js';

/** Pixels along a side: a tile's on a dense screen. It is drawn twice as large, to smooth its edges. */
const SIZE = 320;
/** A texture covers only part of the picture. */
const TEXTURE_SIZE = 256;

/** Scales an image to a square canvas. */
async function canvasOf(image: ImageBitmapSource, size: number): Promise<OffscreenCanvasRenderingContext2D> {
  const bitmap = await createImageBitmap(image, { resizeWidth: size, resizeHeight: size, resizeQuality: 'medium' });
  const context = new OffscreenCanvas(size, size).getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error('There is no 2D canvas.');
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  return context;
}

async function decode(bytes: Uint8Array): Promise<Bitmap> {
  const context = await canvasOf(new Blob([bytes as Uint8Array<ArrayBuffer>]), TEXTURE_SIZE);
  const { width, height, data } = context.getImageData(0, 0, TEXTURE_SIZE, TEXTURE_SIZE);
  return { width, height, pixels: new Uint8Array(data.buffer) };
}

async function draw(packet: ArrayBuffer): Promise<Blob | null> {
  const { surfaces, images } = unpack<ThumbnailScene>(new Uint8Array(packet));
  if (surfaces.every(({ indices }) => indices.length === 0)) return null;
  const decoded: (Bitmap | null)[] = [];
  for (const image of images) decoded.push(await decode(image).catch(() => null));
  const { canvas } = await canvasOf(new ImageData(rasterise(surfaces, decoded, SIZE * 2), SIZE * 2), SIZE);
  return canvas.convertToBlob({ type: 'image/webp', quality: 0.85 });
}

addEventListener('message', async ({ data }) => postMessage(await draw(data).catch(() => null)));
