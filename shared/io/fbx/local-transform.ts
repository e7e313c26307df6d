// FBX places a node in its parent by
//   T × Roffset × Rpivot × Rpre × R × Rpost⁻¹ × Rpivot⁻¹ × Soffset × Spivot × S × Spivot⁻¹,
// which always comes to one translation, one rotation and one scale.
import { eulerToQuat } from '@babylonjs/loaders/FBX/interpreter/animationCurve.js';
import { mat4, quat, vec3 } from 'gl-matrix';
import { identityMatrix } from '../../math/transform.js';
import type { FbxObject, Vector } from './document.js';
import { type Animated, fixed, type Signal } from './take.js';

export type TrsSignals = Readonly<Record<'translation' | 'rotation' | 'scale', Signal>>;

/** A signal computed from others. */
export function derive(inputs: readonly Signal[], at: Signal['at']): Signal {
  return { keyed: inputs.some(({ keyed }) => keyed), timings: inputs.flatMap(({ timings }) => timings), at };
}

/** The properties that `localTransform` reads from a take. */
export const TRANSFORM_PROPERTIES: readonly string[] = [
  'Lcl Translation',
  'Lcl Rotation',
  'Lcl Scaling',
  'PreRotation',
  'PostRotation',
  'RotationOffset',
  'RotationPivot',
  'ScalingOffset',
  'ScalingPivot',
];

const XYZ = 0;
const ZERO = fixed([0, 0, 0]);

export function localScale(model: FbxObject, take: Animated | undefined): Signal {
  const rest = model.properties.vector('Lcl Scaling', 1);
  return take?.property(model, 'Lcl Scaling', rest) ?? fixed(rest);
}

/** What turns a model's Euler angles into its rotation. `order` is a place in EULER_ORDERS. */
export function rotationSpace(
  model: FbxObject,
  take: Animated | undefined,
): { order: number; pre: Signal; post: Signal; read(name: string): Signal } {
  const { properties } = model;
  // Without an active rotation space, the order and the pre- and post-rotation do not apply.
  const active = properties.number('RotationActive', 1) && !properties.number('RotationSpaceForLimitOnly', 0);
  const order = active ? properties.number('RotationOrder', XYZ) : XYZ;
  const read = (name: string): Signal =>
    take?.property(model, name, properties.vector(name), order) ?? fixed(properties.vector(name));
  const [pre, post] = active ? [read('PreRotation'), read('PostRotation')] : [ZERO, ZERO];
  return { order, pre, post, read };
}

/** Without a take, the rest pose. */
export function localTransform(model: FbxObject, take: Animated | undefined): TrsSignals {
  const { order, pre, post, read } = rotationSpace(model, take);
  const [position, euler, scale] = [read('Lcl Translation'), read('Lcl Rotation'), localScale(model, take)];
  const pivots = ['RotationOffset', 'RotationPivot', 'ScalingOffset', 'ScalingPivot'].map(read);

  const [turnsBefore, turnsAfter] = [pre, post].map(isUsed);
  const rotation = derive([pre, euler, post], (seconds) => {
    const q = eulerToQuat(euler.at(seconds) as Vector, order);
    if (turnsBefore) quat.multiply(q, eulerToQuat(pre.at(seconds) as Vector, XYZ), q);
    if (turnsAfter) quat.multiply(q, q, quat.conjugate([0, 0, 0, 1], eulerToQuat(post.at(seconds) as Vector, XYZ)));
    return q;
  });
  if (!pivots.some(isUsed)) return { translation: position, rotation, scale };

  const translation = derive([position, rotation, scale, ...pivots], (seconds) => {
    const [rotationOffset, rotationPivot, scalingOffset, scalingPivot] = pivots.map((pivot) => pivot.at(seconds));
    const arm = scale.at(seconds).map((s, i) => scalingOffset[i] + scalingPivot[i] * (1 - s) - rotationPivot[i]);
    vec3.transformQuat(arm, arm, rotation.at(seconds));
    return position.at(seconds).map((t, i) => t + rotationOffset[i] + rotationPivot[i] + arm[i]);
  });
  return { translation, rotation, scale };
}

const isUsed = (signal: Signal): boolean => signal.keyed || signal.at(0).some((x) => x !== 0);

/** Moves the node's own geometry, and not its children. */
export function geometricMatrix({ properties }: FbxObject): Float64Array {
  const matrix = identityMatrix();
  mat4.fromRotationTranslationScale(
    matrix,
    eulerToQuat(properties.vector('GeometricRotation'), XYZ),
    properties.vector('GeometricTranslation'),
    properties.vector('GeometricScaling', 1),
  );
  return matrix;
}
