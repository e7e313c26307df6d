// The generated rig that the benchmark runs on: a body with four limbs, each a skinned tube round a chain of joints.
// Unless `flawed`, it is sound and its own mirror image, so that `check` can stop early nowhere.
import { mat4, quat } from 'gl-matrix';
import { GltfBuilder } from '../../shared/asset/builder.js';
import { componentTypeOf } from '../../shared/asset/components.js';

export interface RigSize {
  readonly vertices: number;
  readonly joints: number;
  /** Of each track. Every joint has a translation, a rotation and a scale track, keyed on every frame. */
  readonly keys: number;
  /** Half of the vertices then go to a suit. It is badly weighted on the left limbs, which show through. */
  readonly dressed?: boolean;
  /** The tubes are cut across into this many, each with a skin of its own. The rings at the cuts are in two meshes. */
  readonly meshes?: number;
  /** Of each mesh. Every clip plays them all. */
  readonly morphs?: number;
  readonly clips?: number;
  /** Every mesh then has weights that do not sum to 1, and lag on the left limbs. Every clip has a pop. */
  readonly flawed?: boolean;
  /** The meshes have skins, but no weights. */
  readonly bare?: boolean;
}

export const STANDARD: RigSize = { vertices: 100_000, joints: 200, keys: 300 };

const FRAME_RATE = 30;
/** Metres. `lag` is how far the weights of the left limbs are shifted along them, as a share of their length. */
const BODY = { name: 'Body', radius: 0.06, lag: 0 };
const SUIT = { name: 'Suit', radius: 0.064, lag: 0.15 };
const FLAWS = { lag: 0.02, weightSum: 0.9, popDegrees: 60 };
/** Each morph swells this share of its mesh's vertices, by up to this many metres. */
const MORPH = { share: 0.02, swell: 0.004 };
/** Of one mesh. Tubes that are cut into many get fewer sides, to have this many. */
const MIN_RINGS = 5;
/** Where each chain of joints starts and the unit direction that it runs in, a metre long. The first is the body. */
const CHAINS = [
  { from: [0, 1, 0], along: [0, 1, 0] },
  ...[1, -1].flatMap((side) => [
    { from: [0.15 * side, 1.6, 0], along: [side, 0, 0] },
    { from: [0.15 * side, 1, 0], along: [0, -1, 0] },
  ]),
];

export function buildRig(size: RigSize): Uint8Array {
  const { vertices, joints, keys, dressed, meshes = 1, morphs = 0, clips = 1, flawed } = size;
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
  const inverseBindMatrices = builder.addAccessor(Float32Array.from(inverseBinds), 'MAT4');
  const skins = Array.from({ length: meshes }, () =>
    builder.add('skins', { joints: [...nodes.keys()], inverseBindMatrices }),
  );
  const holders = (dressed ? [BODY, SUIT] : [BODY]).flatMap((layer, _, { length }) => {
    const tubes = makeTubes(
      vertices / length,
      links,
      meshes,
      flawed ? { ...layer, lag: layer.lag + FLAWS.lag } : layer,
    );
    const material = builder.add('materials', { pbrMetallicRoughness: { metallicFactor: 0, roughnessFactor: 0.6 } });
    return skins.map((skin) => {
      const name = meshes > 1 ? `${layer.name}${skin}` : layer.name;
      const primitive = { ...addBand(builder, tubes, skin, size), material };
      return builder.add('nodes', { name, mesh: builder.add('meshes', { name, primitives: [primitive] }), skin });
    });
  });
  builder.json.scene = builder.add('scenes', { nodes: [0, ...holders] });

  const times = Float32Array.from({ length: keys }, (_, key) => key / FRAME_RATE);
  const input = builder.addAccessor(times, 'SCALAR', { bounds: true });
  for (let take = 0; take < clips; take++) {
    const clip = { name: clips > 1 ? `Sway${take}` : 'Sway', channels: [], samplers: [] };
    const addTrack = (node: number, path: string, valueAt: (key: number) => number[]) => {
      const type = { rotation: 'VEC4', weights: 'SCALAR' }[path] ?? 'VEC3';
      const output = builder.addAccessor(Float32Array.from([...times.keys()].flatMap(valueAt)), type);
      clip.channels.push({ target: { node, path }, sampler: clip.samplers.push({ input, output }) - 1 });
    };
    // Whole waves of 50 frames or so.
    const phaseAt = (key: number) => (2 * Math.PI * Math.round(keys / 50) * key) / (keys - 1) + take;
    for (const [node, { translation }] of nodes.entries()) {
      // They travel along each chain, and bend it by the same amount for any joint count.
      const wave = (key: number, shift: number) => Math.sin(phaseAt(key) + (3 * node) / links + shift) / links;
      const pop = (key: number) => (flawed && node === links + 1 && key === keys >> 1 ? FLAWS.popDegrees : 0);
      addTrack(node, 'translation', (key) => translation.map((value, axis) => value + 0.02 * wave(key, axis)));
      addTrack(node, 'rotation', (key) =>
        quat.fromEuler([], 60 * wave(key, 0), 60 * wave(key, 2), 60 * wave(key, 4) + pop(key)),
      );
      addTrack(node, 'scale', (key) => Array(3).fill(1 + 0.05 * wave(key, 1)));
    }
    for (const node of morphs > 0 ? holders : []) {
      // A quarter of the morphs are on at any time.
      addTrack(node, 'weights', (key) =>
        Array.from({ length: morphs }, (_, morph) => Math.max(0, Math.sin(phaseAt(key) + morph) - Math.SQRT1_2)),
      );
    }
    builder.add('animations', clip);
  }
  return builder.toGlb();
}

