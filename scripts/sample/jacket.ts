// An open jacket with short sleeves, worn over the tunic.
import { vec3 } from 'gl-matrix';
import { body } from './anatomy.js';
import { meshField, type Shape, select } from './meshing.js';
import { ARM, SHOULDER } from './skeleton.js';
import { along, type Field, folded, gradient, minus, type Point, smoothMin } from './space.js';
import { bodyWeights, type Weights } from './weights.js';

/** How far the cloth stands off the body, and how far its edges do. */
const [EASE, EDGE_GAP] = [0.015, 0.003];
const [HEM_Y, NECK_Y] = [0.855, 1.195];
/** Where a sleeve ends, from the shoulder along the arm. */
const SLEEVE = 0.15;

/** Negative where there is cloth. */
const pattern: Field = (point) => {
  const p = folded(point);
  const [x, y, z] = p;
  const pastSleeve = Math.min(vec3.dot(minus(p, SHOULDER), ARM) - SLEEVE, x - 0.2);
  // The opening widens up the front.
  const inOpening = Math.min(0.04 + 0.16 * (y - HEM_Y) - x, z);
  return Math.max(HEM_Y - y, y - NECK_Y, pastSleeve, inOpening);
};

/** The edges round off towards the tunic, so the cloth has no inside. */
export function jacket(): Shape {
  const solid: Field = (p) => -smoothMin(EASE - body(p), -pattern(p), 0.014);
  const whole = meshField(solid, 0.015, [0, 0.8, -0.18], [0.4, 1.26, 0.18]);
  const cloth = select(whole, (corners) => corners.some((corner) => body(corner) > EDGE_GAP));
  return { ...cloth, points: cloth.points.map((p) => along(p, gradient(body, p), Math.max(0, EDGE_GAP - body(p)))) };
}

/** Those of the body beneath. */
export const jacketWeights = (point: Point): Weights => bodyWeights(along(point, gradient(body, point), -body(point)));
