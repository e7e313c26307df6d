import { ROW_BITS } from './data-texture.js';

/**
 * rsDeform: morphs and skins one vertex into world space, as shared/skin/skin.ts does. Every material and the
 * read-back use this code. records.ts and gpu-skin.ts give the textures' layouts. Keep it in step with the WGSL.
 */
export const DEFORM_GLSL = /* glsl */ `
uniform highp sampler2D rsFrame;
uniform highp sampler2D rsRecords;
// First texels of the palette (negative for a part with no records), duals, node matrix and morph weights.
uniform vec4 rsPart;
// A vertex's dual quaternion share is its own × x + y. z is how many texels a morph entry takes.
uniform vec3 rsForm;

struct RsVertex { vec3 position; vec3 normal; vec4 tangent; };

ivec2 rsTexel(int at) { return ivec2(at & ${(1 << ROW_BITS) - 1}, at >> ${ROW_BITS}); }
vec4 rsFrameAt(int at) { return texelFetch(rsFrame, rsTexel(at), 0); }
vec4 rsRecordAt(int at) { return texelFetch(rsRecords, rsTexel(at), 0); }

// An affine matrix as three rows, so that it multiplies from the right.
mat3x4 rsRowsAt(int at) { return mat3x4(rsFrameAt(at), rsFrameAt(at + 1), rsFrameAt(at + 2)); }

// Slot and weight.
vec2 rsInfluence(int record, int i) {
  vec4 pair = rsRecordAt(record + (i >> 1));
  return (i & 1) == 0 ? pair.xy : pair.zw;
}

vec3 rsUnit(vec3 v) {
  float squared = dot(v, v);
  return squared > 0.0 ? v * inversesqrt(squared) : v;
}

vec3 rsTurn(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

mat3x4 rsBlendLinear(int record, int count) {
  mat3x4 rows = mat3x4(0.0);
  for (int i = 0; i < count; i += 2) {
    vec4 pair = rsRecordAt(record + (i >> 1));
    ivec2 at = int(rsPart.x) + ivec2(pair.xz) * 3;
    rows += rsRowsAt(at.x) * pair.y + rsRowsAt(at.y) * pair.w;
  }
  return rows;
}

mat3x4 rsBlendDuals(int record, int count) {
  vec4 heaviest = rsFrameAt(int(rsPart.y) + int(rsInfluence(record, 0).x) * 5);
  vec4 real = vec4(0.0);
  vec4 dual = vec4(0.0);
  mat3 stretch = mat3(0.0);
  for (int i = 0; i < count; i++) {
    vec2 influence = rsInfluence(record, i);
    int at = int(rsPart.y) + int(influence.x) * 5;
    vec4 q = rsFrameAt(at);
    float weight = dot(q, heaviest) < 0.0 ? -influence.y : influence.y;
    real += q * weight;
    dual += rsFrameAt(at + 1) * weight;
    stretch += mat3(rsFrameAt(at + 2).xyz, rsFrameAt(at + 3).xyz, rsFrameAt(at + 4).xyz) * influence.y;
  }
  float size = length(real);
  real /= size;
  dual /= size;
  vec3 translation = 2.0 * (real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz));
  return transpose(mat4x3(rsTurn(real, stretch[0]), rsTurn(real, stretch[1]), rsTurn(real, stretch[2]), translation));
}

RsVertex rsDeform(int index, RsVertex v) {
  vec4 header = rsPart.x < 0.0 ? vec4(0.0) : rsRecordAt(index);
  int record = int(header.x);
  int count = int(header.y);

#ifndef RIGSCOPE_NO_MORPHS
  int entryTexels = int(rsForm.z);
  int entry = record + ((count + 1) >> 1);
  for (int i = 0; i < int(header.z); i++) {
    vec4 delta = rsRecordAt(entry);
    float weight = rsFrameAt(int(rsPart.w) + int(delta.w)).x;
    if (weight != 0.0) {
      v.position += delta.xyz * weight;
      if (entryTexels > 1) { v.normal += rsRecordAt(entry + 1).xyz * weight; }
      if (entryTexels > 2) { v.tangent.xyz += rsRecordAt(entry + 2).xyz * weight; }
    }
    entry += entryTexels;
  }
#endif

  float share = header.w * rsForm.x + rsForm.y;
  mat3x4 rows = mat3x4(0.0);
  if (count == 0) { rows = rsRowsAt(int(rsPart.z)); }
  if (count > 0 && share < 1.0) { rows += rsBlendLinear(record, count) * (1.0 - share); }
#ifndef RIGSCOPE_NO_DUALS
  if (count > 0 && share > 0.0) { rows += rsBlendDuals(record, count) * share; }
#endif

  // Directions need no overall scale, and products of a very small one would underflow.
  vec3 largest = max(abs(rows[0].xyz), max(abs(rows[1].xyz), abs(rows[2].xyz)));
  mat3 linear = mat3(rows) / max(max(largest.x, largest.y), max(largest.z, 1e-30));
  mat3 cofactors = mat3(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
  float handedness = dot(linear[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
  return RsVertex(
    vec4(v.position, 1.0) * rows,
    rsUnit(v.normal * cofactors) * handedness,
    vec4(rsUnit(v.tangent.xyz * linear), v.tangent.w * handedness));
}
`;
