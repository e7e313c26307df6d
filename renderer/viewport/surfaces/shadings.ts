// The shading modes: the per-vertex data that each paints, and its legend.

import { shallow } from 'zustand/vanilla/shallow';
import { type Ramps, rgbOf } from '../../../shared/curve/ramps.js';
import { nodeWeights } from '../../../shared/inspect/explain-joint.js';
import { writeVertexStretch } from '../../../shared/inspect/stretch.js';
import { influenceCount, nodeName } from '../../../shared/rig/rig.js';
import { fastPositions } from '../../../shared/skin/fast.js';
import { createView, POSITION_TOLERANCE, updateBoundView, type View } from '../../../shared/skin/view.js';
import { formatLength } from '../../../shared/text.js';
import type { Character } from '../character.js';
import { COLOURS } from '../overlays/canvas.js';
import type { Legend, Paint, Surface } from '../render-request.js';
import type { Column, Shading, ViewportState } from '../viewport-state.js';
import { cssOf, jointColour, rampColour, ZERO_COLOUR } from './colours.js';
import { pokePaint } from './poke-paint.js';

interface ShadingInput {
  readonly character: Character;
  readonly view: View;
  /** The leftmost view, which a difference is measured from. */
  readonly first: View;
  readonly counterparts: Column['counterparts'];
  readonly node: number | null;
  readonly ramps: Ramps;
  readonly differenceRange: number | null;
  readonly covers: ViewportState['covers'];
}

export interface ShadingMaterial {
  readonly surface: Surface;
  readonly legend: Legend | null;
}

const AXIS_SWATCHES = [
  { colour: 'rgb(255 128 128)', label: '+X' },
  { colour: 'rgb(128 255 128)', label: '+Y' },
  { colour: 'rgb(128 128 255)', label: '+Z' },
];

/** The first count in each band, which end where engines' limits lie. */
const INFLUENCE_BANDS = [1, 2, 3, 4, 5, 9];

/** Metres. */
const FAR_AWAY = 1e9;

/** Skins on the CPU into arrays that are kept from frame to frame. */
function cpuSkinner(view: View): (part: number) => Float32Array {
  const arrays: Float32Array[] = [];
  return (part) => {
    arrays[part] = fastPositions(view, part, arrays[part]);
    return arrays[part];
  };
}

/** Paints each vertex of `view` with its position in `from`. One with no counterpart there is off the ramp's top. */
function distanceMaterial(
  title: string,
  from: View,
  metres: number,
  { ramps, counterparts }: ShadingInput,
): ShadingMaterial {
  const ramp = ramps.heat;
  const skin = cpuSkinner(from);
  const paint: Paint = (part, out) => {
    const pairs = counterparts?.[part];
    const skinned: Float32Array[] = [];
    for (let vertex = 0; vertex * 4 < out.length; vertex++) {
      const [other, at] = pairs ? [pairs[vertex * 2], pairs[vertex * 2 + 1]] : [part, vertex];
      // A counterpart outside the default scene is not drawn.
      const there = other < from.rig.parts.length ? other : -1;
      if (there >= 0) skinned[there] ??= skin(there);
      for (let axis = 0; axis < 3; axis++)
        out[vertex * 4 + axis] = there < 0 ? FAR_AWAY : skinned[there][at * 3 + axis];
    }
  };
  const [top, unit] = metres < 1 ? [metres * 1000, ' mm'] : [metres, ' m'];
  const labels = [0, 0.5, 1].map(
    (fraction) => `${Number((top * fraction).toPrecision(2))}${fraction === 1 ? unit : ''}`,
  );
  return { surface: { kind: 'distance', paint, live: true, ramp, metres }, legend: { title, scale: { ramp, labels } } };
}

/** The joint that carries a rigid part, or the part's own node where there is no skeleton. */
function carrierOf({ skeleton }: Character, node: number): number {
  let carrier = node;
  while (carrier >= 0 && skeleton.roles[carrier] !== 'joint') carrier = skeleton.parents[carrier];
  return carrier < 0 ? node : carrier;
}

