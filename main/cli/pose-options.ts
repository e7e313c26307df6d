// The POSE options: which clip, when, and by which method.
import { type Command, Option } from 'commander';
import type { Clip } from '../../shared/animation/clip.js';
import { timeOfFrame } from '../../shared/animation/frames.js';
import { InputError } from '../../shared/errors.js';
import type { Rig } from '../../shared/rig/rig.js';
import { createView, type Method, poseView, type View } from '../../shared/skin/view.js';
import { loadRig } from '../files/load-rig.js';
import { parseNumber, printNotices } from './options.js';

export interface PoseOptions {
  readonly clip?: string;
  readonly time?: number;
  readonly frame?: number;
  readonly method?: Method;
}

export function addPoseOptions(command: Command): Command {
  return command
    .option('--clip <name|index>', 'the clip to play (default: the rest pose)')
    .addOption(new Option('--time <seconds>', "on the file's own time axis").argParser(parseNumber).conflicts('frame'))
    .option('--frame <number>', "at the clip's own rate; frame 0 is time 0", parseNumber)
    .addOption(
      new Option('--method <method>', "how to skin (default: the file's own)").choices(['linear', 'dual-quaternion']),
    );
}

export async function loadPosedView(path: string, options: PoseOptions): Promise<View> {
  const { rig } = await loadRig(path);
  printNotices(rig);
  const view = createView(rig, options.method);
  if (options.clip !== undefined) {
    const clip = findClip(rig, options.clip);
    const seconds =
      options.frame === undefined ? (options.time ?? clip.start) : timeOfFrame(options.frame, clip.frameRate);
    // Key times are float32, so a typed time is rounded likewise to land on its key.
    poseView(view, clip, Math.fround(seconds));
  } else if ((options.time ?? options.frame) !== undefined) {
    throw new InputError('--time and --frame need --clip; without one the pose is the rest pose.');
  }
  return view;
}

/** A whole number is an index, unless no clip has that index. */
export function findClip(rig: Rig, nameOrIndex: string): Clip {
  const byIndex = /^\d+$/.test(nameOrIndex) ? rig.clips[Number(nameOrIndex)] : undefined;
  const named = rig.clips.filter((clip) => clip.name.normalize() === nameOrIndex.normalize());
  if (byIndex || named.length === 1) return byIndex ?? named[0];
  const list = (clips: readonly Clip[]): string =>
    clips.map((clip) => `${rig.clips.indexOf(clip)} ${clip.name}`).join(', ');
  if (named.length > 1)
    throw new InputError(`${rig.name} has several clips of that name; give an index: ${list(named)}.`);
  throw new InputError(
    `${rig.name} has no clip "${nameOrIndex}". ${rig.clips.length ? `It has: ${list(rig.clips)}.` : 'It has no clips.'}`,
  );
}
