// The skinning kernel, in AssemblyScript: positions as ../skin.ts gives them, in float32, four lanes at a time.
// After an edit, run `npm run kernel` to compile it into binary.ts.
// Each access to memory costs a bounds check. So vertices come in the groups of ../influence-groups.ts, and a group's
// matrices stay in registers.

/** Vertices in one batch: few enough that the batch is still in the processor's cache when the kernel reads it. */
export const BATCH: usize = 2048;
/** Room for this many slots and morphs, and for this many morph entries and words of groups at a time. */
export const ROOM: usize = 65536;

// The memory, by byte. A vector read or write of xyz also touches the four bytes after it, hence the padding.
// What the hot loops address by offset starts in the first page, where an offset needs no bounds check of its own.
const PAD: usize = 64;
export const POSITIONS: usize = 0;
export const SKINNED: usize = POSITIONS + BATCH * 12 + PAD;
export const DUAL_SHARES: usize = SKINNED + BATCH * 12 + PAD;
export const MORPH_STARTS: usize = DUAL_SHARES + BATCH * 4;
const LINEAR: usize = MORPH_STARTS + BATCH * 4 + PAD;
export const GROUPS: usize = LINEAR + BATCH * 12 + PAD;
export const MORPH_WEIGHTS: usize = GROUPS + ROOM * 4;
export const MORPH_NUMBERS: usize = MORPH_WEIGHTS + ROOM * 4;
export const MORPH_DELTAS: usize = MORPH_NUMBERS + ROOM * 4;
/** The mesh node's world matrix. */
export const NODE: usize = MORPH_DELTAS + ROOM * 12 + PAD;
export const MATRICES: usize = NODE + 64;
export const DUALS: usize = MATRICES + ROOM * 64;
const DUAL_BYTES: usize = 80;

// One lane, in all four.
@inline function lane0(v: v128): v128 { return f32x4.shuffle(v, v, 0, 0, 0, 0); }
@inline function lane1(v: v128): v128 { return f32x4.shuffle(v, v, 1, 1, 1, 1); }
@inline function lane2(v: v128): v128 { return f32x4.shuffle(v, v, 2, 2, 2, 2); }
@inline function lane3(v: v128): v128 { return f32x4.shuffle(v, v, 3, 3, 3, 3); }

@inline function addScaled(sum: v128, vector: v128, factor: v128): v128 {
  return f32x4.add(sum, f32x4.mul(vector, factor));
}

/** The three columns of a 3×3 matrix, times xyz. */
@inline function turn(a: v128, b: v128, c: v128, point: v128): v128 {
  return addScaled(addScaled(f32x4.mul(a, lane0(point)), b, lane1(point)), c, lane2(point));
}

/** The weighted sum of the first `count` of four vectors, over the first weight. The others are given as its multiples. */
@inline function weigh(count: usize, p: v128, q: v128, r: v128, s: v128, weights: v128): v128 {
  const two = addScaled(p, q, lane1(weights));
  if (count == 2) return two;
  const third = f32x4.mul(r, lane2(weights));
  return f32x4.add(two, count == 3 ? third : addScaled(third, s, lane3(weights)));
}

@inline function dot(a: v128, b: v128): v128 {
  const products = f32x4.mul(a, b);
  const pairs = f32x4.add(products, f32x4.shuffle(products, products, 1, 0, 3, 2));
  return f32x4.add(pairs, f32x4.shuffle(pairs, pairs, 2, 3, 4, 5));
}

/** (real × point + 2 dual) × conjugate(real) ÷ |real|², which is the rotation and the translation at once. */
@inline function applyDual(real: v128, dual: v128, point: v128): v128 {
  // real times i, j and k, by shuffles that are one instruction each. Their xyz are also i, j and k times its conjugate.
  const zwxy = f32x4.shuffle(real, real, 2, 3, 4, 5);
  const i = f32x4.mul(f32x4.shuffle(zwxy, zwxy, 1, 0, 3, 2), f32x4(1, 1, -1, -1));
  const j = f32x4.mul(zwxy, f32x4(-1, 1, 1, -1));
  const k = f32x4.mul(f32x4.shuffle(real, real, 1, 0, 3, 2), f32x4(1, -1, 1, -1));
  const left = f32x4.add(turn(i, j, k, point), f32x4.add(dual, dual));
  return f32x4.div(f32x4.sub(turn(i, j, k, left), f32x4.mul(real, lane3(left))), dot(real, real));
}

/** Leaves the next vertex alone. */
@inline function storePoint(at: usize, point: v128): void {
  v128.store64_lane(at, point, 0);
  v128.store32_lane(at, point, 2, 8);
}

