// The text of a Biovision Hierarchy file: a tree of joints, then a row of numbers for each frame.
import { InputError } from '../../errors.js';
import { enforceLimit } from '../../limits.js';
import type { Point } from '../../math/bounds.js';
import { isFrameRate } from '../../rig/frames.js';
import { counted } from '../../text.js';

export interface BvhChannel {
  readonly kind: 'position' | 'rotation' | 'scale';
  readonly axis: number;
  /** Its place in a row. */
  readonly column: number;
}

/** An End Site is a joint without channels. */
export interface BvhJoint {
  readonly name: string;
  /** -1 for a root. */
  readonly parent: number;
  offset: Point;
  readonly channels: BvhChannel[];
}

export interface Bvh {
  /** Parents first. */
  readonly joints: readonly BvhJoint[];
  readonly frames: number;
  /** Null where there is at most one frame, and no usable Frame Time. */
  readonly frameRate: number | null;
  /** A row for each frame, of `width` values. */
  readonly rows: Float32Array;
  readonly width: number;
  readonly notices: readonly string[];
}

export function parseBvh(bytes: Uint8Array): Bvh {
  enforceLimit('textBytes', bytes.length);
  const words = new Words(new TextDecoder().decode(bytes));
  const { joints, width } = parseHierarchy(words);
  const stated = words.number(words.expect(/\s*Frames\s*:?\s*(\S+)/iy, 'Frames')[1]);
  const frameTime = words.expect(/\s*Frame\s*Time\s*:?\s*(\S+)/iy, 'Frame Time')[1];
  const rate = frameRateOf(words.number(frameTime), frameTime);
  const { rows, isCutShort } = parseRows(words, width);
  const frames = rows.length / width || 0;
  if (frames === 0 && isCutShort) throw new InputError('It is cut short in its first frame. Copy or export it again.');
  if (frames > 1 && !isFrameRate(rate)) {
    throw new InputError(`Its Frame Time is ${Number(frameTime)}. It must be in seconds, and at least 0.001.`);
  }
  const notices = [
    frames !== stated && `The file states ${counted(stated, 'frame')} and holds ${counted(frames, 'frame')}.`,
    isCutShort && 'Its last frame is cut short, and is left out.',
  ].filter((notice) => notice !== false);
  return { joints, frames, frameRate: isFrameRate(rate) ? rate : null, rows, width, notices };
}

/** A rounded Frame Time is no further than this from a whole rate's, as a fraction. */
const MAX_ROUNDING = 0.011;

/** A whole rate where the digits allow: 0.0083333 is 120, and 0.033367 is not 30. */
function frameRateOf(seconds: number, text: string): number {
  const whole = Math.round(1 / seconds);
  const lastDigit = 10 ** -(/\.(\d*[1-9])/.exec(text)?.[1].length ?? 0);
  return Math.abs(1 / whole - seconds) < Math.min(lastDigit, seconds * MAX_ROUNDING) ? whole : 1 / seconds;
}

