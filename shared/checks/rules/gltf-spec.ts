/// <reference path="../gltf-validator.d.ts" />
import type { Asset } from '../../formats/asset.js';
import { counted } from '../../text.js';
import { bindsOf } from '../analysis/binds.js';
import { groupBy } from '../analysis/groups.js';
import type { Context, Rule } from '../rule.js';
import { nameOf } from '../wording.js';

/** What other rules say better, or leave unsaid because the stored precision explains it. */
const EXPLAINED_CODES = [
  'ACCESSOR_JOINTS_INDEX_OOB',
  'ACCESSOR_WEIGHTS_NEGATIVE',
  'ACCESSOR_WEIGHTS_NON_NORMALIZED',
  'ACCESSOR_INVALID_IBM',
  'INVALID_IBM_ACCESSOR_COUNT',
  'ACCESSOR_ANIMATION_INPUT_NON_INCREASING',
  'ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION',
  'NODE_SKIN_WITH_NON_SKINNED_MESH',
];
/** Remarks that come once for each vertex or object of a sound file. They would use up the limit below. */
const NOISY_CODES = ['ACCESSOR_JOINTS_USED_ZERO_WEIGHT', 'BUFFER_VIEW_TARGET_MISSING', 'UNUSED_OBJECT'];
/** Errors about a hint that takes no part in posing or drawing. */
const HARMLESS_CODES = new Set(['SKIN_SKELETON_INVALID']);
const MOST_ISSUES = 10_000;
const [ERROR, WARNING] = [0, 1];

export const gltfSpec: Rule = {
  id: 'gltf-spec',
  async check(context, report, skip) {
    if (context.rig.source.format !== 'gltf') return;
    const { messages, truncated } = await validate(context.asset);
    if (truncated) skip(`The Khronos validator stopped after ${counted(MOST_ISSUES, 'issue')}.`);
    const isExplained = explainer(context);
    const issues = messages.filter((issue) => issue.severity <= WARNING && !isExplained(issue));
    for (const [code, all] of groupBy(issues, (issue) => issue.code)) {
      const { message, pointer = '', severity } = all[0];
      const nodes = all.flatMap(
        (issue) =>
          /^\/nodes\/(\d+)/
            .exec(issue.pointer ?? '')
            ?.slice(1)
            .map(Number) ?? [],
      );
      const where = pointer.startsWith('/nodes/') ? `${pointer} (${nameOf(context, nodes[0])})` : pointer || 'the top';
      report({
        subject: [code],
        message: `${message} The Khronos validator reports ${code} at ${where}${all.length > 1 ? ` and ${counted(all.length - 1, 'other place')}` : ''}.`,
        fix: 'Export again with a current glTF exporter for Maya or Blender. If this stays, report the code to its makers.',
        harmless: severity !== ERROR || HARMLESS_CODES.has(code),
        magnitude: all.length,
        nodes,
        view: 'shaded',
        pose: 'rest',
      });
    }
  },
};

interface Issue {
  readonly code: string;
  readonly message: string;
  readonly severity: number;
  readonly pointer?: string;
}

/** Every buffer and image is handed over from memory, under a name of ours, so the validator reads nothing itself. */
async function validate({ json, buffers, images }: Asset): Promise<{ messages: Issue[]; truncated: boolean }> {
  const { validateString } = await import('gltf-validator');
  const resources = new Map<string, Uint8Array>();
  const link = <Entry extends object>(entry: Entry, uri: string, bytes: Uint8Array | null): Entry => {
    if (!bytes) return entry;
    // It reads a view from the start of its underlying buffer, whatever the view's offset.
    resources.set(uri, bytes.byteOffset === 0 ? bytes : new Uint8Array(bytes));
    return { ...entry, uri };
  };
  const linked = {
    ...json,
    buffers: json.buffers?.map((buffer, at) => link(buffer, `buffer${at}`, buffers[at])),
    images: json.images?.map((image, at) => (image.uri === undefined ? image : link(image, `image${at}`, images[at]))),
  };
  const { issues } = await validateString(JSON.stringify(linked), {
    maxIssues: MOST_ISSUES,
    // A resource that is missing has a note from the reader already.
    ignoredIssues: [...EXPLAINED_CODES, ...NOISY_CODES, 'IO_ERROR'],
    writeTimestamp: false,
    externalResourceFunction: async (uri) => resources.get(uri) ?? Promise.reject(new Error('It was not read.')),
  });
  return issues;
}

/** Some codes are explained only where they are about a joint list, weights, inverse binds or keys. */
function explainer(context: Context): (issue: Issue) => boolean {
  const { skins = [], animations = [], meshes = [] } = context.asset.json;
  const samplers = animations.flatMap((animation) => animation.samplers ?? []);
  const attributes = meshes.flatMap((mesh) =>
    mesh.primitives.flatMap((primitive) => Object.entries(primitive.attributes)),
  );
  const checked = new Set([
    ...skins.map((skin) => skin.inverseBindMatrices),
    ...samplers.flatMap(({ input, output }) => [input, output]),
    ...attributes.filter(([semantic]) => semantic.startsWith('WEIGHTS_')).map(([, accessor]) => accessor),
  ]);
  return ({ code, pointer = '' }) => {
    const [, list, index, field] = pointer.split('/');
    if (code === 'DUPLICATE_ELEMENTS') return list === 'skins' && bindsOf(context)[Number(index)]?.repeats.size > 0;
    if (code !== 'ACCESSOR_INVALID_FLOAT') return false;
    return list === 'accessors'
      ? checked.has(Number(index))
      : field === 'inverseBindMatrices' || list === 'animations' || pointer.includes('/WEIGHTS_');
  };
}
