// Fits fewer influences to one vertex's motion.
import type { Point } from '../../math/bounds.js';
import type { Row } from '../repair.js';
import { type Choice, type Cost, choose } from './choose.js';
import type { Poses } from './poses.js';

/** Metres, over the clips' poses. */
interface Miss {
  readonly worst: number;
  readonly mean: number;
}

/** Each round after the first leans towards the poses that the one before fitted worst. */
const ROUNDS = 3;
/** As a share of the influences' mean square offset: the pull towards the authored weights, where motion is no guide. */
const PULL = 1e-5;

/**
 * `row` is heaviest first and sums to 1; its zeros are joints that may be brought in. The result has at most `most`
 * influences, and in the poses it is never worse, at worst or on average, than keeping the heaviest.
 */
export function fitVertex(poses: Poses, place: Point, row: Row, most: number): Row {
  const offsets = offsetsOf(poses, place, row);
  const heaviest = [...row.keys()].slice(0, most).filter((at) => row[at].weight > 0);
  const sum = heaviest.reduce((total, at) => total + row[at].weight, 0);
  let best: Choice = { kept: heaviest, weights: heaviest.map((at) => row[at].weight / sum), cost: Infinity };
  const misses = new Float64Array(poses.palettes.length);
  const plain = measure(poses, offsets, best, misses);
  let [least, start] = [plain.worst + plain.mean, best.kept];
  const shares = poses.shares.slice();
  for (let round = 0; round < ROUNDS && least > 0; round++) {
    const choice = choose(costOf(offsets, shares, row), most, start);
    const { worst, mean } = measure(poses, offsets, choice, misses);
    if (worst <= plain.worst && mean <= plain.mean && worst + mean < least) [best, least] = [choice, worst + mean];
    if (!(mean > 0)) break;
    start = choice.kept;
    for (let pose = 0; pose < poses.played; pose++) shares[pose] *= (1 + misses[pose] / mean) / 2;
  }
  return best.kept
    .map((at, i) => ({ slot: row[at].slot, weight: best.weights[i] }))
    .sort((a, b) => b.weight - a.weight);
}

/** By influence, xyz a pose: from where the vertex should be to where that joint alone would take it. */
function offsetsOf({ palettes }: Poses, [x, y, z]: Point, row: Row): Float64Array[] {
  const authored = new Float64Array(palettes.length * 3);
  const offsets = row.map(({ slot, weight }) => {
    const places = new Float64Array(authored.length);
    for (let pose = 0, i = 0; pose < palettes.length; pose++) {
      const m = palettes[pose];
      for (let at = slot * 16; at < slot * 16 + 3; at++, i++) {
        places[i] = m[at] * x + m[at + 4] * y + m[at + 8] * z + m[at + 12];
        authored[i] += weight * places[i];
      }
    }
    return places;
  });
  for (const places of offsets) for (let i = 0; i < places.length; i++) places[i] -= authored[i];
  return offsets;
}

function costOf(offsets: readonly Float64Array[], shares: Float64Array, row: Row): Cost {
  const size = row.length;
  const products = new Float64Array(size * size);
  let trace = 0;
  for (let i = 0; i < size; i++) {
    for (let j = i; j < size; j++) {
      const [a, b] = [offsets[i], offsets[j]];
      let sum = 0;
      for (let pose = 0, at = 0; pose < shares.length; pose++, at += 3) {
        sum += shares[pose] * (a[at] * b[at] + a[at + 1] * b[at + 1] + a[at + 2] * b[at + 2]);
      }
      products[i * size + j] = products[j * size + i] = sum;
    }
    trace += products[i * size + i];
  }
  // The squared distance from the authored weights, written so that it holds for any weights that sum to 1.
  const length = row.reduce((sum, { weight }) => sum + weight ** 2, 0);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < size; j++) {
      products[i * size + j] += ((PULL * trace) / size) * (Number(i === j) - row[i].weight - row[j].weight + length);
    }
  }
  return { size, products };
}

/** Also writes each played pose's miss. */
function measure({ played }: Poses, offsets: readonly Float64Array[], choice: Choice, misses: Float64Array): Miss {
  const { kept, weights } = choice;
  let [worst, sum] = [0, 0];
  for (let pose = 0, at = 0; pose < played; pose++, at += 3) {
    let [x, y, z] = [0, 0, 0];
    for (let i = 0; i < kept.length; i++) {
      const offset = offsets[kept[i]];
      x += weights[i] * offset[at];
      y += weights[i] * offset[at + 1];
      z += weights[i] * offset[at + 2];
    }
    misses[pose] = Math.sqrt(x * x + y * y + z * z);
    worst = Math.max(worst, misses[pose]);
    sum += misses[pose];
  }
  return { worst, mean: sum / played };
}
