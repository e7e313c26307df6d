// The generated rig that the benchmark runs on: a body with four limbs, each a skinned tube round a chain of joints.
// It is sound and its own mirror image, so that `check` has all of its work to do, and can stop early nowhere.
import { mat4, quat } from 'gl-matrix';
import { GltfBuilder } from '../../shared/asset/builder.js';

export interface RigSize {
  readonly vertices: number;
  readonly joints: number;
  /** Of each track. Every joint has a translation, a rotation and a scale track, keyed on every frame. */
  readonly keys: number;
  /** Half of the vertices then go to a suit. It is badly weighted on the left limbs, which show through. */
  readonly dressed?: boolean;
}

export const STANDARD: RigSize = { vertices: 100_000, joints: 200, keys: 300 };

const FRAME_RATE = 30;
/** Metres. `lag` is how far the weights of the left limbs are shifted along them, as a share of their length. */
const BODY = { name: 'Body', radius: 0.06, lag: 0 };
const SUIT = { name: 'Suit', radius: 0.064, lag: 0.15 };
/** Where each chain of joints starts and the unit direction that it runs in, a metre long. The first is the body. */
const CHAINS = [
  { from: [0, 1, 0], along: [0, 1, 0] },
  ...[1, -1].flatMap((side) => [
    { from: [0.15 * side, 1.6, 0], along: [side, 0, 0] },
    { from: [0.15 * side, 1, 0], along: [0, -1, 0] },
  ]),
];

export function buildRig({ vertices, joints, keys, dressed }: RigSize): Uint8Array {
  const builder = new GltfBuilder();
  const links = joints / CHAINS.length;
  const placeOf = (joint: number) => {
    const { from, along } = CHAINS[Math.floor(joint / links)];
    return from.map((start, axis) => start + (along[axis] * (joint % links)) / links);
  };
  const nodes = Array.from({ length: joints }, (_, joint) => {
    const parent = joint % links > 0 ? joint - 1 : joint > 0 ? 0 : -1;
    const origin = parent < 0 ? [0, 0, 0] : placeOf(parent);
    return { name: `Joint${joint}`, parent, translation: placeOf(joint).map((value, axis) => value - origin[axis]) };
  });
  for (const { name, translation } of nodes) builder.add('nodes', { name, translation });
  for (const [joint, { parent }] of nodes.entries()) {
    if (parent >= 0) builder.json.nodes[parent].children = [...(builder.json.nodes[parent].children ?? []), joint];
  }
  const inverseBinds = nodes.flatMap((_, joint) => [...mat4.invert([], mat4.fromTranslation([], placeOf(joint)))]);
  const skin = builder.add('skins', {
    joints: [...nodes.keys()],
    inverseBindMatrices: builder.addAccessor(Float32Array.from(inverseBinds), 'MAT4'),
  });
  const layers = (dressed ? [BODY, SUIT] : [BODY]).map((layer, _, { length }) =>
    builder.add('nodes', { name: layer.name, mesh: addTubes(builder, vertices / length, links, layer), skin }),
  );
  builder.json.scene = builder.add('scenes', { nodes: [0, ...layers] });

  const times = Float32Array.from({ length: keys }, (_, key) => key / FRAME_RATE);
  const input = builder.addAccessor(times, 'SCALAR', { bounds: true });
  const clip = { name: 'Sway', channels: [], samplers: [] };
  for (const [node, { translation }] of nodes.entries()) {
    // Whole waves of 50 frames or so, that travel along each chain and bend it by the same amount for any joint count.
    const waves = Math.round(keys / 50);
    const wave = (key: number, shift: number) =>
      Math.sin((2 * Math.PI * waves * key) / (keys - 1) + (3 * node) / links + shift) / links;
    const tracks = {
      translation: (key) => translation.map((value, axis) => value + 0.02 * wave(key, axis)),
      rotation: (key) => quat.fromEuler([], 60 * wave(key, 0), 60 * wave(key, 2), 60 * wave(key, 4)),
      scale: (key) => Array(3).fill(1 + 0.05 * wave(key, 1)),
    };
    for (const [path, valueAt] of Object.entries(tracks)) {
      const values = Float32Array.from([...times.keys()].flatMap(valueAt));
      const output = builder.addAccessor(values, path === 'rotation' ? 'VEC4' : 'VEC3');
      clip.channels.push({ target: { node, path }, sampler: clip.samplers.push({ input, output }) - 1 });
    }
  }
  builder.add('animations', clip);
  return builder.toGlb();
}

/** One mesh. Every vertex has four non-zero weights, on the joints nearest along its chain. */
function addTubes(builder: GltfBuilder, vertices: number, links: number, { name, radius, lag }): number {
  const each = vertices / CHAINS.length;
  let sides = Math.round(Math.sqrt(each / 2));
  while (each % sides !== 0 || sides % 2 !== 0) sides--;
  const rings = each / sides;
  const [positions, normals] = [new Float32Array(vertices * 3), new Float32Array(vertices * 3)];
  const slots = new (links * CHAINS.length > 256 ? Uint16Array : Uint8Array)(vertices * 4);
  const weights = new Float32Array(vertices * 4);
  const indices = new Uint32Array(CHAINS.length * (rings - 1) * sides * 6);
  for (let vertex = 0, corner = 0; vertex < vertices; vertex++) {
    const chain = Math.floor(vertex / each);
    const { from, along } = CHAINS[chain];
    const [ring, side] = [Math.floor((vertex % each) / sides), vertex % sides];
    const [cos, sin] = [Math.cos, Math.sin].map((f) => f((side / sides) * 2 * Math.PI));
    const normal = [along[1] * cos, -along[0] * cos, sin];
    const share = ring / (rings - 1);
    normals.set(normal, vertex * 3);
    positions.set(
      normal.map((out, axis) => from[axis] + along[axis] * share + out * radius),
      vertex * 3,
    );
    const painted = from[0] > 0 ? share - lag * Math.sin(Math.PI * share) ** 2 : share;
    // A cubic B-spline over the chain, kept just off its knots so that no weight is zero.
    const first = Math.min(links - 4, Math.floor(painted * (links - 3)));
    const s = 0.01 + 0.98 * (painted * (links - 3) - first);
    const basis = [(1 - s) ** 3, 3 * s ** 3 - 6 * s * s + 4, -3 * s ** 3 + 3 * s * s + 3 * s + 1, s ** 3];
    for (const [i, value] of basis.entries()) {
      slots[vertex * 4 + i] = chain * links + first + i;
      weights[vertex * 4 + i] = value / 6;
    }
    if (ring === rings - 1) continue;
    const next = vertex - side + ((side + 1) % sides);
    indices.set([vertex, vertex + sides, next, next, vertex + sides, next + sides], corner);
    corner += 6;
  }
  const attributes = {
    POSITION: builder.addAccessor(positions, 'VEC3', { bounds: true }),
    NORMAL: builder.addAccessor(normals, 'VEC3'),
    JOINTS_0: builder.addAccessor(slots, 'VEC4'),
    WEIGHTS_0: builder.addAccessor(weights, 'VEC4'),
  };
  const material = builder.add('materials', { pbrMetallicRoughness: { metallicFactor: 0, roughnessFactor: 0.6 } });
  const primitive = { attributes, material, indices: builder.addAccessor(indices, 'SCALAR') };
  return builder.add('meshes', { name, primitives: [primitive] });
}
