// import { … } from 'rigscope'
import type { CheckOptions } from '../../shared/checks/run-checks.js';
import { parseConfig } from '../../shared/config/config.js';
import { CONFIG_VERSION } from '../../shared/config/schema.js';
import * as inner from '../../shared/index.js';
import { guardTarget } from './pose.js';

export * from '../../shared/index.js';
export { type LoadOptions, loadRig, type Outfit } from '../files/load-rig.js';
export { createView, findClip, type PoseChoice } from './pose.js';

// The functions below replace those of shared/, and validate their options as a config's are. JavaScript checks no
// types, and a wrong option would leave a rule out and pass the model.
function validated<Options extends CheckOptions>(options: Options): Options {
  guardTarget(options.target);
  // As text, which also drops a threshold that is undefined.
  const { severities, thresholds } = parseConfig(
    JSON.stringify({ version: CONFIG_VERSION, severities: options.severities, thresholds: options.thresholds }),
  );
  return { ...options, severities, thresholds };
}

export const runChecks: typeof inner.runChecks = async (opened, options = {}) =>
  inner.runChecks(opened, validated(options));

export const diffFiles: typeof inner.diffFiles = async (before, after, options = {}) =>
  inner.diffFiles(before, after, validated(options));

export const recordPoses: typeof inner.recordPoses = async (opened, options = {}) =>
  inner.recordPoses(opened, validated(options));

export const comparePoses: typeof inner.comparePoses = async (stored, opened, options = {}) =>
  inner.comparePoses(stored, opened, validated(options));
