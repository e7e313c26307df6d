// The curve shaders against the CPU, on both back ends.
import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { type BrowserHost, startBrowserHost } from '../../main/browser/host.js';
import { bakeCurve, bakeLikeUnity, sampleBaked } from '../../shared/curve/bake.js';
import {
  bakedRange,
  bakedRgba,
  SAMPLE_BAKED_CURVE_GLSL,
  SAMPLE_BAKED_CURVE_WGSL,
} from '../../shared/curve/baked-shaders.js';
import {
  CURVE_WORKGROUP_SIZE,
  EVALUATE_CURVES_WGSL,
  packCurves,
  packQueries,
} from '../../shared/curve/compute-shader.js';
import { EMPTY_CURVE } from '../../shared/curve/curve.js';
import { valueAt } from '../../shared/curve/evaluate.js';
import { curveOf } from '../../shared/curve/keys.js';
import { anyCurve, PROBE_TIMES } from '../fixtures/curves.js';

let host: BrowserHost;
test.beforeAll(async () => {
  host = await startBrowserHost({ settingsFolder: null });
});
test.afterAll(() => host.close());
// WebGPU needs a secure context, which a loopback page is.
test.beforeEach(({ page }) => page.goto(new URL('headless.html', host.url).href));

const wordsOf = (array: Float32Array | Uint32Array) => [...new Uint32Array(array.buffer)];

/** Runs in the page. Each binding is a storage buffer's words or a one-row texture; the results come after them. */
async function runCompute({ code, bindings, floats, groups }) {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  device.pushErrorScope('validation');
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const resources = bindings.map(({ words, texels }) => {
    if (words) {
      const buffer = device.createBuffer({ size: words.length * 4, usage: STORAGE | COPY_DST });
      device.queue.writeBuffer(buffer, 0, new Uint32Array(words));
      return { buffer };
    }
    const size = [texels.length / 4, 1];
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
    const texture = device.createTexture({ size, format: 'rgba32float', usage });
    device.queue.writeTexture({ texture }, new Float32Array(texels), {}, size);
    return texture.createView();
  });
  const [results, readable] = [STORAGE | COPY_SRC, MAP_READ | COPY_DST].map((usage) =>
    device.createBuffer({ size: floats * 4, usage }),
  );
  const pipeline = device.createComputePipeline({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });
  const entries = [...resources, { buffer: results }].map((resource, binding) => ({ binding, resource }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(groups);
  pass.end();
  encoder.copyBufferToBuffer(results, 0, readable, 0, floats * 4);
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  await readable.mapAsync(GPUMapMode.READ);
  const numbers = [...new Float32Array(readable.getMappedRange())];
  device.destroy();
  return numbers;
}

/** Runs in the page. Draws one point for each time, and captures what the vertex shader sampled. */
function sampleInWebGl({ source, texels, range, times }) {
  const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
  const program = gl.createProgram();
  const stages = [
    [
      gl.VERTEX_SHADER,
      `uniform highp sampler2D baked; uniform vec4 range; in float seconds; out vec4 value; ${source}
      void main() { value = sampleBakedCurve(baked, range, seconds); gl_Position = vec4(0.0); }`,
    ],
    [gl.FRAGMENT_SHADER, 'void main() {}'],
  ] as const;
  for (const [type, text] of stages) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, `#version 300 es\n${text}`);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
    gl.attachShader(program, shader);
  }
  gl.transformFeedbackVaryings(program, ['value'], gl.SEPARATE_ATTRIBS);
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.uniform4fv(gl.getUniformLocation(program, 'range'), range);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, texels.length / 4, 1, 0, gl.RGBA, gl.FLOAT, new Float32Array(texels));
  for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
    gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(times), gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 1, gl.FLOAT, false, 0, 0);
  const values = new Float32Array(times.length * 4);
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, gl.createBuffer());
  gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, values, gl.STATIC_READ);
  gl.enable(gl.RASTERIZER_DISCARD);
  gl.beginTransformFeedback(gl.POINTS);
  gl.drawArrays(gl.POINTS, 0, times.length);
  gl.endTransformFeedback();
  gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, values);
  if (gl.getError()) throw new Error('WebGL reported an error.');
  return [...values];
}

const SAMPLERS = {
  GLSL: (page, texels, range) =>
    page.evaluate(sampleInWebGl, { source: SAMPLE_BAKED_CURVE_GLSL, texels, range, times: PROBE_TIMES }),
  WGSL: (page, texels, range) =>
    page.evaluate(runCompute, {
      code: `${SAMPLE_BAKED_CURVE_WGSL}
        @group(0) @binding(0) var baked: texture_2d<f32>;
        @group(0) @binding(1) var<storage, read> numbers: array<f32>;
        @group(0) @binding(2) var<storage, read_write> values: array<vec4f>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
          values[id.x] = sampleBakedCurve(baked, vec4f(numbers[0], numbers[1], numbers[2], numbers[3]), numbers[id.x + 4]);
        }`,
      bindings: [{ texels }, { words: wordsOf(Float32Array.from([...range, ...PROBE_TIMES])) }],
      floats: PROBE_TIMES.length * 4,
      groups: PROBE_TIMES.length,
    }),
};

