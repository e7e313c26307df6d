// Changes to joints and joint lists. They are differences where they move the skin, or what a game finds by name.

import { restWorldsOf, skeletonOf } from '../analysis/analysis.js';
import { nameOf, skinNameOf } from '../analysis/names.js';
import { axesDiffer, axesOf, isSocketTurned, namedBonesOf, socketsOf } from '../analysis/sockets.js';
import { vrmBonesOf } from '../asset/vrm.js';
import { agree, listed, namesOf } from '../checks/wording.js';
import { groupBy, maxOf } from '../groups.js';
import { jointMotionClip } from '../humanoid/joint-motion.js';
import { distanceAt, originAt } from '../math/space.js';
import { formatLength } from '../text.js';
import type { Comparison } from './comparison.js';
import { measuredChange, plainChange, verticesOfPairs } from './describe.js';
import { humanoidChanges } from './humanoid-changes.js';
import type { Measured } from './measure.js';
import type { Change } from './result.js';
import { partAt } from './side.js';

export function skeletonChanges(comparison: Comparison, { motions }: Measured): Change[] {
  const { before, after, nodeMap, transfer, tolerance } = comparison;
  const [old, now] = [skeletonOf(before), skeletonOf(after)];
  const changes: Change[] = [];
  const note = (nodes: readonly number[], message: string, counts = false, shown = nodes): void => {
    if (nodes.length > 0) changes.push(plainChange('joint', message, counts, shown));
  };
  const added = now.bones.filter((node) => nodeMap[node] < 0);
  note(added, `${namesOf(after, added)} ${agree(added.length, 'is', 'are')} new in the skeleton.`);
  const gone = old.bones.filter((node) => transfer.newNodes[node] < 0);
  const named = namedBonesOf(before);
  for (const [counts, nodes] of groupBy(gone, (node) => named.has(node))) {
    note(nodes, `${namesOf(before, nodes)} ${agree(nodes.length, 'is', 'are')} gone from the skeleton.`, counts, []);
  }

  const wasBone = new Set(old.bones);
  const kept = now.bones.filter((node) => wasBone.has(nodeMap[node]));
  // A joint that has left the lists may be no bone any more, and is still found by its name.
  const paired = [...after.rig.nodes.order].filter((node) => wasBone.has(nodeMap[node]));
  const renamed = paired.filter((node) => before.rig.nodes.names[nodeMap[node]] !== after.rig.nodes.names[node]);
  const renamings = renamed.map((node) => `${nameOf(before, nodeMap[node])} to ${nameOf(after, node)}`);
  note(
    renamed,
    `Renamed: ${listed(renamings)}.`,
    renamed.some((node) => named.has(nodeMap[node])),
  );

  // Joints that only one file has come between without changing who follows whom.
  const isKept = new Set(kept);
  const keptAbove = (bones: readonly number[], parents: Int32Array, asNew: (node: number) => number) => {
    const above = new Map<number, number>();
    for (const node of bones) {
      const parent = parents[node];
      above.set(node, parent >= 0 && isKept.has(asNew(parent)) ? asNew(parent) : (above.get(parent) ?? -1));
    }
    return above;
  };
  const oldAbove = keptAbove(old.bones, old.boneParents, (node) => transfer.newNodes[node]);
  const above = keptAbove(now.bones, now.boneParents, (node) => node);
  const reparented = kept.filter((node) => above.get(node) !== oldAbove.get(nodeMap[node]));
  const reparentings = reparented.map(
    (node) => `${nameOf(after, node)} is now under ${nameOf(after, above.get(node) ?? -1)}`,
  );
  const sockets = new Set(socketsOf(before).map((node) => transfer.newNodes[node]));
  note(
    reparented,
    `The hierarchy changed: ${listed(reparentings)}.`,
    reparented.some((node) => sockets.has(node)),
  );

  const shiftOf = (node: number): number =>
    distanceAt(originAt(restWorldsOf(before), nodeMap[node]), 0, originAt(restWorldsOf(after), node), 0);
  const isShifted = (node: number): boolean =>
    nodeMap[node] >= 0 && shiftOf(node) > tolerance && shiftOf(node) < Infinity;
  const shifted = kept.filter((node) => isShifted(node) && !sockets.has(node));
  const [rest, range] = [motions.get(null), motions.get(jointMotionClip(after.rig))];
  const motion = rest && rest.metres > tolerance ? rest : range;
  const farthest = formatLength(maxOf(shifted, shiftOf));
  const pivots = `At rest, ${namesOf(after, shifted)} moved by up to ${farthest}.`;
  if (motion && motion.metres > tolerance) {
    const nodes = motion === rest ? motion.nodes : [...new Set([...reparented, ...shifted, ...motion.nodes])];
    const at = nodes.length > 0 ? ` at ${namesOf(after, nodes)}` : '';
    const sentence =
      motion === rest
        ? `The rest pose changed${at}.`
        : shifted.length > 0
          ? pivots
          : `The skeleton bends differently${at}.`;
    changes.push(
      measuredChange(comparison, 'joint', sentence, motion, nodes, verticesOfPairs(comparison, motion.pairs)),
    );
  } else note(shifted, pivots);

  const isTurned = (node: number): boolean =>
    nodeMap[node] >= 0 && axesDiffer(axesOf(before, nodeMap[node]), axesOf(after, node));
  // In another rest pose, a socket that only goes along with its joint is no news.
  const reposed = (rest?.metres ?? 0) > tolerance;
  const loose = paired.filter((node) => {
    const parent = now.boneParents[node];
    return sockets.has(node) && !(reposed && parent >= 0 && (isShifted(parent) || isTurned(parent)));
  });
  const moved = loose.filter(isShifted);
  note(
    moved,
    `At rest, ${namesOf(after, moved)} moved by up to ${formatLength(maxOf(moved, shiftOf))}, with whatever a game attaches there.`,
    true,
  );
  const turned = loose.filter((node) => !isShifted(node) && isSocketTurned(after, node, isTurned));
  note(
    turned,
    `At rest, ${namesOf(after, turned)} turned or changed scale, with whatever a game attaches there.`,
    true,
  );

  const table = Array.from(
    vrmBonesOf(before.asset.json),
    ([bone, node]) => [bone, { name: nameOf(before, node), node: transfer.newNodes[node] }] as const,
  );
  return [...changes, ...humanoidChanges(new Map(table), after), ...listChanges(comparison)];
}

