import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { Panel } from 'react-resizable-panels';
import type { ProjectFile } from '../../../main/service/project-protocol.js';
import { counted } from '../../../shared/text.js';
import { filterFiles, selectFile, sortFiles, useProject } from '../../state/project.js';
import { EVERY_FILE, SORTS, type SortId, shownFiles } from '../../state/project-filter.js';
import { Button } from '../../ui/button.js';
import { ChoiceMenu } from '../../ui/menu.js';
import { SearchField } from '../../ui/search-field.js';
import { Divider, Split } from '../../ui/split.js';
import { Notices, Progress } from '../viewport/viewport-panel.js';
import { FileDetails } from './file-details.js';
import { FileGrid } from './file-grid.js';
import { Filters } from './filters.js';

const SORT_CHOICES = (Object.keys(SORTS) as SortId[]).map((value) => ({ value, label: SORTS[value].label }));
const SIDE = { minSize: 190, maxSize: '40%', groupResizeBehavior: 'preserve-pixel-size' } as const;
const NONE: readonly ProjectFile[] = [];

/** It stays mounted behind an open character, and so keeps its place. */
export function ProjectView({ shown }: { shown: boolean }): ReactNode {
  const name = useProject((state) => state.project?.name);
  const listed = useProject((state) => state.files);
  const errors = useProject((state) => state.errors);
  const filter = useProject((state) => state.filter);
  const sort = useProject((state) => state.sort);
  const current = useProject((state) => state.current);
  const files = listed ?? NONE;
  const matching = useMemo(() => shownFiles(files, filter, sort), [files, filter, sort]);
  const grid = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!shown) return;
    document.title = `${name} – Rigscope`;
    grid.current?.focus();
  }, [shown, name]);
  const enterGrid = (): void => {
    if (matching.length > 0) selectFile(matching[0].id);
    grid.current?.focus();
  };
  const checked = files.filter(({ summary }) => summary).length;
  const wide = innerWidth > 1240;
  return (
    <section className={`project ${shown ? '' : 'behind'}`} aria-label="Project">
      <Split id="project" orientation="horizontal">
        <Panel id="filters" defaultSize={wide ? 260 : 220} {...SIDE}>
          <Filters files={files} />
        </Panel>
        <Divider label="Resize the filters" />
        <Panel id="files" minSize={300}>
          <div className="panel project-files">
            <div className="panel-bar">
              <SearchField
                label="Search files"
                value={filter.query}
                onChange={(query) => filterFiles({ query })}
                onEnter={enterGrid}
              />
              <output className="faint" aria-label="Progress" aria-live="off">
                {checked < files.length
                  ? `Checked ${checked} of `
                  : matching.length < files.length && `${matching.length} of `}
                {counted(files.length, 'file')}
              </output>
              <ChoiceMenu label="Sort" value={sort} choices={SORT_CHOICES} onChange={sortFiles} />
            </div>
            <div className="job-progress">
              {checked < files.length && <progress aria-label="Checking the files" value={checked / files.length} />}
            </div>
            {errors.map((error) => (
              <p key={error} className="hint wrong" role="alert">
                {error}
              </p>
            ))}
            {!listed && <p className="hint">Looking for models…</p>}
            {matching.length === 0 && files.length > 0 && (
              <p className="hint">
                No file matches{checked < files.length && ' so far'}.{' '}
                <Button className="link" onClick={() => filterFiles(EVERY_FILE)}>
                  Show all
                </Button>
              </p>
            )}
            <FileGrid files={matching} gridRef={grid} />
            {shown && (
              <>
                <Progress />
                <div className="floating">
                  <Notices />
                </div>
              </>
            )}
          </div>
        </Panel>
        <Divider label="Resize the file’s details" />
        <Panel id="details" defaultSize={wide ? 320 : 270} {...SIDE}>
          <FileDetails file={files.find(({ id }) => id === current)} />
        </Panel>
      </Split>
    </section>
  );
}
