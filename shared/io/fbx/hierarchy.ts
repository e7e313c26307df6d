// glTF nodes for FBX models. FBX has three ways to inherit scale, and glTF has only RSrs:
//   RrSs  the parent's scale applies after the child's rotation instead of before it;
//   Rrs   the parent's own scale is skipped (Maya's segment scale compensate), and what it inherited applies as in RrSs.
// Under a uniform scale both come to a factor on the child's scale. Under a non-uniform one, an inserted node cancels
// the parent's scale, and the child applies its part of it again.
import type { Source } from '../../asset/asset.js';
import { InputError } from '../../errors.js';
import { enforceLimit } from '../../limits.js';
import { NO_TRANSFORM, type Trs } from '../../math/transform.js';
import type { Motion } from '../import/clips.js';
import type { ImportedScene } from '../import/scene.js';
import { type FbxObject, linked } from './document.js';
import { derive, localScale, localTransform, type TrsSignals } from './local-transform.js';
import type { Animated, Signal, Take } from './take.js';

const INHERIT = { RrSs: 0, RSrs: 1, Rrs: 2 } as const;
/** Scale components this close, as a ratio, are uniform: exporters leave rounding noise. */
const UNIFORM_TOLERANCE = 1e-5;
/** A scale that a child cancels is kept this far from zero, so that it has an inverse. */
const MIN_SCALE = 1e-6;

interface Placed {
  readonly model: FbxObject;
  readonly parent: Placed | undefined;
  readonly inherit: number;
  /** The ancestor whose scale this model's own is multiplied by, axis for axis. */
  readonly scaledBy: Placed | undefined;
  readonly chainLength: number;
  /** Whether the product of those scales is ever non-uniform. Computed on demand. */
  nonUniform?: boolean;
  /** Whether a child divides by this model's scale. */
  inverted: boolean;
  /** The inserted node that cancels the scale, where there is one. */
  compensator?: number;
}

export class Hierarchy {
  /** The glTF node of each model. They are numbered in the file's order. */
  readonly nodes = new Map<FbxObject, number>();
  private readonly placed = new Map<FbxObject, Placed>();
  /** The models that hang from an inserted node. */
  private readonly compensated = new Set<Placed>();

  constructor(
    scene: ImportedScene,
    models: readonly FbxObject[],
    private readonly takes: readonly Take[],
  ) {
    this.place(models);
    for (const child of this.placed.values()) {
      const { parent, inherit } = child;
      if (!parent || inherit === INHERIT.RSrs) continue;
      if (this.isNonUniform(parent)) this.compensated.add(child);
      if (inherit === INHERIT.Rrs || this.compensated.has(child)) parent.inverted = true;
    }
    for (const model of models)
      this.nodes.set(model, scene.addNode(model.name, atRest(this.transform(model, undefined))));
    for (const child of this.placed.values()) {
      const { parent } = child;
      if (!parent) continue;
      if (this.compensated.has(child) && parent.compensator === undefined) {
        const scale = this.compensatingScale(parent, undefined).at(0);
        parent.compensator = scene.insertNode(`${parent.model.name} scale compensation`, { ...NO_TRANSFORM, scale });
        scene.attach(this.nodeOf(parent.model), parent.compensator);
      }
      const compensator = this.compensated.has(child) ? parent.compensator : undefined;
      scene.attach(compensator ?? this.nodeOf(parent.model), this.nodeOf(child.model));
    }
  }

  nodeOf(model: FbxObject): number {
    return this.nodes.get(model) as number;
  }

  /** Parents first. */
  get models(): FbxObject[] {
    return [...this.placed.keys()];
  }

  segmentScales(): Source['segmentScales'] {
    return [...this.placed.values()]
      .filter(({ parent, inherit }) => parent && inherit === INHERIT.Rrs)
      .map(({ model }) => ({
        node: this.nodeOf(model),
        keyed: this.takes.some((take) => localScale(model, take).timings.length > 0),
      }));
  }

  /** Every node property that the take sets. */
  motions(take: Take): Motion[] {
    return [...this.placed.values()].flatMap((placed) => {
      const { model, parent, compensator } = placed;
      if (![placed, ...this.scaleChain(parent)].some((each) => take.targets.has(each.model))) return [];
      const signals = this.transform(model, take);
      const motions = (['translation', 'rotation', 'scale'] as const).map((property) => ({
        node: this.nodeOf(model),
        property,
        ...signals[property],
      }));
      if (compensator !== undefined)
        motions.push({ node: compensator, property: 'scale', ...this.compensatingScale(placed, take) });
      return motions.filter(({ keyed }) => keyed);
    });
  }

