import { InputError } from './errors.js';

/** What Rigscope refuses to go past. Each is far above a real character; docs/formats.md lists them in these words. */
export const LIMITS = {
  // Node reads no file of 2 GiB in one piece.
  fileBytes: { max: 2000 * 2 ** 20, of: 'bytes in one file' },
  decodedBytes: { max: 2 ** 31, of: 'bytes of decoded data' },
  jsonBytes: { max: 500 * 2 ** 20, of: 'bytes of JSON' },
  textBytes: { max: 2 ** 28, of: 'bytes of ASCII FBX, COLLADA or BVH text' },
  unityBytes: { max: 500 * 2 ** 20, of: 'bytes of Unity text' },
  // Parsing takes some 25 bytes of memory for each byte of text.
  unityPiece: { max: 2 ** 26, of: "bytes in one Unity curve, or outside a file's keys" },
  nesting: { max: 1000, of: 'levels of nesting' },
  jsonValues: { max: 40_000_000, of: 'JSON values' },
  listEntries: { max: 4_000_000, of: 'entries in one glTF list' },
  fbxEntries: { max: 20_000_000, of: 'FBX records and values' },
  xmlTags: { max: 2_000_000, of: 'XML tags and attributes' },
  instanced: { max: 10_000_000, of: 'XML elements once its instances are expanded' },
  nodes: { max: 200_000, of: 'nodes' },
  slots: { max: 1_000_000, of: 'joint slots over all skins' },
  skinJoints: { max: 65_535, of: 'joints in one FBX or COLLADA skin' },
  parts: { max: 50_000, of: 'primitives, counting each use' },
  posedVertices: { max: 10_000_000, of: 'vertices over all scenes' },
  morphs: { max: 1_000_000, of: 'morphs, counting each use' },
  influences: { max: 1024, of: 'influences on one vertex' },
  corners: { max: 60_000_000, of: 'polygon corners' },
  concaveCorners: { max: 5000, of: 'corners in one concave polygon' },
  materials: { max: 10_000, of: 'materials' },
  images: { max: 10_000, of: 'images' },
  clips: { max: 10_000, of: 'clips' },
  clipSeconds: { max: 36_000, of: 'seconds in one clip' },
  allSeconds: { max: 100_000, of: 'seconds over all clips' },
  trackFrames: { max: 100_000, of: 'frames to fill in between the keys of one curve' },
  filledFrames: { max: 5_000_000, of: 'frames to fill in between the keys of all curves' },
  keyValues: { max: 100_000_000, of: 'key values once its clips are resampled' },
  imageSide: { max: 16_384, of: 'pixels along one side' },
  pixels: { max: 8192 * 8192, of: 'pixels in a KTX2, TGA or BMP image' },
  allPixels: { max: 2 ** 30, of: 'pixels together with the images before it' },
  // The entries take 12 bytes each, and some two million vertices need this many.
  solverEntries: { max: 150_000_000, of: 'entries in the system that gives new weights' },
  boundPairs: { max: 5_000_000_000, of: 'pairs of a vertex to weight and a bone' },
  // Past these a file still opens, and the verdict is Incomplete. They hold an hour of capture at 120 frames a second.
  trackKeys: { max: 1_000_000, of: 'keys in one curve' },
  judgedValues: { max: 500_000_000, of: 'key values over all clips, counting each use' },
  sweptFrames: { max: 2_000_000, of: 'frames over all clips' },
  sweptVertices: { max: 100_000_000_000, of: 'vertices over all frames' },
  // Telling them apart is quadratic.
  coincidentFaces: { max: 1000, of: 'faces in one place' },
  ancestors: { max: 10_000_000, of: 'ancestors, summed over all nodes and joint slots' },
} as const;

export const describeLimit = (limit: keyof typeof LIMITS): string =>
  `${LIMITS[limit].max.toLocaleString('en-US')} ${LIMITS[limit].of}`;

/** Call before allocating what `amount` describes. It may be a running total. */
export function enforceLimit(limit: keyof typeof LIMITS, amount: number): void {
  const { max, of } = LIMITS[limit];
  if (amount <= max) return;
  if (!Number.isFinite(amount)) throw new InputError(`Its count of ${of} is not a number. Export it again.`);
  const [found, allowed] = [Math.ceil(amount), max].map((count) => count.toLocaleString('en-US'));
  throw new InputError(`It has at least ${found} ${of}; Rigscope reads at most ${allowed}.`);
}
