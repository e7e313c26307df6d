// The skinning kernel, in AssemblyScript: positions as ../skin.ts gives them, in float32, four lanes at a time.
// After an edit, run `npm run kernel` to compile it into binary.ts.

/** Vertices in one batch: few enough that the batch is still in the processor's cache when the kernel reads it. */
export const BATCH: usize = 1024;
/** Room for this many slots, morphs, and influences and morph entries of one batch. */
export const ROOM: usize = 65536;

// The memory, by byte. A vector read or write of xyz also touches the four bytes after it, hence the padding.
const PAD: usize = 64;
export const POSITIONS: usize = 0;
export const SKINNED: usize = POSITIONS + BATCH * 12 + PAD;
export const DUAL_SHARES: usize = SKINNED + BATCH * 12 + PAD;
export const MORPH_STARTS: usize = DUAL_SHARES + BATCH * 4;
/** The mesh node's world matrix. */
export const NODE: usize = MORPH_STARTS + BATCH * 4 + PAD;
export const SLOTS: usize = NODE + 64;
export const WEIGHTS: usize = SLOTS + ROOM * 2;
export const MORPH_WEIGHTS: usize = WEIGHTS + ROOM * 4;
export const MORPH_NUMBERS: usize = MORPH_WEIGHTS + ROOM * 4;
export const MORPH_DELTAS: usize = MORPH_NUMBERS + ROOM * 4;
export const MATRICES: usize = MORPH_DELTAS + ROOM * 12 + PAD;
export const DUALS: usize = MATRICES + ROOM * 64;
const DUAL_BYTES: usize = 80;

/** The three columns of a 3×3 matrix, times xyz. */
@inline function turn(a: v128, b: v128, c: v128, point: v128): v128 {
  const x = f32x4.mul(a, f32x4.shuffle(point, point, 0, 0, 0, 0));
  const y = f32x4.mul(b, f32x4.shuffle(point, point, 1, 1, 1, 1));
  const z = f32x4.mul(c, f32x4.shuffle(point, point, 2, 2, 2, 2));
  return f32x4.add(f32x4.add(x, y), z);
}

@inline function addScaled(sum: v128, vector: v128, factor: v128): v128 {
  return f32x4.add(sum, f32x4.mul(vector, factor));
}

@inline function followNode(point: v128): v128 {
  return f32x4.add(turn(v128.load(NODE), v128.load(NODE, 16), v128.load(NODE, 32), point), v128.load(NODE, 48));
}

/** Moves each matrix's translation into the idle fourth lanes of its other columns, so that three vectors hold it. */
export function packMatrices(slotCount: usize): void {
  for (let at = MATRICES, end = at + slotCount * 64; at < end; at += 64) {
    store<f32>(at, load<f32>(at, 48), 12);
    store<f32>(at, load<f32>(at, 52), 28);
    store<f32>(at, load<f32>(at, 56), 44);
  }
}

/** For a vertex whose influences are `first` up to `end`, counted in bytes of SLOTS, the first of them not zero. */
@inline function blendLinear(first: usize, end: usize, point: v128): v128 {
  let weight = v128.load32_splat(first << 1, WEIGHTS);
  let at = usize(load<u16>(first, SLOTS)) << 6;
  let a = f32x4.mul(v128.load(at, MATRICES), weight);
  let b = f32x4.mul(v128.load(at, MATRICES + 16), weight);
  let c = f32x4.mul(v128.load(at, MATRICES + 32), weight);
  for (let i = first + 2; i < end; i += 2) {
    const share = load<f32>(i << 1, WEIGHTS);
    // Zeros come last. Their slots may be past the list's end, or hold matrices that are not finite.
    if (share == 0) break;
    weight = f32x4.splat(share);
    at = usize(load<u16>(i, SLOTS)) << 6;
    a = addScaled(a, v128.load(at, MATRICES), weight);
    b = addScaled(b, v128.load(at, MATRICES + 16), weight);
    c = addScaled(c, v128.load(at, MATRICES + 32), weight);
  }
  // Two interleavings, each a single instruction, gather the fourth lanes.
  const translation = f32x4.shuffle(f32x4.shuffle(a, c, 2, 6, 3, 7), f32x4.shuffle(b, b, 3, 3, 3, 3), 2, 6, 3, 7);
  return f32x4.add(turn(a, b, c, point), translation);
}

@inline function dot(a: v128, b: v128): v128 {
  const products = f32x4.mul(a, b);
  const pairs = f32x4.add(products, f32x4.shuffle(products, products, 1, 0, 3, 2));
  return f32x4.add(pairs, f32x4.shuffle(pairs, pairs, 2, 3, 0, 1));
}

@inline function nextAxes(v: v128): v128 {
  return f32x4.shuffle(v, v, 1, 2, 0, 3);
}

