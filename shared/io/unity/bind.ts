// Makes tracks for a character out of a Unity clip's named curves.

import { EMPTY_CURVE, scaleCurve } from '../../curve/curve.js';
import { groupBy } from '../../groups.js';
import { avatarOf } from '../../humanoid/muscles/avatar.js';
import { avatarNodes, playMuscles } from '../../humanoid/muscles/play.js';
import { isHumanoidCurve } from '../../humanoid/muscles/table.js';
import { type Clip, createTrack, type NamedCurve, TRANSFORM_CURVE, type Track, unboundLabel } from '../../rig/clip.js';
import { nearestAbove, visibleParents } from '../../rig/hierarchy.js';
import { matchMorphs, matchNodes, NO_MATCH } from '../../rig/match-names.js';
import type { Rig } from '../../rig/rig.js';
import { findMorphNode } from '../bind-clips.js';
import type { CurveFile } from '../files.js';
import { canHaveMeta, type Importer, importerOf, modelImporter, soleRoot } from './importer.js';
import { BLEND_SHAPE, type ComponentMap, nodeSpace } from './space.js';
import { inferLengthUnit, inferMorphUnit } from './units.js';

const PROPERTIES: Readonly<Record<string, 'translation' | 'rotation' | 'scale'>> = {
  m_LocalPosition: 'translation',
  m_LocalRotation: 'rotation',
  localEulerAnglesRaw: 'rotation',
  m_LocalScale: 'scale',
};
const axisOf = ({ property }: NamedCurve): number => 'xyzw'.indexOf(property.slice(-1));

/**
 * The clip as it plays on the character. Its named curves stay in Unity's space, and say what they drive. `notices`
 * says where Unity would play it otherwise.
 */
export function bindUnityClip(rig: Rig, { clip, forModelImporter }: CurveFile): { clip: Clip; notices: string[] } {
  const curves = clip.namedCurves ?? [];
  const avatar = clip.muscles && avatarOf(rig);
  const posedByAvatar = avatar && avatarNodes(rig, avatar);
  const ordinary = avatar ? curves.filter(({ path, property }) => path || !isHumanoidCurve(property)) : curves;
  const byPath = groupBy(ordinary, ({ path }) => path);
  const implied = importerOf(rig);
  const importer = forModelImporter ? modelImporter(rig) : implied;
  const nodes = matchPaths(rig, importer, byPath.keys());
  const found = [...nodes].filter(([path, node]) => path && node >= 0);
  const unit = inferLengthUnit(rig, new Map(found.map(([path, node]) => [node, byPath.get(path) ?? []])));
  const morphUnit = inferMorphUnit(rig, importer, curves);
  const inserted = new Set(rig.source.insertedNodes);
  const tracks: Track[] = [];
  const bindings = new Map<NamedCurve, NamedCurve['binding']>();
  const taken = new Set<string>();
  const unbound = new Set<string>();

  /** `maps` has one entry for each of `sources`, and none for one that stays unbound. */
  const addTrack = (
    target: Omit<Track, 'curves' | 'stored' | 'channel'>,
    width: number,
    sources: readonly NamedCurve[],
    maps: readonly (ComponentMap | undefined)[],
  ): void => {
    if (taken.has(`${target.node} ${target.property}`)) return;
    taken.add(`${target.node} ${target.property}`);
    const stored = Array.from({ length: width }, () => EMPTY_CURVE);
    for (const [at, source] of sources.entries()) {
      const map = maps[at];
      if (!map) continue;
      stored[map.component] = scaleCurve(source.stored ?? source.curve, map.factor);
      bindings.set(source, { track: tracks.length, ...map });
    }
    tracks.push({ ...createTrack(target.node, target.property, stored), ...target });
  };

  // Paths that name a node go first, so that a stray one cannot take that node's morphs.
  const isFound = (path: string): number => Number((nodes.get(path) ?? NO_MATCH) >= 0);
  for (const [path, named] of [...byPath].sort(([a], [b]) => isFound(b) - isFound(a))) {
    const node = nodes.get(path) ?? NO_MATCH;
    const transforms = groupBy(named, ({ property }) => TRANSFORM_CURVE.exec(property)?.[1] ?? '');
    transforms.delete('');
    for (const [name, sources] of node >= 0 && !posedByAvatar?.[node] ? transforms : []) {
      const property = PROPERTIES[name];
      const space = nodeSpace(rig, node, inserted);
      const { eulerOrder } = sources[0];
      const width = property === 'rotation' && !eulerOrder ? 4 : 3;
      const maps = space[property]
        .slice(0, width)
        .map(({ component, factor }) => ({ component, factor: property === 'translation' ? factor * unit : factor }));
      const parentTurn = property === 'rotation' && space.parentTurn;
      const target = { node, property, ...(eulerOrder && { eulerOrder }), ...(parentTurn && { parentTurn }) };
      addTrack(
        target,
        width,
        sources,
        sources.map((source) => maps[axisOf(source)]),
      );
    }

    const shapes = named.filter(({ property }) => property.startsWith(BLEND_SHAPE));
    const shapeNames = shapes.map(({ property }) => property.slice(BLEND_SHAPE.length));
    const meshNode = shapes.length > 0 ? findMorphNode(rig, node, shapeNames, importer.morphNames) : NO_MATCH;
    if (meshNode >= 0) {
      const morphs = importer.morphNames(meshNode);
      const maps = Array.from(matchMorphs(shapeNames, morphs), (component) =>
        component >= 0 ? { component, factor: 1 / morphUnit } : undefined,
      );
      addTrack({ node: meshNode, property: 'weights' }, morphs.length, shapes, maps);
    }

    const left = named.filter((curve) => !bindings.has(curve));
    if (path && node < 0 && left.length === named.length) unbound.add(unboundLabel(path, Math.min(node, meshNode)));
    else for (const { property } of left) unbound.add((path ? `${path}: ` : '') + property.replace(/\.[xyzw]$/, ''));
  }
  const namedCurves = curves.map((curve) => (bindings.has(curve) ? { ...curve, binding: bindings.get(curve) } : curve));
  const overdriven = morphUnit !== implied.morphUnit && tracks.some(({ property }) => property === 'weights');
  const notices = [
    overdriven &&
      `${clip.name} plays with blend shapes that run to ${morphUnit}. Those of ${implied.name} run to ${implied.morphUnit}, so there they would go much too far.`,
    avatar === null && `${clip.name} holds muscle values, which move only a humanoid, and ${rig.name} is not one.`,
    avatar?.isGuessed === true &&
      `${clip.name} plays on a guess at the T-pose of ${rig.name}, so limbs can be some degrees from where Unity puts them.${canHaveMeta(rig.source) ? ' Keep the .meta of its humanoid import beside it.' : ''}`,
  ].filter((notice) => notice !== false);
  return {
    clip: playMuscles(rig, { ...clip, origin: 'attached', tracks, namedCurves, unbound: [...unbound] }),
    notices,
  };
}

