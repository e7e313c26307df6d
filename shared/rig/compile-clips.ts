import { type Clip, createClip, createTrack, type Track, type TrackProperty } from '../animation/clip.js';
import { type Curve, NO_TANGENTS } from '../curve/curve.js';
import type { Asset } from '../formats/asset.js';
import type { AccessorReader } from '../formats/gltf/accessors.js';
import { entryOf, type GltfAnimation } from '../formats/gltf/schema.js';
import { counted } from '../text.js';
import type { Nodes } from './rig.js';

type Sampler = NonNullable<GltfAnimation['samplers']>[number];
type ChannelTarget = NonNullable<GltfAnimation['channels']>[number]['target'];

/** A channel that cannot play is left out, and `notices` gains a sentence about it. */
export function compileClips(asset: Asset, reader: AccessorReader, nodes: Nodes, notices: string[]): Clip[] {
  return (asset.json.animations ?? []).map((animation, index) => {
    const name = animation.name || `Clip ${index}`;
    const tracks: Track[] = [];
    let misfits = 0;
    for (const [channel, { sampler, target }] of (animation.channels ?? []).entries()) {
      const bound = resolveTarget(target);
      if (!bound) continue;
      const { node, property } = bound;
      entryOf(nodes.names, node, 'node');
      const morphCount = nodes.morphStarts[node + 1] - nodes.morphStarts[node];
      const width = property === 'weights' ? morphCount : property === 'rotation' ? 4 : 3;
      const curve = readCurve(reader, entryOf(animation.samplers, sampler, 'animation sampler'), property, width);
      if (curve) tracks.push(createTrack(node, property, [curve], channel));
      else misfits++;
    }
    if (misfits > 0) {
      notices.push(
        `${name} plays without ${counted(misfits, 'track')} whose values do not match the keys or the node.`,
      );
    }
    return createClip(name, 'file', tracks, asset.source.frameRate);
  });
}

/** Null for a channel that moves no node, such as one that animates a material. */
function resolveTarget(target: ChannelTarget): { node: number; property: TrackProperty } | null {
  const extensions = target.extensions as { KHR_animation_pointer?: { pointer?: unknown } } | undefined;
  const pointer =
    target.path === 'pointer' ? extensions?.KHR_animation_pointer?.pointer : `/nodes/${target.node}/${target.path}`;
  const match = /^\/nodes\/(\d+)\/(translation|rotation|scale|weights)$/.exec(String(pointer));
  return match && { node: Number(match[1]), property: match[2] as TrackProperty };
}

function readCurve(reader: AccessorReader, sampler: Sampler, property: TrackProperty, width: number): Curve | null {
  const times = reader.floats(sampler.input);
  const output = reader.floats(sampler.output);
  const cubic = sampler.interpolation === 'CUBICSPLINE';
  if (width === 0 || output.length !== times.length * width * (cubic ? 3 : 1)) return null;
  if (!cubic) {
    const interpolation = sampler.interpolation === 'STEP' ? 'step' : property === 'rotation' ? 'slerp' : 'linear';
    return { interpolation, width, times, values: output, inTangents: NO_TANGENTS, outTangents: NO_TANGENTS };
  }
  // Each key is stored as in tangent, value, out tangent.
  reader.reserve(output.byteLength);
  const [inTangents, values, outTangents] = [0, 1, 2].map((third) => {
    const picked = new Float32Array(times.length * width);
    for (let i = 0; i < picked.length; i++)
      picked[i] = output[(Math.floor(i / width) * 3 + third) * width + (i % width)];
    return picked;
  });
  return { interpolation: 'cubic', width, times, values, inTangents, outTangents };
}
