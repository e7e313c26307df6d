import { PersonStanding, Shirt, Square, SquareCheck, SquareMinus, Trash2 } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { groupBy } from '../../../shared/groups.js';
import { fileNameAt } from '../../../shared/rig/pieces.js';
import { meshesOffIn } from '../../../shared/rig/shown-meshes.js';
import { chooseFiles } from '../../state/opening.js';
import { removePiece, switchMeshes } from '../../state/outfit.js';
import { Button } from '../../ui/button.js';
import { VirtualList } from '../../ui/virtual-list.js';
import type { Character } from '../../viewport/character.js';
import { RowButton } from './row-button.js';

/** A file, or one of its meshes. */
interface OutfitRow {
  readonly kind: 'body' | 'piece' | 'mesh';
  readonly name: string;
  readonly nodes: readonly number[];
}

function rowsOf({ rig, skeleton }: Character): OutfitRow[] {
  const { names, meshes } = rig.nodes;
  const holders = [...new Set((rig.switchedOff ?? rig).parts.map(({ node }) => node))].sort((a, b) => a - b);
  const nameOf = (node: number): string => names[skeleton.shown[node]] || rig.meshes[meshes[node]].name;
  return [...groupBy(holders, (node) => fileNameAt(rig, node))].flatMap(([name, nodes]) => [
    { kind: name === rig.name ? 'body' : 'piece', name, nodes },
    ...(nodes.length > 1 ? nodes : []).map((node): OutfitRow => ({ kind: 'mesh', name: nameOf(node), nodes: [node] })),
  ]);
}

const BOXES = { true: SquareCheck, false: Square, mixed: SquareMinus };
const ICONS = { body: PersonStanding, piece: Shirt };

/** The body and each piece that it wears, with a switch for each of their meshes. */
export function Outfit({ character }: { character: Character }): ReactNode {
  const off = new Set(meshesOffIn(character.rig));
  const [current, setCurrent] = useState(-1);
  const rows = useMemo(() => rowsOf(character), [character]);
  const stateOf = ({ nodes }: OutfitRow): keyof typeof BOXES =>
    nodes.every((node) => off.has(node)) ? 'false' : nodes.some((node) => off.has(node)) ? 'mixed' : 'true';
  const toggle = (row: OutfitRow): void => switchMeshes(row.nodes, stateOf(row) !== 'true');
  const onKey = (key: string): boolean => {
    const row = rows[current];
    if (row && key === 'Enter') toggle(row);
    else if (row?.kind === 'piece' && key === 'Delete') removePiece(row.name);
    else return false;
    return true;
  };
  return (
    <>
      <VirtualList
        label="Outfit"
        role="listbox"
        rows={rows}
        current={current < rows.length ? current : -1}
        empty="This file has no mesh."
        onChoose={(_, index) => setCurrent(index)}
        onKey={onKey}
        describe={(row) => {
          const { kind, name } = row;
          const state = stateOf(row);
          const Icon = kind !== 'mesh' && ICONS[kind];
          return {
            'aria-label': name,
            'aria-checked': state,
            title: name,
            className: `${kind === 'mesh' ? 'outfit-mesh' : ''} ${state === 'false' ? 'out-of-sight' : ''}`,
            children: (
              <>
                <RowButton
                  icon={BOXES[state]}
                  label={state === 'true' ? 'Switch off' : 'Switch on'}
                  shortcut="Enter"
                  className="switch"
                  action={() => toggle(row)}
                />
                {Icon && <Icon aria-hidden className="row-icon" />}
                <span className="clipped">{name}</span>
                {kind === 'piece' && (
                  <RowButton
                    icon={Trash2}
                    label="Remove piece"
                    shortcut="Delete"
                    className="row-action"
                    action={() => removePiece(name)}
                  />
                )}
              </>
            ),
          };
        }}
      />
      <Button
        className="button outfit-add"
        onClick={() => chooseFiles('pieces')}
        disabled={character.rig.nodes.count === 0}
      >
        Add outfit…
      </Button>
    </>
  );
}
