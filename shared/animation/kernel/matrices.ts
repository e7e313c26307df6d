// The matrices of a pose, through the kernel. Each use copies in all that it reads, so nothing there can go stale.
import { startsOf } from '../../groups.js';
import { IDENTITY_MATRIX, TRANSFORM_SIZE } from '../../math/transform.js';
import type { Skin } from '../../rig/rig.js';
import { instantiate } from '../../wasm.js';
import { MATRICES_BASE64 } from './binary.js';

/** What matrices.as exports. */
interface Exports {
  compose(first: number, end: number, parents: number, locals: number, worlds: number): void;
  premultiply(joints: number, end: number, worlds: number, matrices: number): void;
}

/** Nodes, and slots of one skin. Most rigs fit, and so never replace the kernel. */
const LEAST_CAPACITY = 1024;

/** One array in the kernel's memory. */
class Region<T extends Float64Array | Float32Array | Int32Array | Uint32Array> {
  /** By length. Kept, since a frame must not allocate. */
  private readonly starts = new Map<number, T>();
  readonly address: number;

  constructor(readonly all: T) {
    this.address = all.byteOffset;
  }

  copyTo(out: T): void {
    let start = this.starts.get(out.length);
    if (!start) {
      start = this.all.subarray(0, out.length) as T;
      this.starts.set(out.length, start);
    }
    out.set(start);
  }
}

class MatrixKernel {
  private readonly run: Exports;
  readonly worlds: Region<Float64Array>;
  readonly locals: Region<Float64Array>;
  private readonly matrices: Region<Float32Array>;
  private readonly parents: Region<Int32Array>;
  /** Node numbers: an order, or a skin's joints. */
  private readonly list: Region<Uint32Array>;

  constructor(readonly capacity: number) {
    const widths = [16 * 8, TRANSFORM_SIZE * 8, 16 * 4, 4, 4];
    const starts = startsOf([IDENTITY_MATRIX.byteLength, ...widths.map((bytes) => bytes * capacity)]);
    const { exports, buffer } = instantiate<Exports>(MATRICES_BASE64, starts[starts.length - 1]);
    new Float64Array(buffer).set(IDENTITY_MATRIX);
    this.run = exports;
    this.worlds = new Region(new Float64Array(buffer, starts[1], capacity * 16));
    this.locals = new Region(new Float64Array(buffer, starts[2], capacity * TRANSFORM_SIZE));
    this.matrices = new Region(new Float32Array(buffer, starts[3], capacity * 16));
    this.parents = new Region(new Int32Array(buffer, starts[4], capacity));
    this.list = new Region(new Uint32Array(buffer, starts[5], capacity));
  }

  loadNodes(order: Uint32Array, parents: Int32Array, locals: Float64Array): void {
    this.list.all.set(order);
    this.parents.all.set(parents);
    this.locals.all.set(locals);
  }

  loadWorlds(worlds: Float64Array): void {
    if (worlds !== this.worlds.all) this.worlds.all.set(worlds);
  }

  /** Sets `worlds` for the loaded order's nodes from `first` up to `end`. */
  compose(first: number, end: number): void {
    const { list, parents, locals, worlds } = this;
    this.run.compose(list.address + first * 4, list.address + end * 4, parents.address, locals.address, worlds.address);
  }

  /** Writes each joint's matrix in `worlds` × its inverse bind. */
  writePalette({ joints, inverseBinds }: Skin, out: Float32Array): void {
    const { list, worlds, matrices } = this;
    list.all.set(joints);
    matrices.all.set(inverseBinds);
    this.run.premultiply(list.address, list.address + joints.length * 4, worlds.address, matrices.address);
    matrices.copyTo(out);
  }
}

let kernel: MatrixKernel | undefined;

/** This thread's one instance, with room for that many nodes or slots. */
export function matrixKernel(count: number): MatrixKernel {
  if (!kernel || kernel.capacity < count) kernel = new MatrixKernel(Math.max(LEAST_CAPACITY, count * 2));
  return kernel;
}

/** The world matrices that have just been composed, where they still lie. Palettes made from these need no copy. */
export const composedWorlds = (): Float64Array => matrixKernel(0).worlds.all;
