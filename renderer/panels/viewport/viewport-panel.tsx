import { MousePointer2, Move, Redo2, Rotate3d, RotateCcw, Scaling, Undo2 } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { isPosed } from '../../../shared/animation/hand-pose.js';
import { useStore } from '../../state/store.js';
import { CommandButton } from '../../ui/button.js';
import { SideBySideBar } from '../side-by-side-bar.js';
import { mountViewport } from './mount.js';
import { Notices, Progress } from './notices.js';
import { Welcome } from './welcome.js';

const TOOLS = { select: MousePointer2, move: Move, rotate: Rotate3d, scale: Scaling } as const;

export function ViewportPanel(): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const backend = useStore((state) => state.settings.backend);
  const open = useStore((state) => state.character !== null);
  const loading = useStore((state) => state.loading !== null);
  useEffect(() => (host.current ? mountViewport(host.current, backend) : undefined), [backend]);
  return (
    <div className="viewport">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: an application region takes keys of its own */}
      <div className="canvases" ref={host} role="application" aria-label="Viewport" tabIndex={0} />
      {open ? <Tools /> : !loading && <Welcome />}
      <Progress />
      <div className="floating">
        <SideBySideBar />
        <Notices />
      </div>
    </div>
  );
}

function Tools(): ReactNode {
  const current = useStore((state) => state.tool);
  const undo = useStore((state) => state.undos.at(-1));
  const redo = useStore((state) => state.redos.at(-1));
  const posed = useStore((state) => isPosed(state.hand));
  return (
    <div className="tools" role="toolbar" aria-label="Posing" aria-orientation="vertical">
      <div>
        {Object.entries(TOOLS).map(([tool, icon]) => (
          <CommandButton key={tool} command={`tool-${tool}`} icon={icon} aria-pressed={tool === current} />
        ))}
      </div>
      {(undo || redo || posed) && (
        <div>
          <CommandButton command="undo" icon={Undo2} label={`Undo ${undo?.label ?? ''}`} disabled={!undo} />
          <CommandButton command="redo" icon={Redo2} label={`Redo ${redo?.label ?? ''}`} disabled={!redo} />
          <CommandButton command="reset-pose" icon={RotateCcw} className={posed ? 'lit' : ''} disabled={!posed} />
        </div>
      )}
    </div>
  );
}
