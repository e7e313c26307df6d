import { Eye, Focus } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { nodeName } from '../../../shared/rig/rig.js';
import { weightByNode } from '../../../shared/rig/skeleton.js';
import { counted } from '../../../shared/text.js';
import { selectNode, showOutlinerTab } from '../../state/selection.js';
import { useStore } from '../../state/store.js';
import { CommandButton } from '../../ui/button.js';
import { Tabs } from '../../ui/tabs.js';
import { VirtualList } from '../../ui/virtual-list.js';
import type { Character } from '../../viewport/character.js';
import { Hierarchy } from './hierarchy.js';
import { Outfit } from './outfit.js';

export function Outliner({ character }: { character: Character | null }): ReactNode {
  const tab = useStore((state) => state.outlinerTab);
  const isolating = useStore((state) => state.isolated !== null);
  const hiding = useStore((state) => state.hiddenNodes.size > 0);
  const selecting = useStore((state) => state.node !== null);
  const skins = character?.rig.skins.length ?? 0;
  return (
    <Tabs
      label="Outliner"
      current={tab}
      onChange={showOutlinerTab}
      tabs={[
        { id: 'hierarchy', label: 'Hierarchy', content: character && <Hierarchy character={character} /> },
        {
          id: 'skins',
          label: <>Skins {skins > 0 && <span className="count">{skins}</span>}</>,
          content: character && <Skins character={character} />,
        },
        { id: 'outfit', label: 'Outfit', content: character && <Outfit character={character} /> },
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

/** A skin's heading has slot and node -1. */
interface SlotRow {
  readonly skin: number;
  readonly slot: number;
  readonly node: number;
}

/** Every skin's joint list, in slot order. */
function Skins({ character: { rig } }: { character: Character }): ReactNode {
  const selected = useStore((state) => state.node);
  // One node can fill several rows, so the row that was chosen is remembered too.
  const [chosen, setChosen] = useState(-1);
  const weights = useMemo(() => weightByNode(rig), [rig]);
  const rows = useMemo(
    () =>
      rig.skins.flatMap(({ joints }, skin): SlotRow[] => [
        { skin, slot: -1, node: -1 },
        ...Array.from(joints, (node, slot) => ({ skin, slot, node })),
      ]),
    [rig],
  );
  return (
    <VirtualList
      label="Skins"
      role="listbox"
      rows={rows}
      current={rows[chosen]?.node === selected ? chosen : rows.findIndex(({ node }) => node === selected)}
      empty="This file has no skin."
      skips={({ slot }) => slot < 0}
      onChoose={({ node }, index) => {
        setChosen(index);
        selectNode(node);
      }}
      describe={({ skin, slot, node }) =>
        slot < 0
          ? {
              className: 'heading',
              'aria-disabled': true,
              children: (
                <>
                  <span className="slot">{skin}</span>
                  <span className="clipped">{rig.skins[skin].name}</span>
                  <span className="aside">{counted(rig.skins[skin].joints.length, 'slot')}</span>
                </>
              ),
            }
          : {
              'aria-label': `Slot ${slot}: ${nodeName(rig, node)}, node ${node}`,
              title: weights[node] > 0 ? nodeName(rig, node) : `${nodeName(rig, node)}: no vertex follows it`,
              className: weights[node] > 0 ? '' : 'out-of-sight',
              children: (
                <>
                  <span className="slot">{slot}</span>
                  <span className="clipped">{nodeName(rig, node)}</span>
                  <span className="aside">node {node}</span>
                </>
              ),
            }
      }
    />
  );
}