/** Each new skin is compared with the old one that its first vertices used. */
function listChanges({ before, after, pairs, transfer }: Comparison): Change[] {
  const oldSkins = new Map<number, number>();
  for (const { old, now } of pairs) {
    const [was, skin] = [partAt(before, old).skin, partAt(after, now).skin];
    if (was >= 0 && skin >= 0 && !oldSkins.has(skin)) oldSkins.set(skin, was);
  }
  return [...oldSkins].flatMap(([skin, was]) => {
    const oldJoints = [...before.rig.skins[was].joints];
    const [earlier, joints] = [oldJoints.map((node) => transfer.newNodes[node]), [...after.rig.skins[skin].joints]];
    const [had, has] = [new Set(earlier), new Set(joints)];
    const joined = [...has].filter((node) => !had.has(node));
    const left = oldJoints.filter((_, slot) => !has.has(earlier[slot]));
    const order = [...had].filter((node) => has.has(node));
    const moved = [...has].filter((node) => had.has(node)).filter((node, at) => node !== order[at]);
    const clauses = [
      joined.length > 0 && `gained ${namesOf(after, joined)}`,
      left.length > 0 && `lost ${namesOf(before, left)}`,
      moved.length > 0 && 'is in another order',
    ].filter(Boolean);
    if (clauses.length === 0) return [];
    const nodes = [...joined, ...left.map((node) => transfer.newNodes[node]).filter((node) => node >= 0), ...moved];
    return plainChange(
      'slots',
      `The joint list of ${skinNameOf(after, skin)} ${clauses.join(', and ')}.`,
      false,
      nodes,
    );
  });
}
