// Whether one joint keeps its place on another as the clips play.
import { vec3 } from 'gl-matrix';
import { cached, type RigAnalysis } from '../../analysis/analysis.js';
import { bindSpaceMeshOf } from '../../analysis/bind-space-mesh.js';
import { createPose, samplePose, updateWorlds } from '../../animation/pose.js';
import { sumBy } from '../../groups.js';
import { inverseOrIdentity, originAt, transformed } from '../../math/space.js';
import { matrixAt } from '../../math/transform.js';

/** As a fraction of the model's size: a joint that strays this far from another, on average, is not held by it. */
const LOOSE = 0.03;
const POSES = 32;
/** Steps of the golden ratio spread over a clip, and keep in time with no gait. */
const STEP = (Math.sqrt(5) - 1) / 2;

/** The world matrices of poses spread over the clips. */
const posesOf = cached(({ rig }): Float64Array[] =>
  Array.from({ length: rig.clips.length > 0 ? POSES : 0 }, (_, at) => {
    const clip = rig.clips[Math.floor((at * rig.clips.length) / POSES)];
    const pose = createPose(rig);
    samplePose(rig, clip, clip.start + (clip.end - clip.start) * ((at * STEP) % 1), pose);
    updateWorlds(rig, pose);
    return pose.worlds;
  }),
);

/** Without clips, every joint is. */
export function isHeldBy(analysis: RigAnalysis, node: number, host: number): boolean {
  const { worlds: bind, size } = bindSpaceMeshOf(analysis);
  const poses = posesOf(analysis);
  const seat = transformed(inverseOrIdentity(matrixAt(bind, host)), originAt(bind, node));
  const drift = sumBy(poses, (worlds) =>
    vec3.distance(transformed(matrixAt(worlds, host), seat), originAt(worlds, node)),
  );
  return drift <= LOOSE * size * poses.length;
}
