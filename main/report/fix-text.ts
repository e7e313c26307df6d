import type { Moved } from '../../shared/repairs/apply.js';
import type { Fixed, Leftover } from '../../shared/repairs/fix.js';
import { frameAt } from '../../shared/rig/frames.js';
import { withAllParts } from '../../shared/rig/levels.js';
import type { Rig } from '../../shared/rig/rig.js';
import { counted, formatLength } from '../../shared/text.js';

/** What changed, how far the skin moved, and what is left, a line each. */
export function describeFix({ opened, steps, left }: Fixed): string[] {
  const hasSkin = withAllParts(opened.rig).parts.length > 0;
  const done = steps.flatMap(({ rule, changes, moved }) => [
    rule,
    ...[...changes, ...(hasSkin ? [describeMoved(opened.rig, moved)] : [])].map((line) => `  ${line}`),
  ]);
  const nothing = left.length > 0 ? 'Nothing was repaired.' : 'Nothing needed repair.';
  return [
    ...(steps.length > 0 ? done : [nothing]),
    ...(left.length > 0 ? ['Left as it is:'] : []),
    ...left.map((leftover) => `  ${leftover.rule}, ${counted(leftover.count, 'finding')}: ${whyLeft(leftover)}`),
  ];
}

function describeMoved({ clips }: Rig, moved: Moved | null): string {
  if (!moved) return 'The skin did not move.';
  const clip = moved.clip === null ? null : clips[moved.clip];
  const elsewhere = moved.pose === 'range-of-motion' ? 'in the range of motion' : 'at rest';
  const when = clip ? `in ${clip.name}, frame ${frameAt(moved.time, clip.frameRate)}` : elsewhere;
  return `The skin moved by up to ${formatLength(moved.metres)} ${when}.`;
}

function whyLeft({ rule, why, reason }: Leftover): string {
  if (why === 'waived') return 'waived in the config.';
  if (why === 'harmless') return 'harmless.';
  if (why === 'unasked') return `a game may count on these, so ask with --rule ${rule}.`;
  if (why === 'no remedy') return reason ?? 'there is no sound repair. rigscope check says what to do.';
  return `the repair guesses, so ask with ${rule === 'weight-asymmetry' ? '--mirror-from left or right' : `--rule ${rule}`}.`;
}
