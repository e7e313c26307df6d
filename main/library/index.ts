// import { … } from 'rigscope'
export * from '../../shared/index.js';
export { loadRig } from '../files/load-rig.js';
export { createView, findClip, type PoseChoice } from './pose.js';
