// Finds stored normals that disagree with their faces. Artists edit normals on purpose, as on toon faces and hair, so
// disagreement alone proves nothing. One turn or mirror that puts them all back does.
import { mat3 } from 'gl-matrix';
import { getOrInsert, groupBy, sumBy } from '../../groups.js';
import { faceNormal } from '../../math/triangle.js';
import { lengthOf, vector } from '../../math/vector.js';
import type { Primitive } from '../../rig/rig.js';
import { cached, type RigAnalysis } from '../analysis.js';
import { exposureOf } from './exposure.js';
import { insideOutShellsOf, LEAST_SEEN, materialOf, seenOf } from './inside-out.js';
import { facesOf, type Shell, shellsOf } from './shells.js';

export interface WrongNormals {
  readonly kind: 'turned' | 'reversed' | 'zero';
  readonly part: number;
  readonly shells: readonly Shell[];
  /** In mesh space: what puts the normals right. Null where they have no direction. */
  readonly correction: mat3 | null;
  /** The mean angle between the normals and their corrected selves, in radians. */
  readonly angle: number;
}

/** The mean cosine between normals and faces, from which they agree. Smooth normals on a coarse mesh give 0.85. */
const AGREE = 0.8;
/** A correction must raise that mean by this much, which a turn of about 35° does. */
const GAIN = 0.15;
/** Normals that spread over all three axes have a determinant near 1/27. Below this, any turn fits them. */
const SPREAD = 1e-3;
/** Newton's iteration for the nearest orthogonal matrix, which halves the error at worst. */
const POLAR_STEPS = 20;
export const REVERSE: mat3 = [-1, 0, 0, 0, -1, 0, 0, 0, -1];

interface Agreement {
  /** The mean, by area, of each face's normal times the transpose of its corners'. Its trace is the mean cosine. */
  readonly moments: mat3;
  /** The fraction of the area whose normals have no direction. */
  readonly zero: number;
}

const own = vector();
const unitSum = vector();

/** Over a shell's corners, each by its face's area: the nine moments, then the area with no direction, then all of it. */
function sumsOver({ indices, positions, normals }: Primitive, numbers: Uint32Array, { faces }: Shell): Float64Array {
  const sums = new Float64Array(11);
  for (const face of normals ? faces : []) {
    const area = lengthOf(faceNormal(positions, indices, numbers[face], own));
    unitSum[0] = unitSum[1] = unitSum[2] = 0;
    for (let corner = 0; normals && corner < 3; corner++) {
      const at = indices[numbers[face] * 3 + corner] * 3;
      const length = Math.sqrt(normals[at] ** 2 + normals[at + 1] ** 2 + normals[at + 2] ** 2);
      if (!(length > 0 && length < Infinity)) sums[9] += area;
      else for (let axis = 0; axis < 3; axis++) unitSum[axis] += normals[at + axis] / length;
    }
    for (let column = 0; column < 3; column++) {
      for (let row = 0; row < 3; row++) sums[column * 3 + row] += own[row] * unitSum[column];
    }
    sums[10] += 3 * area;
  }
  return sums;
}

const sumsOf = cached(() => new Map<Shell, Float64Array>());

function agreementOf(analysis: RigAnalysis, shells: readonly Shell[]): Agreement {
  const { geometry } = analysis.rig.parts[shells[0].part];
  const total = new Float64Array(11);
  for (const shell of shells) {
    const sums = getOrInsert(sumsOf(analysis), shell, () => sumsOver(geometry, facesOf(analysis).numbers, shell));
    for (let i = 0; i < total.length; i++) total[i] += sums[i];
  }
  const means = total.map((sum) => sum / (total[10] || 1));
  return { moments: means.subarray(0, 9), zero: means[9] };
}

const trace = (m: mat3): number => m[0] + m[4] + m[8];

/** The mean cosine between the shell's normals and its faces, as they wind. 0 where it has no normals. */
export const meanCosine = (analysis: RigAnalysis, shell: Shell): number =>
  trace(agreementOf(analysis, [shell]).moments);

export const wrongNormalsOf = cached((analysis): WrongNormals[] => {
  const { front, back } = exposureOf(analysis);
  const insideOut = new Set(insideOutShellsOf(analysis));
  const rightWayOut = shellsOf(analysis).filter((shell) => !insideOut.has(shell));
  return [...groupBy(rightWayOut, ({ part }) => part)].flatMap(([part, shells]): WrongNormals | [] => {
    const { doubleSided, extensions } = materialOf(analysis, part);
    if (!analysis.rig.parts[part].geometry.normals || 'KHR_materials_unlit' in extensions) return [];
    // Faces that are not drawn towards the outside, such as those of an outline, may have any normals.
    const lit = shells.filter((shell) => seenOf(front, shell) > (doubleSided ? -1 : 1) * seenOf(back, shell));
    if (lit.length === 0) return [];
    const { moments } = agreementOf(analysis, lit);
    const turn = provenTurn(moments);
    if (turn) {
      const angle = Math.acos(Math.max(-1, trace(moments) / cosineAfter(turn, moments)));
      return { kind: trace(turn) < -2.9 ? 'reversed' : 'turned', part, shells, correction: turn, angle };
    }
    const seen = lit
      .filter((shell) => seenOf(front, shell) + (doubleSided ? seenOf(back, shell) : 0) >= LEAST_SEEN)
      .map((shell) => ({ shell, ...agreementOf(analysis, [shell]) }));
    // The back of a hair card often has the normals of its front, so that both are lit alike.
    const reversed = seen.flatMap(({ shell, moments }) => (shell.wraps && trace(moments) < -AGREE ? shell : []));
    if (reversed.length > 0) return { kind: 'reversed', part, shells: reversed, correction: REVERSE, angle: Math.PI };
    const zero = seen.flatMap(({ shell, zero }) => (zero > 0.5 ? shell : []));
    return zero.length > 0 ? { kind: 'zero', part, shells: zero, correction: null, angle: 0 } : [];
  });
});

const cosineAfter = (turn: mat3, moments: mat3): number => sumBy([...Array(9).keys()], (i) => turn[i] * moments[i]);

/** The turn or mirror that best takes the normals to their faces', if it makes them agree and they did not. */
function provenTurn(moments: mat3): mat3 | null {
  if (!(Math.abs(mat3.determinant(moments)) > SPREAD)) return null;
  const turn = Array.from(moments) as mat3;
  const inverse = Array.from(moments) as mat3;
  for (let step = 0; step < POLAR_STEPS; step++) {
    mat3.invert(inverse, turn);
    mat3.multiplyScalar(turn, mat3.add(turn, turn, mat3.transpose(inverse, inverse)), 0.5);
  }
  const after = cosineAfter(turn, moments);
  return after >= AGREE && after - trace(moments) >= GAIN ? turn : null;
}
