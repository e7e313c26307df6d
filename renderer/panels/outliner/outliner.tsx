import { Eye, Focus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useStore } from '../../state/store.js';
import { CommandButton } from '../../ui/button.js';
import { Tabs } from '../../ui/tabs.js';
import type { Character } from '../../viewport/character.js';
import { Hierarchy } from './hierarchy.js';
import { Skins } from './skins.js';

export function Outliner({ character }: { character: Character | null }): ReactNode {
  const [tab, setTab] = useState('hierarchy');
  const isolating = useStore((state) => state.isolated !== null);
  const hiding = useStore((state) => state.hiddenNodes.size > 0);
  const selecting = useStore((state) => state.node !== null);
  const skins = character?.rig.skins.length ?? 0;
  return (
    <Tabs
      label="Outliner"
      current={tab}
      onChange={setTab}
      tabs={[
        { id: 'hierarchy', label: 'Hierarchy', content: character && <Hierarchy character={character} /> },
        {
          id: 'skins',
          label: <>Skins {skins > 0 && <span className="count">{skins}</span>}</>,
          content: character && <Skins character={character} />,
        },
      ]}
      actions={
        <>
          {(hiding || isolating) && <CommandButton command="show-all" icon={Eye} />}
          <CommandButton command="isolate" icon={Focus} aria-pressed={isolating} disabled={!isolating && !selecting} />
        </>
      }
    />
  );
}