/** Each path's node, NO_MATCH or AMBIGUOUS. Paths may start at any depth of the model, and above it. */
function matchPaths(rig: Rig, { nodeNames }: Importer, paths: Iterable<string>): Map<string, number> {
  // A slash within a name is no step.
  const asStep = (name: string): string => name.replaceAll('/', '_');
  const slashed = [...new Set(nodeNames.filter((name) => name.includes('/')))];
  const stepsIn = (path: string): string[] =>
    slashed.reduce((text, name) => text.replaceAll(name, asStep), path).split('/');
  const clip = { names: [] as string[], parents: [] as number[] };
  const steps = new Map<string, number>();
  const stepOf = (path: string): number =>
    stepsIn(path).reduce((parent, name) => {
      const step = steps.get(`${parent}/${name}`) ?? clip.names.push(name) - 1;
      clip.parents[step] = parent;
      steps.set(`${parent}/${name}`, step);
      return step;
    }, -1);
  const ends = [...paths].filter(Boolean).map((path) => [path, stepOf(path)] as const);

  const inserted = new Set(rig.source.insertedNodes);
  const parents = visibleParents(rig);
  const names = nodeNames.map((name, node) => (inserted.has(node) ? '' : asStep(name)));
  const matches = matchNodes(clip, { names, parents });

  // A curve is relative to its parent, so a node of that name elsewhere, such as in a control rig, is no match.
  const matched = new Set(matches);
  const matchedAbove = nearestAbove(rig, (node) => matched.has(node));
  for (const [step, parent] of clip.parents.entries()) {
    const node = matches[step];
    if (node < 0 || parent < 0) continue;
    if (matches[parent] >= 0 ? matches[parent] !== parents[node] : matchedAbove[node] >= 0) matches[step] = NO_MATCH;
  }

  const tops = new Set(
    matches.filter((node, step) => node >= 0 && clip.parents[step] < 0).map((node) => parents[node]),
  );
  const root = tops.size === 0 ? soleRoot(rig) : tops.size === 1 ? [...tops][0] : NO_MATCH;
  return new Map([
    ['', matches.includes(root) ? NO_MATCH : root],
    ...ends.map(([path, step]) => [path, matches[step]] as const),
  ]);
}
