import { Clapperboard, FilePlus2, Link2, Pencil, PersonStanding, Trash2 } from 'lucide-react';
import { type ReactNode, type RefObject, useEffect, useMemo, useRef, useState } from 'react';
import type { Clip } from '../../shared/rig/clip.js';
import { frameAt } from '../../shared/rig/frames.js';
import { removeClip, renameClip } from '../state/clips.js';
import { chooseClip } from '../state/framing.js';
import { useStore } from '../state/store.js';
import { CommandButton, IconButton } from '../ui/button.js';
import { matcherFor } from '../ui/matcher.js';
import { SearchField } from '../ui/search-field.js';
import { sharedPrefixOf } from '../ui/shared-prefix.js';
import { VirtualList } from '../ui/virtual-list.js';
import type { Character } from '../viewport/character.js';

const ICONS = { file: Clapperboard, attached: Link2, generated: PersonStanding } as const;
const ORIGINS = { file: '', attached: ', from another file', generated: ', generated' } as const;

/** A shorter list is quicker to read than to search. */
const SEARCHABLE = 8;

/** Blender's FBX exporter puts `Armature|` before every name, which leaves no room for the part that differs. */
function clipPrefixOf(clips: readonly Clip[]): string {
  const names = clips.map(({ name }) => name).filter((name) => name.includes('|'));
  return sharedPrefixOf(names, /^[^|]+\|/);
}

export function ClipList({ character }: { character: Character | null }): ReactNode {
  const [query, setQuery] = useState('');
  const current = useStore((state) => state.clip);
  const showing = useStore((state) => state.basis === 'clip');
  const [renaming, setRenaming] = useState<number | null>(null);
  const listRef = useRef<HTMLDivElement>(null);
  const rows = useMemo(() => {
    const matches = matcherFor(query);
    return [...(character?.clips.entries() ?? [])].filter(([, clip]) => matches(clip.name));
  }, [character, query]);
  const prefix = useMemo(() => clipPrefixOf(character?.clips ?? []), [character]);
  const count = character?.rig.clips.length ?? 0;
  const added = current !== null && character?.clips[current]?.origin === 'attached' ? current : null;
  const onKey = (key: string): boolean => {
    if (added === null || (key !== 'F2' && key !== 'Delete')) return false;
    if (key === 'F2') setRenaming(added);
    else removeClip(added);
    return true;
  };
  return (
    <section className={`panel ${showing ? '' : 'resting'}`} aria-label="Clip list">
      <div className="panel-bar">
        <h2>Clips {count > 0 && <span className="count">{count}</span>}</h2>
        {(count >= SEARCHABLE || query !== '') && (
          <SearchField
            label="Search clips"
            value={query}
            onChange={setQuery}
            onEnter={() => {
              if (rows.length > 0) chooseClip(rows[0][0]);
              listRef.current?.focus();
            }}
          />
        )}
        <CommandButton command="add-clips" icon={FilePlus2} disabled={!character} />
      </div>
      <VirtualList
        label="Clips"
        role="listbox"
        listRef={listRef}
        rows={rows}
        current={rows.findIndex(([index]) => index === current)}
        empty={query ? 'No clip has that name.' : character ? 'No clips. Drop an animation file here to add some.' : ''}
        onChoose={([index]) => chooseClip(index)}
        onKey={onKey}
        describe={([index, clip]) => {
          const Icon = ICONS[clip.origin];
          const rate = clip.frameRate;
          const frames = `${frameAt(clip.start, rate)}–${frameAt(clip.end, rate)}`;
          const finish = (name: string | null): void => {
            setRenaming(null);
            if (name !== null) renameClip(index, name);
          };
          if (index === renaming && index === added)
            return {
              'aria-label': clip.name,
              children: <NameField name={clip.name} listRef={listRef} onDone={finish} />,
            };
          return {
            'aria-label': clip.name,
            onDoubleClick: () => setRenaming(added),
            title: `${clip.name}${ORIGINS[clip.origin]}: frames ${frames}, ${(clip.end - clip.start).toFixed(2)} s`,
            children: (
              <>
                <Icon aria-hidden className="row-icon" />
                <span className="clipped">{clip.name.slice(clip.name.startsWith(prefix) ? prefix.length : 0)}</span>
                <span className="aside">{frames}</span>
                {index === added && (
                  <span className="row-actions">
                    <IconButton icon={Pencil} label="Rename clip" shortcut="F2" onClick={() => setRenaming(index)} />
                    <IconButton icon={Trash2} label="Remove clip" shortcut="Delete" onClick={() => removeClip(index)} />
                  </span>
                )}
              </>
            ),
          };
        }}
      />
    </section>
  );
}

interface NameFieldProps {
  readonly name: string;
  readonly listRef: RefObject<HTMLDivElement | null>;
  /** Null when the user gives up. */
  onDone(name: string | null): void;
}

function NameField({ name, listRef, onDone }: NameFieldProps): ReactNode {
  const ref = useRef<HTMLInputElement>(null);
  const givenUp = useRef(false);
  useEffect(() => ref.current?.select(), []);
  return (
    <input
      ref={ref}
      className="text-field"
      aria-label="Clip name"
      defaultValue={name}
      spellCheck={false}
      onClick={(event) => event.stopPropagation()}
      onBlur={(event) => onDone(givenUp.current ? null : event.currentTarget.value)}
      onKeyDown={(event) => {
        // The list would take the arrows and Delete. A shortcut such as Save still gets through.
        if (!event.ctrlKey && !event.metaKey) event.stopPropagation();
        givenUp.current = event.key === 'Escape';
        if (givenUp.current || (event.key === 'Enter' && !event.nativeEvent.isComposing)) listRef.current?.focus();
      }}
    />
  );
}
