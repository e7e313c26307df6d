// The formats that users store: a sound text of each, and what is done with it.
import assert from 'node:assert/strict';
import { RULE_IDS } from '../../shared/checks/catalogue.js';
import { baselineText, parseBaseline } from '../../shared/config/baseline-file.js';
import { parseConfig, parseJson, withOverrides } from '../../shared/config/config.js';
import { addWaiver } from '../../shared/config/edit-waivers.js';
import { openFile } from '../../shared/io/open.js';
import { parseManifest, planPictures } from '../../shared/snapshot/manifest.js';
import { comparePoses, recordPoses } from '../../shared/snapshot/pose-data.js';
import { memoryFile } from '../fixtures/load.js';
import MANIFEST from '../fixtures/stored-v1/snapshots/tube.glb@authored/manifest.json';
import { buildTube } from '../fixtures/tube.js';

const tube = await openFile(
  memoryFile('tube.glb', buildTube({ rings: 3, sides: 3, morph: true, socket: true }).toGlb()),
);
/** The stored errors are compared with those of a whole check, which has inputs of its own. */
const WITHOUT_RULES = { severities: Object.fromEntries(RULE_IDS.map((id) => [id, 'off' as const])) };

const ENTRY = { rule: 'pop', subject: 'Idle / Head', upTo: 0.2 };
const WAIVER = { file: 'tube.glb', ...ENTRY, reason: 'Meant.' };
const CONFIG = {
  version: 1,
  target: 'mine',
  targets: { mine: { extends: 'three', influences: 2, weightBits: 8, jointLimit: { most: 60, beyond: 'splits' } } },
  severities: { pop: 'error', stretch: 'off' },
  humanoid: { hips: 'Joint0', head: null },
  skeleton: 'master.fbx',
  clips: ['clips/*.fbx'],
  requiredMorphs: ['ARKit'],
  budgets: { triangles: 20000, textureMemory: null },
  overrides: [{ files: ['props/**'], target: 'authored', humanoid: false, requiredClips: ['Idle'] }],
  waivers: [WAIVER],
};
const BASELINE = {
  version: 1,
  files: Object.fromEntries(
    ['a.glb', 'b/c.fbx'].map((file) => [file, ['error', 'warning'].map((severity) => ({ ...ENTRY, severity }))]),
  ),
};

const textOf = (json: object) => JSON.stringify(json, null, 1);

/** By file name. What is read and then written must read again. */
export const STORED: Record<string, { sound: string; read(text: string): unknown }> = {
  'rigscope.config.json': {
    sound: textOf(CONFIG),
    read(text) {
      withOverrides(parseConfig(text), () => true);
      assert.doesNotThrow(() => parseConfig(addWaiver(text, JSON.stringify(WAIVER))));
    },
  },
  'rigscope.baseline.json': {
    sound: textOf(BASELINE),
    read(text) {
      const baseline = parseBaseline(text);
      assert.doesNotThrow(() => parseBaseline(baselineText(baseline)));
    },
  },
  'manifest.json': {
    sound: textOf(MANIFEST),
    read: (text) => planPictures(tube.rig, parseManifest(parseJson(text)).pictures),
  },
  'poses.json': {
    sound: textOf(await recordPoses(tube, WITHOUT_RULES)),
    read: (text) => comparePoses(parseJson(text), tube, WITHOUT_RULES),
  },
};
