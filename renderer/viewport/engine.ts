import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import { Logger } from '@babylonjs/core/Misc/logger.js';
import type { Backend } from '../../main/service/headless-protocol.js';

/** `auto` is WebGPU where a real adapter exists, else WebGL2. */
export type BackendChoice = Backend | 'auto';

export const BACKEND_LABELS: Readonly<Record<Backend, string>> = { webgl2: 'WebGL2', webgpu: 'WebGPU' };

Logger.LogLevels = Logger.WarningLogLevel | Logger.ErrorLogLevel;

export async function chooseBackend(choice: BackendChoice): Promise<Backend> {
  if (choice !== 'auto') return choice;
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  const software = !adapter || adapter.info.isFallbackAdapter || adapter.info.architecture === 'swiftshader';
  return software ? 'webgl2' : 'webgpu';
}

/** Rejects when the back end cannot start: it never substitutes the other one. */
export async function createEngine(canvas: HTMLCanvasElement, backend: Backend): Promise<AbstractEngine> {
  // After a loss the whole viewport is rebuilt, so Babylon need not keep a copy of every buffer.
  const options = {
    antialias: true,
    audioEngine: false,
    doNotHandleContextLost: true,
    doNotHandleTouchAction: true,
    powerPreference: 'high-performance',
    useHighPrecisionMatrix: true,
  } as const;
  if (backend === 'webgpu') {
    if (!(await navigator.gpu?.requestAdapter())) throw new Error('This machine offers no WebGPU adapter.');
    const { WebGPUEngine } = await import('@babylonjs/core/Engines/webgpuEngine.js');
    const engine = new WebGPUEngine(canvas, { ...options, setMaximumLimits: true });
    await engine.initAsync();
    return engine;
  }
  const { Engine } = await import('@babylonjs/core/Engines/engine.js');
  const engine = new Engine(canvas, true, { ...options, alpha: false, loseContextOnDispose: true });
  if (engine.webGLVersion < 2) {
    engine.dispose();
    throw new Error('This machine offers no WebGL2.');
  }
  return engine;
}

/** Resolves when the GPU is reset, and also when the engine is disposed of. */
export function whenLost(engine: AbstractEngine): Promise<unknown> {
  if (engine.isWebGPU) return (engine as WebGPUEngine)._device.lost;
  return new Promise((resolve) => engine.getRenderingCanvas()?.addEventListener('webglcontextlost', resolve));
}

export function gpuNameOf(engine: AbstractEngine): string {
  const { vendor, renderer } = (
    engine as AbstractEngine & { getInfo(): { vendor: string; renderer: string } }
  ).getInfo();
  return engine.isWebGPU ? `${vendor} ${renderer}` : renderer;
}
