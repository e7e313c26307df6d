import type { Skeleton } from '../../../shared/rig/skeleton.js';

export interface TreeRow {
  readonly node: number;
  readonly depth: number;
  /** Null for a row with nothing to show below it. */
  readonly open: boolean | null;
}

/** The hierarchy as rows. A search lists its matches flat, since their ancestors would crowd them out. */
export function treeRows(
  skeleton: Skeleton,
  folded: ReadonlySet<number>,
  matches: ((node: number) => boolean) | null,
): TreeRow[] {
  const rows: TreeRow[] = [];
  const stack = skeleton.roots.map((node) => ({ node, depth: 0 })).reverse();
  for (let entry = stack.pop(); entry; entry = stack.pop()) {
    const { node, depth } = entry;
    const children = skeleton.children[node];
    const open = matches !== null || !folded.has(node);
    if (!matches) rows.push({ node, depth, open: children.length > 0 ? open : null });
    else if (matches(node)) rows.push({ node, depth: 0, open: null });
    if (open) for (const child of children.toReversed()) stack.push({ node: child, depth: depth + 1 });
  }
  return rows;
}
