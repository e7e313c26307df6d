import type { Browser, Page } from 'playwright-core';
import { PNG } from 'pngjs';
import { InputError, messageOf } from '../../shared/errors.js';
import { comparePictures, type PictureDifference, picturesMatch } from '../../shared/picture.js';
import type { Clip } from '../../shared/rig/clip.js';
import type { Rig } from '../../shared/rig/rig.js';
import { printable } from '../../shared/text.js';
import { type BrowserHost, startBrowserHost } from '../browser/host.js';
import type { LoadOptions } from '../files/load-rig.js';
import type { Backend, HeadlessPage, PoseRequest } from '../service/headless-protocol.js';
import type { OpenResult } from '../service/protocol.js';
import { launchBrowser } from './launch.js';

const SIZE = { width: 512, height: 512 };

/** The file that a data: URL holds. */
export const bytesOf = (url: string): Buffer => Buffer.from(url.slice(url.indexOf(',') + 1), 'base64');

type Result<Name extends keyof HeadlessPage> = Awaited<ReturnType<HeadlessPage[Name]>>;

export interface SkinningPictures {
  readonly pixels: PictureDifference;
  /** PNG files of the whole model. */
  readonly gpu: Buffer;
  readonly cpu: Buffer;
}

/** The window's viewport in a headless browser, with a service of its own. */
export class HeadlessViewport {
  /** The GPU's name, as the back end gives it. */
  gpu = '';
  private documents: readonly string[] = [];
  /** Errors that the page logged. A WebGPU validation error, for one, throws nothing. */
  private readonly errors: string[] = [];

  private constructor(
    private readonly browser: Browser,
    private readonly host: BrowserHost,
    readonly page: Page,
  ) {
    page.on('pageerror', (error) => this.errors.push(error.message));
    page.on('console', (message) => {
      // Only the page can tell that an image does not decode.
      if (message.text().startsWith('Notice: ')) console.error(printable(message.text()));
      if (message.type() === 'error' || /WebGPU uncaptured error|GL_INVALID/.test(message.text()))
        this.errors.push(message.text());
    });
  }

  /** Uses the machine's GPU where it has one for that back end, unless `software` is set, and else SwiftShader. */
  static async start(backend: Backend, software: boolean): Promise<HeadlessViewport> {
    const browser = await launchBrowser(software);
    const host = await startBrowserHost({ settingsFolder: null });
    const viewport = new HeadlessViewport(browser, host, await browser.newPage({ viewport: SIZE }));
    try {
      await viewport.page.goto(new URL('headless.html', host.url).href);
      viewport.gpu = await viewport.call('start', backend);
      if (software || !/swiftshader/i.test(viewport.gpu)) return viewport;
    } catch (error) {
      if (software) {
        await viewport.close();
        throw new InputError(`The ${backend} renderer did not start: ${messageOf(error).split('\n')[0]}`);
      }
    }
    await viewport.close();
    return HeadlessViewport.start(backend, true);
  }

  /**
   * Replaces the open models; several are drawn side by side. Each also gets the clips of the files in `anims`.
   * Pictures go into files, so they show images from outside a model's folder and project only with `outsideImages`.
   */
  async open(
    paths: string | readonly string[],
    anims: readonly string[] = [],
    outsideImages = false,
    { pieces = [], hide = [], config, versionOf, requirements = false }: LoadOptions = {},
  ): Promise<void> {
    const { service } = this.host;
    for (const id of this.documents) await service.documents.close(id);
    this.documents = [];
    const idOf = ({ documents, errors }: OpenResult): string => {
      if (documents.length === 0) throw new InputError(errors.join(' '));
      return documents[0].id;
    };
    for (const path of [paths].flat()) {
      const id = idOf(await service.documents.openPaths([path], { choice: { config, versionOf, requirements } }));
      this.documents = [...this.documents, id];
      for (const piece of pieces) idOf(await service.documents.openPaths([piece], { onto: id, as: 'pieces' }));
      for (const anim of anims)
        idOf(await service.documents.openPaths([anim], { onto: id, as: 'clips', choice: { config } }));
    }
    await this.call('open', this.documents, outsideImages, hide);
  }

  /** Calls the page. Rejects if it has logged an error since the last call. */
  async call<Name extends keyof HeadlessPage>(
    name: Name,
    ...args: Parameters<HeadlessPage[Name]>
  ): Promise<Result<Name>> {
    type Callable = Record<string, (...values: unknown[]) => unknown>;
    const result = await this.page.evaluate(
      ([method, values]) => (globalThis as unknown as { rigscope: Callable }).rigscope[method](...values),
      [name, args] as [string, unknown[]],
    );
    if (this.errors.length > 0) throw new Error(`The page reported: ${this.errors.splice(0).join('\n')}`);
    return result as Result<Name>;
  }

  /**
   * Draws one pose twice, skinned by the GPU and from CPU-skinned vertices, and compares the screenshots.
   *
   * Meshes that coincide, as props on one socket do, z-fight. So pictures that differ are taken again with each mesh
   * alone, which removes that and hides no real difference.
   */
  async compareSkinning(pose: PoseRequest, yaw: number): Promise<SkinningPictures> {
    const compare = async (only?: number): Promise<SkinningPictures> => {
      const camera = await this.call('drawSkinning', { ...pose, only, skinning: 'gpu', camera: { yaw } });
      const gpu = await this.page.screenshot();
      await this.call('drawSkinning', { ...pose, only, skinning: 'cpu', camera });
      const cpu = await this.page.screenshot();
      return { pixels: comparePictures(PNG.sync.read(gpu), PNG.sync.read(cpu)), gpu, cpu };
    };
    const whole = await compare();
    const { pixels } = whole;
    const nodes = pixels.modelPixels === 0 || picturesMatch(pixels) ? [] : await this.call('listMeshNodes');
    if (nodes.length < 2) return whole;
    let differingPixels = 0;
    for (const node of nodes) differingPixels += (await compare(node)).pixels.differingPixels;
    return { ...whole, pixels: { ...pixels, differingPixels } };
  }

  async close(): Promise<void> {
    await this.browser.close();
    await this.host.close();
  }
}

/** How a request names a clip of this Rig. */
export const clipIdOf = (rig: Rig, clip: Clip | null): PoseRequest['clip'] =>
  clip && (clip.origin === 'generated' ? 'range-of-motion' : rig.clips.indexOf(clip));

/** One software-rendering browser for many models. It starts when first needed, and again after a model has failed. */
export class BatchViewport {
  #viewport: Promise<HeadlessViewport> | undefined;

  constructor(
    private readonly backend: Backend,
    private readonly outsideImages = false,
  ) {}

  /** Once it has rejected, it goes on doing so without another attempt. */
  start(): Promise<HeadlessViewport> {
    this.#viewport ??= HeadlessViewport.start(this.backend, true);
    return this.#viewport;
  }

  async show<T>(
    files: readonly string[],
    anims: readonly string[],
    use: (viewport: HeadlessViewport) => Promise<T>,
    loadOptions?: LoadOptions,
  ): Promise<T> {
    const viewport = await this.start();
    try {
      await viewport.open(files, anims, this.outsideImages, loadOptions);
      return await use(viewport);
    } catch (error) {
      // The page may no longer be able to draw.
      await this.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    const viewport = await this.#viewport?.catch(() => null);
    this.#viewport = undefined;
    await viewport?.close();
  }
}
