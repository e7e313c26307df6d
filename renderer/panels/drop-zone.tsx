import { type ReactNode, useEffect, useState } from 'react';
import { openDrop } from '../state/opening.js';

/** Takes files dropped anywhere on the window. */
export function DropZone({ children }: { children: ReactNode }): ReactNode {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent) => void): void =>
      addEventListener(type, handle, { signal: listening.signal });
    on('dragover', (event) => {
      // Left alone, the browser would navigate to whatever is dropped.
      event.preventDefault();
      setOver(event.dataTransfer?.types.includes('Files') ?? false);
    });
    on('dragleave', (event) => event.relatedTarget || setOver(false));
    on('drop', (event) => {
      event.preventDefault();
      setOver(false);
      if (event.dataTransfer) openDrop(event.dataTransfer);
    });
    return () => listening.abort();
  }, []);
  return (
    <div className="app">
      {children}
      {over && <div className="drop-cover">Drop to open</div>}
    </div>
  );
}
