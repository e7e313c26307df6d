// What `snapshot --update` stores about one model. Users keep it, so every later release must read version 1.
import { z } from 'zod';
import { InputError } from '../errors.js';

export const MANIFEST_VERSION = 1;

const sha256 = z.string().regex(/^[0-9a-f]{64}$/);
const pixels = z.int().min(16).max(4096);

const picture = z.object({
  /** The file's name, less ".png". It can name nothing outside the manifest's folder. */
  name: z.string().regex(/^[a-z0-9][a-z0-9-]*$/),
  label: z.string(),
  /** Null is the rest pose. `nth` counts earlier clips of the same name. */
  clip: z.object({ name: z.string(), nth: z.int().min(0) }).nullable(),
  /** Seconds. */
  time: z.number(),
  width: pixels,
  height: pixels,
  camera: z.object({
    target: z.tuple([z.number(), z.number(), z.number()]),
    yaw: z.number(),
    pitch: z.number(),
    distance: z.number().positive(),
    orthographic: z.boolean(),
  }),
  /** Of the PNG as it was written. */
  sha256,
});

const schema = z.object({
  version: z.literal(MANIFEST_VERSION),
  /** The model's own file first, then all that it uses. */
  sources: z.array(z.object({ name: z.string(), sha256 })).min(1),
  pictures: z.array(picture),
});

export type Manifest = z.infer<typeof schema>;
export type ApprovedPicture = z.infer<typeof picture>;

/** Throws an InputError with the cause alone; the caller names the file. */
export function parseManifest(json: unknown): Manifest {
  const version = (json as { version?: unknown } | null)?.version;
  if (typeof version === 'number' && version > MANIFEST_VERSION) {
    throw new InputError(
      `It is version ${version}, and this Rigscope reads up to ${MANIFEST_VERSION}. Update Rigscope.`,
    );
  }
  const { data } = schema.safeParse(json);
  if (data) return data;
  throw new InputError(
    'It is damaged, or is not a snapshot manifest. Restore it from version control, or remove its folder and approve the model again.',
  );
}
