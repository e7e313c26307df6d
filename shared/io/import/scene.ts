import { mat4 } from 'gl-matrix';
import type { Asset, ModelFile, Source } from '../../asset/asset.js';
import { GltfBuilder } from '../../asset/builder.js';
import { entryOf, type GltfNode } from '../../asset/schema.js';
import { InputError } from '../../errors.js';
import { getOrInsert } from '../../groups.js';
import { enforceLimit } from '../../limits.js';
import { IDENTITY_MATRIX, type Trs, trsOf } from '../../math/transform.js';
import { extrasOfRate } from '../../rig/stored-rate.js';
import { counted } from '../../text.js';

export interface Joint {
  readonly node: number;
  /** From the written mesh's space to the joint's, in the file's units. */
  readonly inverseBind: ArrayLike<number>;
}

const NAMES_IN_A_NOTE = 3;

/**
 * The Asset that an importer is making. Importers work in the file's units and axes. Lengths become metres as they
 * are written, so that no node gains a scale which the artist did not give it.
 */
export class ImportedScene {
  readonly builder = new GltfBuilder();
  readonly notices: string[] = [];
  readonly dualShares: Source['dualShares'][number][] = [];
  readonly controlPoints: NonNullable<Source['controlPoints']>[number][] = [];
  private readonly insertedNodes: number[] = [];
  private readonly notes = new Map<string, Set<string>>();
  private readonly attached = new Set<number>();
  private readonly entries = new Map<string, number>();
  private readonly outsideImages = new Map<number, Uint8Array>();
  private readonly spent = { decodedBytes: 0, corners: 0, keyValues: 0, filledFrames: 0, slots: 0, instanced: 0 };

  constructor(
    readonly file: ModelFile,
    readonly metresPerUnit: number,
  ) {
    if (!(metresPerUnit > 0 && Number.isFinite(metresPerUnit))) {
      throw new InputError('Its unit of length is not a positive number. Export it again.');
    }
  }

  /** Records what is left out or approximated, as "`what`: the names it happened to." */
  note(what: string, name: string): void {
    this.notes.set(what, (this.notes.get(what) ?? new Set<string>()).add(name || 'unnamed'));
  }

  /** Counts towards a limit on the whole file, since one small object can be instanced many times. */
  spend(limit: keyof ImportedScene['spent'], amount: number): void {
    this.spent[limit] += amount;
    enforceLimit(limit, this.spent[limit]);
  }

  /** The index that `add` gave the first time this key was seen. */
  once(key: readonly unknown[], add: () => number): number {
    return getOrInsert(this.entries, JSON.stringify(key), add);
  }

  useExtension(name: string, list: 'extensionsUsed' | 'extensionsRequired' = 'extensionsUsed'): void {
    this.builder.json[list] = [...new Set(this.builder.json[list]).add(name)];
  }

  /** It stays out of the buffer, so that a writer can leave it out. `path` is as the file states it. */
  addOutsideImage(bytes: Uint8Array, name: string, path: string): number {
    const image = this.builder.add('images', { name, uri: path });
    this.outsideImages.set(image, bytes);
    return image;
  }

  node(index: number): GltfNode {
    return entryOf(this.builder.json.nodes, index, 'node');
  }

  /** The translation is in the file's units. */
  addNode(name: string, { translation, rotation, scale }: Trs): number {
    enforceLimit('nodes', (this.builder.json.nodes?.length ?? 0) + 1);
    if (![...translation, ...rotation, ...scale].every(Number.isFinite)) {
      throw new InputError(`The transform of ${name} is not a number. Reset it and export again.`);
    }
    if (name.includes('\ufffd')) this.note('Names that are not UTF-8 have lost characters', name);
    const length = Math.hypot(...rotation);
    return this.builder.add('nodes', {
      name,
      ...(translation.some((x) => x !== 0) && { translation: translation.map((x) => x * this.metresPerUnit) }),
      ...(rotation.some((x, i) => i < 3 && x !== 0) && { rotation: rotation.map((x) => x / length) }),
      ...(scale.some((x) => x !== 1) && { scale: [...scale] }),
    });
  }

