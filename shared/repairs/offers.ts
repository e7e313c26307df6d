import * as z from 'zod/mini';
import type { RuleId } from '../checks/catalogue.js';
import type { Finding } from '../checks/finding.js';
import { InputError } from '../errors.js';
import { bindPoseMismatch } from './bind-pose-mismatch.js';
import { clipOffset } from './clip-offset.js';
import { clipScale } from './clip-scale.js';
import { footSlide } from './foot-slide.js';
import { groundContact } from './ground-contact.js';
import { influenceLimit } from './influence-limit.js';
import { jointOrder } from './joint-order.js';
import { keyOrder } from './key-order.js';
import { lateStart } from './late-start.js';
import { leftBehind } from './left-behind.js';
import { lodMismatch } from './lod-mismatch.js';
import { loopGap } from './loop-gap.js';
import { missingSkin } from './missing-skin.js';
import { morphRange } from './morph-range.js';
import { normals } from './normals.js';
import { pokeThrough } from './poke-through.js';
import { pop } from './pop.js';
import type { Offer, Repair } from './repair.js';
import { rotationFlip } from './rotation-flip.js';
import { seamSplit } from './seam-split.js';
import { jointLimit, unusedJoint } from './shorten-lists.js';
import { strayWeight } from './stray-weight.js';
import { unweightedJoint } from './unweighted-joint.js';
import { unweightedVertex } from './unweighted-vertex.js';
import { weightAsymmetry } from './weight-asymmetry.js';
import { weightInvalid } from './weight-invalid.js';
import { weightSum } from './weight-sum.js';

/** In the order in which to apply them: causes before their symptoms, and lists shortened once weights are final. */
export const REPAIRS = {
  'joint-order': jointOrder,
  'bind-pose-mismatch': bindPoseMismatch,
  normals,
  'morph-range': morphRange,
  'weight-invalid': weightInvalid,
  'missing-skin': missingSkin,
  'unweighted-vertex': unweightedVertex,
  'weight-sum': weightSum,
  'unweighted-joint': unweightedJoint,
  'left-behind': leftBehind,
  'stray-weight': strayWeight,
  'seam-split': seamSplit,
  'weight-asymmetry': weightAsymmetry,
  'key-order': keyOrder,
  'clip-scale': clipScale,
  'clip-offset': clipOffset,
  'rotation-flip': rotationFlip,
  pop,
  'loop-gap': loopGap,
  'ground-contact': groundContact,
  'foot-slide': footSlide,
  'late-start': lateStart,
  'poke-through': pokeThrough,
  'lod-mismatch': lodMismatch,
  'influence-limit': influenceLimit,
  'unused-joint': unusedJoint,
  'joint-limit': jointLimit,
} satisfies Partial<Record<RuleId, Repair<object>>>;

export type RepairRule = keyof typeof REPAIRS;
export const REPAIR_RULES = Object.keys(REPAIRS) as readonly RepairRule[];

/** One step of the undo log, as plain JSON. To undo it, go back to the file from before it. A group's has `members`. */
export type RepairRequest = { readonly members?: readonly RepairRequest[] } & {
  [Rule in RepairRule]: { readonly rule: Rule } & z.infer<(typeof REPAIRS)[Rule]['request']>;
}[RepairRule];

export interface RepairOffer extends Offer {
  readonly request: RepairRequest;
}

export const repairOf = (rule: RepairRule): Repair<object> => REPAIRS[rule];

/** Empty where there is no sound remedy. */
export function offersFor(finding: Finding): RepairOffer[] {
  const rule = REPAIR_RULES.find((id) => id === finding.rule);
  const offers = rule ? repairOf(rule).offers(finding) : [];
  return offers.map(({ options, ...offer }) => {
    const members = finding.members?.map((member) => ({ ...member, ...options }));
    return { ...offer, request: parseRepairRequest({ ...finding, ...options, members }) };
  });
}

/** Keeps only what the rule's repair reads. */
export function parseRepairRequest(json: unknown): RepairRequest {
  const parse = <T>(schema: z.ZodMiniType<T>): T => {
    const { data, error } = z.safeParse(schema, json);
    if (!data) throw new InputError(`The repair is malformed at ${error?.issues[0].path.join('/') || 'its top'}.`);
    return data;
  };
  const { rule } = parse(z.object({ rule: z.enum(REPAIR_RULES) }));
  const { request } = repairOf(rule);
  const { members } = parse(z.object({ members: z.optional(z.array(request)) }));
  return {
    rule,
    ...parse(request),
    ...(members && { members: members.map((one) => ({ rule, ...one })) }),
  } as RepairRequest;
}
