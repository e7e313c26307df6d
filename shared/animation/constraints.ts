// Solves one of a VRM's node constraints. It runs every frame, in scratch arrays of its own. No function here takes or
// returns a computed number, which V8 would allocate, as it does in gl-matrix's.
import type { Constraint } from '../asset/vrm/constraints.js';
import { IDENTITY_MATRIX, ROTATION, TRANSFORM_SIZE, TRANSLATION } from '../math/transform.js';
import { cross, multiplyTurns, vector } from '../math/vector.js';
import type { Nodes } from '../rig/rig.js';

const [rest, sourceRest, turn, undo, direction] = Array.from({ length: 5 }, () => new Float64Array(4));
const [axis, from, to, cofactors] = Array.from({ length: 4 }, vector);
const columns = Array.from({ length: 3 }, vector);

/**
 * Replaces the node's rotation in `locals`, whatever that was. An aim needs the world matrices of the node's parent and
 * of the source's.
 */
export function solveConstraint(
  nodes: Nodes,
  constraint: Constraint,
  locals: Float64Array,
  worlds: Float64Array,
): void {
  const { kind, node, source } = constraint;
  for (let i = 0; i < 3; i++) axis[i] = constraint.axis[i];
  conjugate(readRotation(nodes.restLocals, node, rest), undo);
  // Each kind leaves in `turn` the rotation from rest, in the node's own axes.
  if (kind === 'aim') {
    readPlace(nodes, source, locals, worlds, to);
    readPlace(nodes, node, locals, worlds, from);
    multiplyTurns(multiplyTurns(undo, findDirection(), direction), rest, direction);
    swingTowards();
  } else {
    readRotation(locals, source, turn);
    conjugate(readRotation(nodes.restLocals, source, sourceRest), sourceRest);
    if (kind === 'rotation') multiplyTurns(sourceRest, turn, turn);
    else {
      multiplyTurns(undo, multiplyTurns(multiplyTurns(turn, sourceRest, turn), rest, turn), turn);
      // The twist is the part of the quaternion that lies along the axis.
      const along = turn[0] * axis[0] + turn[1] * axis[1] + turn[2] * axis[2];
      for (let i = 0; i < 3; i++) turn[i] = axis[i] * along;
    }
  }
  weigh(normalise(turn), constraint);
  locals.set(multiplyTurns(rest, turn, turn), node * TRANSFORM_SIZE + ROTATION);
}

/** Writes the node's place in world space, and leaves its parent's 3×3 matrix in `columns`. */
function readPlace(
  { parents }: Nodes,
  node: number,
  locals: Float64Array,
  worlds: Float64Array,
  out: Float64Array,
): void {
  const matrices = parents[node] < 0 ? IDENTITY_MATRIX : worlds;
  const at = Math.max(0, parents[node]) * 16;
  for (let row = 0; row < 3; row++) {
    out[row] = matrices[at + 12 + row];
    for (let i = 0; i < 3; i++) {
      columns[i][row] = matrices[at + i * 4 + row];
      out[row] += columns[i][row] * locals[node * TRANSFORM_SIZE + TRANSLATION + i];
    }
  }
}

/** From `from` to `to` in the space of `columns`, by Cramer's rule, as a quaternion. Not finite where they are singular. */
function findDirection(): Float64Array {
  for (let i = 0; i < 3; i++) {
    cross(columns[(i + 1) % 3], columns[(i + 2) % 3], cofactors);
    let along = 0;
    let determinant = 0;
    for (let row = 0; row < 3; row++) {
      along += cofactors[row] * (to[row] - from[row]);
      determinant += cofactors[row] * columns[i][row];
    }
    direction[i] = along / determinant;
  }
  direction[3] = 0;
  return direction;
}

/** Sets `turn` to the least rotation from `axis` to `direction`, not yet of unit length. */
function swingTowards(): void {
  const length = Math.sqrt(direction[0] ** 2 + direction[1] ** 2 + direction[2] ** 2);
  cross(axis, direction, turn);
  turn[3] = length + (axis[0] * direction[0] + axis[1] * direction[1] + axis[2] * direction[2]);
  // Straight behind, any half turn will do.
  if (turn[3] === 0 && length > 0) for (let i = 0; i < 3; i++) turn[i] = axis[(i + 1) % 3];
}

/** Keeps the constraint's share of a rotation's angle, on the shorter arc. */
function weigh(rotation: Float64Array, { weight }: Constraint): void {
  const sine = Math.sqrt(rotation[0] ** 2 + rotation[1] ** 2 + rotation[2] ** 2);
  const half = weight * Math.atan2(sine, Math.abs(rotation[3]));
  const scale = ((rotation[3] < 0 ? -1 : 1) * Math.sin(half)) / (sine || 1);
  for (let i = 0; i < 3; i++) rotation[i] *= scale;
  rotation[3] = Math.cos(half);
}

function conjugate(rotation: Float64Array, out: Float64Array): void {
  for (let i = 0; i < 4; i++) out[i] = i < 3 ? -rotation[i] : rotation[i];
}

/** A zero or broken quaternion counts as no rotation. */
function normalise(rotation: Float64Array): Float64Array {
  const length = Math.sqrt(rotation[0] ** 2 + rotation[1] ** 2 + rotation[2] ** 2 + rotation[3] ** 2);
  for (let i = 0; i < 4; i++) rotation[i] = length > 0 && length < Infinity ? rotation[i] / length : Number(i === 3);
  return rotation;
}

function readRotation(transforms: Float64Array, node: number, out: Float64Array): Float64Array {
  for (let i = 0; i < 4; i++) out[i] = transforms[node * TRANSFORM_SIZE + ROTATION + i];
  return normalise(out);
}
