import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useCallback, useMemo, useRef, useState } from 'react';
import { SectionHeading } from './section.js';

/** Pixels, as in the style sheet. */
const [HEADING_HEIGHT, ROW_HEIGHT] = [28, 26];

export interface RowSection {
  readonly key: string;
  readonly title: string;
  readonly rows: readonly { readonly key: string; readonly content: ReactNode }[];
}

/** Sections that fold, of any number of rows of controls. Only the rows in view exist, and those round the focus. */
export function VirtualSections({ sections, empty }: { sections: readonly RowSection[]; empty: string }): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  const [folded, setFolded] = useState<readonly string[]>([]);
  const [focused, setFocused] = useState<string | null>(null);
  const rows = useMemo(
    () =>
      sections.flatMap(({ key, title, rows }) => {
        const open = !folded.includes(key);
        const toggle = (): void => setFolded(open ? [...folded, key] : folded.filter((each) => each !== key));
        const heading = <SectionHeading title={title} open={open} onToggle={toggle} />;
        return [
          { key, content: heading, isHeading: true },
          ...(open ? rows : []).map((row) => ({ key: `${key}/${row.key}`, content: row.content, isHeading: false })),
        ];
      }),
    [sections, folded],
  );
  const getItemKey = useCallback((index: number) => rows[index].key, [rows]);
  const focus = rows.findIndex(({ key }) => key === focused);
  // Tab needs a row to go to, and can be quicker than the scrolling that it causes.
  const kept = focus < 0 ? [] : [focus - 1, focus, focus + 1].filter((index) => index in rows);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => ref.current,
    getItemKey,
    estimateSize: (index) => (rows[index].isHeading ? HEADING_HEIGHT : ROW_HEIGHT),
    rangeExtractor: (range) => [...new Set([...defaultRangeExtractor(range), ...kept])].sort((a, b) => a - b),
    overscan: 2,
  });
  return (
    <div className="list" ref={ref}>
      {rows.length === 0 && <p className="hint">{empty}</p>}
      <div style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start, size }) => (
          <div
            key={rows[index].key}
            className={`section-row ${rows[index].isHeading && index > 0 ? 'ruled' : ''}`}
            style={{ top: start, height: size }}
            onFocusCapture={() => setFocused(rows[index].key)}
          >
            {rows[index].content}
          </div>
        ))}
      </div>
    </div>
  );
}
