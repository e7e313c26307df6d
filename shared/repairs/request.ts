import * as z from 'zod/mini';
import { InputError } from '../errors.js';

/** In the order in which to apply them: causes before their symptoms, and lists shortened once weights are final. */
export const REPAIR_RULES = [
  'joint-order',
  'weight-invalid',
  'unweighted-vertex',
  'weight-sum',
  'stray-weight',
  'seam-split',
  'weight-asymmetry',
  'key-order',
  'rotation-flip',
  'pop',
  'loop-gap',
  'late-start',
  'influence-limit',
  'unused-joint',
  'joint-limit',
] as const;
export type RepairRule = (typeof REPAIR_RULES)[number];

export const SIDES = ['left', 'right'] as const;
export type Side = (typeof SIDES)[number];

const index = z.int().check(z.minimum(0));
const primitive = { mesh: index, primitive: index };
const request = <const Rule extends RepairRule, Shape extends z.core.$ZodShape>(rule: Rule, shape: Shape) =>
  z.object({ version: z.literal(1), rule: z.literal(rule), ...shape });

/** Each says where its finding is, in the numbers of the Rig, which no repair changes. */
const requestSchema = z.discriminatedUnion('rule', [
  request('joint-order', { skin: index }),
  request('weight-invalid', primitive),
  request('unweighted-vertex', primitive),
  request('weight-sum', primitive),
  request('stray-weight', { ...primitive, vertices: z.array(index) }),
  request('seam-split', { ...primitive, vertices: z.array(index) }),
  request('weight-asymmetry', { from: z.enum(SIDES) }),
  request('key-order', { clip: index }),
  // Without a place, it means the sign changes that play correctly, in every clip.
  request('rotation-flip', { at: z.optional(z.object({ clip: index, time: z.number() })) }),
  request('pop', { clip: index, time: z.number() }),
  request('loop-gap', { clip: index }),
  request('late-start', {}),
  request('influence-limit', primitive),
  request('unused-joint', { skin: index }),
  request('joint-limit', { skin: index }),
]);

/** One step of the undo log, as plain JSON. To undo it, go back to the file from before it. */
export type RepairRequest = z.infer<typeof requestSchema>;
export type RequestOf<Rule extends RepairRule> = Extract<RepairRequest, { rule: Rule }>;

/** For a request that comes from outside the program. */
export function parseRepairRequest(json: unknown): RepairRequest {
  const { data, error } = z.safeParse(requestSchema, json);
  if (!data) throw new InputError(`The repair is malformed at ${error?.issues[0].path.join('/') || 'its top'}.`);
  return data;
}
