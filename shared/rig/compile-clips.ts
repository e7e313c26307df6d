import type { AccessorReader } from '../asset/accessors.js';
import type { Asset } from '../asset/asset.js';
import { type AnimatedProperty, resolveTarget } from '../asset/extensions.js';
import type { GltfSampler } from '../asset/schema.js';
import { type Curve, EMPTY_CURVE, NO_TANGENTS, playable } from '../curve/curve.js';
import { getOrInsert, groupBy } from '../groups.js';
import { counted } from '../text.js';
import { type Clip, createClip, type Track, timeAxesOf, type VisibilityTrack, withRanges } from './clip.js';
import { DEFAULT_FRAME_RATE } from './frames.js';
import type { Nodes } from './rig.js';
import { ratesOf } from './stored-rate.js';

/** A channel that cannot play is left out, and `notices` gains a sentence about it. */
export function compileClips(asset: Asset, reader: AccessorReader, nodes: Nodes, notices: string[]): Clip[] {
  const curvesOf = curveReader(asset, reader);
  const animations = asset.json.animations ?? [];
  const clips = animations.map((animation, index) => {
    const name = animation.name || `Clip ${index}`;
    const tracks: Track[] = [];
    const visibility: VisibilityTrack[] = [];
    const byMorph = new Map<number, { curves: Curve[]; stored: Curve[]; morphChannels: number[] }>();
    let mismatches = 0;
    for (const [channel, { sampler, target }] of (animation.channels ?? []).entries()) {
      const bound = resolveTarget(target);
      if (!bound) continue;
      const { node, property, morph } = bound;
      const keys = animation.samplers?.[sampler];
      const morphCount = nodes.morphStarts[node + 1] - nodes.morphStarts[node];
      const width =
        property !== 'weights' ? WIDTHS[property] : morph === undefined ? morphCount : Number(morph < morphCount);
      const read = keys && node < nodes.count && curvesOf(keys, property, width);
      if (!read) mismatches++;
      else if (property === 'visible') {
        if (read.curves[0].times.length > 0) visibility.push({ node, curve: read.curves[0], channel });
      } else if (morph === undefined)
        tracks.push({ node, property, curves: read.curves, stored: read.stored, channel });
      else {
        const track = getOrInsert(byMorph, node, () => {
          reader.reserve(morphCount * 24);
          const [curves, stored] = [0, 1].map(() => new Array<Curve>(morphCount).fill(EMPTY_CURVE));
          const lists = { curves, stored, morphChannels: new Array<number>(morphCount).fill(-1) };
          tracks.push({ node, property, channel, ...lists });
          return lists;
        });
        [track.curves[morph], track.stored[morph], track.morphChannels[morph]] = [
          read.curves[0],
          read.stored[0],
          channel,
        ];
      }
    }
    if (mismatches > 0) {
      notices.push(
        `${name} plays without ${counted(mismatches, 'track')} whose values do not match the keys or the node.`,
      );
    }
    return createClip(name, 'file', tracks, DEFAULT_FRAME_RATE, undefined, visibility);
  });
  const rates = ratesOf(animations, clips.map(timeAxesOf));
  const ranges = groupBy(asset.source.takeRanges ?? [], ({ take }) => take);
  return clips.map((clip, index) => withRanges({ ...clip, ...rates[index] }, ranges.get(clip.name)));
}

/** One curve, as it plays and as it is stored. */
type Curves = Pick<Track, 'curves' | 'stored'>;

/** Channels may share keys, which are then checked and sorted once. */
function curveReader(
  { json }: Asset,
  reader: AccessorReader,
): (sampler: GltfSampler, property: AnimatedProperty['property'], width: number) => Curves | null {
  const uses = new Uint32Array(json.accessors?.length ?? 0);
  for (const { channels = [], samplers = [] } of json.animations ?? [])
    for (const { sampler } of channels) if (samplers[sampler]) uses[samplers[sampler].output]++;
  const isRead = new Uint8Array(uses.length);
  const shared = new Map<string, Curves | null>();
  return (sampler, property, width) => {
    const { input, output, interpolation } = sampler;
    const read = (): Curves | null => {
      const keys = readCurve(reader, sampler, property, width);
      if (!keys) return null;
      const curve = playable(keys);
      // Sorting copies the keys, and values that meet other times are gone through again.
      if (curve !== keys || isRead[output]) reader.reserve(keys.times.byteLength + keys.values.byteLength);
      isRead[output] = 1;
      const stored = [keys];
      return { stored, curves: curve === keys ? stored : [curve] };
    };
    return uses[output] > 1
      ? getOrInsert(shared, [input, output, interpolation, property, width].join(), read)
      : read();
  };
}

const WIDTHS = { translation: 3, rotation: 4, scale: 3, visible: 1 } as const;

function readCurve(
  reader: AccessorReader,
  sampler: GltfSampler,
  property: AnimatedProperty['property'],
  width: number,
): Curve | null {
  const times = reader.keys(sampler.input);
  const output = reader.keys(sampler.output);
  // Nothing lies between shown and hidden.
  const mode = property === 'visible' ? 'STEP' : sampler.interpolation;
  const cubic = mode === 'CUBICSPLINE';
  if (width === 0 || output.length !== times.length * width * (cubic ? 3 : 1)) return null;
  if (!cubic) {
    const interpolation = mode === 'STEP' ? 'step' : property === 'rotation' ? 'slerp' : 'linear';
    return { interpolation, width, times, values: output, inTangents: NO_TANGENTS, outTangents: NO_TANGENTS };
  }
  reader.reserve(output.byteLength);
  // Each key is stored as in tangent, value, out tangent.
  const [inTangents, values, outTangents] = [0, 1, 2].map((third) => {
    const picked = new Float32Array(times.length * width);
    for (let i = 0; i < picked.length; i++)
      picked[i] = output[(Math.floor(i / width) * 3 + third) * width + (i % width)];
    return picked;
  });
  return { interpolation: 'cubic', width, times, values, inTangents, outTangents };
}
