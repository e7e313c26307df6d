import type { Rule } from './rule.js';
import { bindPoseMismatch } from './rules/bind-pose-mismatch.js';
import { budget } from './rules/budget.js';
import { clipBounds } from './rules/clip-bounds.js';
import { clipOffset } from './rules/clip-offset.js';
import { clipScale } from './rules/clip-scale.js';
import { collapse } from './rules/collapse.js';
import { duplicateJoint } from './rules/duplicate-joint.js';
import { duplicateName } from './rules/duplicate-name.js';
import { engineDifference } from './rules/engine-difference.js';
import { footSlide } from './rules/foot-slide.js';
import { gltfSpec } from './rules/gltf-spec.js';
import { groundContact } from './rules/ground-contact.js';
import { humanoid } from './rules/humanoid.js';
import { importNote } from './rules/import-note.js';
import { influenceLimit } from './rules/influence-limit.js';
import { inverseBindCount } from './rules/inverse-bind-count.js';
import { inverseBindInvalid } from './rules/inverse-bind-invalid.js';
import { jointIndexOutOfRange } from './rules/joint-index-out-of-range.js';
import { jointLimit } from './rules/joint-limit.js';
import { jointOrder } from './rules/joint-order.js';
import { jointScale } from './rules/joint-scale.js';
import { keyInvalid } from './rules/key-invalid.js';
import { keyOrder } from './rules/key-order.js';
import { lateStart } from './rules/late-start.js';
import { leftBehind } from './rules/left-behind.js';
import { lodMismatch } from './rules/lod-mismatch.js';
import { loopGap } from './rules/loop-gap.js';
import { missingClip } from './rules/missing-clip.js';
import { missingJoint } from './rules/missing-joint.js';
import { missingMorph } from './rules/missing-morph.js';
import { missingSkin } from './rules/missing-skin.js';
import { missingTracks } from './rules/missing-tracks.js';
import { modelSize } from './rules/model-size.js';
import { morphRange } from './rules/morph-range.js';
import { normals } from './rules/normals.js';
import { overshoot } from './rules/overshoot.js';
import { pieceMismatch } from './rules/piece-mismatch.js';
import { pokeThrough } from './rules/poke-through.js';
import { pop } from './rules/pop.js';
import { rotationFlip } from './rules/rotation-flip.js';
import { seamSplit } from './rules/seam-split.js';
import { skeletonMismatch } from './rules/skeleton-mismatch.js';
import { staticClip } from './rules/static-clip.js';
import { strayWeight } from './rules/stray-weight.js';
import { stretch } from './rules/stretch.js';
import { unusedJoint } from './rules/unused-joint.js';
import { unweightedJoint } from './rules/unweighted-joint.js';
import { unweightedVertex } from './rules/unweighted-vertex.js';
import { weightAsymmetry } from './rules/weight-asymmetry.js';
import { weightInvalid } from './rules/weight-invalid.js';
import { weightSum } from './rules/weight-sum.js';

/** In the catalogue's order, which runs from causes to their symptoms. */
export const ALL_RULES: readonly Rule[] = [
  missingSkin,
  jointIndexOutOfRange,
  duplicateJoint,
  missingJoint,
  unusedJoint,
  duplicateName,
  jointScale,
  inverseBindCount,
  inverseBindInvalid,
  jointOrder,
  bindPoseMismatch,
  pieceMismatch,
  lodMismatch,
  unweightedVertex,
  weightSum,
  weightInvalid,
  unweightedJoint,
  leftBehind,
  strayWeight,
  seamSplit,
  weightAsymmetry,
  normals,
  morphRange,
  keyOrder,
  keyInvalid,
  clipScale,
  clipOffset,
  groundContact,
  footSlide,
  staticClip,
  rotationFlip,
  pop,
  overshoot,
  loopGap,
  lateStart,
  missingTracks,
  clipBounds,
  collapse,
  stretch,
  pokeThrough,
  influenceLimit,
  jointLimit,
  engineDifference,
  skeletonMismatch,
  missingClip,
  missingMorph,
  budget,
  gltfSpec,
  humanoid,
  modelSize,
  importNote,
];
