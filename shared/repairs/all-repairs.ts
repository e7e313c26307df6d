import { influenceLimit } from './influence-limit.js';
import { jointLimit } from './joint-limit.js';
import { jointOrder } from './joint-order.js';
import { keyOrder } from './key-order.js';
import { lateStart } from './late-start.js';
import { loopGap } from './loop-gap.js';
import { pop } from './pop.js';
import type { Repair } from './repair.js';
import type { RepairRule } from './request.js';
import { rotationFlip } from './rotation-flip.js';
import { seamSplit } from './seam-split.js';
import { strayWeight } from './stray-weight.js';
import { unusedJoint } from './unused-joint.js';
import { unweightedVertex } from './unweighted-vertex.js';
import { weightAsymmetry } from './weight-asymmetry.js';
import { weightInvalid } from './weight-invalid.js';
import { weightSum } from './weight-sum.js';

export const ALL_REPAIRS: { readonly [Rule in RepairRule]: Repair<Rule> } = {
  'joint-order': jointOrder,
  'weight-invalid': weightInvalid,
  'unweighted-vertex': unweightedVertex,
  'weight-sum': weightSum,
  'stray-weight': strayWeight,
  'seam-split': seamSplit,
  'weight-asymmetry': weightAsymmetry,
  'key-order': keyOrder,
  'rotation-flip': rotationFlip,
  pop,
  'loop-gap': loopGap,
  'late-start': lateStart,
  'influence-limit': influenceLimit,
  'unused-joint': unusedJoint,
  'joint-limit': jointLimit,
};
