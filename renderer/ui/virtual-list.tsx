import { useVirtualizer } from '@tanstack/react-virtual';
import {
  type HTMLAttributes,
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useId,
  useRef,
} from 'react';
import { clamp } from '../../shared/math/clamp.js';
import { useSize } from './use-size.js';

const ROW_HEIGHT = 22;

interface VirtualListProps<Row> {
  readonly label: string;
  readonly role: 'tree' | 'listbox';
  readonly rows: readonly Row[];
  /** The selected row, which is kept in view, or -1. */
  readonly current: number;
  readonly empty: string;
  readonly listRef?: RefObject<HTMLDivElement | null>;
  /** Attributes and content of one row. */
  describe(row: Row, index: number): HTMLAttributes<HTMLDivElement>;
  /** Rows that the arrow keys pass over, such as headings. */
  skips?(row: Row): boolean;
  onChoose(row: Row, index: number): void;
  /** Keys beyond up, down, home and end. Return true to claim one. */
  onKey?(key: string): boolean;
}

/** Scrolls a row into view with its neighbours. One that was out of sight comes to the middle. */
function reveal(list: HTMLElement, index: number): void {
  const top = index * ROW_HEIGHT;
  const spare = list.clientHeight - ROW_HEIGHT;
  const room = Math.min(2 * ROW_HEIGHT, spare / 2);
  const outOfSight = top + ROW_HEIGHT < list.scrollTop || top > list.scrollTop + list.clientHeight;
  list.scrollTop = outOfSight
    ? Math.round((top - spare / 2) / ROW_HEIGHT) * ROW_HEIGHT
    : clamp(list.scrollTop, top - spare + room, top - room);
}

/** A list that holds only the rows in view, and is walked with the keyboard as one control. */
export function VirtualList<Row>(props: VirtualListProps<Row>): ReactNode {
  const { label, role, rows, current, empty, describe, skips, onChoose, onKey } = props;
  const ownRef = useRef<HTMLDivElement>(null);
  const ref = props.listRef ?? ownRef;
  const id = useId();
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => ref.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  // A row that is clicked stays under the pointer, or a double click would land on another.
  const clicked = useRef(-1);
  useEffect(() => {
    const list = ref.current;
    if (list && current >= 0 && current !== clicked.current) reveal(list, current);
    clicked.current = -1;
  }, [current, ref]);
  // A list that shrinks keeps the row in sight, unless the user had scrolled away from it.
  const { height } = useSize(ref);
  const heightBefore = useRef(height);
  useEffect(() => {
    const list = ref.current;
    const below = current * ROW_HEIGHT - (list?.scrollTop ?? 0);
    if (list && below >= 0 && below < heightBefore.current && below + ROW_HEIGHT > height) reveal(list, current);
    heightBefore.current = height;
  }, [height, ref]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const moves: Record<string, [from: number, step: number]> = {
      ArrowDown: [current + 1, 1],
      ArrowUp: [current - 1, -1],
      Home: [0, 1],
      End: [rows.length - 1, -1],
    };
    if (event.key in moves) {
      let [index, step] = moves[event.key];
      while (index in rows && skips?.(rows[index])) index += step;
      if (index in rows) onChoose(rows[index], index);
    } else if (!onKey?.(event.key)) return;
    event.preventDefault();
  };

  const list = {
    role,
    tabIndex: 0,
    'aria-label': label,
    'aria-activedescendant': current >= 0 ? `${id}-${current}` : undefined,
    onKeyDown,
  };
  return (
    <div className="list" ref={ref} {...list}>
      {rows.length === 0 && <p className="hint">{empty}</p>}
      <div style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const { className = '', style, ...own } = describe(rows[index], index);
          const row = {
            role: role === 'tree' ? 'treeitem' : 'option',
            'aria-selected': index === current,
            onClick: () => {
              if (skips?.(rows[index])) return;
              if (index !== current) clicked.current = index;
              onChoose(rows[index], index);
            },
            ...own,
          };
          return (
            <div
              key={index}
              id={`${id}-${index}`}
              className={`row ${className}`}
              style={{ ...style, top: start }}
              {...row}
            />
          );
        })}
      </div>
    </div>
  );
}
