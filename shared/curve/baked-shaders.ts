// Shader functions that sample a BakedCurve, as `sampleBaked` does on the CPU.
// They blend two texels themselves. A sampler blends in as few as 256 steps, which can outweigh the baking error,
// and cannot filter 32-bit floats on every device.
import type { BakedCurve } from './bake.js';

/** The `range` argument. With `normalised`, for a texture that holds 0 to 1 for `min` to `max`, as a PNG does. */
export function bakedRange({ start, end, min, max }: BakedCurve, normalised = false): [number, number, number, number] {
  return [start, end > start ? 1 / (end - start) : 0, normalised ? min : 0, normalised ? max - min : 1];
}

/** Four floats a texel, for an RGBA texture. Channels that the curve lacks are 0, and alpha is 1. */
export function bakedRgba({ width, channels, texels }: BakedCurve): Float32Array {
  return Float32Array.from({ length: width * 4 }, (_, at) =>
    at % 4 < channels ? texels[(at >> 2) * channels + (at % 4)] : Number(at % 4 === 3),
  );
}

/** GLSL ES 3.00. */
export const SAMPLE_BAKED_CURVE_GLSL: string = `
vec4 sampleBakedCurve(highp sampler2D baked, vec4 range, float seconds) {
  int last = textureSize(baked, 0).x - 1;
  float position = clamp((seconds - range.x) * range.y, 0.0, 1.0) * float(last);
  int left = min(int(position), last - 1);
  vec4 a = texelFetch(baked, ivec2(left, 0), 0);
  vec4 b = texelFetch(baked, ivec2(left + 1, 0), 0);
  return range.z + range.w * mix(a, b, position - float(left));
}
`;

export const SAMPLE_BAKED_CURVE_WGSL: string = `
fn sampleBakedCurve(baked: texture_2d<f32>, range: vec4f, seconds: f32) -> vec4f {
  let last = i32(textureDimensions(baked).x) - 1;
  let position = clamp((seconds - range.x) * range.y, 0.0, 1.0) * f32(last);
  let left = min(i32(position), last - 1);
  let a = textureLoad(baked, vec2i(left, 0), 0);
  let b = textureLoad(baked, vec2i(left + 1, 0), 0);
  return range.z + range.w * mix(a, b, position - f32(left));
}
`;
