import type { ReactNode } from 'react';
import { create } from 'zustand';
import { openDrop } from '../state/opening.js';

const useDragging = create(() => ({ over: false }));

/** Takes files dropped anywhere on the window, even before it is drawn. */
export function listenForDrops(): void {
  addEventListener('dragover', (event) => {
    // Left alone, the browser would navigate to whatever is dropped.
    event.preventDefault();
    useDragging.setState({ over: event.dataTransfer?.types.includes('Files') ?? false });
  });
  addEventListener('dragleave', (event) => event.relatedTarget || useDragging.setState({ over: false }));
  addEventListener('drop', (event) => {
    event.preventDefault();
    useDragging.setState({ over: false });
    if (event.dataTransfer) openDrop(event.dataTransfer);
  });
}

export function DropZone({ children }: { children: ReactNode }): ReactNode {
  const over = useDragging((state) => state.over);
  return (
    <div className="app">
      {children}
      {over && <div className="drop-cover">Drop to open</div>}
    </div>
  );
}
