// A VRM's expressions: named sets of morph weights. VRM 0.x calls them blend shape groups.
import * as z from 'zod/mini';
import { groupBy, sumBy } from '../../groups.js';
import { enforceLimit } from '../../limits.js';
import { clamp } from '../../math/clamp.js';
import { morphCountOf } from '../measure.js';
import type { GltfJson } from '../schema.js';
import { extensionOf, index, listOf, maybe, orElse } from './lenient.js';

export interface MorphBind {
  readonly node: number;
  /** Among the morphs of the node's mesh, which has it. */
  readonly morph: number;
  /** At the expression's full value, from 0 to 1. */
  readonly weight: number;
}

export interface Expression {
  /** VRM 1.0's name for a preset, and the file's own for any other. A name that is repeated gets a number. */
  readonly name: string;
  readonly isPreset: boolean;
  /** A value above 0.5 counts as 1, and any other as 0. */
  readonly isBinary: boolean;
  /** Empty for one that moves no morph: a placeholder, or one that changes only materials. */
  readonly binds: readonly MorphBind[];
  /** The presets that it turns off (`block`) or fades by its own value (`blend`), as a smile does a blink. */
  readonly overrides: Readonly<Record<'block' | 'blend', readonly string[]>>;
}

/** By VRM 0.x's name. It has no preset for surprise, and UniVRM takes a group of that name for one. */
const PRESETS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    ...{ joy: 'happy', angry: 'angry', sorrow: 'sad', fun: 'relaxed', surprised: 'surprised', neutral: 'neutral' },
    ...{ a: 'aa', i: 'ih', u: 'ou', e: 'ee', o: 'oh', blink: 'blink', blink_l: 'blinkLeft', blink_r: 'blinkRight' },
    ...{ lookup: 'lookUp', lookdown: 'lookDown', lookleft: 'lookLeft', lookright: 'lookRight' },
  }),
);

const OVERRIDDEN = {
  overrideMouth: ['aa', 'ih', 'ou', 'ee', 'oh'],
  overrideBlink: ['blink', 'blinkLeft', 'blinkRight'],
  overrideLookAt: ['lookUp', 'lookDown', 'lookLeft', 'lookRight'],
} as const;

const isBinary = orElse(z.boolean(), false);
const text = orElse(z.string(), '');

const group = z.object({
  name: text,
  presetName: text,
  isBinary,
  binds: listOf(z.object({ mesh: index, index, weight: z.number() })),
});
const vrm0 = z.object({ blendShapeMaster: z.object({ blendShapeGroups: listOf(group) }) });

const expression = z.object({
  isBinary,
  morphTargetBinds: listOf(z.object({ node: index, index, weight: z.number() })),
  overrideMouth: text,
  overrideBlink: text,
  overrideLookAt: text,
});
const byName = orElse(z.record(z.string(), maybe(expression)), {});
const vrm1 = z.object({ expressions: z.object({ preset: byName, custom: byName }) });

/** Presets first. Empty for a file that is no VRM. A bind to a node or morph that the file lacks is left out. */
export function vrmExpressionsOf(json: GltfJson): Expression[] {
  const morphCounts = (json.meshes ?? []).map(morphCountOf);
  const exists = ({ node, morph }: MorphBind): boolean => morph < morphCounts[json.nodes?.[node]?.mesh ?? -1];
  const stored = (readExpressions(json) ?? readGroups(json)).sort((a, b) => Number(b.isPreset) - Number(a.isPreset));
  // Exporters write an empty group for every preset, beside which an artist may have added one of the same name.
  return [...groupBy(stored, ({ name }) => name).values()].flatMap((namesakes) => {
    const bound = namesakes.filter(({ binds }) => binds.length > 0);
    return (bound.length > 0 ? bound : [namesakes[0]]).map((found, at) => ({
      ...found,
      ...(at > 0 && { name: `${found.name} (${at + 1})`, isPreset: false }),
      binds: found.binds.filter(exists).map((bind) => ({ ...bind, weight: clamp(bind.weight, 0, 1) })),
    }));
  });
}

function readExpressions(json: GltfJson): Expression[] | undefined {
  const expressions = extensionOf(json, 'VRMC_vrm', vrm1)?.expressions;
  if (!expressions) return undefined;
  return (['preset', 'custom'] as const).flatMap((kind) =>
    Object.entries(expressions[kind]).flatMap(([name, entry]) => {
      if (!entry) return [];
      const overridden = (how: string): string[] =>
        Object.entries(OVERRIDDEN).flatMap(([property, presets]: [string, readonly string[]]) =>
          entry[property as keyof typeof OVERRIDDEN] === how && !presets.includes(name) ? presets : [],
        );
      return {
        name,
        isPreset: kind === 'preset',
        isBinary: entry.isBinary,
        binds: entry.morphTargetBinds.map(({ node, index: morph, weight }) => ({ node, morph, weight })),
        overrides: { block: overridden('block'), blend: overridden('blend') },
      };
    }),
  );
}

/** VRM 0.x binds a mesh, wherever it is used, and gives weights in percent. */
function readGroups(json: GltfJson): Expression[] {
  const groups = extensionOf(json, 'VRM', vrm0)?.blendShapeMaster.blendShapeGroups;
  if (!groups) return [];
  const { nodes = [] } = json;
  const holders = groupBy(nodes.keys(), (node) => nodes[node].mesh);
  const uses = sumBy(groups, ({ binds }) => sumBy(binds, ({ mesh }) => holders.get(mesh)?.length ?? 0));
  enforceLimit('morphs', uses);
  return groups.map(({ name, presetName, isBinary, binds }, at) => {
    const preset = PRESETS.get(presetName.toLowerCase()) ?? PRESETS.get(name.toLowerCase());
    return {
      name: preset ?? (name || `Expression ${at}`),
      isPreset: preset !== undefined,
      isBinary,
      binds: binds.flatMap(({ mesh, index: morph, weight }) =>
        (holders.get(mesh) ?? []).map((node) => ({ node, morph, weight: weight / 100 })),
      ),
      overrides: { block: [], blend: [] },
    };
  });
}