  /** Adds a node that the file does not have, and that users therefore never see. */
  insertNode(name: string, transform: Trs): number {
    const node = this.addNode(name, transform);
    this.insertedNodes.push(node);
    return node;
  }

  attach(parent: number, child: number): void {
    const node = this.node(parent);
    node.children ??= [];
    node.children.push(child);
    this.attached.add(child);
  }

  /** Meshes that are bound alike share one skin. */
  addSkin(name: string, joints: readonly Joint[]): number {
    enforceLimit('skinJoints', joints.length);
    const inverseBinds = new Float32Array(joints.length * 16);
    for (const [slot, { inverseBind }] of joints.entries()) {
      inverseBinds.set(inverseBind, slot * 16);
      for (let axis = 0; axis < 3; axis++) {
        inverseBinds[slot * 16 + 12 + axis] = inverseBind[12 + axis] * this.metresPerUnit;
        inverseBinds[slot * 16 + axis * 4 + 3] = 0;
      }
      inverseBinds[slot * 16 + 15] = 1;
    }
    const nodes = joints.map(({ node }) => node);
    this.spend('slots', joints.length);
    return this.once(['skin', nodes, inverseBinds.join()], () =>
      this.builder.add('skins', {
        name,
        joints: nodes,
        inverseBindMatrices: this.builder.addAccessor(inverseBinds, 'MAT4'),
      }),
    );
  }

  /** `axes` turns the file's space into glTF's: right-handed, +Y up and +Z front. */
  finish(
    facts: Pick<Source, 'format' | 'frameRate' | 'frameRateBasis' | 'segmentScales' | 'objectIds' | 'controlPoints'>,
    axes: ArrayLike<number>,
  ): Asset {
    const { builder, insertedNodes, dualShares } = this;
    let roots = [...(builder.json.nodes ?? []).keys()].filter((node) => !this.attached.has(node));
    const turned = roots.length > 0 && !mat4.exactEquals(Array.from(axes), IDENTITY_MATRIX);
    if (turned || this.hasSkinAcross(roots)) {
      const top = this.insertNode('Scene root', trsOf(axes));
      for (const root of roots) this.attach(top, root);
      roots = [top];
    }
    builder.json.scene = builder.add('scenes', roots.length > 0 ? { nodes: roots } : {});
    const { frameRate, frameRateBasis = 'stated' } = facts;
    for (const animation of builder.json.animations ?? []) {
      if (frameRate !== null) animation.extras = extrasOfRate({ frameRate, frameRateBasis });
    }

    const notes = [...this.notes].map(([what, names]) => {
      const more = names.size - NAMES_IN_A_NOTE;
      const listed = [...names].slice(0, NAMES_IN_A_NOTE).join(', ');
      return `${what}: ${listed}${more > 0 ? ` and ${counted(more, 'other')}` : ''}.`;
    });
    const asset = builder.toAsset(this.file.name, { ...facts, insertedNodes, dualShares, notes }, this.notices);
    const images = asset.images.map((bytes, at) => this.outsideImages.get(at) ?? bytes);
    return { ...asset, images, outsideImages: [...this.outsideImages.keys()] };
  }

  /** Both formats have a scene root above everything, and glTF requires a skin's joints to have one in common. */
  private hasSkinAcross(roots: readonly number[]): boolean {
    const rootOf = new Map(roots.map((root) => [root, root]));
    for (const [node, root] of rootOf) for (const child of this.node(node).children ?? []) rootOf.set(child, root);
    const skins = this.builder.json.skins ?? [];
    return skins.some(({ joints }) => joints.some((joint) => rootOf.get(joint) !== rootOf.get(joints[0])));
  }
}
