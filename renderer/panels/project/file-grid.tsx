import { useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, memo, type ReactNode, type RefObject, useEffect, useLayoutEffect } from 'react';
import type { ProjectFile } from '../../../main/service/project-protocol.js';
import { clamp } from '../../../shared/math/clamp.js';
import { gistOf } from '../../../shared/report/overview.js';
import { noteInView, selectFile, useProject } from '../../state/project.js';
import { soughtFaultOf, standingOf } from '../../state/project-filter.js';
import { openProjectFile } from '../../state/project-opening.js';
import { useSize } from '../../ui/use-size.js';
import { splitName, Thumbnail, VerdictIcon, WAITING } from './file-parts.js';

/** CSS pixels, with a tile's margins. Tiles widen to fill their row. */
const MIN_TILE_WIDTH = 140;
const CAPTION_HEIGHT = 44;
/** A long name is cut before this many last letters, since variants differ at the end. */
const KEPT_END = 8;

/** While the files are filtered by a fault, one opens at that fault. */
const openTile = (file: ProjectFile): void =>
  void openProjectFile(file, soughtFaultOf(file, useProject.getState().filter));

interface FileGridProps {
  readonly files: readonly ProjectFile[];
  readonly gridRef: RefObject<HTMLDivElement | null>;
}

/** It holds only the tiles in view, and is walked with the keyboard as one control. */
export function FileGrid({ files, gridRef }: FileGridProps): ReactNode {
  const current = useProject((state) => state.current);
  const filter = useProject((state) => state.filter);
  const sort = useProject((state) => state.sort);
  const { width, height } = useSize(gridRef);
  const columns = Math.max(1, Math.floor(width / MIN_TILE_WIDTH));
  const tileWidth = Math.max(MIN_TILE_WIDTH, Math.floor(width / columns));
  const rowHeight = tileWidth + CAPTION_HEIGHT;
  const virtualizer = useVirtualizer({
    count: Math.ceil(files.length / columns),
    getScrollElement: () => gridRef.current,
    estimateSize: () => rowHeight,
    overscan: 1,
  });
  useLayoutEffect(() => virtualizer.measure(), [rowHeight]);
  // What was scrolled to means nothing in another list.
  useLayoutEffect(() => void gridRef.current?.scrollTo(0, 0), [filter, sort]);

  const rows = virtualizer.getVirtualItems();
  const firstRow = rows[0]?.index ?? 0;
  const tiles = files.slice(firstRow * columns, (firstRow + rows.length) * columns);
  // The row above the top is only there for scrolling, and comes last.
  const above = Math.max(0, (virtualizer.range?.startIndex ?? 0) - firstRow) * columns;
  const inView = [...tiles.slice(above), ...tiles.slice(0, above)].map(({ id }) => id);
  useEffect(() => noteInView(inView), [inView.join()]);

  const at = files.findIndex(({ id }) => id === current);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || files.length === 0) return;
    const page = columns * Math.max(1, Math.floor(height / rowHeight));
    const steps: Record<string, number> = {
      ...{ ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns },
      ...{ PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity },
    };
    if (event.key in steps) {
      const next = at < 0 && event.key !== 'End' ? 0 : clamp(at + steps[event.key], 0, files.length - 1);
      selectFile(files[next].id);
      virtualizer.scrollToIndex(Math.floor(next / columns));
    } else if (event.key === 'Enter' && at >= 0) openTile(files[at]);
    else return;
    event.preventDefault();
  };

  return (
    <div
      className="file-grid"
      ref={gridRef}
      role="listbox"
      tabIndex={0}
      aria-label="Files"
      aria-activedescendant={at >= 0 ? `tile-${current}` : undefined}
      onKeyDown={onKeyDown}
    >
      <div
        style={{
          height: virtualizer.getTotalSize(),
          paddingTop: firstRow * rowHeight,
          gridTemplateColumns: `repeat(${columns}, ${tileWidth}px)`,
          gridAutoRows: rowHeight,
        }}
      >
        {tiles.map((file, index) => (
          <Tile
            key={file.id}
            file={file}
            selected={file.id === current}
            place={firstRow * columns + index + 1}
            of={files.length}
          />
        ))}
      </div>
    </div>
  );
}

const Tile = memo(function Tile(props: { file: ProjectFile; selected: boolean; place: number; of: number }): ReactNode {
  const { file, selected, place, of } = props;
  const { folder, base } = splitName(file);
  const letters = [...base.normalize()];
  const gist = file.summary ? gistOf(file.summary) : WAITING;
  const option = {
    role: 'option',
    'aria-label': `${file.name}: ${gist}`,
    'aria-selected': selected,
    'aria-posinset': place,
    'aria-setsize': of,
    onClick: () => selectFile(file.id),
    onDoubleClick: () => openTile(file),
  };
  return (
    <div id={`tile-${file.id}`} className={`tile ${standingOf(file)}`} title={file.name} {...option}>
      <Thumbnail file={file} />
      {folder && <span className="folder clipped">{folder}</span>}
      <strong>
        <span className="clipped">{letters.slice(0, -KEPT_END).join('')}</span>
        <span className="unclipped">{letters.slice(-KEPT_END).join('')}</span>
      </strong>
      <p>
        <VerdictIcon verdict={standingOf(file)} />
        <span className="clipped">{gist}</span>
      </p>
    </div>
  );
});
