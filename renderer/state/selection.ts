import type { VertexRef } from '../../shared/inspect/explain-vertex.js';
import { useFindings } from './findings.js';
import { aimAtNode } from './framing.js';
import type { State } from './store.js';
import { getState, setState } from './store.js';

/** Selecting switches an overview tab to the Selection tab. Any other tab stays, as does a chosen finding: the user is working in it. */
function revealing({ inspectorTab }: State): Partial<State> {
  const overview = inspectorTab === 'model' || (inspectorTab === 'findings' && useFindings.getState().chosen === null);
  return { inspectorTab: overview ? 'selection' : inspectorTab };
}

function chooseNode(change: Partial<State>): void {
  setState(change);
  aimAtNode();
}

/** A selected vertex stays selected, so that its joints can be visited in turn. */
export function selectNode(node: number): void {
  chooseNode({ node, ...revealing(getState()) });
}

/** For a click in the viewport, which replaces the selected vertex too. */
export function pickNode(node: number, pane: number): void {
  chooseNode({ node, pane, vertex: null, ...revealing(getState()) });
}

export const selectNodeKeepingTab = (node: number): void => chooseNode({ node });
export const showOutlinerTab = (outlinerTab: string): void => setState({ outlinerTab });
export const showInspectorTab = (inspectorTab: string): void => setState({ inspectorTab });
export const deselectVertex = (): void => setState({ vertex: null });

export function selectVertex(vertex: VertexRef, pane: number): void {
  setState({ vertex, pane, inspectorTab: 'selection' });
}

export function clearSelection(): void {
  setState({ node: null, vertex: null, highlights: [], explanation: null });
}

/** The child that the user last came up from, by parent, so that going down again retraces the way. */
const cameFrom = new Map<number, number>();

export function walk(way: 'parent' | 'child' | 'previous' | 'next'): void {
  const { character, node } = getState();
  if (!character) return;
  const { parents, children, roots, bones, roles } = character.skeleton;
  if (node === null) {
    const top = bones.at(0) ?? roots.at(0);
    if (top !== undefined) selectNode(top);
    return;
  }
  const siblings = children[parents[node]] ?? roots;
  const step = way === 'next' ? 1 : -1;
  const below = children[node];
  const to = {
    parent: () => parents[node],
    child: () =>
      below.find((child) => child === cameFrom.get(node)) ??
      below.find((child) => roles[child] === 'joint') ??
      below.at(0),
    sibling: () => siblings.at((siblings.indexOf(node) + step) % siblings.length),
  }[way === 'parent' || way === 'child' ? way : 'sibling']();
  if (to === undefined || to < 0) return;
  if (way === 'parent') cameFrom.set(to, node);
  selectNode(to);
}

export function toggleHidden(node: number | null = getState().node): void {
  if (node === null) return;
  const hiddenNodes = new Set(getState().hiddenNodes);
  if (!hiddenNodes.delete(node)) hiddenNodes.add(node);
  setState({ hiddenNodes });
}

/** Shows only the selected node and what is below it, or everything again. */
export function toggleIsolated(): void {
  const { isolated, node } = getState();
  setState({ isolated: isolated === null ? node : null });
}

export function showAll(): void {
  setState({ hiddenNodes: new Set(), isolated: null });
}
