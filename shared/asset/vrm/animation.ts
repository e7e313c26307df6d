// VRMC_vrm_animation, the extension of a .vrma. Its humanoid table is read with a VRM's.
import * as z from 'zod/mini';
import type { GltfJson } from '../schema.js';
import { extensionOf, index, maybe, orElse } from './lenient.js';

const target = maybe(z.object({ node: index }));
const byName = orElse(z.record(z.string(), target), {});
const animation = z.object({ expressions: maybe(z.object({ preset: byName, custom: byName })), lookAt: target });

/** The nodes whose tracks stand for each expression, by its name, and for the gaze. */
export function animatedNodesOf(json: GltfJson): { expressions: Map<string, number>; gaze: number | undefined } {
  const { expressions, lookAt } = extensionOf(json, 'VRMC_vrm_animation', animation) ?? {};
  const entries = Object.entries({ ...expressions?.custom, ...expressions?.preset });
  return {
    expressions: new Map(entries.flatMap(([name, entry]) => (entry ? [[name, entry.node]] : []))),
    gaze: lookAt?.node,
  };
}