const WAVE = curveOf([
  { time: 0.2, value: -1, outTangent: 9, outWeight: 0.6 },
  { time: 0.9, value: 2 },
  { time: 2.6, value: 0.5, inTangent: -3 },
]);
const COLOURS = {
  ...EMPTY_CURVE,
  interpolation: 'linear',
  width: 3,
  times: Float32Array.of(0, 1, 3),
  values: Float32Array.of(0, 1, 0.5, 1, 0, 0.2, 0.3, 0.9, 1),
} as const;
const BAKES = {
  'a weighted curve': { baked: bakeCurve(WAVE) },
  'two texels': { baked: bakeCurve(WAVE, { width: 2 }) },
  'one key': { baked: bakeCurve(curveOf([{ time: 1, value: 0.7 }])) },
  'three channels': { baked: bakeCurve(COLOURS) },
  'Unity’s texture': { baked: bakeLikeUnity(WAVE) },
  'texels from 0 to 1, as in a PNG': { baked: bakeCurve(WAVE, { precision: 'unorm16' }), normalised: true },
};

const worstOf = (errors: number[]) => errors.reduce((a, b) => Math.max(a, b));

for (const [language, sample] of Object.entries(SAMPLERS)) {
  test(`${language} samples a baked curve as the CPU does`, async ({ page }) => {
    for (const [name, { baked, normalised = false }] of Object.entries(BAKES)) {
      const range = bakedRange(baked, normalised);
      const texels = [...bakedRgba(baked)].map((value) => (value - range[2]) / range[3]);
      const values = await sample(page, texels, range);
      const errors = PROBE_TIMES.flatMap((time, at) =>
        Array.from({ length: baked.channels }, (_, channel) =>
          Math.abs(values[at * 4 + channel] - sampleBaked(baked, time, channel)),
        ),
      );
      expect(worstOf(errors), name).toBeLessThan(1e-5);
    }
  });
}

test('the compute shader evaluates the keys as the CPU does', async ({ page }) => {
  const wraps = ['clamp', 'loop', 'ping-pong'] as const;
  const random = fc.sample(anyCurve(), { seed: 5, numRuns: 270 });
  const curves = [
    ...random.map((curve, at) => ({ ...curve, preWrap: wraps[at % 3], postWrap: wraps[Math.floor(at / 3) % 3] })),
    EMPTY_CURVE,
    curveOf([0, 0, 1, 1, 2, 2].map((time, value) => ({ time, value }))),
    { ...COLOURS, width: 1, values: Float32Array.of(1, -1, 2) },
    { ...COLOURS, width: 1, values: Float32Array.of(1, -1, 2), interpolation: 'step' as const },
    curveOf(Array.from({ length: 5000 }, (_, key) => ({ time: 3 * (key / 5000) ** 2, value: Math.sin(key / 50) }))),
  ];
  const queries = curves.flatMap((_, curve) => PROBE_TIMES.map((seconds) => ({ curve, seconds })));
  const packed = packCurves(curves);
  const values = await page.evaluate(runCompute, {
    code: EVALUATE_CURVES_WGSL,
    bindings: [packed.curves, packed.keys, packQueries(queries)].map((array) => ({ words: wordsOf(array) })),
    floats: queries.length,
    groups: Math.ceil(queries.length / CURVE_WORKGROUP_SIZE),
  });
  const wrong = queries.flatMap(({ curve: index, seconds }, at) => {
    const curve = curves[index];
    // Float32 knows a time to about a microsecond here, which shows where a curve is upright or wraps onto a step.
    // A key's own time is not rounded, so there the right side of a step is required.
    const slack = curve.times.includes(seconds) ? 0 : 1e-6;
    const near = [-1, -0.1, 0, 0.1, 1].map((share) => valueAt(curve, seconds + share * slack));
    // Beyond its keys, a ping-pong turns on its last key, whose value a step shows at that one instant.
    const [start, end] = [curve.times[0], curve.times.at(-1)];
    const trips = (seconds - end) / (2 * (end - start));
    const turns = Math.round(trips) !== 0 && Math.abs(trips - Math.round(trips)) * 2 * (end - start) < slack;
    if (turns && (seconds < start ? curve.preWrap : curve.postWrap) === 'ping-pong') near.push(curve.values.at(-1));
    const fits = values[at] >= Math.min(...near) - 1e-5 && values[at] <= Math.max(...near) + 1e-5;
    return fits ? [] : { index, seconds, cpu: near[2], gpu: values[at] };
  });
  expect(wrong).toEqual([]);
});
