// Looks for stretched edges, four at a time, in AssemblyScript. After an edit, run `npm run kernel`.
// Memory starts with the posed xyz. A block of four edges is the addresses of their eight ends, then their four squared
// lengths at rest.

const BLOCK: usize = 48;

/** The squares of an edge's x, y and z. */
@inline function squares(at: usize): v128 {
  const ends = load<u64>(at);
  const along = f32x4.sub(v128.load(usize(ends)), v128.load(usize(ends >> 32)));
  return f32x4.mul(along, along);
}

/** Whether any edge in the blocks from address `from` up to `to` has over `squaredLimit` times its squared length. */
export function anyLonger(from: usize, to: usize, squaredLimit: f32): bool {
  const limit = f32x4.splat(squaredLimit);
  let longer = i32x4.splat(0);
  for (let at = from; at < to; at += BLOCK) {
    const a = squares(at), b = squares(at + 8), c = squares(at + 16), d = squares(at + 24);
    // Transposed, so that each lane sums one edge.
    const frontAc = f32x4.shuffle(a, c, 0, 4, 1, 5), frontBd = f32x4.shuffle(b, d, 0, 4, 1, 5);
    const x = f32x4.shuffle(frontAc, frontBd, 0, 4, 1, 5);
    const y = f32x4.shuffle(frontAc, frontBd, 2, 6, 3, 7);
    const z = f32x4.shuffle(f32x4.shuffle(a, c, 2, 6, 3, 7), f32x4.shuffle(b, d, 2, 6, 3, 7), 0, 4, 1, 5);
    longer = v128.or(longer, f32x4.gt(f32x4.add(f32x4.add(x, y), z), f32x4.mul(v128.load(at, 32), limit)));
  }
  return v128.any_true(longer);
}