@inline function slotOf(slots: usize, influence: usize): usize { return load<u32>(slots + (influence << 2)); }
@inline function matrixOf(slots: usize, influence: usize): usize { return MATRICES + (slotOf(slots, influence) << 6); }
@inline function dualOf(slots: usize, influence: usize): usize { return DUALS + slotOf(slots, influence) * DUAL_BYTES; }

/** Copies each matrix's translation into the idle fourth lanes of its other columns, so that three vectors hold it. */
export function packMatrices(slotCount: usize): void {
  for (let at = MATRICES, end = at + slotCount * 64; at < end; at += 64) {
    const translation = v128.load(at, 48);
    v128.store32_lane(at, translation, 0, 12);
    v128.store32_lane(at, translation, 1, 28);
    v128.store32_lane(at, translation, 2, 44);
  }
}

// The functions that skin a group take the addresses of its slots, of its first vertex and of its end. They hold the
// first `held` of its `count` influences in registers. That is a constant, so each use compiles to a loop of its own.
// Those loops test at their end, since V8 moves no work out of one that might not run.

@inline function followMatrix(matrix: usize, first: usize, end: usize): void {
  const a = v128.load(matrix), b = v128.load(matrix, 16), c = v128.load(matrix, 32), t = v128.load(matrix, 48);
  let at = first;
  do {
    const vertex = load<u32>(at);
    storePoint(SKINNED + vertex, f32x4.add(turn(a, b, c, v128.load(vertex, POSITIONS)), t));
    at += 4;
  } while (at < end);
}

@inline function blendLinear(held: usize, count: usize, slots: usize, first: usize, end: usize): void {
  const p = matrixOf(slots, 0), q = matrixOf(slots, 1);
  const r = held > 2 ? matrixOf(slots, 2) : p, s = held > 3 ? matrixOf(slots, 3) : p;
  const ap = v128.load(p), bp = v128.load(p, 16), cp = v128.load(p, 32);
  const aq = v128.load(q), bq = v128.load(q, 16), cq = v128.load(q, 32);
  const ar = v128.load(r), br = v128.load(r, 16), cr = v128.load(r, 32);
  const as = v128.load(s), bs = v128.load(s, 16), cs = v128.load(s, 32);
  let at = first;
  do {
    const vertex = load<u32>(at), weights = v128.load(at, 4), point = v128.load(vertex, POSITIONS);
    let a = weigh(held, ap, aq, ar, as, weights), b = weigh(held, bp, bq, br, bs, weights);
    let c = weigh(held, cp, cq, cr, cs, weights);
    for (let i = held; i < count; i++) {
      const matrix = matrixOf(slots, i), weight = v128.load32_splat(at + (i << 2), 4);
      a = addScaled(a, v128.load(matrix), weight);
      b = addScaled(b, v128.load(matrix, 16), weight);
      c = addScaled(c, v128.load(matrix, 32), weight);
    }
    // Two interleavings, each a single instruction, gather the fourth lanes.
    const t = f32x4.shuffle(f32x4.shuffle(a, c, 2, 6, 3, 7), lane3(b), 2, 6, 3, 7);
    storePoint(SKINNED + vertex, f32x4.mul(f32x4.add(turn(a, b, c, point), t), lane0(weights)));
    at += 4 + (count << 2);
  } while (at < end);
}

/** −1 where the quaternions at two addresses point apart, and otherwise 1. */
@inline function sideOf(a: usize, b: usize): v128 {
  let cosine = f64(f32x4.extract_lane(dot(v128.load(a), v128.load(b)), 0));
  // At half a turn, rounding picks the side, and so must be the reference's.
  if (abs(cosine) < 1e-5) {
    cosine = 0;
    for (let k: usize = 0; k < 16; k += 4) cosine += f64(load<f32>(a + k)) * f64(load<f32>(b + k));
  }
  return f32x4.splat(cosine < 0 ? -1 : 1);
}

