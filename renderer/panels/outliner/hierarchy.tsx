import { ChevronRight, Eye, EyeOff, Link2, Wind } from 'lucide-react';
import { type HTMLAttributes, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { constrainedNodesOf, nodeName } from '../../../shared/rig/rig.js';
import type { SlotPlace } from '../../../shared/rig/skeleton.js';
import { frameSelectedNode } from '../../state/framing.js';
import { selectNode, toggleHidden } from '../../state/selection.js';
import { useStore } from '../../state/store.js';
import { hiddenOf } from '../../state/viewport-state.js';
import { matcherFor } from '../../ui/matcher.js';
import { SearchField } from '../../ui/search-field.js';
import { VirtualList } from '../../ui/virtual-list.js';
import type { Character } from '../../viewport/character.js';
import { RoleIcon } from '../role-icon.js';
import { RowButton } from './row-button.js';
import { type TreeRow, treeRows } from './rows.js';

const INDENT_PIXELS = 9;
const MAX_BADGES = 2;

/** What else moves a VRM's node in the game. */
const DRIVERS = {
  spring: { Icon: Wind, style: 'spring', note: 'Spring bone, not simulated' },
  constraint: { Icon: Link2, style: 'joint', note: 'Turned by a constraint' },
};

/** "7" with one skin; "0·7" is slot 7 of skin 0. */
function SlotBadges({ places, skins }: { places: readonly SlotPlace[]; skins: number }): ReactNode {
  return (
    <span className="badges">
      {places.slice(0, MAX_BADGES).map(({ skin, slot }) => (
        <span key={`${skin}/${slot}`} className="badge">
          {skins > 1 && <span className="faint">{skin}·</span>}
          {slot}
        </span>
      ))}
      {places.length > MAX_BADGES && <span className="badge faint">+{places.length - MAX_BADGES}</span>}
    </span>
  );
}

export function Hierarchy({ character }: { character: Character }): ReactNode {
  const { rig, skeleton } = character;
  const selected = useStore((state) => state.node);
  const hiddenNodes = useStore((state) => state.hiddenNodes);
  const outOfSight = useStore(hiddenOf);
  const [query, setQuery] = useState('');
  const [folded, setFolded] = useState<ReadonlySet<number>>(new Set());
  const listRef = useRef<HTMLDivElement>(null);

  const rows = useMemo(() => {
    const matches = matcherFor(query);
    return treeRows(skeleton, folded, query.trim() ? (node) => matches(nodeName(rig, node)) : null);
  }, [rig, skeleton, folded, query]);
  const springs = useMemo(() => new Set(rig.springBones), [rig]);
  const constrained = useMemo(() => constrainedNodesOf(rig), [rig]);
  const current = useMemo(() => rows.findIndex(({ node }) => node === selected), [rows, selected]);

  // A joint that is picked in the viewport must show here too.
  useEffect(() => {
    const above = new Set<number>();
    for (let node = skeleton.parents[selected ?? -1]; node >= 0; node = skeleton.parents[node]) above.add(node);
    setFolded((before) =>
      [...before].some((node) => above.has(node)) ? new Set([...before].filter((node) => !above.has(node))) : before,
    );
  }, [selected, skeleton]);

  const fold = (node: number, shut: boolean): void =>
    setFolded(new Set(shut ? [...folded, node] : [...folded].filter((other) => other !== node)));

  const onKey = (key: string): boolean => {
    const row = rows[current];
    if (!row || (key !== 'ArrowLeft' && key !== 'ArrowRight')) return false;
    if (row.open === (key === 'ArrowLeft')) fold(row.node, row.open);
    else if (key === 'ArrowLeft' && skeleton.parents[row.node] >= 0) selectNode(skeleton.parents[row.node]);
    else if (key === 'ArrowRight' && row.open) selectNode(rows[current + 1].node);
    return true;
  };

  const describe = ({ node, depth, open }: TreeRow): HTMLAttributes<HTMLDivElement> => {
    const [name, role, places] = [nodeName(rig, node), skeleton.roles[node], skeleton.slots[node]];
    const slots = places.map(({ skin, slot }) => `slot ${slot} of ${rig.skins[skin].name}`);
    const hidden = hiddenNodes.has(node);
    const driver = springs.has(node) ? DRIVERS.spring : constrained.has(node) ? DRIVERS.constraint : null;
    return {
      'aria-label': name,
      'aria-level': depth + 1,
      'aria-expanded': open ?? undefined,
      title: [`${name}: ${role}, node ${node}`, ...slots, ...(driver ? [driver.note] : [])].join('\n'),
      className: outOfSight?.[node] ? 'out-of-sight' : '',
      // A long chain stops indenting before it pushes its names out of the panel.
      style: { paddingLeft: `min(${2 + depth * INDENT_PIXELS}px, 100% - 160px)` },
      onDoubleClick: frameSelectedNode,
      children: (
        <>
          {open === null ? (
            <span className="twisty-room" />
          ) : (
            <RowButton
              icon={ChevronRight}
              label={open ? 'Fold' : 'Unfold'}
              className="twisty-room"
              action={() => fold(node, open)}
            />
          )}
          {driver ? (
            <driver.Icon aria-label={driver.note} className={`row-icon ${driver.style}`} />
          ) : (
            <RoleIcon kind={role} />
          )}
          <span className="clipped">{name}</span>
          {role === 'socket' ? (
            <span className="badges faint">socket</span>
          ) : (
            <SlotBadges places={places} skins={rig.skins.length} />
          )}
          <RowButton
            icon={hidden ? EyeOff : Eye}
            label={hidden ? 'Show' : 'Hide'}
            className={`row-action ${hidden ? 'standing' : ''}`}
            action={() => toggleHidden(node)}
          />
        </>
      ),
    };
  };

  const toResults = (): void => {
    if (current < 0 && rows.length > 0) selectNode(rows[0].node);
    listRef.current?.focus();
  };

  return (
    <>
      <SearchField label="Search nodes" value={query} onChange={setQuery} onEnter={toResults} />
      <VirtualList
        label="Hierarchy"
        role="tree"
        listRef={listRef}
        rows={rows}
        current={current}
        empty={query ? 'No node has that name.' : 'This file has no nodes.'}
        describe={describe}
        onChoose={({ node }) => selectNode(node)}
        onKey={onKey}
      />
    </>
  );
}
