import type { ReactNode } from 'react';
import { Panel } from 'react-resizable-panels';
import { ClipList } from './panels/clip-list.js';
import { CurveEditor } from './panels/curves/curve-editor.js';
import { Inspector } from './panels/inspector/inspector.js';
import { Outliner } from './panels/outliner/outliner.js';
import { ProjectView } from './panels/project/project-view.js';
import { QuestionDialog } from './panels/question-dialog.js';
import { ShortcutSheet } from './panels/shortcut-sheet.js';
import { Timeline } from './panels/timeline/timeline.js';
import { Toolbar } from './panels/toolbar.js';
import { ViewportPanel } from './panels/viewport/viewport-panel.js';
import { useDragging } from './state/opening.js';
import { useProject } from './state/project.js';
import { useStore } from './state/store.js';
import { Columns, Divider, Split } from './ui/split.js';

export function App(): ReactNode {
  const character = useStore((state) => state.character);
  // Panels keep their searches and folds over a reload, but not from one file to the next.
  const key = character?.document.id;
  const curves = useStore((state) => state.settings.curves);
  const dragging = useDragging((state) => state.over);
  const project = useProject((state) => state.project);
  const showsProject = project !== null && !character;
  const wide = innerWidth > 1600;
  const lists = (
    <Split id="left-rows" orientation="vertical">
      <Panel id="outliner" minSize={110}>
        <Outliner key={key} character={character} />
      </Panel>
      <Divider label="Resize the clip list" />
      <Panel id="clips" defaultSize="34%" minSize={32}>
        <ClipList key={key} character={character} />
      </Panel>
    </Split>
  );
  return (
    <div className="app">
      <Toolbar />
      <div className="stage">
        <div className={showsProject ? 'behind' : ''}>
          <Split id="rows" orientation="vertical">
            <Panel id="upper" minSize={260}>
              <div className="above-curves">
                <Columns
                  left={{ name: 'outliner', width: wide ? 310 : 250, content: lists }}
                  right={{
                    name: 'inspector',
                    width: wide ? 360 : 304,
                    content: <Inspector key={key} character={character} />,
                  }}
                >
                  <ViewportPanel />
                </Columns>
                <Timeline />
              </div>
            </Panel>
            {curves && character && (
              <>
                <Divider label="Resize the curve editor" />
                <Panel id="curves" defaultSize="34%" minSize={120}>
                  <CurveEditor key={key} character={character} />
                </Panel>
              </>
            )}
          </Split>
        </div>
        {project && <ProjectView key={project.id} shown={showsProject} />}
      </div>
      <QuestionDialog />
      <ShortcutSheet />
      {dragging && <div className="drop-cover">Drop to open</div>}
    </div>
  );
}
