// What a user can edit in a curve that a format has no place for. A save says so, a sentence each.
import type { Curve } from '../curve/curve.js';
import { keysOf } from '../curve/keys.js';
import { groupBy } from '../groups.js';
import type { Clip, NamedCurve } from '../rig/clip.js';
import { counted } from '../text.js';

const isEditedAndUnbound = ({ edited, binding, joint }: NamedCurve): boolean =>
  Boolean(edited) && !binding && joint === undefined;

/** Whether a GLB holds the clip, with every edit to it. */
export const fitsGltf = ({ origin, tracks, visibility = [], namedCurves = [] }: Clip): boolean =>
  (origin === 'file' || tracks.length + visibility.length > 0) && !namedCurves.some(isEditedAndUnbound);

/** `written` has the curve that stands for each track in the file. */
export function gltfNotesOn(
  clip: Clip,
  written: readonly { node: number; property: string; curve: Curve }[],
): string[] {
  const stored = new Map(written.map(({ node, property, curve }) => [`${node} ${property}`, curve.interpolation]));
  const edited = clip.tracks.filter((track) => track.edited);
  // LINEAR and STEP are modes in their own right.
  const modeless = edited.filter(({ node, property }) => {
    const interpolation = stored.get(`${node} ${property}`);
    return interpolation !== 'linear' && interpolation !== 'step';
  });
  const unbound = clip.namedCurves?.filter(isEditedAndUnbound).length ?? 0;
  const leftOut = `${clip.name} is saved without your edits to ${counted(unbound, 'unbound curve')}. Save the clip as a .anim to keep them.`;
  const joined = edited.filter(({ morphChannels }) => !morphChannels);
  const curvesOf = (tracks: typeof edited): (readonly Curve[])[] => tracks.map(({ curves }) => curves);
  return [...(unbound > 0 ? [leftOut] : []), ...notesOn(clip, 'glTF', curvesOf(modeless), curvesOf(joined))];
}

/** Unity keeps a position, rotation or scale as one curve of vectors, whose keys have no tangent modes. */
const VECTOR = /^(m_Local(?:Position|Rotation|Scale)|localEulerAngles\w*)\.[xyzw]$/;

export function unityNotesOn(clip: Clip): string[] {
  const components = clip.namedCurves?.filter(({ property }) => VECTOR.test(property));
  const vectors = components
    ? [...groupBy(components, ({ path, property }) => `${path}\n${property.slice(0, -1)}`).values()]
        .filter((vector) => vector.some(({ edited }) => edited))
        .map((vector) => vector.map(({ curve }) => curve))
    : clip.tracks.filter(({ edited, property }) => edited && property !== 'weights').map(({ curves }) => curves);
  const bound = new Set(clip.namedCurves?.map(({ binding }) => binding?.track));
  const repaired = clip.muscles && clip.tracks.some(({ edited }, track) => edited && !bound.has(track));
  const lost = `A humanoid clip holds muscles, so ${clip.name} is saved without the repairs to its joints. Save it in a GLB to keep them.`;
  return [...(repaired ? [lost] : []), ...notesOn(clip, 'Unity', vectors, vectors)];
}

type Tracks = readonly (readonly Curve[])[];

/** `modeless` are saved without tangent modes, and `joined` with one list of times for all their curves. */
function notesOn({ name }: Clip, format: string, modeless: Tracks, joined: Tracks): string[] {
  const withModes = modeless.filter((curves) => curves.some(hasModes)).length;
  const uneven = joined.filter(hasUnevenKeys).length;
  return [
    withModes > 0 &&
      `In ${counted(withModes, 'track')} of ${name}, tangent modes such as Linear are saved as free tangents of the same shape.`,
    uneven > 0 &&
      `${format} keys all axes together, so in ${counted(uneven, 'track')} of ${name} each axis gets a key wherever another has one. The motion is the same.`,
  ].filter((note) => note !== false);
}

/** An infinite tangent stands for Constant by itself. */
const hasModes = (curve: Curve): boolean =>
  curve.tangentModes !== undefined &&
  keysOf(curve).some(({ inMode, outMode }) => [inMode, outMode].some((mode) => mode !== 'free' && mode !== 'constant'));

const hasUnevenKeys = (curves: readonly Curve[]): boolean =>
  new Set(curves.filter(({ times }) => times.length > 0).map(({ times }) => times.join())).size > 1;
