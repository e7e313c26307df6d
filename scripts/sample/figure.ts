// The figure as plain data: meshes with weights by joint name, and clips. Flaws are planted here before writing.
import { vec3 } from 'gl-matrix';
import { meanPoint } from '../../shared/math/space.js';
import { body, CUFF, hair, skull } from './anatomy.js';
import { type BakedClip, bakeClips } from './clips.js';
import { face } from './face.js';
import { jacket, jacketWeights } from './jacket.js';
import type { MaterialName } from './materials.js';
import { meshField, type Shape, select } from './meshing.js';
import { BELT_Y, BOOT_Y, COLLAR_Y, cape, sword, trims } from './outfit.js';
import { ARM, SHOULDER } from './skeleton.js';
import { folded, minus, type Point, ramp } from './space.js';
import { bodyWeights, capeWeights, type Weights } from './weights.js';

export interface Surface extends Shape {
  readonly material: MaterialName;
  /** Null on a rigid mesh. */
  readonly weights: Weights[] | null;
  /** Linear RGB that multiplies the material's colour. */
  readonly tints?: Point[];
  /** The whole surface under each morph, by name. */
  readonly morphs?: Readonly<Record<string, Shape>>;
}

export interface Figure {
  readonly meshes: Record<'Body' | 'Face' | 'Jacket' | 'Cape' | 'Sword', Surface[]>;
  readonly clips: BakedClip[];
}

export function weighted(material: MaterialName, shape: Shape, weigh: (p: Point) => Weights = bodyWeights): Surface {
  return { ...shape, material, weights: shape.points.map(weigh) };
}

function materialAt(point: Point): MaterialName {
  const [x, y] = folded(point);
  if (x > 0.25) return vec3.dot(minus(folded(point), SHOULDER), ARM) > CUFF ? 'Skin' : 'Tunic';
  if (y > COLLAR_Y) return 'Skin';
  return y > BELT_Y ? 'Tunic' : y > BOOT_Y ? 'Trousers' : 'Leather';
}

function blush(point: Point): Point {
  const amount = ramp(vec3.distance(folded(point), [0.118, 1.37, 0.155]), 0.055, 0.005);
  return [1, 1 - 0.36 * amount, 1 - 0.26 * amount];
}

export function buildFigure(): Figure {
  const whole = meshField(body, 0.018, [0, -0.04, -0.24], [0.68, 1.7, 0.28]);
  const regions = (['Skin', 'Tunic', 'Trousers', 'Leather'] as const).map((material): Surface => {
    const shape = select(whole, (corners) => materialAt(meanPoint(corners)) === material);
    return { ...weighted(material, shape), tints: material === 'Skin' ? shape.points.map(blush) : undefined };
  });
  const onHead = (): Weights => ({ Head: 1 });
  const locks = select(meshField(hair, 0.015, [0, 1.22, -0.3], [0.28, 1.78, 0.28]), (corners) =>
    corners.some((corner) => skull(corner) > -0.004),
  );
  const [blinking, smiling] = [face({ Blink: 1, Smile: 0 }), face({ Blink: 0, Smile: 1 })];
  return {
    meshes: {
      Body: [...regions, weighted('Hair', locks, onHead), ...trims().map(([name, shape]) => weighted(name, shape))],
      Face: face({ Blink: 0, Smile: 0 }).map(([material, shape], at) => ({
        ...weighted(material, shape, onHead),
        morphs: { Blink: blinking[at][1], Smile: smiling[at][1] },
      })),
      Jacket: [weighted('Jacket', jacket(), jacketWeights)],
      Cape: [weighted('Cape', cape(), capeWeights)],
      Sword: sword().map(([material, shape]) => ({ ...shape, material, weights: null })),
    },
    clips: bakeClips(),
  };
}
