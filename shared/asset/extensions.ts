// glTF's extensions and animation pointers: which of them Rigscope applies, and what it says of the rest.

import { InputError } from '../errors.js';
import type { GltfChannelTarget, GltfJson, GltfNode } from './schema.js';
import { animatedNodesOf } from './vrm/animation.js';
import { springBonesOf } from './vrm/spring-bones.js';

const APPLIED =
  /^(KHR_(draco_mesh_compression|mesh_quantization|animation_pointer|node_visibility)|(EXT|KHR)_meshopt_compression|VRMC_node_constraint)$/;

/** These say how a surface is shaded, or what it means, and never where it is. MSFT_lod's levels are read as nodes. */
const INERT =
  /^(KHR_node_(selectability|hoverability)|MSFT_lod|VRM|VRMC_vrm(_animation)?|EXT_(mesh_features|structural_metadata))$|_(materials?|texture|lights?|xmp|audio)(_|$)/;

/** What the model is shown without. It is still the model, so a file may require any of these. */
const NOT_APPLIED: readonly (readonly [extension: RegExp, what: string])[] = [
  [/^VRMC_springBone/, 'Spring bones are not simulated'],
  [/_physics(_|$)/, 'Physics is not simulated'],
  [/_techniques?(_|$)/, "The file's own shaders are not run"],
  [/_displacement$/, 'Displacement maps are not applied'],
];

const INSTANCING = 'EXT_mesh_gpu_instancing';

/** Refuses a file that requires an extension without which its vertices could be anywhere. */
export function requireKnownExtensions({ extensionsRequired = [] }: GltfJson): void {
  const known = [APPLIED, INERT, /^VRM/, ...NOT_APPLIED.map(([extension]) => extension)];
  const unknown = extensionsRequired.find((name) => !known.some((extension) => extension.test(name)));
  if (unknown) {
    throw new InputError(`It requires the extension ${unknown}, which Rigscope lacks. Export it without that.`);
  }
}

/** A sentence for each thing in the file that could move or hide a vertex, and is not applied. */
export function noticesOfUnapplied(json: GltfJson): string[] {
  const notices = (json.extensionsUsed ?? []).flatMap((name) => {
    if (name === INSTANCING) return `Meshes repeated by ${INSTANCING} are shown once.`;
    const what = NOT_APPLIED.find(([extension]) => extension.test(name))?.[1];
    if (what) return `${what} (${name}).`;
    return APPLIED.test(name) || INERT.test(name) ? [] : `${name} is not applied, so it moves and hides nothing.`;
  });
  if (json.extensionsUsed?.includes('VRM') && springBonesOf(json).length > 0) {
    notices.push('Spring bones are not simulated (VRM).');
  }
  if (animatedNodesOf(json).gaze !== undefined) notices.push('The gaze is not played (VRMC_vrm_animation).');
  const targets = (json.animations ?? []).flatMap(({ channels = [] }) => channels.map(({ target }) => target));
  const path = targets.find((target) => !CHANNEL_PATHS.includes(target.path))?.path;
  if (path !== undefined) notices.push(`Tracks are left out whose path glTF does not know, such as "${path}".`);
  const unplayed = targets.find(
    (target) => target.path === 'pointer' && !resolveTarget(target) && !INERT_POINTER.test(pointerOf(target)),
  );
  if (unplayed) {
    notices.push(
      `Only transforms, morphs and visibility are played, so tracks such as ${pointerOf(unplayed)} are left out.`,
    );
  }
  return notices;
}

const CHANNEL_PATHS = ['translation', 'rotation', 'scale', 'weights', 'pointer'];

/** Cameras, lights, and all of a material but what can make it transparent. */
const INERT_POINTER = /^\/(cameras|extensions\/KHR_lights_punctual)\/|^\/materials\/(?!.*(baseColor|alphaCutoff))/;

function pointerOf(target: GltfChannelTarget): string {
  const extensions = target.extensions as { KHR_animation_pointer?: { pointer?: unknown } } | undefined;
  return target.path === 'pointer'
    ? String(extensions?.KHR_animation_pointer?.pointer)
    : `/nodes/${target.node}/${target.path}`;
}

/** What a channel animates. With `morph`, it is that one of the node's weights. */
export interface AnimatedProperty {
  readonly node: number;
  readonly property: 'translation' | 'rotation' | 'scale' | 'weights' | 'visible';
  readonly morph?: number;
}

const VISIBLE = 'extensions/KHR_node_visibility/visible';
const NODE_POINTER = new RegExp(`^/nodes/(\\d+)/(?:(translation|rotation|scale|weights)|weights/(\\d+)|${VISIBLE})$`);

/** Null for a channel that Rigscope does not play, such as one that animates a material. */
export function resolveTarget(target: GltfChannelTarget): AnimatedProperty | null {
  const [, node, property, morph] = NODE_POINTER.exec(pointerOf(target)) ?? [];
  if (node === undefined) return null;
  if (morph !== undefined) return { node: Number(node), property: 'weights', morph: Number(morph) };
  return { node: Number(node), property: (property ?? 'visible') as AnimatedProperty['property'] };
}

/** The target of a new channel. `json` gains the extensions that it needs. */
export function addTarget(json: GltfJson, { node, property, morph }: AnimatedProperty): GltfChannelTarget {
  if (property !== 'visible' && morph === undefined) return { node, path: property };
  const used = new Set(json.extensionsUsed).add('KHR_animation_pointer');
  const holder = json.nodes?.[node];
  if (property === 'visible' && holder) {
    used.add('KHR_node_visibility');
    holder.extensions = { KHR_node_visibility: {}, ...(holder.extensions as object | undefined) };
  }
  json.extensionsUsed = [...used];
  const pointer = `/nodes/${node}/${property === 'visible' ? VISIBLE : `weights/${morph}`}`;
  return { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } };
}

/** Whether KHR_node_visibility hides the node, and so all that is below it. */
export const isStoredHidden = ({ extensions }: GltfNode): boolean =>
  (extensions as { KHR_node_visibility?: { visible?: unknown } } | undefined)?.KHR_node_visibility?.visible === false;
