// The JSON report, described for other programs. docs/schemas/report.schema.json is generated from it.
import * as z from 'zod';
import { SEVERITIES } from '../checks/finding.js';
import { entrySchema } from '../config/baseline-file.js';
import { REPORT_VERSION } from './report.js';

const whole = z.int().min(0);
// Not a list of ids, since a later release may add rules without a new version.
const rule = z.string().describe("A rule's id");

const waiver = z.object({
  file: z.string().optional(),
  rule,
  subject: z.string(),
  upTo: z.number(),
  reason: z.string(),
});

const entry = z.object(entrySchema.shape);

const finding = z
  .object({
    rule,
    kind: z.string().describe("Which of the rule's kinds of finding it is, or the rule's id where it has only one"),
    severity: z.enum(SEVERITIES),
    subject: z.string().describe('What it is about, by name. With rule, it identifies the finding across exports'),
    message: z.string(),
    fix: z.string().describe('What to do about it in Maya and Blender'),
    magnitude: z.number().describe("Grows with the defect, in the rule's own unit"),
    nodes: z.array(whole).describe('The few nodes at fault, as numbered in the file'),
    skin: whole.optional(),
    mesh: whole.optional(),
    primitive: whole.optional(),
    vertices: z.array(whole).optional().describe('Numbered within mesh and primitive'),
    controlPoints: z.array(whole).optional().describe('For an FBX: the numbers of those vertices in Maya and Blender'),
    piece: z.string().optional().describe('The file from --with that brought what is at fault'),
    morph: whole.optional().describe('The morph of mesh that shows it'),
    morphWeight: z.number().optional().describe('The weight at which it does'),
    clip: whole.optional().describe("Where it is worst. Clips from --anim follow the file's own"),
    clipName: z.string().optional(),
    time: z.number().optional().describe("Seconds on the clip's own axis"),
    frame: z.number().optional().describe("At the clip's rate; frame 0 is time 0"),
    metres: z.number().optional().describe('How far the skin is from where it should be, at its worst'),
    view: z.string().describe('The way of drawing that shows it best'),
    pose: z.string().describe('The pose that shows it: clip, range-of-motion, rest or bind'),
    get members() {
      return z.array(finding).optional().describe('Where it stands for several findings with one cause: all of them');
    },
    aliases: z
      .array(z.object({ subject: z.string(), magnitude: z.number() }))
      .optional()
      .describe('What else a waiver can name to cover it'),
    waiver: waiver.optional().describe('Under waived, the waiver that covers it. Under findings, one that has lapsed'),
    recorded: entry.optional().describe("The baseline's entry, where it has grown past that"),
  })
  .meta({ id: 'finding' });

const file = z.object({
  file: z.string().describe('The path, with forward slashes'),
  error: z.string().optional().describe('Why it could not be checked. Its lists are then empty'),
  config: z.string().optional().describe('The config that applied'),
  target: z
    .object({ id: z.string(), label: z.string(), description: z.string(), assumptions: z.array(z.string()) })
    .optional(),
  findings: z.array(finding).describe('Errors, then warnings, then info'),
  waived: z.array(finding),
  skipped: z
    .array(
      z.object({
        rule,
        reason: z.string(),
        incomplete: z.literal(true).optional().describe('Part of the file was not looked at, so it has not passed'),
      }),
    )
    .describe('Rules that could not run, or not on everything'),
  off: z.array(rule).describe('Rules that the config turns off'),
  baseline: z
    .object({
      file: z.string(),
      known: z.array(finding).describe('Findings that are no worse than recorded. They fail nothing'),
      mended: z.array(entry).describe('Entries whose finding is gone, or is now info'),
    })
    .optional()
    .describe('Where one applies, the errors and warnings under findings are new or have grown'),
});

export const reportSchema = z
  .object({
    version: z.literal(REPORT_VERSION),
    failOn: z.enum(['error', 'warning']),
    summary: z.object({
      files: whole,
      failed: whole.describe('Files with a finding at or above failOn, other than incomplete ones'),
      incomplete: whole.describe('Files of which a part was not looked at'),
      unreadable: whole,
      error: whole,
      warning: whole,
      info: whole,
      waived: whole,
      known: whole,
      mended: whole,
    }),
    files: z.array(file),
    staleWaivers: z.array(waiver.extend({ config: z.string(), gone: z.enum(['finding', 'file']) })),
    deleted: z
      .array(z.object({ baseline: z.string(), file: z.string() }))
      .optional()
      .describe('Models that a baseline lists, and that are gone'),
    baselineUpdates: z
      .array(z.object({ baseline: z.string(), entries: whole, added: whole, grown: whole, removed: whole }))
      .optional()
      .describe('What --update-baseline did'),
  })
  .meta({ title: 'rigscope check --format json' });
