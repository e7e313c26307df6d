import { cached, type RigAnalysis, skeletonOf } from '../../analysis/analysis.js';
import { skinDiagnosesOf } from '../../analysis/bind/diagnosis.js';
import { meshNameOf, nameOf } from '../../analysis/names.js';
import { hasFloatSlots, validatorInput } from '../../analysis/validator/input.js';
import { canChangeDrawing } from '../../analysis/validator/issues.js';
import { type Issue, runValidator, type Validation } from '../../analysis/validator/run.js';
import { groupBy } from '../../groups.js';
import { describeLimit, LIMITS } from '../../limits.js';
import { counted } from '../../text.js';
import type { Draft, Rule } from '../rule.js';
import { listed } from '../wording.js';

/** What other rules say better. */
const EXPLAINED_CODES = ['INVALID_IBM_ACCESSOR_COUNT', 'NODE_SKIN_WITH_NON_SKINNED_MESH'];
/** Remarks that come once for each object of a sound file. They would use up the limit below. */
const NOISY_CODES = ['BUFFER_VIEW_TARGET_MISSING', 'UNUSED_OBJECT'];
const MAX_ISSUES = 10_000;
const WARNING = 1;

/** The validator walks from every node, and every joint of every skin, up to its root. */
function isTooDeep(analysis: RigAnalysis): boolean {
  const { depths } = skeletonOf(analysis);
  const { nodes, skins } = analysis.rig;
  let steps = 0;
  for (const list of [nodes.order, ...skins.map(({ joints }) => joints)])
    for (const node of list) steps += depths[node];
  return steps > LIMITS.ancestors.max;
}

/** Or why there is none, where there should be. */
const validationOf = cached((analysis): Promise<Validation> | string | null => {
  const { asset, rig, workers } = analysis;
  if (rig.source.format !== 'gltf') return null;
  if (isTooDeep(analysis))
    return `The hierarchy is too deep for the Khronos validator. The limit is ${describeLimit('ancestors')}.`;
  // A resource that is missing has a note from the reader already.
  const input = validatorInput(asset, [...EXPLAINED_CODES, ...NOISY_CODES, 'IO_ERROR'], MAX_ISSUES);
  return workers ? workers.validate(input) : runValidator(input);
});

export const gltfSpec: Rule<'gltf-spec'> = {
  id: 'gltf-spec',
  // A failure is reported once the rule's turn comes.
  start: (analysis) => Promise.resolve(validationOf(analysis)).catch(() => undefined),
  async check(analysis, report) {
    const validation = validationOf(analysis);
    if (!validation) return;
    for (const draft of floatSlotsOf(analysis)) report(draft);
    if (typeof validation === 'string') return analysis.leaveOut(validation);
    const { messages } = await validation;
    const issues = messages.filter((issue) => issue.severity <= WARNING && !isExplained(analysis, issue));
    for (const [code, all] of groupBy(issues, (issue) => issue.code)) {
      const serious = all.find((issue) => canChangeDrawing(analysis, issue));
      const { message, pointer = '' } = serious ?? all[0];
      const nodes = all.flatMap(
        (issue) =>
          /^\/nodes\/(\d+)/
            .exec(issue.pointer ?? '')
            ?.slice(1)
            .map(Number) ?? [],
      );
      const where = pointer.startsWith('/nodes/')
        ? `${pointer} (${nameOf(analysis, Number(pointer.split('/')[2]))})`
        : pointer || 'the top';
      report({
        kind: 'validator',
        subject: [code],
        message: `${message} The Khronos validator reports ${code} at ${where}${all.length > 1 ? ` and ${counted(all.length - 1, 'other place')}` : ''}.`,
        fix: 'Export again with a current glTF exporter for Maya or Blender. If this stays, report the code to its makers.',
        harmless: !serious,
        magnitude: all.length,
        nodes,
        view: 'shaded',
        pose: 'rest',
      });
    }
  },
};

/** The validator is not shown these influences, so their fault is reported here. */
function floatSlotsOf(analysis: RigAnalysis): Draft<'gltf-spec'>[] {
  const { json } = analysis.asset;
  const { parts, meshes } = analysis.rig;
  const flawed = (json.meshes ?? []).flatMap(({ primitives }, mesh) =>
    primitives.filter((primitive) => hasFloatSlots(json, primitive)).map(() => mesh),
  );
  if (flawed.length === 0) return [];
  // A mesh that no node uses has no part.
  const partOf = new Map(parts.map(({ mesh }, part) => [mesh, part]));
  const shown = flawed.map((mesh) => ({ mesh, part: partOf.get(mesh) }));
  const names = listed([
    ...new Set(shown.map(({ mesh, part }) => (part === undefined ? meshes[mesh].name : meshNameOf(analysis, part)))),
  ]);
  return [
    {
      kind: 'float-slots',
      subject: ['Float slots'],
      message: `The slots of ${names} are stored as floats. glTF allows only 8- and 16-bit integers, so an engine may refuse the file.`,
      fix: 'Export again with a current glTF exporter for Maya or Blender.',
      magnitude: flawed.length,
      nodes: shown.flatMap(({ part }) => (part === undefined ? [] : parts[part].node)),
      view: 'shaded',
      pose: 'rest',
    },
  ];
}

/** The accessors whose numbers other rules look at. */
const checkedAccessorsOf = cached(({ asset }): Set<number | undefined> => {
  const { skins = [], animations = [], meshes = [] } = asset.json;
  const samplers = animations.flatMap((animation) => animation.samplers ?? []);
  const attributes = meshes.flatMap((mesh) =>
    mesh.primitives.flatMap((primitive) => Object.entries(primitive.attributes)),
  );
  return new Set([
    ...skins.map((skin) => skin.inverseBindMatrices),
    ...samplers.flatMap(({ input, output }) => [input, output]),
    ...attributes.filter(([semantic]) => semantic.startsWith('WEIGHTS_')).map(([, accessor]) => accessor),
  ]);
});

/** Some codes are explained only where they are about a joint list, weights, inverse binds or keys. */
function isExplained(analysis: RigAnalysis, { code, pointer = '' }: Issue): boolean {
  const { extensionsUsed = [] } = analysis.asset.json;
  const [, list, index, field] = pointer.split('/');
  // VRM 0.x is older than the rule that an extension's name has a prefix, and no file can do without it.
  if (code === 'INVALID_EXTENSION_NAME_FORMAT') return extensionsUsed[Number(index)] === 'VRM';
  if (code === 'DUPLICATE_ELEMENTS')
    return list === 'skins' && skinDiagnosesOf(analysis)[Number(index)]?.repeats.size > 0;
  if (code !== 'ACCESSOR_INVALID_FLOAT') return false;
  return list === 'accessors'
    ? checkedAccessorsOf(analysis).has(Number(index))
    : field === 'inverseBindMatrices' || list === 'animations' || pointer.includes('/WEIGHTS_');
}
