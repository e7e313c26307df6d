// The stored form of rigscope.config.json. docs/schemas/config.schema.json is generated from it.

import * as z from 'zod';
import { THRESHOLDS } from '../analysis/thresholds.js';
import { RULE_IDS, RULES } from '../checks/catalogue.js';
import { SEVERITIES } from '../checks/finding.js';
import { HUMAN_BONES } from '../humanoid/human-bones.js';
import { BUDGET_NAMES } from '../rig/requirements.js';

export const CONFIG_VERSION = 1;

const text = z.string().regex(/\S/, 'must not be empty');

const customTarget = z
  .strictObject({
    extends: text.describe('A built-in target, whose values the others replace'),
    label: text.describe('The name shown in the window and in reports'),
    influences: z.int().min(1).max(255).describe('The most influences that a vertex keeps'),
    keep: z.enum(['largest', 'first']).describe("Which ones: the heaviest, or the first in the file's order"),
    minWeight: z.number().min(0).max(0.5).describe('Weights below this are dropped'),
    renormalise: z.enum(['sum', 'absolute-sum', 'none']).describe('What the kept weights are divided by'),
    weightBits: z.literal([8, 16, 32, 'file']).describe('The precision of a weight; 32 is floating point'),
    rounding: z.enum(['nearest', 'down', 'keep-sum']).describe('How weights are rounded to that precision'),
    unweighted: z.enum(['origin', 'first-joint', 'mesh']).describe('Where a vertex with no weight goes'),
    dualQuaternions: z.boolean().describe('Whether the engine can skin by dual quaternions'),
    jointLimit: z
      .strictObject({ most: z.int().min(1), beyond: z.enum(['breaks', 'splits']).default('breaks') })
      .nullable()
      .describe('The most joints in one skin, and what the engine does with more'),
    rootWeights: z.boolean().describe('Whether the root joint may carry weight'),
    trackBinding: z.enum(['node', 'name']).describe('Whether a track finds its own node, or the first of that name'),
    segmentScale: z.enum(['kept', 'unkeyed', 'lost']).describe("What becomes of Maya's segment scale compensation"),
    singleRoot: z.boolean().describe('Whether the engine refuses a skeleton with several roots'),
    assumptions: z.array(text).describe("Sentences shown beside results, in place of the extended target's"),
  })
  .partial();

const waiver = z.strictObject({
  file: text.optional().describe("The model, from the config's folder. Leave it out to cover every model"),
  rule: z.enum(RULE_IDS),
  subject: z.string().describe("The finding's subject, exactly"),
  upTo: z.number().describe("The waiver lapses when the finding's magnitude is greater"),
  reason: text.describe('Why this is acceptable'),
});

const glob = text.refine((path) => !/^([a-z]:)?[\\/]/i.test(path), "must start from the config's folder");

const severity = z.enum([...SEVERITIES, 'off']);

/** What may differ from file to file: the top of the config and each override take these. */
const settings = z
  .strictObject({
    target: text.describe('A built-in target, a key of "targets", or "authored"'),
    severities: z.strictObject(
      Object.fromEntries(RULE_IDS.map((id) => [id, severity.optional().describe(RULES[id].title)])),
    ),
    humanoid: z
      .union([
        z.strictObject(Object.fromEntries(HUMAN_BONES.map((bone) => [bone, text.nullable().optional()]))),
        z.literal(false),
      ])
      .describe("Corrections to the humanoid map: a bone's joint by name, or null for none. False is not a humanoid"),
    skeleton: glob.nullable().describe("The master skeleton's file, from the config's folder. Null is none"),
    clips: z.array(glob).describe("Clip files that every character is checked in, from the config's folder"),
    requiredClips: z.array(text).describe('The names of the clips that every character must have'),
    requiredMorphs: z.array(text).describe('The same for morphs. "ARKit" and "VRM" each stand for that set'),
    budgets: z
      .strictObject(
        Object.fromEntries(
          BUDGET_NAMES.map((name) => [
            name,
            (name === 'textureMemory' ? z.number() : z.int()).min(0).nullable().optional(),
          ]),
        ),
      )
      .describe('The most that the first level of detail may have. Texture memory is in MiB, and null is no limit'),
    thresholds: z.strictObject(
      Object.fromEntries(
        Object.entries(THRESHOLDS).map(([name, { min, max, description }]) => [
          name,
          z.number().min(min).max(max).optional().describe(description),
        ]),
      ),
    ),
  })
  .partial();

const override = z.strictObject({
  files: z.union([glob, z.array(glob).min(1)]).describe("Globs, from the config's folder"),
  ...settings.shape,
});

export const configSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(CONFIG_VERSION),
    ...settings.shape,
    targets: z.record(z.string(), customTarget).optional().describe('Custom targets, by id'),
    overrides: z.array(override).optional().describe('Settings for some of the files. Later entries win'),
    waivers: z.array(waiver).optional(),
  })
  .meta({ title: 'rigscope.config.json' });

export type StoredSettings = z.infer<typeof settings>;
export type CustomTarget = z.infer<typeof customTarget>;
