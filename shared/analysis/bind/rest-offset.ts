// How far a posed rest takes the skin from the bind pose.
import { distanceAt } from '../../math/space.js';
import type { RigAnalysis } from '../analysis.js';
import { bindSpaceMeshOf } from '../bind-space-mesh.js';
import { AT_REST } from '../sweep/frames.js';
import { createSkinner, storedBinding } from '../sweep/skinner.js';
import { heaviestSlots } from './contacts.js';
import { correctedSkinsOf } from './diagnosis.js';

/** Of the skinned vertex that is farthest off, with the joint that it follows most. */
export function farthestFromBindPose(analysis: RigAnalysis): { metres: number; node?: number } {
  const { parts } = analysis.rig;
  const { partOf, starts, positions } = bindSpaceMeshOf(analysis);
  const skins = correctedSkinsOf(analysis);
  const vertices = [...partOf.keys()].filter((vertex) => parts[partOf[vertex]].skin >= 0);
  const skinner = createSkinner(analysis, [{ binding: storedBinding(analysis, skins), vertices }]);
  skinner.skinAt(AT_REST);
  const heaviest = parts.map(({ skin, geometry }) => heaviestSlots(geometry, skins[skin]?.joints.length ?? 0));
  let farthest: { metres: number; node?: number } = { metres: 0 };
  for (const [at, vertex] of vertices.entries()) {
    const part = partOf[vertex];
    const slot = heaviest[part][vertex - starts[part]];
    const metres = distanceAt(skinner.positions[0], at, positions, vertex);
    if (slot >= 0 && metres > farthest.metres && metres < Infinity)
      farthest = { metres, node: skins[parts[part].skin].joints[slot] };
  }
  return farthest;
}
