// The POSE options: which clip, when, by which method and for which target.

import { type Command, Option } from 'commander';
import { InputError } from '../../shared/errors.js';
import type { Clip } from '../../shared/rig/clip.js';
import type { Rig } from '../../shared/rig/rig.js';
import { createTargetView } from '../../shared/skin/targets/create-target.js';
import { findProfile } from '../../shared/skin/targets/engines.js';
import type { TargetProfile } from '../../shared/skin/targets/profile.js';
import { type Method, poseView, type View } from '../../shared/skin/view.js';
import { printable } from '../../shared/text.js';
import { findConfig } from '../files/find-config.js';
import { loadRig } from '../files/load-rig.js';
import { findClip, RANGE_OF_MOTION, timeIn } from '../library/pose.js';
import {
  animOption,
  configOption,
  hideOption,
  loadOptionsOf,
  type ModelArguments,
  parseNumber,
  printNotices,
  targetOption,
  withOption,
} from './options.js';

export interface PoseOptions extends ModelArguments {
  readonly clip?: string;
  readonly time?: number;
  readonly frame?: number;
  readonly method?: Method;
}

export function addPoseOptions(command: Command): Command {
  return command
    .option(
      '--clip <name|index>',
      `the clip to play, or ${RANGE_OF_MOTION} (default: the first from --anim, or else the rest pose)`,
    )
    .addOption(new Option('--time <seconds>', "on the file's own time axis").argParser(parseNumber).conflicts('frame'))
    .option('--frame <number>', "at the clip's own rate; frame 0 is time 0", parseNumber)
    .addOption(
      new Option('--method <method>', "how to skin (default: the file's own)").choices(['linear', 'dual-quaternion']),
    )
    .addOption(targetOption())
    .addOption(animOption())
    .addOption(withOption())
    .addOption(hideOption())
    .addOption(configOption());
}

export async function loadPosedView(path: string, options: PoseOptions): Promise<View> {
  const target = await findTarget(path, options);
  const { rig } = await loadRig(path, options.anim, loadOptionsOf(options));
  printNotices(rig);
  warnIfLinearOnly(target, options.method);
  const view = createTargetView(rig, target, options.method);
  const clip = chooseClip(rig, options);
  poseView(view, clip, chooseTime(clip, options));
  return view;
}

/** Returns whether the target cannot skin by that method. */
export function warnIfLinearOnly(target: TargetProfile | null, method?: Method): boolean {
  const linearOnly = target?.dualQuaternions === false && method === 'dual-quaternion';
  if (linearOnly) console.error(printable(`${target.label} has no dual quaternion skinning, so the skin is linear.`));
  return linearOnly;
}

export function chooseTime(clip: Clip | null, { time, frame }: PoseOptions): number {
  if (clip) return timeIn(clip, { time, frame });
  if ((time ?? frame) === undefined) return 0;
  throw new InputError('--time and --frame need --clip or --anim; without one the pose is the rest pose.');
}

/** Null is the rest pose. */
export function chooseClip(rig: Rig, { clip }: PoseOptions): Clip | null {
  if (clip !== undefined) return findClip(rig, clip);
  return rig.clips.find(({ origin }) => origin === 'attached') ?? null;
}

/** Without `--target` a pose is as authored, whatever the config's target: the config only defines custom ones. */
export async function findTarget(path: string, { target, config }: PoseOptions): Promise<TargetProfile | null> {
  if (target === undefined) return null;
  return findProfile(target, (await findConfig(path, config)).config.targets);
}
