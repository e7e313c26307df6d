import type { ReactNode } from 'react';
import { extensionOf } from '../../shared/text.js';
import { useStore } from '../state/store.js';
import { MenuCommand } from '../ui/menu.js';

/** The menu items that save edits. An FBX, or a file of curves alone, is saved in its own format. */
export function SaveItems(): ReactNode {
  const rig = useStore((state) => state.character?.rig);
  const hasClip = useStore((state) => Boolean(state.character?.rig.clips[state.clip ?? -1]));
  if (rig?.source.format === 'unity')
    return <MenuCommand command="save" label={`Save as .${extensionOf(rig.name)}…`} />;
  const isFbx = rig?.source.format === 'fbx';
  return (
    <>
      <MenuCommand command="save" label={`Save as ${isFbx ? 'FBX' : 'GLB'}…`} disabled={!rig} />
      {isFbx && <MenuCommand command="save-glb" />}
      <MenuCommand command="save-anim" disabled={!hasClip} />
    </>
  );
}
