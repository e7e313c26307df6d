import * as z from 'zod/mini';

const flag = (initial: boolean) => z.catch(z.boolean(), initial);
const choice = <const T extends readonly [string, ...string[]]>(options: T) => z.catch(z.enum(options), options[0]);

// A value that this release cannot read falls back to its default by itself, and unknown keys are kept.
const schema = z.looseObject({
  backend: choice(['auto', 'webgpu', 'webgl2']),
  navigation: choice(['maya', 'blender']),
  ramps: choice(['spectrum', 'colour-blind']),
  skeleton: flag(false),
  names: flag(false),
  axes: flag(false),
  wire: flag(false),
  grid: flag(true),
  ghosts: flag(false),
  trails: flag(false),
  footprints: flag(false),
  master: flag(false),
  loop: flag(true),
  follow: flag(false),
  /** Whether the curve editor is unfolded. */
  curves: flag(false),
  /** By panel group, each panel's size in percent. */
  layouts: z.catch(z.record(z.string(), z.record(z.string(), z.number())), {}),
});

export type Settings = z.infer<typeof schema>;

export const parseSettings = (stored: object): Settings => schema.parse(stored);

export const DEFAULT_SETTINGS: Settings = parseSettings({});

export const NAVIGATIONS = [
  { value: 'maya', label: 'Maya' },
  { value: 'blender', label: 'Blender' },
] as const;
