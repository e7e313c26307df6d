import {
  CircleAlert,
  CircleCheck,
  Info,
  MousePointer2,
  Move,
  PersonStanding,
  Redo2,
  Rotate3d,
  RotateCcw,
  Scaling,
  Undo2,
  X,
} from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { isPosed } from '../../../shared/animation/hand-pose.js';
import { dismiss } from '../../state/notices.js';
import { cancelOpening, chooseFiles, chooseFolder, openSample, SAMPLES } from '../../state/opening.js';
import { useStore } from '../../state/store.js';
import { Button, CommandButton, IconButton } from '../../ui/button.js';
import { DiskNotice } from '../disk-notice.js';
import { SideBySideBar } from '../side-by-side-bar.js';
import { SourceBar } from '../source-bar.js';
import { mountViewport } from './mount.js';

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
        <SourceBar />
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

/** From shared/io/formats.ts, by way of vite.config.ts. */
declare const MODEL_EXTENSIONS: readonly string[];

function Welcome(): ReactNode {
  return (
    <div className="welcome">
      <PersonStanding aria-hidden />
      <h1>Drop a character here</h1>
      <p>A file, a model with its side files, or a folder</p>
      <p className="faint">{MODEL_EXTENSIONS.map((extension) => `.${extension}`).join('  ')}</p>
      <div>
        <Button className="button primary" onClick={() => chooseFiles()}>
          Open…
        </Button>
        <Button className="button" onClick={chooseFolder}>
          Open folder…
        </Button>
        <Button className="button" onClick={() => openSample(SAMPLES.sound)}>
          Try the sample
        </Button>
        <Button className="button" onClick={() => openSample(SAMPLES.flawed)}>
          Try its flawed twin
        </Button>
      </div>
    </div>
  );
}

const NOTICE_ICONS = { error: CircleAlert, notice: Info, done: CircleCheck } as const;

export function Notices(): ReactNode {
  const notices = useStore((state) => state.notices);
  return (
    <div className="notices">
      <DiskNotice />
      {notices.map(({ id, level, text }) => {
        const Icon = NOTICE_ICONS[level];
        return (
          <div key={id} className={`notice level-${level}`} role={level === 'error' ? 'alert' : 'status'}>
            <Icon aria-hidden />
            <p>{text}</p>
            <IconButton icon={X} label="Dismiss" onClick={() => dismiss((notice) => notice.id === id)} />
          </div>
        );
      })}
    </div>
  );
}

export function Progress(): ReactNode {
  const loading = useStore((state) => state.loading);
  if (!loading) return null;
  return (
    <div className="progress">
      <strong className="clipped">{loading.name}</strong>
      <IconButton icon={X} label="Cancel" onClick={cancelOpening} />
      <progress aria-label={`Opening ${loading.name}`} value={loading.fraction} />
      <span className="faint">{loading.stage}…</span>
    </div>
  );
}