const MATERIALS: Readonly<Record<Shading, (input: ShadingInput) => ShadingMaterial>> = {
  shaded: () => ({ surface: { kind: 'shaded' }, legend: null }),
  clay: () => ({ surface: { kind: 'clay' }, legend: { title: 'Clay: form without materials' } }),
  wireframe: () => ({ surface: { kind: 'wireframe' }, legend: { title: 'Wireframe: triangles as exported' } }),
  normals: () => ({
    surface: { kind: 'normals' },
    legend: { title: 'Skinned normal, in world space', swatches: AXIS_SWATCHES },
  }),
  facing: () => ({
    surface: { kind: 'facing' },
    legend: {
      title: 'The side of each face that is in sight',
      swatches: [
        { colour: ZERO_COLOUR, label: 'Front' },
        { colour: COLOURS.alarm, label: 'Back' },
      ],
    },
  }),

  weights({ character, view: { rig }, node, ramps: { weight: ramp } }) {
    const paint: Paint = (part, out) => {
      const { skin, node: holder } = rig.parts[part];
      if (node === null) out.fill(0);
      else if (skin < 0) out.fill(Number(holder === node || carrierOf(character, holder) === node));
      else nodeWeights(rig, part, node, out, 4);
    };
    return {
      surface: { kind: 'ramp', paint, live: false, ramp, greyZero: true },
      legend: {
        title: node === null ? 'Select a joint to see its weights' : `Weight on ${nodeName(rig, node)}`,
        scale: { ramp, labels: ['> 0', '0.25', '0.5', '0.75', '1'] },
        swatches: [{ colour: ZERO_COLOUR, label: 'None' }],
      },
    };
  },

  joints({ character, view, node }) {
    const { rig } = view;
    const colours = Array.from({ length: rig.nodes.count }, (_, joint) => jointColour(joint));
    const unweighted = rgbOf(ZERO_COLOUR);
    const paint: Paint = (part, out) => {
      const { skin, geometry, node: holder } = rig.parts[part];
      const influences = view.influences[part];
      const rigid = influences ? unweighted : colours[carrierOf(character, holder)];
      out.fill(0);
      for (let vertex = 0; vertex < geometry.vertexCount; vertex++) {
        const count = influences ? influenceCount(influences, vertex) : 0;
        if (count === 0) out.set(rigid, vertex * 4);
        for (let i = 0; influences && i < count; i++) {
          const at = vertex * influences.perVertex + i;
          const colour = colours[rig.skins[skin].joints[influences.slots[at]]];
          for (let channel = 0; channel < 3; channel++)
            out[vertex * 4 + channel] += colour[channel] * influences.weights[at];
        }
      }
    };
    const selected = node === null ? [] : [{ colour: cssOf(colours[node]), label: nodeName(rig, node) }];
    return {
      surface: { kind: 'colours', paint, live: false },
      legend: {
        title: 'Each joint in its bone’s colour',
        swatches: [...selected, { colour: ZERO_COLOUR, label: 'No weight' }],
      },
    };
  },

  influences({ view, ramps }) {
    const colours = [0, 0.25, 0.5, 0.72, 0.87, 1].map((at) => rampColour(ramps.weight, at));
    const [rigid, unweighted] = [ZERO_COLOUR, COLOURS.alarm].map(rgbOf);
    const paint: Paint = (part, out) => {
      const { geometry } = view.rig.parts[part];
      // As authored, the stored weights count, even those that point past the list.
      const influences =
        view.influences[part] && (view.target.id === 'authored' ? geometry.influences : view.influences[part]);
      for (let vertex = 0; vertex < geometry.vertexCount; vertex++) {
        const count = influences ? influenceCount(influences, vertex) : 0;
        const band = INFLUENCE_BANDS.findLastIndex((least) => count >= least);
        out.set(influences ? (colours[band] ?? unweighted) : rigid, vertex * 4);
      }
    };
    const swatches = [
      { colour: COLOURS.alarm, label: '0' },
      ...['1', '2', '3', '4', '5–8', '9+'].map((label, band) => ({ colour: cssOf(colours[band]), label })),
      { colour: ZERO_COLOUR, label: 'Rigid' },
    ];
    return {
      surface: { kind: 'colours', paint, live: false },
      legend: { title: 'Influences on each vertex', swatches },
    };
  },

  stretch({ character, view, ramps: { signed: ramp } }) {
    const bound = createView(view.rig, 'linear');
    bound.pose.locals.set(character.bindPose.locals);
    updateBoundView(bound);
    const before = view.rig.parts.map((_, part) => fastPositions(bound, part));
    const skin = cpuSkinner(view);
    const paint: Paint = (part, out) => {
      writeVertexStretch(view.rig.parts[part].geometry, before[part], skin(part), out, 4);
      for (let at = 0; at < out.length; at += 4) out[at] = 0.5 + out[at] / 2;
    };
    return {
      surface: { kind: 'ramp', paint, live: true, ramp, greyZero: false },
      legend: {
        title: 'Edge length, against the bind pose',
        scale: { ramp, labels: ['50%', '71%', '100%', '141%', '200%'] },
      },
    };
  },

  'poke-through'({ view, covers }) {
    const swatches = [{ colour: COLOURS.alarm, label: 'Has come through' }];
    const legend = covers?.length
      ? { title: 'What shows through its cover', swatches }
      : { title: covers ? 'Nothing here can come through a cover' : 'Finding what covers what…' };
    return {
      surface: { kind: 'colours', paint: pokePaint(view, covers ?? []), live: Boolean(covers?.length) },
      legend,
    };
  },

  'gpu-cpu': (input) => {
    const metres = input.character.size * POSITION_TOLERANCE;
    const title = `GPU from CPU; within ${formatLength(metres)} is right`;
    return distanceMaterial(title, input.view, metres, { ...input, counterparts: undefined });
  },

  difference(input) {
    if (input.view === input.first) return { surface: { kind: 'clay' }, legend: null };
    const metres = input.differenceRange ?? Number((input.character.size / 100).toPrecision(1));
    return distanceMaterial('Distance from the left view', input.first, metres, input);
  },
};

/** Caches one pane's ShadingMaterial, since a new Surface repaints every vertex. */
export class ShadingMaterialCache {
  private key: readonly unknown[] = [];
  private material: ShadingMaterial | null = null;

  get(shading: Shading, input: ShadingInput): ShadingMaterial {
    const { view, first, ramps, node, differenceRange, counterparts } = input;
    const shownNode = shading === 'weights' || shading === 'joints' ? node : null;
    const key = [shading, view, first, ramps, differenceRange, counterparts, shownNode, input.covers];
    if (!this.material || !shallow(key, this.key)) this.material = MATERIALS[shading](input);
    this.key = key;
    return this.material;
  }
}
