import { Bone, Box, CircleDot, Folder } from 'lucide-react';
import type { ReactNode } from 'react';
import type { NodeRole } from '../../shared/rig/skeleton.js';

const ICONS = { joint: Bone, socket: CircleDot, mesh: Box, group: Folder } as const;

export function RoleIcon({ kind }: { kind: NodeRole }): ReactNode {
  const Icon = ICONS[kind];
  return <Icon aria-hidden className={`row-icon ${kind}`} />;
}
