// The camera, pose, shading and annotations that best show a finding.

import { type HandPose, NO_HAND_POSE, withMorph } from '../../shared/animation/hand-pose.js';
import type { RuleId } from '../../shared/checks/catalogue.js';
import type { Finding } from '../../shared/checks/finding.js';
import { type VertexRef, vertexPosition } from '../../shared/inspect/explain-vertex.js';
import { sampledPoints } from '../../shared/inspect/extent.js';
import { diagonalOf, emptyBounds, enclose, isEmpty } from '../../shared/math/bounds.js';
import { besideLods, lodOf } from '../../shared/rig/levels.js';
import { USUAL_ENGINE } from '../../shared/skin/targets/engines.js';
import { profileFor, type TargetProfile } from '../../shared/skin/targets/profile.js';
import { NO_ANNOTATIONS } from './annotations.js';
import { framed, framedOn, grownTo, type Orbit } from './camera.js';
import type { Character } from './character.js';
import { bindingFocus, isBinding } from './findings/binding.js';
import {
  CONTEXT,
  collapseFocus,
  engineFocus,
  type Focus,
  isLost,
  leftBehindFocus,
  lodFocus,
  placeFocus,
  restFocus,
  type Shot,
  seamFocus,
} from './findings/focus.js';
import { findSight } from './findings/line-of-sight.js';
import { masterFocus } from './findings/master.js';
import {
  controlFocus,
  isTiming,
  type LoopSpan,
  missingTracksFocus,
  slowLoopOf,
  timingFocus,
} from './findings/timing.js';
import { footprintFocus } from './footprints/focus.js';
import { type PosedColumn, Poser } from './poser.js';
import type { Column, Highlight, Posing, ViewportState } from './viewport-state.js';
import { besideTarget, PLAIN_VIEW } from './viewport-state.js';

/** A fault that spans more than this fraction of the posed model is shown with all of it. */
const MOST_OF_MODEL = 0.6;
/** These move the skin far from the place at fault, so they show only on the whole model. */
const FAR_REACHING: readonly Finding['kind'][] = ['too-large', 'segment-scale', 'shared-name'];

/** The index, among the character's clips, of the one that shows the finding. Null for the rest or bind pose. */
export function clipIndexOf(character: Character, { pose, clip }: Finding): number | null {
  const index = pose === 'range-of-motion' ? character.rig.clips.length : pose === 'clip' ? clip : undefined;
  return index !== undefined && index < character.clips.length ? index : null;
}

/** Vertices of a mesh, in every part that draws it. */
function highlightsOf(
  { parts }: Character,
  { mesh, primitive, vertices }: Pick<Finding, 'mesh' | 'primitive' | 'vertices'>,
): Highlight[] {
  if (!vertices) return [];
  return [...parts.entries()].flatMap(([part, drawn]) =>
    drawn.mesh === mesh && drawn.primitive === primitive ? { part, vertices } : [],
  );
}

/** The finest level of detail that has the finding's mesh, node or skin. */
function lodOfFinding({ rig, parts }: Character, { mesh, nodes, skin }: Finding): number {
  const holders = [
    parts.filter((part) => part.mesh === mesh),
    parts.filter((part) => part.node === nodes[0]),
    parts.filter((part) => part.skin === skin),
  ].find((some) => some.length > 0);
  return holders?.reduce((least, { node }) => Math.min(least, lodOf(rig, node)), Infinity) ?? 0;
}

/** The finding's morph, on every node that draws its mesh. */
function morphOf({ rig: { nodes } }: Character, { mesh, morph, morphWeight = 1 }: Finding): HandPose {
  if (morph === undefined) return NO_HAND_POSE;
  return nodes.order
    .filter((node) => nodes.meshes[node] === mesh)
    .reduce((hand, node) => withMorph(hand, nodes.morphStarts[node] + morph, morphWeight), NO_HAND_POSE);
}

/** The top of a heat map that has `metres` near its hot end: one or two digits. */
export const rangeFor = (metres: number): number | null => (metres > 0 ? Number(metres.toPrecision(2)) : null);

/** Stands for any engine that uses weights as they are stored. */
const UNNORMALISED: TargetProfile = {
  ...USUAL_ENGINE,
  id: 'unnormalised',
  label: 'Weights as stored',
  influences: Infinity,
  renormalise: 'none',
};

/** The same leaves out a slot past the end of the list, as a shader does that reads zeros there. */
const STORED_SLOTS: TargetProfile = { ...UNNORMALISED, id: 'stored-slots', label: 'Slots as stored' };

/** Stands for any engine that neither sorts nor mends keys. It skins as authored, so that only the keys differ. */
const STORED_KEYS: TargetProfile = {
  ...USUAL_ENGINE,
  id: 'stored-keys',
  label: 'Keys as stored',
  influences: Infinity,
  unweighted: 'mesh',
  dualQuaternions: true,
  storedKeys: true,
};

/** Rules whose faults look different in each engine. */
const SKINNED_BY_TARGET: readonly RuleId[] = ['stretch', 'collapse', 'unweighted-vertex'];

/** Rules whose faults an engine shows so plainly that they need no heat map. */
const PLAIN_IN_ENGINE: readonly RuleId[] = [...SKINNED_BY_TARGET, 'key-invalid', 'joint-index-out-of-range'];

/** The engine to draw beside the authored skin, if the fault is one that an engine shows. */
export function engineOf({ rig }: Character, finding: Finding, target: TargetProfile | null): TargetProfile | null {
  if (finding.rule === 'key-invalid' || finding.kind === 'backwards') return STORED_KEYS;
  if (finding.rule === 'joint-index-out-of-range') return STORED_SLOTS;
  if (finding.rule !== 'weight-sum')
    return finding.view === 'target' || SKINNED_BY_TARGET.includes(finding.rule) ? target : null;
  if (finding.metres === undefined) return null;
  return target && profileFor(target, rig.source.format).renormalise === 'none' ? target : UNNORMALISED;
}

