import { getState, type Step, setState } from './store.js';

/** Call after the step has been done. */
export function record(step: Step): void {
  setState({ undos: [...getState().undos, step], redos: [] });
}

export function undo(): void {
  const { undos, redos } = getState();
  const step = undos.at(-1);
  if (!step) return;
  setState({ undos: undos.slice(0, -1), redos: [...redos, step] });
  step.undo();
}

export function redo(): void {
  const { undos, redos } = getState();
  const step = redos.at(-1);
  if (!step) return;
  setState({ undos: [...undos, step], redos: redos.slice(0, -1) });
  step.redo();
}

/** Drops steps that the service no longer has: all its own after a reload, or one that it refused. */
export function forgetEdits(only?: Step): void {
  const keeps = (step: Step): boolean => (only ? step !== only : !step.inDocument);
  setState({ undos: getState().undos.filter(keeps), redos: getState().redos.filter(keeps) });
}
