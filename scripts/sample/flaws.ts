// Typical faults, planted in the figure for the checks to find.
import { vec3 } from 'gl-matrix';
import { meanPoint } from '../../shared/math/space.js';
import { type Figure, type Surface, weighted } from './figure.js';
import { join, select } from './meshing.js';
import { ARM, ARM_TOP, KNEE, onHand, SHOULDER } from './skeleton.js';
import { along, mirrored, type Point, product, turn, X, Y } from './space.js';
import { bodyWeights, strongestFour, type Weights } from './weights.js';

export function plantFlaws(figure: Figure): Figure {
  const flawed = structuredClone(figure);
  const surfaces = flawed.meshes.Body;
  const repaint = (centre: Point, radius: number, paint: (weights: Weights) => Weights): void => {
    for (const { points, weights } of surfaces) {
      for (const [vertex, point] of points.entries()) {
        if (weights && vec3.distance(point, centre) < radius) weights[vertex] = paint(weights[vertex]);
      }
    }
  };
  // Stray weights: the left fingertips partly follow the right foot.
  repaint(onHand(0.175, -0.016, 0), 0.03, () => ({ 'Fingers2.L': 0.75, 'Foot.R': 0.25 }));
  // An unweighted patch, on the right sleeve.
  repaint(mirrored(along(along(SHOULDER, ARM, 0.27), ARM_TOP, 0.048)), 0.032, () => ({}));
  const trousers = surfaces.findIndex((surface) => surface.material === 'Trousers');
  surfaces[trousers] = splitAtLeftKnee(surfaces[trousers]);
  // A poke-through: the jacket's sleeves keep part of their weight on the shoulders, and lag behind the arms.
  const [jacket] = flawed.meshes.Jacket;
  flawed.meshes.Jacket = [{ ...jacket, weights: jacket.weights?.map(lagging) ?? null }];

  const disturb = (
    clip: string,
    joint: string,
    axis: Point,
    degrees: (frame: number, last: number) => number,
  ): void => {
    const frames = flawed.clips.find(({ name }) => name === clip)?.frames ?? [];
    for (const [frame, { turns }] of frames.entries()) {
      turns[joint] = product(turns[joint], turn(axis, degrees(frame, frames.length - 1)));
    }
  };
  // A pop: one bad key.
  disturb('Idle', 'Head', Y, (frame) => (frame === 40 ? 45 : 0));
  // A loop gap: the chest drifts, and snaps back when the clip repeats.
  disturb('Walk', 'Chest', X, (frame, last) => (22 * frame) / last);
  // A forearm twisted so far that linear skinning wrings the elbow thin.
  disturb('Wave', 'LowerArm.L', ARM, (frame, last) => -145 * Math.sin((Math.PI * frame) / last) ** 2);
  return flawed;
}

function lagging(weights: Weights): Weights {
  const moved: Record<string, number> = {};
  for (const [joint, weight] of Object.entries(weights)) {
    const heir = joint.replace('UpperArm', 'Shoulder');
    moved[joint] = (moved[joint] ?? 0) + 0.6 * weight;
    moved[heir] = (moved[heir] ?? 0) + 0.4 * weight;
  }
  return strongestFour(Object.entries(moved));
}

/** Cuts the knee in two and binds each edge to its own bone alone, so that the seam opens as the knee bends. */
function splitAtLeftKnee(trousers: Surface): Surface {
  const isShin = (corners: Point[]): boolean => meanPoint(corners)[0] > 0 && meanPoint(corners)[1] < KNEE[1];
  const halves = [false, true].map((shin) =>
    weighted(
      'Trousers',
      select(trousers, (corners) => isShin(corners) === shin),
      (point) => {
        const atKnee = point[0] > 0 && Math.abs(point[1] - KNEE[1]) < 0.085;
        return atKnee ? { [shin ? 'LowerLeg.L' : 'UpperLeg.L']: 1 } : bodyWeights(point);
      },
    ),
  );
  return { ...trousers, ...join(...halves), weights: halves.flatMap((half) => half.weights ?? []) };
}
