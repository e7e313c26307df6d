// Offers the source of a retargeted clip. It floats over the viewport.
import { Users } from 'lucide-react';
import type { ReactNode } from 'react';
import { isRetargeted, toggleSource } from '../state/clip-source.js';
import { useStore } from '../state/store.js';
import { comparesSkins } from '../state/viewport-state.js';
import { Button } from '../ui/button.js';

export function SourceBar(): ReactNode {
  const offered = useStore((state) => isRetargeted(state) && !state.comparison && !comparesSkins(state));
  const showing = useStore((state) => state.showingSource);
  if (!offered) return null;
  return (
    <section className="side-by-side" aria-label="Retargeted clip">
      <Button className="button" aria-pressed={showing} onClick={toggleSource}>
        <Users aria-hidden /> Show source
      </Button>
    </section>
  );
}