function parseHierarchy(words: Words): { joints: BvhJoint[]; width: number } {
  const joints: BvhJoint[] = [];
  const open: number[] = [];
  let width = 0;
  words.expect(/(?:\s*#.*){0,100}\s*HIERARCHY/iy, 'HIERARCHY');
  for (;;) {
    const parent = open.at(-1) ?? -1;
    const keyword = (
      parent >= 0
        ? words.expect(/\s*(OFFSET|CHANNELS|JOINT|End|\})/iy, 'OFFSET, CHANNELS, JOINT, End Site or }')
        : joints.length > 0
          ? words.expect(/\s*(ROOT|MOTION)/iy, 'MOTION')
          : words.expect(/\s*(ROOT)/iy, 'ROOT')
    )[1].toUpperCase();
    if (keyword === 'MOTION') return { joints, width };
    if (keyword === '}') open.pop();
    else if (keyword === 'OFFSET') joints[parent].offset = [words.number(), words.number(), words.number()];
    else if (keyword === 'CHANNELS') {
      const count = words.number();
      for (let i = 0; i < count; i++) {
        const [, axis, kind] = words.expect(/\s*([XYZ])(position|rotation|scale)/iy, 'a channel, such as Xrotation,');
        if (joints[parent].channels.length === MAX_CHANNELS) throw words.fault('a joint has too many channels');
        joints[parent].channels.push({
          kind: kind.toLowerCase() as BvhChannel['kind'],
          axis: 'XYZ'.indexOf(axis.toUpperCase()),
          column: width++,
        });
      }
    } else {
      // A name runs to the end of its line, spaces and all.
      const label = words.expect(/[^\r\n{]*/y, 'a name')[0].trim();
      words.expect(/\s*\{/y, '{');
      const name = keyword === 'END' ? `${joints[parent].name}_end` : label;
      open.push(joints.push({ name, parent, offset: [0, 0, 0], channels: [] }) - 1);
      enforceLimit('nodes', joints.length);
      enforceLimit('nesting', open.length);
    }
  }
}

/** Position, rotation and scale. */
const MAX_CHANNELS = 9;

/** A row may be wrapped over several lines, but it ends where a line does. */
function parseRows(words: Words, width: number): { rows: Float32Array; isCutShort: boolean } {
  const { text } = words;
  // Each value takes a digit and a space at the least. Pages that stay unwritten cost nothing.
  const values = new Float32Array(((text.length - words.at) >> 1) + 1);
  const token = /(\S+)[ \t]*([\r\n]?)/g;
  token.lastIndex = words.at;
  let [count, rowStart, firstLine] = [0, 0, { end: 0, count: 0 }];
  for (let match = token.exec(text); match; match = token.exec(text)) {
    words.at = match.index;
    const isLast = token.lastIndex === text.length;
    // A file that is cut short may end in half a number.
    if (isLast && !match[2] && Number.isNaN(Number(match[1]))) break;
    values[count++] = words.number(match[1]);
    if (!match[2] && !isLast) continue;
    if (firstLine.count === 0) firstLine = { end: match.index, count: count - rowStart };
    if (count - rowStart > width) {
      words.at = firstLine.end;
      throw words.fault(`a frame has ${counted(firstLine.count, 'value')}, for ${counted(width, 'channel')}`);
    }
    if (count - rowStart < width) continue;
    [rowStart, firstLine] = [count, { end: 0, count: 0 }];
    enforceLimit('keyValues', count);
  }
  return { rows: values.subarray(0, rowStart), isCutShort: count > rowStart };
}

/** A word is quoted in a message up to this length. */
const MAX_QUOTED = 40;

class Words {
  at = 0;

  constructor(readonly text: string) {}

  /** `pattern` is sticky. */
  expect(pattern: RegExp, what: string): RegExpExecArray {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match) {
      this.at = pattern.lastIndex;
      return match;
    }
    const found = /\S+/.exec(this.text.slice(this.at));
    if (!found) throw new InputError(`It is cut short where ${what} should be. Copy or export it again.`);
    this.at += found.index;
    throw this.fault(`"${found[0].slice(0, MAX_QUOTED)}" stands where ${what} should be`);
  }

  number(word: string = this.expect(/\s*([^\s}]+)/y, 'a number')[1]): number {
    const number = Number(word);
    if (Number.isFinite(Math.fround(number))) return number;
    if (/^-?\d*,\d+$/.test(word)) throw this.fault('a number has a decimal comma', 'Save it with decimal points.');
    throw this.fault(`"${word.slice(0, MAX_QUOTED)}" is not a number`);
  }

  fault(what: string, remedy = 'Export it again.'): InputError {
    const before = this.text.slice(0, this.at);
    let line = 1;
    for (const _ of before.matchAll(/\r\n?|\n/g)) line++;
    return new InputError(`At line ${line}, ${what}. ${remedy}`);
  }
}
