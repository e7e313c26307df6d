// import { … } from 'rigscope'
export * from '../../shared/index.js';
export { loadRig } from '../files/load-rig.js';
// These take the place of the unguarded ones above.
export { comparePoses, diffFiles, recordPoses, runChecks } from './checks.js';
export { createView, findClip, type PoseChoice } from './pose.js';