@inline function blendDuals(held: usize, count: usize, slots: usize, first: usize, end: usize): void {
  const p = dualOf(slots, 0), q = dualOf(slots, 1);
  const r = held > 2 ? dualOf(slots, 2) : p, s = held > 3 ? dualOf(slots, 3) : p;
  const sideQ = sideOf(q, p), sideR = held > 2 ? sideOf(r, p) : sideQ, sideS = held > 3 ? sideOf(s, p) : sideQ;
  const realP = v128.load(p), dualP = v128.load(p, 16);
  const realQ = f32x4.mul(v128.load(q), sideQ), dualQ = f32x4.mul(v128.load(q, 16), sideQ);
  const realR = f32x4.mul(v128.load(r), sideR), dualR = f32x4.mul(v128.load(r, 16), sideR);
  const realS = f32x4.mul(v128.load(s), sideS), dualS = f32x4.mul(v128.load(s, 16), sideS);
  const ap = v128.load(p, 32), bp = v128.load(p, 48), cp = v128.load(p, 64);
  const aq = v128.load(q, 32), bq = v128.load(q, 48), cq = v128.load(q, 64);
  const ar = v128.load(r, 32), br = v128.load(r, 48), cr = v128.load(r, 64);
  const as = v128.load(s, 32), bs = v128.load(s, 48), cs = v128.load(s, 64);
  let at = first;
  do {
    const vertex = load<u32>(at), weights = v128.load(at, 4), point = v128.load(vertex, POSITIONS);
    let real = weigh(held, realP, realQ, realR, realS, weights), dual = weigh(held, dualP, dualQ, dualR, dualS, weights);
    let a = weigh(held, ap, aq, ar, as, weights), b = weigh(held, bp, bq, br, bs, weights);
    let c = weigh(held, cp, cq, cr, cs, weights);
    for (let i = held; i < count; i++) {
      const other = dualOf(slots, i), weight = v128.load32_splat(at + (i << 2), 4);
      const signed = f32x4.mul(weight, sideOf(other, p));
      real = addScaled(real, v128.load(other), signed);
      dual = addScaled(dual, v128.load(other, 16), signed);
      a = addScaled(a, v128.load(other, 32), weight);
      b = addScaled(b, v128.load(other, 48), weight);
      c = addScaled(c, v128.load(other, 64), weight);
    }
    // The quaternions need no first weight, since they are divided by their length.
    storePoint(SKINNED + vertex, applyDual(real, dual, f32x4.mul(turn(a, b, c, point), lane0(weights))));
    at += 4 + (count << 2);
  } while (at < end);
}

@inline function blend(byDuals: bool, held: usize, count: usize, slots: usize, first: usize, end: usize): void {
  if (byDuals) blendDuals(held, count, slots, first, end);
  else blendLinear(held, count, slots, first, end);
}

@inline function skinGroups(byDuals: bool, words: usize): void {
  for (let at = GROUPS; at < GROUPS + (words << 2); ) {
    const count = load<u32>(at), slots = at + 8, first = slots + (count << 2);
    at = GROUPS + (load<u32>(at, 4) << 2);
    // With one joint, both methods give its matrix.
    if (count < 2) followMatrix(count == 0 ? NODE : matrixOf(slots, 0), first, at);
    else if (count == 2) blend(byDuals, 2, 2, slots, first, at);
    else if (count == 3) blend(byDuals, 3, 3, slots, first, at);
    else if (count == 4) blend(byDuals, 4, 4, slots, first, at);
    else blend(byDuals, 4, count, slots, first, at);
  }
}

export function skinLinear(words: usize): void { skinGroups(false, words); }
export function skinDuals(words: usize): void { skinGroups(true, words); }

/** Each vertex blends from linear to dual quaternion by its entry in DUAL_SHARES. */
export function skinBlended(words: usize, count: usize): void {
  skinLinear(words);
  memory.copy(LINEAR, SKINNED, count * 12);
  skinDuals(words);
  for (let vertex: usize = 0, at: usize = 0; vertex < count; vertex++, at += 12) {
    const share = load<f32>(DUAL_SHARES + (vertex << 2));
    if (share == 1) continue;
    const linear = v128.load(LINEAR + at), towards = f32x4.sub(v128.load(at, SKINNED), linear);
    storePoint(SKINNED + at, share > 0 ? addScaled(linear, towards, f32x4.splat(share)) : linear);
  }
}

export function skinRigid(count: usize): void {
  const a = v128.load(NODE), b = v128.load(NODE, 16), c = v128.load(NODE, 32), t = v128.load(NODE, 48);
  let at: usize = 0;
  do {
    v128.store(at, f32x4.add(turn(a, b, c, v128.load(at, POSITIONS)), t), SKINNED);
    at += 12;
  } while (at < count * 12);
}

/** Adds the morphs to `count` POSITIONS from `first` on. MORPH_STARTS, MORPH_NUMBERS and MORPH_DELTAS start with it. */
export function morph(first: usize, count: usize): void {
  const skipped = load<u32>(MORPH_STARTS);
  for (let vertex: usize = 0, entry: usize = 0; vertex < count; vertex++) {
    const end = usize(load<u32>(MORPH_STARTS + 4 + (vertex << 2)) - skipped);
    if (entry == end) continue;
    const at = POSITIONS + (first + vertex) * 12;
    let point = v128.load(at);
    for (; entry < end; entry++) {
      const weight = load<f32>(MORPH_WEIGHTS + (load<u32>(MORPH_NUMBERS + (entry << 2)) << 2));
      if (weight != 0) point = addScaled(point, v128.load(MORPH_DELTAS + entry * 12), f32x4.splat(weight));
    }
    storePoint(at, point);
  }
}