/** Ring after ring. Every vertex has four non-zero weights, on the joints nearest along its chain. */
function makeTubes(vertices: number, links: number, meshes: number, { radius, lag }) {
  const each = vertices / CHAINS.length;
  let sides = Math.min(Math.round(Math.sqrt(each / 2)), Math.floor(vertices / meshes / MIN_RINGS));
  while (each % sides !== 0 || sides % 2 !== 0) sides--;
  const rings = each / sides;
  const [positions, normals] = [new Float32Array(vertices * 3), new Float32Array(vertices * 3)];
  const slots = new (links * CHAINS.length > 256 ? Uint16Array : Uint8Array)(vertices * 4);
  const weights = new Float32Array(vertices * 4);
  for (let vertex = 0; vertex < vertices; vertex++) {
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
  }
  return { positions, normals, slots, weights, rings, sides };
}

/** The primitive of one mesh: its share of the rings. */
function addBand(builder: GltfBuilder, tubes, mesh: number, { meshes = 1, morphs = 0, flawed, bare }: RigSize) {
  const { rings, sides } = tubes;
  // Counted in the strips of faces between rings, of which each tube has one fewer.
  const ringOf = (strip: number) => strip + Math.floor(strip / (rings - 1));
  const [from, to] = [mesh, mesh + 1].map((cut) => Math.floor((CHAINS.length * (rings - 1) * cut) / meshes));
  const [first, end] = [ringOf(from) * sides, (ringOf(to - 1) + 2) * sides];
  const indices = new Uint32Array((to - from) * sides * 6);
  for (let face = 0; face < (to - from) * sides; face++) {
    const start = ringOf(from + Math.floor(face / sides)) * sides - first;
    const [vertex, next] = [start + (face % sides), start + ((face + 1) % sides)];
    indices.set([vertex, vertex + sides, next, next, vertex + sides, next + sides], face * 6);
  }
  const own = (values, width: number) => values.subarray(first * width, end * width);
  const weights = own(tubes.weights, 4).map((weight) => weight * (flawed ? FLAWS.weightSum : 1));
  const normals = own(tubes.normals, 3);
  return {
    attributes: {
      POSITION: builder.addAccessor(own(tubes.positions, 3), 'VEC3', { bounds: true }),
      NORMAL: builder.addAccessor(normals, 'VEC3'),
      ...(!bare && {
        JOINTS_0: builder.addAccessor(own(tubes.slots, 4), 'VEC4'),
        WEIGHTS_0: builder.addAccessor(weights, 'VEC4'),
      }),
    },
    indices: builder.addAccessor(indices, 'SCALAR'),
    ...(morphs > 0 && {
      targets: Array.from({ length: morphs }, (_, morph) => ({
        POSITION: addSwelling(builder, normals, morph / morphs),
      })),
    }),
  };
}

/** A sparse accessor that moves a run of vertices along their normals. `place` is how far through the mesh it is. */
function addSwelling(builder: GltfBuilder, normals: Float32Array, place: number): number {
  const vertices = normals.length / 3;
  const count = Math.ceil(vertices * MORPH.share);
  const first = Math.floor((vertices - count) * place);
  const indices = Uint32Array.from({ length: count }, (_, at) => first + at);
  const values = normals
    .subarray(first * 3, (first + count) * 3)
    .map((out, at) => out * MORPH.swell * Math.sin((Math.PI * Math.floor(at / 3)) / count));
  const accessor = builder.addAccessor(values, 'VEC3', { bounds: true });
  // The first of them stays in place, so the bounds hold the zeros of the other vertices too.
  const { bufferView, ...packed } = builder.json.accessors[accessor];
  const stored = { bufferView: builder.addBufferView(indices), componentType: componentTypeOf(indices) };
  builder.json.accessors[accessor] = {
    ...packed,
    count: vertices,
    sparse: { count, indices: stored, values: { bufferView } },
  };
  return accessor;
}
