// The stored form of pose data. Its sums mean something only with the arithmetic in the other pose-data files, so a
// change to either needs a new version, and the old one must go on being read. docs/diff.md explains the method.
import { z } from 'zod';
import { InputError } from '../errors.js';

export const POSE_DATA_VERSION = 1;

/** Stored lengths are whole numbers of this share of `size`. */
export const STEP = 5e-5;

const xyz = z.string().regex(/^-?\d+ -?\d+ -?\d+$/);

const schema = z.object({
  version: z.literal(POSE_DATA_VERSION),
  /** The model's diagonal, in metres. */
  size: z.number().positive(),
  /** The joints, and the other animated nodes that carry a mesh. Parents come first. */
  joints: z.array(
    z.object({
      name: z.string(),
      /** A place in this list, or -1. */
      parent: z.int().min(-1),
      /** At rest, in world space. */
      origin: xyz,
      /** The centre and radius of the ball round its vertices. Absent when it has none. */
      skin: z
        .string()
        .regex(/^-?\d+ -?\d+ -?\d+ \d+$/)
        .optional(),
    }),
  ),
  /** By name, over all meshes: the farthest that it moves a vertex, and the sum of its offsets. */
  morphs: z.array(z.object({ name: z.string(), reach: z.int().min(0), sum: xyz })),
  /** A k-d tree in preorder. "y 12.5" cuts space in two; "31 5 -8 2" is a cell, with its vertex count and their sum. */
  cells: z.array(z.string().regex(/^([xyz] -?\d+(\.\d+)?|\d+ -?\d+ -?\d+ -?\d+)$/)),
  /** The sum over all joints and morph weights at rest. */
  rest: xyz,
  clips: z.array(
    z.object({
      name: z.string(),
      start: z.number(),
      end: z.number(),
      frameRate: z.number().positive(),
      /** The same sum for each frame, several to a line. */
      frames: z.array(z.string().regex(/^-?\d+ -?\d+ -?\d+(,-?\d+ -?\d+ -?\d+)*$/)),
    }),
  ),
  /** Whether the clips play from time 0, as glTF's do, and not from their own start. */
  fromZero: z.boolean(),
  errors: z.array(z.object({ rule: z.string(), subject: z.string() })),
});

/** How a character deforms, small enough to keep under version control. Plain JSON. */
export type PoseData = z.infer<typeof schema>;

export const damaged = (): InputError =>
  new InputError('The stored pose data is damaged. Restore it from version control, or approve the model again.');

/** Throws an InputError with the cause alone; the caller names the file. */
export function parsePoseData(json: unknown): PoseData {
  const version = (json as { version?: unknown } | null)?.version;
  if (typeof version === 'number' && version > POSE_DATA_VERSION) {
    throw new InputError(
      `The pose data is version ${version}, and this Rigscope reads up to ${POSE_DATA_VERSION}. Update Rigscope.`,
    );
  }
  const { data } = schema.safeParse(json);
  if (!data || data.joints.some(({ parent }, at) => parent >= at)) throw damaged();
  return data;
}

export const writeLengths = (metres: ArrayLike<number>, size: number): string =>
  Array.from(metres, (value) => BigInt(Math.round(value / (STEP * size)))).join(' ');

export const readLengths = (text: string, size: number): number[] =>
  text.split(' ').map((steps) => Number(steps) * STEP * size);
