// Solves one of a VRM's node constraints. It runs every frame, in scratch arrays of its own.
import { mat4, quat, vec3 } from 'gl-matrix';
import type { Constraint } from '../asset/vrm/constraints.js';
import { IDENTITY_MATRIX, NO_TRANSFORM, ROTATION, TRANSFORM_SIZE, TRANSLATION } from '../math/transform.js';
import type { Nodes } from '../rig/rig.js';

const [rest, sourceRest, turn, undo] = Array.from({ length: 4 }, () => new Float64Array(4));
const [point, origin] = [new Float64Array(3), new Float64Array(3)];
const matrix = new Float64Array(16);
const NO_TURN: quat = [...NO_TRANSFORM.rotation];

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
  const { kind, node, source, axis, weight } = constraint;
  readRotation(nodes.restLocals, node, rest);
  quat.conjugate(undo, rest);
  // Each kind leaves in `turn` the rotation from rest, in the node's own axes.
  if (kind === 'aim') {
    readTranslation(locals, source, point);
    vec3.transformMat4(point, point, readWorld(worlds, nodes.parents[source]));
    if (mat4.invert(matrix, readWorld(worlds, nodes.parents[node]))) {
      vec3.sub(point, vec3.transformMat4(point, point, matrix), readTranslation(locals, node, origin));
      swingTowards(axis, vec3.transformQuat(point, point, undo));
    } else quat.identity(turn);
  } else {
    readRotation(locals, source, turn);
    quat.conjugate(sourceRest, readRotation(nodes.restLocals, source, sourceRest));
    if (kind === 'rotation') quat.multiply(turn, sourceRest, turn);
    else {
      quat.multiply(turn, undo, quat.multiply(turn, quat.multiply(turn, turn, sourceRest), rest));
      // The twist is the part of the quaternion that lies along the axis.
      vec3.scale(turn, axis, vec3.dot(turn, axis));
      normalise(turn);
    }
  }
  quat.multiply(turn, rest, quat.slerp(turn, NO_TURN, turn, weight));
  locals.set(turn, node * TRANSFORM_SIZE + ROTATION);
}

/** Sets `turn` to the least rotation. gl-matrix's own takes anything under 0.08° for none, which shows as a step. */
function swingTowards(axis: Constraint['axis'], direction: vec3): void {
  vec3.cross(turn, axis, direction);
  turn[3] = vec3.length(direction) + vec3.dot(axis, direction);
  // Straight behind, any half turn will do.
  if (turn[3] === 0 && vec3.length(direction) > 0) quat.set(turn, axis[1], axis[2], axis[0], 0);
  normalise(turn);
}

/** A zero or broken quaternion counts as no rotation. */
function normalise(rotation: quat): quat {
  const length = quat.length(rotation);
  return length > 0 && length < Infinity ? quat.scale(rotation, rotation, 1 / length) : quat.identity(rotation);
}

function readRotation(transforms: Float64Array, node: number, out: quat): quat {
  for (let i = 0; i < 4; i++) out[i] = transforms[node * TRANSFORM_SIZE + ROTATION + i];
  return normalise(out);
}

function readTranslation(transforms: Float64Array, node: number, out: vec3): vec3 {
  for (let i = 0; i < 3; i++) out[i] = transforms[node * TRANSFORM_SIZE + TRANSLATION + i];
  return out;
}

function readWorld(worlds: Float64Array, node: number): mat4 {
  for (let i = 0; i < 16; i++) matrix[i] = node < 0 ? IDENTITY_MATRIX[i] : worlds[node * 16 + i];
  return matrix;
}
