// A fault of binding is shown against the skin as it was meant to be.
import { createAnalysis } from '../../../shared/analysis/analysis.js';
import { correctedSkinsOf } from '../../../shared/analysis/bind/diagnosis.js';
import { GltfBuilder } from '../../../shared/asset/builder.js';
import type { RuleId } from '../../../shared/checks/catalogue.js';
import type { Finding } from '../../../shared/checks/finding.js';
import { getOrInsert } from '../../../shared/groups.js';
import { sampledPoints } from '../../../shared/inspect/extent.js';
import type { Rig, Skin } from '../../../shared/rig/rig.js';
import type { Ghost } from '../annotations.js';
import { poseGhost } from '../ghosts.js';
import { COLOURS } from '../overlays/canvas.js';
import { Poser } from '../poser.js';
import { type Focus, isLost, JOINT_CONTEXT, movedMost, partingFocus, placeFocus, type Shot } from './focus.js';

const BINDING_RULES: readonly RuleId[] = [
  'bind-pose-mismatch',
  'duplicate-joint',
  'inverse-bind-count',
  'inverse-bind-invalid',
  'joint-order',
];

/** A finding that is shown in the bind pose is of a skin that deforms correctly. */
export const isBinding = ({ rule, pose }: Finding): boolean => pose !== 'bind' && BINDING_RULES.includes(rule);

const corrections = new WeakMap<Rig, Skin[]>();

/** The page has no Asset, and the diagnosis reads only the Rig. */
const correctedSkins = (rig: Rig): Skin[] =>
  getOrInsert(corrections, rig, () =>
    correctedSkinsOf(createAnalysis({ rig, asset: new GltfBuilder().toAsset(rig.name) })),
  );

/** A ghost of the corrected skin in the same pose, where a correction is known. */
export function bindingFocus(shot: Shot): Focus {
  const { character, posed, posing } = shot;
  const skins = correctedSkins(character.rig);
  const ghost: Ghost = { label: 'Bound correctly', colour: COLOURS.after, time: null, nodes: [], skins };
  const corrected = poseGhost(new Poser(), ghost, posed, posing).view;
  // A ghost would be lost among the colours of weights.
  const shown = { annotations: { ghosts: [ghost] }, shading: 'clay' } as const;
  if (isLost(posed.view)) return { ...shown, vertices: [], framed: sampledPoints(corrected) };
  const vertices = movedMost(posed.view, corrected);
  if (vertices.length === 0) return placeFocus(shot);
  return { ...partingFocus(posed.view, corrected, vertices), ...shown, context: character.size * JOINT_CONTEXT };
}
