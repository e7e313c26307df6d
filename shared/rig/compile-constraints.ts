// Puts a VRM's node constraints in the order in which they can be solved.
import type { GltfJson } from '../asset/schema.js';
import { type Constraint, constraintOf } from '../asset/vrm/constraints.js';
import { buildLists, listAt } from '../groups.js';
import { counted } from '../text.js';
import type { Constraints, Nodes } from './rig.js';

/** `notices` gains a sentence for those that cannot be solved, whose nodes are then posed like any other. */
export function compileConstraints({ nodes: stored = [] }: GltfJson, nodes: Nodes, notices: string[]): Constraints {
  const leaveOut = (lost: readonly number[], why: string): void => {
    if (lost.length === 0) return;
    const others = lost.length > 1 ? ` and ${counted(lost.length - 1, 'more node')}` : '';
    notices.push(`The constraint on ${nodes.names[lost[0]] || `Node ${lost[0]}`}${others} is left out: ${why}.`);
  };
  const read = stored.map((_, node) => constraintOf(stored, node));
  const malformed = [...read.keys()].filter((node) => read[node] === 'malformed');
  leaveOut(malformed, 'it lacks a valid source or axis');
  const constraints = read.filter((entry) => entry !== null && entry !== 'malformed');
  if (constraints.length === 0) return { solved: [], order: nodes.order };

  // What can be reached neither from the start nor from the end is on a cycle, or between two.
  const edges = dependenciesOf(nodes, constraints);
  const reversed = edges.map(([first, then]): Edge => [then, first]);
  const acyclic = new Set([edges, reversed].flatMap((some) => sortTopologically(2 * nodes.count, some)));
  const isSolvable = ({ node }: Constraint): boolean => acyclic.has(nodes.count + node);
  const circular = constraints.filter((constraint) => !isSolvable(constraint)).map(({ node }) => node);
  leaveOut(circular, 'its source depends on it in turn');

  const solvable = constraints.filter(isSolvable);
  const byStep = new Map(solvable.map((constraint) => [nodes.count + constraint.node, constraint]));
  const order: number[] = [];
  const solved: Constraints['solved'][number][] = [];
  for (const step of sortTopologically(2 * nodes.count, dependenciesOf(nodes, solvable))) {
    const constraint = byStep.get(step);
    if (constraint) solved.push({ ...constraint, after: order.length });
    else if (step < nodes.count) order.push(step);
  }
  return { solved, order: Uint32Array.from(order) };
}

type Edge = readonly [first: number, then: number];

/**
 * Step n finds node n's world matrix, and step count + n its local rotation. They are apart so that a twist joint may
 * roll with its own child.
 */
function dependenciesOf({ count, parents }: Nodes, constraints: readonly Constraint[]): Edge[] {
  const edges = [
    ...Array.from(parents, (parent, node): Edge => [parent, node]),
    ...constraints.flatMap(({ kind, node, source }): Edge[] => {
      const inputs = kind === 'aim' && source !== node ? [parents[node], parents[source]] : [count + source];
      return [...inputs.map((input): Edge => [input, count + node]), [count + node, node]];
    }),
  ];
  return edges.filter(([first]) => first >= 0);
}

/** Kahn's algorithm. It leaves out the steps that are on a cycle or come after one. */
function sortTopologically(count: number, edges: readonly Edge[]): number[] {
  const followers = buildLists(count, (add) => {
    for (const [first, then] of edges) add(first, then);
  });
  const awaited = new Uint32Array(count);
  for (const [, then] of edges) awaited[then]++;
  const sorted = [...awaited.keys()].filter((step) => awaited[step] === 0);
  for (const step of sorted) for (const then of listAt(followers, step)) if (--awaited[then] === 0) sorted.push(then);
  return sorted;
}