@inline function cross(a: v128, b: v128): v128 {
  return nextAxes(f32x4.sub(f32x4.mul(a, nextAxes(b)), f32x4.mul(nextAxes(a), b)));
}

/** Whether two slots' real quaternions point apart. */
@inline function opposed(a: usize, b: usize): bool {
  const rough = f32x4.extract_lane(dot(v128.load(a, DUALS), v128.load(b, DUALS)), 0);
  if (abs(rough) > 1e-5) return rough < 0;
  // At half a turn, rounding picks the side, and so must be the reference's.
  let exact: f64 = 0;
  for (let k: usize = 0; k < 16; k += 4) exact += f64(load<f32>(a + k, DUALS)) * f64(load<f32>(b + k, DUALS));
  return exact < 0;
}

@inline function blendDuals(first: usize, end: usize, point: v128): v128 {
  const heaviest = usize(load<u16>(first, SLOTS)) * DUAL_BYTES;
  let real = f32x4.splat(0), dual = real, a = real, b = real, c = real;
  for (let i = first; i < end; i += 2) {
    const share = load<f32>(i << 1, WEIGHTS);
    if (share == 0) break;
    const at = usize(load<u16>(i, SLOTS)) * DUAL_BYTES;
    const weight = f32x4.splat(share);
    const signed = f32x4.splat(i > first && opposed(at, heaviest) ? -share : share);
    real = addScaled(real, v128.load(at, DUALS), signed);
    dual = addScaled(dual, v128.load(at, DUALS + 16), signed);
    a = addScaled(a, v128.load(at, DUALS + 32), weight);
    b = addScaled(b, v128.load(at, DUALS + 48), weight);
    c = addScaled(c, v128.load(at, DUALS + 64), weight);
  }
  // p + 2 (r × (r × p + r.w p + d) + r.w d − d.w r) ÷ |r|², which is the rotation and the translation at once.
  const stretched = turn(a, b, c, point);
  const realW = f32x4.shuffle(real, real, 3, 3, 3, 3);
  const inner = f32x4.add(addScaled(cross(real, stretched), stretched, realW), dual);
  const move = f32x4.sub(addScaled(cross(real, inner), dual, realW), f32x4.mul(real, f32x4.shuffle(dual, dual, 3, 3, 3, 3)));
  return addScaled(stretched, move, f32x4.div(f32x4.splat(2), dot(real, real)));
}

/** Adds the morphs to POSITIONS. The batch's entries lie from the start of MORPH_NUMBERS and MORPH_DELTAS. */
export function morph(count: usize): void {
  const skipped = load<u32>(MORPH_STARTS);
  for (let vertex: usize = 0, entry: usize = 0; vertex < count; vertex++) {
    const end = usize(load<u32>(vertex << 2, MORPH_STARTS + 4) - skipped);
    if (entry == end) continue;
    let point = v128.load(vertex * 12, POSITIONS);
    for (; entry < end; entry++) {
      const weight = load<f32>(load<u32>(entry << 2, MORPH_NUMBERS) << 2, MORPH_WEIGHTS);
      if (weight != 0) point = addScaled(point, v128.load(entry * 12, MORPH_DELTAS), f32x4.splat(weight));
    }
    v128.store64_lane(vertex * 12, point, 0, POSITIONS);
    v128.store32_lane(vertex * 12, point, 2, POSITIONS + 8);
  }
}

export function skinRigid(count: usize): void {
  for (let at: usize = 0; at < count * 12; at += 12) v128.store(at, followNode(v128.load(at, POSITIONS)), SKINNED);
}

export function skinLinear(count: usize, perVertex: usize): void {
  const stride = perVertex << 1;
  for (let at: usize = 0, first: usize = 0, stop = count * 12; at < stop; at += 12, first += stride) {
    const point = v128.load(at, POSITIONS);
    const weighted = load<f32>(first << 1, WEIGHTS) != 0;
    v128.store(at, weighted ? blendLinear(first, first + stride, point) : followNode(point), SKINNED);
  }
}

/** Each vertex is its share of DUAL_SHARES of the way from linear to dual quaternion. */
export function skinBlended(count: usize, perVertex: usize): void {
  const stride = perVertex << 1;
  for (let vertex: usize = 0, first: usize = 0; vertex < count; vertex++, first += stride) {
    const point = v128.load(vertex * 12, POSITIONS);
    const share = load<f32>(vertex << 2, DUAL_SHARES);
    let skinned: v128;
    if (load<f32>(first << 1, WEIGHTS) == 0) skinned = followNode(point);
    else if (share == 1) skinned = blendDuals(first, first + stride, point);
    else {
      skinned = blendLinear(first, first + stride, point);
      if (share > 0) {
        const dual = blendDuals(first, first + stride, point);
        skinned = addScaled(skinned, f32x4.sub(dual, skinned), f32x4.splat(share));
      }
    }
    v128.store(vertex * 12, skinned, SKINNED);
  }
}
