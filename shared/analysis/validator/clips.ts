// Takes out of a glTF document the clips in which the Khronos validator can find no error or warning. A clip with
// anything unusual stays in. Like the screen, this follows one version of the validator.
import { FLOAT, OUTPUT_TYPES } from '../../asset/components.js';
import { copyJson } from '../../asset/json.js';
import { accessorReferences, indicesOf, viewReferences, without } from '../../asset/references.js';
import type { GltfAnimation, GltfBufferView, GltfChannelTarget, GltfJson, GltfSampler } from '../../asset/schema.js';
import { isJsonObject } from '../../json-object.js';
import type { ValidatorInput } from './run.js';

/** The entries that stay are numbered anew. `json` is not changed. */
export function withoutValidClips(
  json: GltfJson,
  suspects: ReadonlySet<number>,
): { json: GltfJson; numbers: ValidatorInput['numbers'] } {
  const { animations = [], accessors = [], bufferViews = [] } = json;
  const isValid = animations.map(clipTest(json, suspects));
  if (!isValid.includes(true)) return { json, numbers: {} };
  const rest: GltfJson = copyJson({ ...json, animations: undefined, accessors: undefined, bufferViews: undefined });
  // glTF forbids an empty list.
  const pick = <T>(list: readonly T[], kept: readonly number[]): T[] | undefined =>
    kept.length > 0 ? kept.map((at) => copyJson(list[at])) : undefined;

  const keptClips = [...animations.keys()].filter((at) => !isValid[at]);
  rest.animations = pick(animations, keptClips);

  const keys = new Set<number>();
  for (const { samplers = [] } of animations.filter((_, at) => isValid[at]))
    for (const { input, output } of samplers) keys.add(input).add(output);
  const accessorUses = accessorReferences(rest);
  for (const at of indicesOf(accessorUses)) keys.delete(at);
  const keptAccessors = without([...accessors.keys()], keys, accessorUses);
  rest.accessors = pick(accessors, keptAccessors);

  const views = new Set([...keys].map((at) => accessors[at].bufferView ?? -1));
  const viewUses = viewReferences(rest);
  for (const at of indicesOf(viewUses)) views.delete(at);
  const keptViews = without([...bufferViews.keys()], views, viewUses);
  rest.bufferViews = pick(bufferViews, keptViews);
  return { json: rest, numbers: { animations: keptClips, accessors: keptAccessors, bufferViews: keptViews } };
}

export const fitsBuffer = ({ buffers }: GltfJson, { buffer, byteOffset = 0, byteLength }: GltfBufferView): boolean =>
  byteLength > 0 && byteOffset + byteLength <= (buffers?.[buffer]?.byteLength ?? 0);

/** The properties that are judged here, or whose type the reader has checked. */
const USUAL = {
  animation: ['name', 'channels', 'samplers'],
  channel: ['sampler', 'target'],
  target: ['node', 'path'],
  sampler: ['input', 'output', 'interpolation'],
  accessor: ['name', 'bufferView', 'byteOffset', 'componentType', 'normalized', 'count', 'type', 'min', 'max'],
  view: ['name', 'buffer', 'byteOffset', 'byteLength'],
};

function hasOnly(entry: Record<string, unknown>, usual: readonly string[]): boolean {
  for (const key in entry) if (!usual.includes(key) && !(key === 'extras' && isJsonObject(entry[key]))) return false;
  return entry.name === undefined || typeof entry.name === 'string';
}

/** The screen has read every accessor that it does not suspect: that one fits its view, and has the stated bounds. */
function clipTest(json: GltfJson, suspects: ReadonlySet<number>): (animation: GltfAnimation) => boolean {
  const { animations = [], accessors = [], bufferViews = [], nodes = [], meshes = [], images = [] } = json;
  // An accessor may serve one purpose only, and so may a view.
  const drawn = indicesOf(accessorReferences({ ...json, animations: [] }));
  const drawnViews = new Set([...[...drawn].map((at) => accessors[at]), ...images].map((each) => each?.bufferView));
  const [inputs, outputs] = [new Set<number>(), new Set<number>()];
  for (const { samplers = [] } of animations) {
    for (const { input, output } of samplers) {
      inputs.add(input);
      outputs.add(output);
    }
  }

  const holdsKeys = (at: number): boolean => {
    const accessor = accessors[at];
    const view = bufferViews[accessor?.bufferView ?? -1];
    if (!view || suspects.has(at) || drawnViews.has(accessor.bufferView)) return false;
    const isAligned = (accessor.byteOffset ?? 0) % 4 === 0 && (view.byteOffset ?? 0) % 4 === 0;
    const isFloat = accessor.componentType === FLOAT && !accessor.normalized;
    return (
      isAligned && isFloat && hasOnly(accessor, USUAL.accessor) && hasOnly(view, USUAL.view) && fitsBuffer(json, view)
    );
  };
  const isValidSampler = (sampler: GltfSampler): boolean => {
    const { input, output, interpolation } = sampler;
    if (!hasOnly(sampler, USUAL.sampler) || outputs.has(input) || inputs.has(output)) return false;
    if (!holdsKeys(input) || !holdsKeys(output)) return false;
    const { type, min, max, count } = accessors[input];
    return type === 'SCALAR' && !!min && !!max && (interpolation !== 'CUBICSPLINE' || count > 1);
  };
  /** The elements of output that each key needs, or 0 where the target cannot be animated. */
  const elementsOf = ({ node = -1, path }: GltfChannelTarget): number => {
    if (!nodes[node] || !Object.hasOwn(OUTPUT_TYPES, path)) return 0;
    const { matrix, skin, mesh = -1 } = nodes[node];
    if (path !== 'weights') return Number(matrix === undefined && skin === undefined);
    return morphCounts[mesh] ?? 0;
  };
  const morphCounts = meshes.map(({ primitives }) => {
    const targets = primitives[0]?.targets ?? [];
    return targets.every((target) => Object.keys(target).length > 0) ? targets.length : 0;
  });

  return (animation) => {
    const { channels = [], samplers = [] } = animation;
    if (!hasOnly(animation, USUAL.animation) || channels.length === 0 || !samplers.every(isValidSampler)) return false;
    const targets = new Set(channels.map(({ target }) => `${target.node}${target.path}`));
    return (
      targets.size === channels.length &&
      channels.every((channel) => {
        const { target } = channel;
        const sampler = samplers[channel.sampler];
        if (!sampler || !hasOnly(channel, USUAL.channel) || !hasOnly(target, USUAL.target)) return false;
        const { type, count } = accessors[sampler.output];
        const perKey = elementsOf(target) * (sampler.interpolation === 'CUBICSPLINE' ? 3 : 1);
        return (
          count === accessors[sampler.input].count * perKey &&
          type === OUTPUT_TYPES[target.path as keyof typeof OUTPUT_TYPES]
        );
      })
    );
  };
}
