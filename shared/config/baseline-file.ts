// The stored form of rigscope.baseline.json. docs/schemas/baseline.schema.json is generated from it.
import * as z from 'zod';
import { InputError, refuseNewerVersion } from '../errors.js';
import type { BaselineEntry } from './baseline.js';
import { parseJson } from './config.js';
import { describeIssues } from './errors.js';
import { parseJoiningRepeats } from './keys.js';
import { identityOf, oneLineJson } from './waivers.js';

export const BASELINE_NAME = 'rigscope.baseline.json';
const BASELINE_VERSION = 1;

export const entrySchema = z.strictObject({
  // Not a list of ids: a colleague's later release may record rules that this one lacks.
  rule: z.string().describe("A rule's id"),
  subject: z.string().describe("The finding's subject, exactly"),
  severity: z.enum(['error', 'warning']).describe('A warning that becomes an error has grown'),
  upTo: z.number().describe("The finding has grown when its magnitude is greater, in the rule's own unit"),
});

export const baselineSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(BASELINE_VERSION),
    files: z.record(z.string(), z.array(entrySchema)).describe("By each model's path from the baseline's folder"),
  })
  .meta({ title: BASELINE_NAME });

export interface Baseline {
  readonly $schema?: string;
  readonly files: ReadonlyMap<string, readonly BaselineEntry[]>;
}

/** Throws an InputError with the cause alone; the caller names the file. */
export function parseBaseline(text: string): Baseline {
  // Git's markers, and Perforce's. No line of JSON can start so.
  const marker = text.split('\n').findIndex((line) => /^(<{4}|={4}|>{4})/.test(line));
  if (marker >= 0) {
    throw new InputError(
      `It has a merge conflict at line ${marker + 1}. Take either side, and then run check --update-baseline.`,
    );
  }
  refuseNewerVersion(parseJson(text), BASELINE_VERSION);
  const { data, error } = baselineSchema.safeParse(parseJoiningRepeats(text), { reportInput: true });
  if (error) throw new InputError(describeIssues(error.issues, baselineSchema, 'the baseline'));
  return { $schema: data.$schema, files: new Map(Object.entries(data.files)) };
}

/** By code unit, so that every machine writes the same. */
const order = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** An entry is one line, and lines that never change lie between models, so that changes to different ones merge. */
export function baselineText({ $schema, files }: Baseline): string {
  const blocks = [...files]
    .filter(([, entries]) => entries.length > 0)
    .sort(([a], [b]) => order(a, b))
    .map(([file, entries]) => {
      const lines = entries
        .toSorted((a, b) => order(identityOf(a), identityOf(b)))
        .map(({ rule, subject, severity, upTo }) => `      ${oneLineJson({ rule, subject, severity, upTo })}`);
      return `\n    ${JSON.stringify(file)}: [\n${lines.join(',\n')}\n    ]`;
    });
  const schema = $schema === undefined ? '' : `  "$schema": ${JSON.stringify($schema)},\n`;
  return `{\n${schema}  "version": ${BASELINE_VERSION},\n  "files": {${blocks.join(',')}\n  }\n}\n`;
}
