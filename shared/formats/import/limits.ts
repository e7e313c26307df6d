import { InputError } from '../../errors.js';

/** What the importers refuse to go past, beside the limits of every format. docs/importers.md lists them. */
export const IMPORT_LIMITS = {
  textBytes: { most: 2 ** 28, of: 'bytes of text' },
  nesting: { most: 1000, of: 'levels of nesting' },
  fbxEntries: { most: 20_000_000, of: 'FBX records and values' },
  xmlTags: { most: 2_000_000, of: 'XML tags and attributes' },
  instanced: { most: 10_000_000, of: 'XML elements once its instances are expanded' },
  corners: { most: 60_000_000, of: 'polygon corners' },
  concaveCorners: { most: 5000, of: 'corners in one concave polygon' },
  skinJoints: { most: 65_535, of: 'joints in one skin' },
  keyValues: { most: 100_000_000, of: 'key values once its clips are resampled' },
  pixels: { most: 8192 * 8192, of: 'pixels' },
} as const;

/** Call before doing the work that `amount` describes. */
export function enforceImportLimit(limit: keyof typeof IMPORT_LIMITS, amount: number): void {
  const { most, of } = IMPORT_LIMITS[limit];
  if (!(amount <= most)) {
    throw new InputError(`It has more than ${most.toLocaleString('en-US')} ${of}, which is the most Rigscope reads.`);
  }
}
