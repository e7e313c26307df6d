import { groupBy } from '../groups.js';

/** A forest of named nodes. Those with an empty name never match, and are skipped as ancestors. */
export interface NamedTree {
  readonly names: readonly string[];
  readonly parents: ArrayLike<number>;
}

export const flatTree = (names: readonly string[]): NamedTree => ({ names, parents: names.map(() => -1) });

export const NO_MATCH = -1;
/** Several candidates fit equally well. */
export const AMBIGUOUS = -2;

const withoutPrefix = (name: string): string => name.replace(/^.*[:|]/s, '').replace(/^mixamorig\d*_?(?=.)/i, '');

/** Exporters turn spaces and dots into underscores, or drop them. */
const normaliseLoosely = (name: string): string =>
  withoutPrefix(name.normalize())
    .toLowerCase()
    .replace(/[\s._-]/g, '');

type Normaliser = (name: string) => string;

/** Strictest first. A looser normalisation pairs only what the stricter ones left over. */
const NORMALISERS: readonly Normaliser[] = [
  (name) => name.normalize(),
  (name) => withoutPrefix(name.normalize()),
  normaliseLoosely,
];

/** How many ancestors may help to tell nodes of the same name apart. */
const MAX_ANCESTORS = 64;

/** For each node of `from`, its node in `to`, NO_MATCH or AMBIGUOUS. No node of `to` is given out twice. */
export function matchNodes(from: NamedTree, to: NamedTree): Int32Array {
  const matches = new Int32Array(from.names.length).fill(NO_MATCH);
  const taken = new Set<number>();
  for (const normalise of NORMALISERS) {
    const open = (tree: NamedTree, isOpen: (node: number) => boolean): Candidate[] =>
      [...tree.names.keys()].filter((node) => tree.names[node] && isOpen(node)).map((node) => ({ node, at: node }));
    const resolve = (sources: Candidate[], targets: Candidate[], depth: number): void => {
      const keyOf = depth === 0 ? normalise : normaliseLoosely;
      const candidates = groupBy(targets, ({ at }) => (at < 0 ? '' : keyOf(to.names[at])));
      for (const [key, group] of groupBy(sources, ({ at }) => (at < 0 ? '' : keyOf(from.names[at])))) {
        const matching = candidates.get(key);
        if (!matching) continue;
        if (group.length === 1 && matching.length === 1) {
          matches[group[0].node] = matching[0].node;
          taken.add(matching[0].node);
          continue;
        }
        for (const { node } of group) matches[node] = AMBIGUOUS;
        if (key !== '' && depth < MAX_ANCESTORS) resolve(toParents(from, group), toParents(to, matching), depth + 1);
      }
    };
    resolve(
      open(from, (node) => matches[node] < 0),
      open(to, (node) => !taken.has(node)),
      0,
    );
  }
  return matches;
}

const unchanged: Normaliser = (name) => name;
const afterBlendShape: Normaliser = (name) =>
  name.replace(/^[^.]*\./, (prefix) => (/blendshape/i.test(prefix) ? '' : prefix));
const afterDot: Normaliser = (name) => name.replace(/^[^.]*\./, '');

/**
 * Maya puts the deformer first, as in blendShape1.Smile, and only some importers keep it. A prefix of another name is
 * never dropped on both sides, or Wink.Left would drive Blink.Left.
 */
const MORPH_NORMALISERS: readonly (readonly [Normaliser, Normaliser])[] = [
  [unchanged, unchanged],
  [afterBlendShape, afterBlendShape],
  [afterDot, afterBlendShape],
  [afterBlendShape, afterDot],
];

/** For each name of `from`, its place in `to`, NO_MATCH or AMBIGUOUS. */
export function matchMorphs(from: readonly string[], to: readonly string[]): Int32Array {
  let matches = new Int32Array(from.length).fill(NO_MATCH);
  for (const [normaliseFrom, normaliseTo] of MORPH_NORMALISERS) {
    const taken = new Set(matches);
    const rest = matchNodes(
      flatTree(from.map((name, i) => (matches[i] === NO_MATCH ? normaliseFrom(name) : ''))),
      flatTree(to.map((name, i) => (taken.has(i) ? '' : normaliseTo(name)))),
    );
    matches = matches.map((match, i) => (match === NO_MATCH ? rest[i] : match));
  }
  return matches;
}

/** A node, and the ancestor of it that is being compared. */
interface Candidate {
  readonly node: number;
  readonly at: number;
}

function toParents(tree: NamedTree, candidates: readonly Candidate[]): Candidate[] {
  return candidates.map(({ node, at }) => {
    let parent = tree.parents[at];
    while (parent >= 0 && !tree.names[parent]) parent = tree.parents[parent];
    return { node, at: parent };
  });
}

/** For each of `count` values, the first index that maps to it, or -1. */
export function invertMap(map: Int32Array, count: number): Int32Array {
  const inverted = new Int32Array(count).fill(-1);
  for (let from = map.length - 1; from >= 0; from--) if (map[from] >= 0) inverted[map[from]] = from;
  return inverted;
}
