import { ROW_BITS } from './data-texture.js';

/** The WGSL twin of deform-glsl.ts, which has the comments. */
export const DEFORM_WGSL = /* wgsl */ `
var rsFrame: texture_2d<f32>;
var rsRecords: texture_2d<f32>;
uniform rsPart: vec4f;
uniform rsForm: vec3f;

struct RsVertex { position: vec3f, normal: vec3f, tangent: vec4f };

fn rsTexel(at: i32) -> vec2i { return vec2i(at & ${(1 << ROW_BITS) - 1}, at >> ${ROW_BITS}); }
fn rsFrameAt(at: i32) -> vec4f { return textureLoad(rsFrame, rsTexel(at), 0); }
fn rsRecordAt(at: i32) -> vec4f { return textureLoad(rsRecords, rsTexel(at), 0); }
fn rsRowsAt(at: i32) -> mat3x4f { return mat3x4f(rsFrameAt(at), rsFrameAt(at + 1), rsFrameAt(at + 2)); }

fn rsInfluence(record: i32, i: i32) -> vec2f {
  let pair = rsRecordAt(record + (i >> 1));
  return select(pair.zw, pair.xy, (i & 1) == 0);
}

fn rsUnit(v: vec3f) -> vec3f {
  let squared = dot(v, v);
  return select(v, v * inverseSqrt(squared), squared > 0.0);
}

fn rsTurn(q: vec4f, v: vec3f) -> vec3f { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

fn rsBlendLinear(record: i32, count: i32) -> mat3x4f {
  var rows = mat3x4f();
  for (var i = 0; i < count; i += 2) {
    let pair = rsRecordAt(record + (i >> 1));
    let at = i32(uniforms.rsPart.x) + vec2i(pair.xz) * 3;
    rows += rsRowsAt(at.x) * pair.y + rsRowsAt(at.y) * pair.w;
  }
  return rows;
}

fn rsBlendDuals(record: i32, count: i32) -> mat3x4f {
  let heaviest = rsFrameAt(i32(uniforms.rsPart.y) + i32(rsInfluence(record, 0).x) * 5);
  var real = vec4f();
  var dual = vec4f();
  var stretch = mat3x3f();
  for (var i = 0; i < count; i++) {
    let influence = rsInfluence(record, i);
    let at = i32(uniforms.rsPart.y) + i32(influence.x) * 5;
    let q = rsFrameAt(at);
    let weight = select(influence.y, -influence.y, dot(q, heaviest) < 0.0);
    real += q * weight;
    dual += rsFrameAt(at + 1) * weight;
    stretch += mat3x3f(rsFrameAt(at + 2).xyz, rsFrameAt(at + 3).xyz, rsFrameAt(at + 4).xyz) * influence.y;
  }
  let size = length(real);
  real /= size;
  dual /= size;
  let translation = 2.0 * (real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz));
  return transpose(mat4x3f(rsTurn(real, stretch[0]), rsTurn(real, stretch[1]), rsTurn(real, stretch[2]), translation));
}

fn rsDeform(index: i32, rest: RsVertex) -> RsVertex {
  var v = rest;
  var header = vec4f();
  if (uniforms.rsPart.x >= 0.0) { header = rsRecordAt(index); }
  let record = i32(header.x);
  let count = i32(header.y);

#ifndef RIGSCOPE_NO_MORPHS
  let entryTexels = i32(uniforms.rsForm.z);
  var entry = record + ((count + 1) >> 1);
  for (var i = 0; i < i32(header.z); i++) {
    let delta = rsRecordAt(entry);
    let weight = rsFrameAt(i32(uniforms.rsPart.w) + i32(delta.w)).x;
    if (weight != 0.0) {
      v.position += delta.xyz * weight;
      if (entryTexels > 1) { v.normal += rsRecordAt(entry + 1).xyz * weight; }
      if (entryTexels > 2) { v.tangent += vec4f(rsRecordAt(entry + 2).xyz * weight, 0.0); }
    }
    entry += entryTexels;
  }
#endif

  let share = header.w * uniforms.rsForm.x + uniforms.rsForm.y;
  var rows = mat3x4f();
  if (count == 0) { rows = rsRowsAt(i32(uniforms.rsPart.z)); }
  if (count > 0 && share < 1.0) { rows += rsBlendLinear(record, count) * (1.0 - share); }
#ifndef RIGSCOPE_NO_DUALS
  if (count > 0 && share > 0.0) { rows += rsBlendDuals(record, count) * share; }
#endif

  let largest = max(abs(rows[0].xyz), max(abs(rows[1].xyz), abs(rows[2].xyz)));
  let linear = mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz) * (1.0 / max(max(largest.x, largest.y), max(largest.z, 1e-30)));
  let cofactors = mat3x3f(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
  let handedness = select(1.0, -1.0, dot(linear[0], cofactors[0]) < 0.0);
  return RsVertex(
    vec4f(v.position, 1.0) * rows,
    rsUnit(v.normal * cofactors) * handedness,
    vec4f(rsUnit(v.tangent.xyz * linear), v.tangent.w * handedness));
}
`;
