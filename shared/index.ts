// What the package exports, besides the few functions in main/library that need Node. docs/library.md describes each.
// Users' code depends on all of it: add with care, and take nothing away.

export type { Thresholds } from './analysis/thresholds.js';
export { type Channel, channelCurve, channelValue, listChannels } from './animation/channels.js';
export type { Pose } from './animation/pose.js';
export type { ModelFile } from './asset/asset.js';
export { RULES, type RuleId } from './checks/catalogue.js';
export type { CheckResult, Finding, Severity } from './checks/finding.js';
export { type CheckOptions, runChecks } from './checks/run-checks.js';
export { type BakedCurve, type BakeOptions, bakeCurve, sampleBaked } from './curve/bake.js';
export type { Curve } from './curve/curve.js';
export { evaluateCurve, valueAt } from './curve/evaluate.js';
export { curveOf, type Key } from './curve/keys.js';
export { type DiffOptions, diffFiles } from './diff/diff-files.js';
export type { Change, Diff, DiffResult, Matching, WorstPose } from './diff/result.js';
export { InputError, ReadError } from './errors.js';
export { dress } from './io/dress/dress.js';
export { openFile } from './io/open.js';
export type { Bounds } from './math/bounds.js';
export type { Clip, Track } from './rig/clip.js';
export { frameAt, timeOfFrame } from './rig/frames.js';
export { nodeName, type OpenedFile, type Part, type Rig } from './rig/rig.js';
export { createSkinned, posedBounds, type Skinned, skinPart, skinPositions } from './skin/skin.js';
export { findProfile } from './skin/targets/engines.js';
export type { TargetProfile } from './skin/targets/profile.js';
export { type Method, poseView, updateView, type View } from './skin/view.js';
export { comparePoses, type PoseData, type PoseDifference, recordPoses } from './snapshot/pose-data.js';
