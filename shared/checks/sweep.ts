// All the skinning that the checks do: chosen vertices, frame after frame.
import type { Clip } from '../animation/clip.js';
import { timeOfFrame } from '../animation/frames.js';
import { rangeOfMotionClip } from '../animation/range-of-motion.js';
import type { Influences, Morphs, Part, Primitive, Skin } from '../rig/rig.js';
import { skinPositions } from '../skin/skin.js';
import type { Target } from '../skin/target.js';
import { createView, poseView, type View } from '../skin/view.js';
import { groupBy } from './analysis/groups.js';
import { layoutOf } from './analysis/layout.js';
import type { Context } from './rule.js';

/** One way of tying the meshes to the skeleton: as the file has it, or as it was meant. */
export interface Binding {
  readonly skins: readonly Skin[];
  /**
   * For these vertices of a skinned part, numbered within it, which have these places in the sample. As
   * `Target.influences` gives them.
   */
  influences(part: number, vertices: readonly number[], places: readonly number[]): Influences;
}

export interface Sample {
  readonly binding: Binding;
  /** Numbered as in the Layout. */
  readonly vertices: readonly number[];
  readonly withMorphs?: boolean;
}

/** A time in a clip, or the rest pose. */
export interface Moment {
  readonly clip: Clip | null;
  readonly time: number;
}

export const AT_REST: Moment = { clip: null, time: 0 };

/** A clip with more frames, over five minutes at 60 a second, is swept at wider steps. */
export const MOST_FRAMES = 20_000;

const AS_GIVEN: Target = { id: 'given', label: 'As given', influences: (_, part) => part.geometry.influences };

/** Skins several samples under one pose, as a small Rig of its own. */
export class Skinner {
  readonly view: View;
  /** By sample: world xyz for each of its vertices, in order. */
  readonly positions: readonly Float32Array[];
  private readonly pieces: { readonly sample: number; readonly places: number[]; readonly out: Float32Array }[] = [];

  constructor(context: Context, samples: readonly Sample[]) {
    const { starts, partOf } = layoutOf(context);
    const parts: Part[] = [];
    const skins = new Map<Skin, number>();
    for (const [sample, { binding, vertices, withMorphs = false }] of samples.entries()) {
      for (const [index, places] of groupBy(vertices.keys(), (place) => partOf[vertices[place]])) {
        const part = context.rig.parts[index];
        const own = places.map((place) => vertices[place] - starts[index]);
        const skin = binding.skins[part.skin];
        if (skin && !skins.has(skin)) skins.set(skin, skins.size);
        const influences = skin ? binding.influences(index, own, places) : part.geometry.influences;
        const geometry = { ...subset(part.geometry, own, withMorphs), influences };
        parts.push({ node: part.node, mesh: parts.length, primitive: 0, skin: skins.get(skin) ?? -1, geometry });
        this.pieces.push({ sample, places, out: new Float32Array(own.length * 3) });
      }
    }
    this.view = createView({ ...context.rig, skins: [...skins.keys()], parts }, 'file', AS_GIVEN);
    this.positions = samples.map(({ vertices }) => new Float32Array(vertices.length * 3));
  }

  skinAt({ clip, time }: Moment): void {
    poseView(this.view, clip, time);
    this.skin();
  }

  /** In the view's present pose. */
  skin(): void {
    for (let part = 0; part < this.pieces.length; part++) {
      const { sample, places, out } = this.pieces[part];
      const positions = this.positions[sample];
      skinPositions(this.view, part, out);
      for (let i = 0; i < places.length; i++) {
        for (let axis = 0; axis < 3; axis++) positions[places[i] * 3 + axis] = out[i * 3 + axis];
      }
    }
  }
}

/** Copies `width` numbers for each of the rows. */
export function pickRows<T extends Float32Array | Uint16Array | Uint32Array>(
  from: T,
  width: number,
  rows: readonly number[],
): T {
  const picked = new (from.constructor as new (length: number) => T)(rows.length * width);
  for (let row = 0; row < rows.length; row++) {
    for (let i = 0; i < width; i++) picked[row * width + i] = from[rows[row] * width + i];
  }
  return picked;
}

function subset(geometry: Primitive, vertices: readonly number[], withMorphs: boolean): Primitive {
  return {
    ...geometry,
    vertexCount: vertices.length,
    topology: 'points',
    indices: new Uint32Array(0),
    positions: pickRows(geometry.positions, 3, vertices),
    normals: null,
    tangents: null,
    uvSets: [],
    colours: null,
    dualShares: geometry.dualShares && pickRows(geometry.dualShares, 1, vertices),
    morphs: withMorphs && geometry.morphs ? subsetMorphs(geometry.morphs, vertices) : null,
  };
}

function subsetMorphs(all: Morphs, vertices: readonly number[]): Morphs {
  const starts = new Uint32Array(vertices.length + 1);
  const entries: number[] = [];
  for (const [at, vertex] of vertices.entries()) {
    for (let entry = all.starts[vertex]; entry < all.starts[vertex + 1]; entry++) entries.push(entry);
    starts[at + 1] = entries.length;
  }
  const [morphs, positions] = [pickRows(all.morphs, 1, entries), pickRows(all.positions, 3, entries)];
  return { starts, morphs, positions, normals: null, tangents: null };
}

export const frameCount = ({ start, end, frameRate }: Clip): number =>
  Math.ceil(end * frameRate) - Math.floor(start * frameRate) + 1;

/** Every frame of the clips, with their ends where those fall between frames. */
export function momentsOf(clips: readonly Clip[]): Moment[] {
  return clips.flatMap((clip) => {
    const { start, end, frameRate } = clip;
    // A generated clip has its extremes on its keys, and nothing of note between them.
    const keyed = clip.origin === 'generated' ? clip.tracks.flatMap((track) => [...track.curves[0].times]) : null;
    const step = Math.ceil(frameCount(clip) / MOST_FRAMES);
    const frames = (): number[] =>
      Array.from({ length: Math.ceil((frameCount(clip) - 1) / step) + 1 }, (_, i) =>
        Math.min(end, Math.max(start, timeOfFrame(Math.floor(start * frameRate) + i * step, frameRate))),
      );
    return [...new Set(keyed ?? frames())].map((time) => ({ clip, time }));
  });
}

export function rangeOfMotion({ rig }: Context): Clip[] {
  const clip = rangeOfMotionClip(rig);
  return clip ? [clip] : [];
}

/** The rig's clips or, where none of them moves a node, its range of motion. */
export function motionOf(context: Context): readonly Clip[] {
  const { clips } = context.rig;
  const moves = clips.some(({ tracks }) => tracks.some((track) => track.property !== 'weights'));
  return moves ? clips : rangeOfMotion(context);
}

/** `visit` reads the skinner's positions and pose, which last until the next moment. */
export function sweep(
  context: Context,
  skinner: Skinner,
  moments: readonly Moment[],
  visit: (moment: Moment) => void,
): void {
  for (const [done, moment] of moments.entries()) {
    skinner.skinAt(moment);
    visit(moment);
    if (done % 16 === 0) context.progress(done / moments.length);
  }
}
