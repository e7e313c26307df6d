// Orders triangles so that each half of the list, each half of those, and so on, lies together in space.

/** So many centres of a run's triangles tell along which axis to split it. */
const AXIS_SAMPLES = 16;

/** Triangle numbers. `starts` bounds the smallest runs, whose count is a power of two. */
export function splitAtMedians(
  positions: Float64Array,
  triangles: ArrayLike<number>,
  starts: Uint32Array,
): Uint32Array {
  const order = new Uint32Array(triangles.length / 3);
  const centres = new Float32Array(triangles.length);
  for (let triangle = 0; triangle < order.length; triangle++) {
    order[triangle] = triangle;
    for (let at = triangle * 3; at < triangle * 3 + 3; at++) {
      for (let axis = 0; axis < 3; axis++) centres[triangle * 3 + axis] += positions[triangles[at] * 3 + axis];
    }
  }
  for (let span = starts.length - 1; span > 1; span >>= 1) {
    for (let run = 0; run + span < starts.length; run += span) {
      const axis = widestAxis(order, centres, starts[run], starts[run + span]);
      partition(order, centres, axis, starts[run], starts[run + span] - 1, starts[run + (span >> 1)]);
    }
  }
  return order;
}

function widestAxis(order: Uint32Array, centres: Float32Array, from: number, to: number): number {
  const step = Math.ceil((to - from) / AXIS_SAMPLES);
  let widest = 0;
  for (let axis = 0, most = 0; axis < 3; axis++) {
    let min = Infinity;
    let max = -Infinity;
    for (let at = from; at < to; at += step) {
      min = Math.min(min, centres[order[at] * 3 + axis]);
      max = Math.max(max, centres[order[at] * 3 + axis]);
    }
    if (!(max - min > most)) continue;
    most = max - min;
    widest = axis;
  }
  return widest;
}

/** Quickselect: afterwards no centre before `nth` is greater along the axis than one after it. */
function partition(
  order: Uint32Array,
  centres: Float32Array,
  axis: number,
  first: number,
  last: number,
  nth: number,
): void {
  for (let low = first, high = last; low < high; ) {
    const pivot = centres[order[nth] * 3 + axis];
    let i = low;
    let j = high;
    while (i <= j) {
      while (centres[order[i] * 3 + axis] < pivot) i++;
      while (centres[order[j] * 3 + axis] > pivot) j--;
      if (i > j) break;
      const held = order[i];
      order[i++] = order[j];
      order[j--] = held;
    }
    if (j < nth) low = i;
    if (nth < i) high = j;
  }
}