  /** Fills `placed`, parents first. */
  private place(models: readonly FbxObject[]): void {
    const parentOf = (model: FbxObject): FbxObject | undefined =>
      model.owners.find(({ object, property }) => object.type === 'Model' && !property)?.object;
    const queue = models.filter((model) => !parentOf(model));
    for (const model of queue) {
      const parent = this.placed.get(parentOf(model) as FbxObject);
      const stated = model.properties.number('InheritType', INHERIT.RSrs);
      const inherit = stated === INHERIT.RrSs || stated === INHERIT.Rrs ? stated : INHERIT.RSrs;
      const scaledBy = inherit === INHERIT.RrSs ? parent : inherit === INHERIT.Rrs ? parent?.scaledBy : undefined;
      const chainLength = (scaledBy?.chainLength ?? 0) + 1;
      enforceLimit('nesting', chainLength);
      this.placed.set(model, { model, parent, inherit, scaledBy, chainLength, inverted: false });
      for (const child of linked(model.members, 'Model')) if (parentOf(child) === model) queue.push(child);
    }
    const lost = models.find((model) => !this.placed.has(model));
    if (lost) throw new InputError(`The hierarchy above ${lost.name} has a cycle. Export it again.`);
  }

  private scaleChain(first: Placed | undefined): Placed[] {
    const chain: Placed[] = [];
    for (let placed = first; placed; placed = placed.scaledBy) chain.push(placed);
    return chain;
  }

  private isNonUniform(placed: Placed): boolean {
    placed.nonUniform ??=
      (placed.scaledBy !== undefined && this.isNonUniform(placed.scaledBy)) ||
      [undefined, ...this.takes].some((take) => everNonUniform(localScale(placed.model, take)));
    return placed.nonUniform;
  }

  private ownScale({ model, inverted }: Placed, take: Animated | undefined, scale = localScale(model, take)): Signal {
    if (!inverted) return scale;
    return derive([scale], (seconds) => scale.at(seconds).map((s) => (Math.abs(s) < MIN_SCALE ? MIN_SCALE : s)));
  }

  /** The scale that the model's children inherit. */
  private fullScale(placed: Placed | undefined, take: Animated | undefined): Signal {
    return product(this.scaleChain(placed).map((each) => this.ownScale(each, take)));
  }

  private compensatingScale(placed: Placed, take: Animated | undefined): Signal {
    return inverse(this.fullScale(placed, take));
  }

  /** The local transform of the model's glTF node, in the file's units. */
  transform(model: FbxObject, take: Animated | undefined): TrsSignals {
    const local = localTransform(model, take);
    const scale = this.ownScale(this.placed.get(model) as Placed, take, local.scale);
    const factors = this.factors(model, take);
    return {
      translation: factors.translation ? product([local.translation, factors.translation]) : local.translation,
      rotation: local.rotation,
      scale: factors.scale ? product([scale, factors.scale]) : scale,
    };
  }

  /** What the model's way of inheriting multiplies its own translation and scale by, if anything. */
  factors(model: FbxObject, take: Animated | undefined): { translation?: Signal; scale?: Signal } {
    const placed = this.placed.get(model) as Placed;
    const { parent } = placed;
    if (parent && this.compensated.has(placed)) {
      return { translation: this.fullScale(parent, take), scale: this.fullScale(placed.scaledBy, take) };
    }
    return parent && placed.inherit === INHERIT.Rrs ? { scale: inverse(this.ownScale(parent, take)) } : {};
  }
}

const product = (factors: readonly Signal[]): Signal =>
  derive(factors, (seconds) =>
    factors.reduce((result, factor) => factor.at(seconds).map((x, axis) => x * result[axis]), [1, 1, 1]),
  );

const inverse = (scale: Signal): Signal => derive([scale], (seconds) => scale.at(seconds).map((s) => 1 / s));

const atRest = ({ translation, rotation, scale }: TrsSignals): Trs => ({
  translation: translation.at(0),
  rotation: rotation.at(0),
  scale: scale.at(0),
});

/** Looks at every key and between each two, since tangents can differ where keys agree. */
function everNonUniform(scale: Signal): boolean {
  const nonUniformAt = (seconds: number): boolean => {
    const [x, y, z] = scale.at(seconds);
    return Math.max(Math.abs(x - y), Math.abs(x - z)) > Math.abs(x) * UNIFORM_TOLERANCE;
  };
  const changing = scale.timings.filter(({ shape }) => shape !== 'constant');
  return (
    nonUniformAt(0) ||
    changing.some(({ times }) =>
      Array.from(times).some(
        (time, key) => nonUniformAt(time) || (key > 0 && nonUniformAt(time * 0.4 + times[key - 1] * 0.6)),
      ),
    )
  );
}
