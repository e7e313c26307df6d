// What can be done with two views side by side. It floats over the viewport.

import { Crosshair, Flame, Undo2, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatLength } from '../../shared/text.js';
import { useJobs } from '../state/background-jobs.js';
import { goToChange, stopComparing, useCompare } from '../state/compare.js';
import { goToWorstOfTarget } from '../state/go-to.js';
import { undo } from '../state/history.js';
import { goToWorstOfRepair, keepRepair, useRepair } from '../state/repairs.js';
import { useStore } from '../state/store.js';
import { comparesSkins, setShading } from '../state/viewport-state.js';
import { Button, IconButton } from '../ui/button.js';

export function SideBySideBar(): ReactNode {
  const several = useStore(comparesSkins);
  const kind = useStore((state) => state.comparison?.kind);
  const targeting = useStore((state) => state.target !== null);
  const heat = useStore((state) => state.shading === 'difference');
  const searching = useJobs((state) => state.worst !== undefined);
  const repaired = useRepair((state) => (kind === 'repair' ? state.last : null));
  const changed = useCompare((state) => Boolean(state.compared?.result.worst));
  const undoable = useStore((state) => state.undos.at(-1)?.inDocument);
  if (!several) return null;
  const goTo = {
    repair: (repaired?.moved || repaired?.movedInTarget) && goToWorstOfRepair,
    export: changed && (() => goToChange(null)),
  };
  const worst = kind ? goTo[kind] : targeting && (() => void goToWorstOfTarget());
  return (
    <section className="side-by-side" aria-label="Side by side">
      {repaired && (
        <p role="status">
          {repaired.changes.join(' ')} <Moved />
        </p>
      )}
      <div>
        <Button className="button" aria-pressed={heat} onClick={() => setShading(heat ? 'shaded' : 'difference')}>
          <Flame aria-hidden /> Heat map
        </Button>
        {worst && (
          <Button className="button" disabled={searching} onClick={worst}>
            <Crosshair aria-hidden /> {searching ? 'Searching…' : 'Worst frame'}
          </Button>
        )}
        {kind === 'repair' && undoable && (
          <Button className="button" onClick={undo}>
            <Undo2 aria-hidden /> Undo
          </Button>
        )}
        {kind === 'repair' && (
          <Button className="button primary" onClick={keepRepair}>
            Keep
          </Button>
        )}
        {kind === 'export' && <IconButton icon={X} label="Stop comparing" onClick={stopComparing} />}
      </div>
    </section>
  );
}

/** How far the last repair moved the skin. A figure that is not for the target on show says so. */
function Moved(): ReactNode {
  const last = useRepair((state) => state.last);
  const target = useStore((state) => state.target);
  const lengthened = useStore(({ character, comparison }) =>
    character?.rig.clips.some(({ end }, clip) => end > (comparison?.before.clips[clip]?.end ?? end)),
  );
  const inTarget = last?.target === target?.id && last?.movedInTarget;
  const still = lengthened ? 'did not move in the frames that were there' : 'did not move';
  const authored = last?.moved ? `moved by up to ${formatLength(last.moved.metres)}` : still;
  if (!target) return <strong>The skin {authored}.</strong>;
  if (!inTarget) return <strong>As authored, the skin {authored}.</strong>;
  return (
    <>
      <strong>
        In {target.label}, the skin moved by up to {formatLength(inTarget.metres)}.
      </strong>{' '}
      As authored, it {authored}.
    </>
  );
}
