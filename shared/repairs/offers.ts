// Which repairs suit a finding. It loads none of them, so that the page can import it.
import type { Finding } from '../checks/finding.js';
import { HARMLESS_SIGNS, JUMP, namesIn, RIGID_PIECES, SHORTENING_IS_ENOUGH } from '../checks/kinds.js';
import { type RepairRequest, type RepairRule, type RequestOf, SIDES } from './request.js';

export { parseRepairRequest, type RepairRequest } from './request.js';

export interface RepairOffer {
  /** For a button. */
  readonly label: string;
  /** One sentence on what it does. */
  readonly description: string;
  /** It changes the authored motion to what was probably meant, so it is never applied unasked. */
  readonly guesses: boolean;
  readonly request: RepairRequest;
}

type Place<Rule extends RepairRule> = Omit<RequestOf<Rule>, 'version' | 'rule'>;

const offering =
  (guesses: boolean) =>
  <Rule extends RepairRule>(rule: Rule, place: Place<Rule>, label: string, description: string): RepairOffer[] => [
    { label, description, guesses, request: { version: 1, rule, ...place } as RepairRequest },
  ];
const sure = offering(false);
const guess = offering(true);

/** Empty where there is no sound remedy. */
export function offersFor(finding: Finding): RepairOffer[] {
  return [...weightOffers(finding), ...listOffers(finding), ...clipOffers(finding)];
}

function weightOffers({ rule, subject, skin, mesh, primitive, vertices = [] }: Finding): RepairOffer[] {
  // A mesh with no weights at all has no skin here, and nothing to fill from.
  if (skin === undefined || mesh === undefined || primitive === undefined) return [];
  const place = { mesh, primitive };
  const patch = { ...place, vertices: [...vertices] };
  switch (rule) {
    case 'weight-sum':
      return sure(rule, place, 'Normalise', "Scales each vertex's weights to sum to exactly 1.");
    case 'weight-invalid':
      return sure(rule, place, 'Clean and normalise', 'Zeroes negative and broken weights, and normalises the rest.');
    case 'unweighted-vertex':
      return guess(rule, place, 'Fill weights', 'Gives these vertices the weights of the surface round them.');
    case 'stray-weight':
      return guess(rule, patch, 'Remove stray weight', 'Drops the distant joint, so that the skin follows its own.');
    case 'seam-split':
      // Rigid pieces are meant to slide apart.
      if (namesIn(subject).at(-1) === RIGID_PIECES) return [];
      return guess(rule, patch, 'Close seam', 'Gives both sides the weights that fit their neighbours best.');
    case 'weight-asymmetry':
      return SIDES.flatMap((from) =>
        guess(
          rule,
          { from },
          `Mirror from ${from}`,
          `Copies the weights of the character's ${from} to its other side.`,
        ),
      );
    case 'influence-limit':
      return sure(rule, place, 'Refit weights', 'Keeps and refits the influences that best preserve the motion.');
    default:
      return [];
  }
}

function listOffers({ rule, message, skin }: Finding): RepairOffer[] {
  if (skin === undefined) return [];
  const shorten = ['Shorten joint list', 'Takes joints without weights off the list, and keeps their nodes.'] as const;
  switch (rule) {
    case 'joint-order':
      return guess(rule, { skin }, 'Reorder', 'Puts the joint list and the inverse bind matrices back in step.');
    case 'unused-joint':
      return sure(rule, { skin }, ...shorten);
    case 'joint-limit':
      return message.endsWith(SHORTENING_IS_ENOUGH) ? sure(rule, { skin }, ...shorten) : [];
    default:
      return [];
  }
}

function clipOffers({ rule, subject, clip, time }: Finding): RepairOffer[] {
  if (clip === undefined || time === undefined) return [];
  switch (rule) {
    case 'key-order':
      return guess(rule, { clip }, 'Sort keys', 'Sorts the times alone or whole keys, whichever is smoother.');
    case 'rotation-flip':
      return subject === HARMLESS_SIGNS
        ? sure(rule, {}, 'Align signs', 'Gives each quaternion the sign of the one before, which changes no pose.')
        : guess(rule, { at: { clip, time } }, 'Take the short way', 'Keeps every keyed pose, and turns directly.');
    case 'pop':
      // A jump that stays has no key that is out of place. The clip and the joint come first.
      if (namesIn(subject).slice(2).at(-1) === JUMP) return [];
      return guess(rule, { clip, time }, 'Smooth key', 'Puts the key back on the path of its neighbours.');
    case 'loop-gap':
      return guess(rule, { clip }, 'Close loop', 'Makes the clip end in its first pose.');
    case 'late-start':
      return guess(rule, {}, 'Start at 0', 'Moves the keys of each late clip so that it starts at time 0.');
    default:
      return [];
  }
}
