// The `humanDescription` of a .meta: which joint is which bone, and the T-pose and limits that muscles act on.
import { quat, vec3 } from 'gl-matrix';
import type { Asset, AvatarSettings, Source, TwistShares } from '../../asset/asset.js';
import { fromOldBoneName } from '../../asset/vrm.js';
import { isHumanBone } from '../../humanoid/human-bones.js';
import { enforceLimit } from '../../limits.js';
import { clamp } from '../../math/clamp.js';
import { chained, turned, undone } from '../../math/turns.js';
import { flatTree, matchNodes } from '../../rig/match-names.js';
import { damaged, listIn, type Mapping, numberOf, textOf } from './document.js';

const TWISTS = ['armTwist', 'foreArmTwist', 'upperLegTwist', 'legTwist'] satisfies (keyof TwistShares)[];

/** Empty where Unity maps the bones anew at each import, and so stores none. */
export function readHumanDescription(asset: Asset, description: Mapping): Pick<Source, 'humanBones' | 'avatar'> {
  const human = listIn(description, 'human');
  // The first is the model's own object. Where it stands for the file's top node, that keeps its transform.
  const skeleton = listIn(description, 'skeleton').slice(1);
  enforceLimit('nodes', Math.max(human.length, skeleton.length));
  const { nodes = [] } = asset.json;
  const inserted = new Set(asset.source.insertedNodes);
  // Unity numbers names that repeat. A mesh called Head must not pass for the joint.
  const isJoint = (node: number): boolean =>
    !inserted.has(node) && (nodes[node].mesh === undefined || nodes[node].children !== undefined);
  const model = flatTree(nodes.map(({ name }, node) => (isJoint(node) && name) || ''));
  const known = new Set(model.names);
  const unnumbered = (name: string): string => (known.has(name) ? name : name.replace(/ \d+$/, ''));
  // By a joint's name in the file: Unity's name for it.
  const renamed = new Map(human.map(({ boneName }) => [unnumbered(textOf(boneName)), textOf(boneName)]));
  const nodesOf = (entries: readonly Mapping[], field: string): Int32Array => {
    const names = entries.map((entry) => textOf(entry[field]));
    const own = names.map((name) => ((renamed.get(unnumbered(name)) ?? name) === name ? unnumbered(name) : ''));
    return matchNodes(flatTree(own), model);
  };

  const mapped = Array.from(nodesOf(human, 'boneName'), (node, at) => ({
    node,
    bone: fromOldBoneName(
      textOf(human[at].humanName)
        .replaceAll(' ', '')
        .replace(/^./, (first) => first.toLowerCase()),
    ),
    limit: human[at].limit as Mapping | undefined,
  })).filter(({ node, bone }) => node >= 0 && isHumanBone(bone));
  if (mapped.length === 0) return {};

  const helperOf = new Map(
    [...inserted].flatMap((helper) => nodes[helper].children?.map((child) => [child, nodes[helper]] as const) ?? []),
  );
  const tPose = Array.from(nodesOf(skeleton, 'name')).flatMap((node, at): AvatarSettings['tPose'] => {
    if (node < 0) return [];
    const [x, y, z] = vectorIn(skeleton[at], 'position', 'xyz');
    const [i, j, k, w] = vectorIn(skeleton[at], 'rotation', 'xyzw');
    // Unity mirrors X, and folds into the node what an importer's helper above it holds.
    const { rotation = [0, 0, 0, 1], scale = [1, 1, 1] } = helperOf.get(node) ?? {};
    const back = undone(rotation);
    return [
      {
        node,
        translation: [...vec3.divide([0, 0, 0], turned(back, [-x, y, z]), scale)],
        rotation: [...quat.normalize([0, 0, 0, 1], chained(back, [i, -j, -k, w]))],
      },
    ];
  });
  const limits = mapped.flatMap(({ bone, limit }) =>
    limit?.modified === '1' ? [[bone, { min: vectorIn(limit, 'min', 'xyz'), max: vectorIn(limit, 'max', 'xyz') }]] : [],
  );
  const twistShares = TWISTS.flatMap((name) =>
    name in description ? [[name, clamp(numberOf(description[name], name) || 0, 0, 1)]] : [],
  );
  return {
    humanBones: { basis: 'meta', nodes: Object.fromEntries(mapped.map(({ bone, node }) => [bone, node])) },
    avatar: { tPose, limits: Object.fromEntries(limits), twistShares: Object.fromEntries(twistShares) },
  };
}

function vectorIn(holder: Mapping, field: string, components: string): number[] {
  const vector = [...components].map((name) =>
    numberOf((holder[field] as Mapping | undefined)?.[name], `bone's ${field}`),
  );
  if (!vector.every(Number.isFinite)) throw damaged(`a bone's ${field} is not a number`);
  return vector;
}
