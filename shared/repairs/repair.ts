import * as z from 'zod/mini';
import type { RigAnalysis } from '../analysis/analysis.js';
import type { Finding } from '../checks/finding.js';
import type { RigPatch } from '../edit/patch.js';

export interface Offer {
  /** For a button. */
  readonly label: string;
  /** One sentence on what it does. */
  readonly description: string;
  /** It changes the authored motion to what was probably meant, so it is never applied unasked. */
  readonly guesses: boolean;
}

export interface RepairPatch extends RigPatch {
  /** A sentence each. None means that there was nothing to repair. */
  readonly changes: readonly string[];
}

export interface Repair<Request> {
  /** Says where the finding is, in the numbers of the Rig, which no repair changes. */
  readonly request: z.ZodMiniType<Request>;
  /** Empty where there is no sound remedy. A request has the finding's own fields, and any that `options` gives. */
  offers(finding: Finding): (Offer & { readonly options?: Partial<Request> })[];
  /** Its findings' distance is from the authored skin, so it is no better unless it moves the skin by less than that. */
  readonly approximates?: true;
  /** Other rules leave the clips of its findings alone, so a warning that then appears in them was there already. */
  readonly uncoversClip?: true;
  /** Its findings depend on which meshes are switched on, so it is made for those. It may change only weights. */
  readonly followsOutfit?: true;
  /** Takes several findings of its rule at once, so that they share one analysis. Refuses with an InputError. */
  patch(analysis: RigAnalysis, requests: readonly Request[]): RepairPatch;
}

/** Infers the type of the request from its schema. */
export const defineRepair = <Request>(repair: Repair<Request>): Repair<Request> => repair;

export const sure = (label: string, description: string): Offer => ({ label, description, guesses: false });
export const guess = (label: string, description: string): Offer => ({ label, description, guesses: true });

const index = z.int().check(z.minimum(0));

export const AT_SKIN = z.object({ skin: index });
export const AT_PRIMITIVE = z.object({ mesh: index, primitive: index });
export const AT_VERTICES = z.extend(AT_PRIMITIVE, { vertices: z.array(index) });
export const AT_CLIP = z.object({ clip: index });
export const AT_TIME = z.extend(AT_CLIP, { time: z.number() });
