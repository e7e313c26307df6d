import * as z from 'zod/mini';
import type { GltfJson } from '../schema.js';
import { extensionOf, index, listOf } from './lenient.js';

const vrm0 = z.object({ secondaryAnimation: z.object({ boneGroups: listOf(z.object({ bones: listOf(index) })) }) });
const vrm1 = z.object({ springs: listOf(z.object({ joints: listOf(z.object({ node: index })) })) });

/** The nodes that a VRM's springs swing, such as those of hair and skirts, in rising order. */
export function springBonesOf(json: GltfJson): number[] {
  const { nodes = [] } = json;
  const groups = extensionOf(json, 'VRM', vrm0)?.secondaryAnimation.boneGroups ?? [];
  const found = new Set(groups.flatMap(({ bones }) => bones));
  // VRM 0.x lists only the top of each chain. The loop goes on through the nodes that it adds.
  for (const node of found) for (const child of nodes[node]?.children ?? []) found.add(child);
  for (const { joints } of extensionOf(json, 'VRMC_springBone', vrm1)?.springs ?? []) {
    for (const { node } of joints) found.add(node);
  }
  return [...nodes.keys()].filter((node) => found.has(node));
}
