// glTF has no tails, so the bone of a last joint is found from the skin round it.
import { vec3 } from 'gl-matrix';
import type { RigAnalysis } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { groupBy, sumBy } from '../../groups.js';
import type { Point } from '../../math/bounds.js';
import { type Bone, BoneSearch } from './bones.js';
import type { SkinProbe } from './skin-probe.js';

/** Where it ends, in times the way to the middle of its skin: just short of the far side. */
const TAIL = 1.7;
/** A skeleton has a bone axis if this fraction of its bones lie along it, to within this cosine. Those of a hub do not. */
const [MOST, ALONG] = [0.6, 0.95];
/** The first guess runs along that axis, for this fraction of the way to the skin. */
const FIRST_GUESS = 0.5;

const isOpen = ({ head, tail }: Bone): boolean => head === tail;

/** Gives a tail to each bone whose `tail` is its `head`. */
export function withTails(analysis: RigAnalysis, probe: SkinProbe, bones: readonly Bone[]): readonly Bone[] {
  if (bones.length === 0) return bones;
  const guesses = alongAxis(analysis, probe, bones);
  const search = new BoneSearch(guesses);
  const skins = groupBy(probe.samples, ({ position }) => search.nearest(position).bone);
  return bones.map((bone, at) => {
    const skin = skins.get(guesses[at]) ?? [];
    const total = sumBy(skin, ({ area }) => area);
    if (!isOpen(bone) || total === 0) return bone;
    const middle: Point = [0, 0, 0];
    for (const { position, area } of skin) vec3.scaleAndAdd(middle, middle, position, area / total);
    return { ...bone, tail: vec3.lerp(middle, bone.head, middle, TAIL) as Point };
  });
}

/** A last joint that starts where others do, as an insect's abdomen may, is nearest to no skin until it points somewhere. */
function alongAxis(analysis: RigAnalysis, probe: SkinProbe, bones: readonly Bone[]): readonly Bone[] {
  const { worlds } = bindSpaceMeshOf(analysis);
  const axisOf = (node: number, axis: number): Point => {
    const start = node * 16 + axis * 4;
    return vec3.normalize([0, 0, 0], worlds.subarray(start, start + 3)) as Point;
  };
  const known = bones.filter(({ head, tail }) => vec3.distance(head, tail) > 0);
  const axis = [0, 1, 2].find((candidate) => {
    const isAlong = ({ node, head, tail }: Bone): boolean =>
      vec3.dot(axisOf(node, candidate), vec3.sub([0, 0, 0], tail, head)) > ALONG * vec3.distance(head, tail);
    return known.filter(isAlong).length > MOST * known.length;
  });
  return bones.map((bone) => {
    if (axis === undefined || !isOpen(bone)) return bone;
    const direction = axisOf(bone.node, axis);
    const length = FIRST_GUESS * probe.reach(bone.head, direction);
    return length < Infinity
      ? { ...bone, tail: vec3.scaleAndAdd([0, 0, 0], bone.head, direction, length) as Point }
      : bone;
  });
}
