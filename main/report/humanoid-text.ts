import { entriesOf } from '../../shared/humanoid/human-bones.js';
import { BASIS_LABELS, type Humanoid } from '../../shared/humanoid/map/humanoid.js';
import { nodeName, type Rig } from '../../shared/rig/rig.js';
import { counted, printable } from '../../shared/text.js';
import { table } from './terminal.js';

export function humanoidText(rig: Rig, humanoid: Humanoid | null): string {
  const file = printable(rig.name);
  if (!humanoid)
    return `${file} is not a humanoid. One stands on two legs with feet, and has a head and two arms with hands.`;
  const rows = entriesOf(humanoid.bones).map(([bone, node]) => [bone, node, nodeName(rig, node)]);
  return [
    `${file}: ${counted(rows.length, 'bone')}, from ${BASIS_LABELS[humanoid.basis]}`,
    ...table(['bone', 'node', 'name'], rows),
  ].join('\n');
}
