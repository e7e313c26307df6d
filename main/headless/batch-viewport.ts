import type { Backend } from '../service/headless-protocol.js';
import { HeadlessViewport } from './headless-viewport.js';

/** One software-rendering browser for many models. It starts when first needed, and again after a model has failed. */
export class BatchViewport {
  #viewport: Promise<HeadlessViewport> | undefined;

  constructor(private readonly backend: Backend) {}

  /** Once it has rejected, it goes on doing so without another attempt. */
  start(): Promise<HeadlessViewport> {
    this.#viewport ??= HeadlessViewport.start(this.backend, true);
    return this.#viewport;
  }

  async show<T>(
    files: readonly string[],
    anims: readonly string[],
    use: (viewport: HeadlessViewport) => Promise<T>,
  ): Promise<T> {
    const viewport = await this.start();
    try {
      await viewport.openAll(files, anims);
      return await use(viewport);
    } catch (error) {
      // The page may be past drawing anything.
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
