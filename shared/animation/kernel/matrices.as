// World matrices and palettes, in AssemblyScript and in doubles. After an edit, run `npm run kernel`.
// Arguments are byte addresses, which matrices.ts lays out. Matrices are affine, whatever their last row holds.

// In bytes, as in math/transform.ts.
const ROTATION: usize = 3 * 8;
const SCALE: usize = 7 * 8;
const SHEAR: usize = 10 * 8;
const TRANSFORM: usize = 13 * 8;
const MATRIX: usize = 16 * 8;

@inline function add(a: v128, b: v128): v128 { return f64x2.add(a, b); }
@inline function sub(a: v128, b: v128): v128 { return f64x2.sub(a, b); }
@inline function mul(a: v128, b: v128): v128 { return f64x2.mul(a, b); }
// One lane, in both. As the second factor of a product, that costs nothing.
@inline function low(v: v128): v128 { return f64x2.shuffle(v, v, 0, 0); }
@inline function high(v: v128): v128 { return f64x2.shuffle(v, v, 1, 1); }
@inline function swapHalves(v: v128): v128 { return f32x4.shuffle(v, v, 2, 3, 4, 5); }

/** Two rows of a matrix's first three columns, times xyz, which are each in both lanes. */
@inline function turn(a: v128, b: v128, c: v128, x: v128, y: v128, z: v128): v128 {
  return add(add(mul(a, x), mul(b, y)), mul(c, z));
}

/** 0 for zero. A unit quaternion is off only by rounding, and then a short series is exact and quicker than dividing. */
@inline function twoOver(lengthSquared: v128): v128 {
  const two = f64x2.splat(2), off = sub(lengthSquared, f64x2.splat(1));
  if (abs(f64x2.extract_lane(off, 0)) < 1e-6) return add(two, mul(add(off, off), sub(lengthSquared, two)));
  return v128.and(f64x2.div(two, lengthSquared), f64x2.gt(lengthSquared, f64x2.splat(0)));
}

@inline function storeDoubles(at: usize, xy: v128, z: v128, w: f64): void {
  v128.store(at, xy);
  v128.store(at + 16, f64x2.replace_lane(z, 1, w));
}

/**
 * For the nodes listed from `first` up to `end`: the parent's world matrix × `composeMatrix` of the local transform.
 * The identity lies before `worlds`, where a parent of −1 finds it.
 */
export function compose(first: usize, end: usize, parents: usize, locals: usize, worlds: usize): void {
  for (let at = first; at < end; at += 4) {
    const node = load<u32>(at);
    const local = locals + node * TRANSFORM;
    const x = v128.load64_splat(local + ROTATION), y = v128.load64_splat(local + ROTATION + 8);
    const z = v128.load64_splat(local + ROTATION + 16), w = v128.load64_splat(local + ROTATION + 24);
    const xx = mul(x, x), yy = mul(y, y), zz = mul(z, z), xy = mul(x, y), xz = mul(x, z), yz = mul(y, z);
    const xw = mul(x, w), yw = mul(y, w), zw = mul(z, w);
    const k = twoOver(add(add(xx, yy), add(zz, mul(w, w))));
    const sx = v128.load64_splat(local + SCALE), sy = v128.load64_splat(local + SCALE + 8);
    const sz = v128.load64_splat(local + SCALE + 16);
    const ka = mul(k, sx), kb = mul(k, sy), kc = mul(k, sz);
    // The local matrix has the columns a, b, c and t.
    const ax = sub(sx, mul(ka, add(yy, zz))), ay = mul(ka, add(xy, zw)), az = mul(ka, sub(xz, yw));
    let bx = mul(kb, sub(xy, zw)), by = sub(sy, mul(kb, add(xx, zz))), bz = mul(kb, add(yz, xw));
    let cx = mul(kc, add(xz, yw)), cy = mul(kc, sub(yz, xw)), cz = sub(sz, mul(kc, add(xx, yy)));
    const t = v128.load(local), tz = v128.load64_splat(local + 16);
    const shear = local + SHEAR;
    // Any bit but a sign.
    if ((load<u64>(shear) | load<u64>(shear + 8) | load<u64>(shear + 16)) << 1) {
      const ab = v128.load64_splat(shear), ac = v128.load64_splat(shear + 8), bc = v128.load64_splat(shear + 16);
      cx = add(cx, add(mul(ax, ac), mul(bx, bc)));
      cy = add(cy, add(mul(ay, ac), mul(by, bc)));
      cz = add(cz, add(mul(az, ac), mul(bz, bc)));
      bx = add(bx, mul(ax, ab));
      by = add(by, mul(ay, ab));
      bz = add(bz, mul(az, ab));
    }

    const parent = worlds + load<i32>(parents + (node << 2)) * MATRIX, to = worlds + node * MATRIX;
    const p = v128.load(parent), q = v128.load(parent + 32), r = v128.load(parent + 64);
    const pz = v128.load(parent + 16), qz = v128.load(parent + 48), rz = v128.load(parent + 80);
    const origin = add(turn(p, q, r, low(t), high(t), tz), v128.load(parent + 96));
    const originZ = add(turn(pz, qz, rz, low(t), high(t), tz), v128.load(parent + 112));
    storeDoubles(to, turn(p, q, r, ax, ay, az), turn(pz, qz, rz, ax, ay, az), 0);
    storeDoubles(to + 32, turn(p, q, r, bx, by, bz), turn(pz, qz, rz, bx, by, bz), 0);
    storeDoubles(to + 64, turn(p, q, r, cx, cy, cz), turn(pz, qz, rz, cx, cy, cz), 0);
    storeDoubles(to + 96, origin, originZ, 1);
  }
}

/** Multiplies the float32 column at that address by the matrix at `world`, whose first three columns are given. */
@inline function premultiplyColumn(
  at: usize, isLast: bool, world: usize, a: v128, b: v128, c: v128, az: v128, bz: v128, cz: v128,
): void {
  const column = v128.load(at);
  const front = f64x2.promote_low_f32x4(column), back = f64x2.promote_low_f32x4(swapHalves(column));
  let xy = turn(a, b, c, low(front), high(front), low(back)), z = turn(az, bz, cz, low(front), high(front), low(back));
  if (isLast) {
    xy = add(xy, v128.load(world + 96));
    z = add(z, v128.load(world + 112));
  }
  const xyz = v128.or(f32x4.demote_f64x2_zero(xy), swapHalves(f32x4.demote_f64x2_zero(z)));
  v128.store(at, f32x4.replace_lane(xyz, 3, isLast ? 1 : 0));
}

/** Multiplies each float32 matrix from `matrices` on by the world matrix of its joint, in place. */
export function premultiply(joints: usize, end: usize, worlds: usize, matrices: usize): void {
  for (let joint = joints, at = matrices; joint < end; joint += 4, at += 64) {
    const world = worlds + load<u32>(joint) * MATRIX;
    const a = v128.load(world), b = v128.load(world + 32), c = v128.load(world + 64);
    const az = v128.load(world + 16), bz = v128.load(world + 48), cz = v128.load(world + 80);
    premultiplyColumn(at, false, world, a, b, c, az, bz, cz);
    premultiplyColumn(at + 16, false, world, a, b, c, az, bz, cz);
    premultiplyColumn(at + 32, false, world, a, b, c, az, bz, cz);
    premultiplyColumn(at + 48, true, world, a, b, c, az, bz, cz);
  }
}
