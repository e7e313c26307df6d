// Regenerates docs/schemas. Run `npx tsx scripts/write-schemas.ts` after changing a rule, a threshold or the report.
import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import * as z from 'zod';
import { baselineSchema } from '../shared/config/baseline-file.js';
import { configSchema } from '../shared/config/schema.js';
import { reportSchema } from '../shared/report/json-schema.js';

/** Draft 7 is what editors support best. As input, the report's objects stay open to fields that are added later. */
export const SCHEMAS: Record<string, unknown> = {
  'docs/schemas/config.schema.json': z.toJSONSchema(configSchema, { target: 'draft-7', io: 'input' }),
  'docs/schemas/baseline.schema.json': z.toJSONSchema(baselineSchema, { target: 'draft-7', io: 'input' }),
  'docs/schemas/report.schema.json': z.toJSONSchema(reportSchema, { target: 'draft-7', io: 'input' }),
};

if (process.argv[1] === import.meta.filename) {
  for (const [path, schema] of Object.entries(SCHEMAS)) writeFileSync(path, JSON.stringify(schema));
  execSync('npx biome format --write docs/schemas', { stdio: 'inherit' });
}