function focusOf(shot: Shot): Focus {
  const { rule, kind } = shot.finding;
  if (rule === 'key-invalid' && isLost(shot.posed.view)) return engineFocus(shot);
  if (isTiming(shot.finding)) return timingFocus(shot);
  if (isBinding(shot.finding)) return bindingFocus(shot);
  if (rule === 'skeleton-mismatch') return masterFocus(shot);
  if (rule === 'seam-split') return seamFocus(shot);
  if (kind === 'controls') return controlFocus(shot);
  if (rule === 'foot-slide' || rule === 'ground-contact') return footprintFocus(shot);
  if (rule === 'lod-mismatch') return lodFocus(shot);
  if (rule === 'collapse') return collapseFocus(shot);
  if (rule === 'missing-tracks') return missingTracksFocus(shot);
  if (rule === 'left-behind') return leftBehindFocus(shot);
  if (rule === 'clip-offset' || rule === 'clip-scale' || rule === 'clip-bounds' || kind === 'posed-rest')
    return restFocus(shot);
  return placeFocus(shot);
}

export interface FindingView extends ViewportState {
  /** Empty for a pose that does not move. */
  readonly slowLoop: readonly LoopSpan[];
  readonly lods: readonly number[];
}

/** `target` is the engine that the checks ran for. `aspect` is the whole viewport's width over its height. */
export function viewOfFinding(
  character: Character,
  finding: Finding,
  target: TargetProfile | null,
  aspect: number,
): FindingView {
  const clip = character.clips[clipIndexOf(character, finding) ?? -1] ?? null;
  const lod = lodOfFinding(character, finding);
  const authored: Column = { label: '', character, clip, method: 'file', target: null, lod };
  const lods = finding.rule === 'lod-mismatch' ? [0, lod] : [lod];
  const engine = engineOf(character, finding, target);
  const posing: Posing = {
    columns: engine ? besideTarget([authored], engine) : lod > 0 ? besideLods(authored, lods) : [authored],
    basis: clip ? 'clip' : finding.pose === 'bind' ? 'bind' : 'rest',
    time: finding.time ?? clip?.start ?? 0,
    hand: morphOf(character, finding),
  };
  const [posed] = new Poser().pose({ ...posing, columns: posing.columns.slice(-1) });
  const node = finding.nodes.at(0) ?? null;
  const highlights = highlightsOf(character, finding);
  const own = highlights.flatMap(({ part, vertices }) => vertices.map((vertex) => ({ part, vertex })));
  const shot = { finding, character, posing, posed, vertices: own };
  const heat = engine !== null && !PLAIN_IN_ENGINE.includes(finding.rule);
  const focus: Focus = heat ? { ...engineFocus(shot), shading: 'difference' } : focusOf(shot);
  const { side, fades } = findSight(posed.view, character.size, focus.vertices, focus.moves ?? []);
  const annotations = { ...NO_ANNOTATIONS, ...focus.annotations, fades };
  const isAgainstBones = finding.rule === 'missing-joint' || finding.rule === 'unweighted-joint';
  const showsSkeleton =
    isAgainstBones ||
    (focus.vertices.length === 0 &&
      lods.length === 1 &&
      annotations.ghosts.length === 0 &&
      !(annotations.footprints && character.rig.parts.length > 0));
  return {
    ...PLAIN_VIEW,
    ...posing,
    orbit: frameFocus(
      focus.side ?? side,
      posed,
      FAR_REACHING.includes(finding.kind) ? { framed: [...focus.framed, ...sampledPoints(posed.view)] } : focus,
      aspect / posing.columns.length,
    ),
    shading: focus.shading ?? (finding.view === 'target' ? 'influences' : finding.view),
    differenceRange: heat ? rangeFor(finding.metres ?? 0) : null,
    overlays: { ...PLAIN_VIEW.overlays, skeleton: node !== null && showsSkeleton },
    node,
    // A heat map, a view of faces or the lines across a gap show these vertices, and dots would cover them.
    highlights:
      heat || finding.rule === 'normals' || (finding.rule === 'seam-split' && annotations.gaps.length > 0)
        ? []
        : highlights,
    annotations,
    slowLoop: slowLoopOf(shot),
    lods,
  };
}

/** With some of the body round it. */
function frameFocus(
  side: Orbit,
  { column, view }: PosedColumn,
  focus: Pick<Focus, 'framed' | 'context'>,
  aspect: number,
): Orbit {
  const { size } = column.character;
  const bounds = enclose(emptyBounds(), focus.framed);
  const whole = sampledPoints(view);
  if (isEmpty(bounds) || diagonalOf(bounds) > MOST_OF_MODEL * diagonalOf(enclose(emptyBounds(), whole)))
    return framedOn(side, whole.concat(focus.framed), aspect);
  const context = focus.context ?? size * CONTEXT;
  return framed(side, grownTo(bounds, context / 2 / Math.sqrt(3)), aspect, 1.3);
}

/** Frames a vertex from a side that shows it. Null frames the whole model. */
export function orbitOnto(posed: PosedColumn, vertex: VertexRef | null, aspect: number): Orbit {
  const { side } = findSight(posed.view, posed.column.character.size, vertex ? [vertex] : [], []);
  return frameFocus(side, posed, { framed: vertex ? vertexPosition(posed.view, vertex) : [] }, aspect);
}
