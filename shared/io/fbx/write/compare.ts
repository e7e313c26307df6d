// Whether a file that was written and read back is what was on show.
import { createPose, samplePose, updateWorlds } from '../../../animation/pose.js';
import { diagonalOf, enclose } from '../../../math/bounds.js';
import { distanceAt, originAt, scaleAt } from '../../../math/space.js';
import { TRANSFORM_SIZE, TRANSLATION } from '../../../math/transform.js';
import { type Clip, timeAxesOf } from '../../../rig/clip.js';
import { controlPointsOf } from '../../../rig/control-points.js';
import { nodeName, type Rig } from '../../../rig/rig.js';
import { posedBounds, skinPositions } from '../../../skin/skin.js';
import { createView, updateView, type View } from '../../../skin/view.js';
import { isSameTrack } from './wanted.js';

/** As a fraction of the model's size. Weights and matrices are only rounded. */
const SKIN_TOLERANCE = 1e-4;
/**
 * As a fraction of the model's size, of a joint's axes (0.3°), and of a morph. Reading resamples each curve to 0.1° or
 * 0.1%, which adds up along a limb.
 */
const MOTION_TOLERANCE = 5e-3;
/** Where each span between keys is compared. At a key itself, rounding decides on which side of a step it falls. */
const PROBES = [0.05, 0.5, 0.95];
/** In seconds. A span shorter than this is a jump. */
const SHORTEST_SPAN = 1.5e-3;

/** A clause on the first difference, or null. The file's own nodes have the same numbers in both. */
export function differenceBetween(shown: Rig, written: Rig): string | null {
  const views = [shown, written].map((rig) => createView(rig, 'file'));
  const bounds = posedBounds(views[0]);
  for (let node = 0; shown.parts.length === 0 && node < shown.nodes.count; node++) {
    enclose(bounds, originAt(views[0].pose.worlds, node));
  }
  const size = diagonalOf(bounds) || 1;
  if (shown.clips.length !== written.clips.length) return 'it has other clips';
  let difference = skinDifference(views, size);
  for (const view of views) scatter(view, size);
  difference ??= skinDifference(views, size);
  for (const [at, clip] of shown.clips.entries())
    difference ??= clipDifference(shown, clip, written, written.clips[at], size);
  return difference;
}

/** Moves every node and morph its own way, so that any weight or offset shows, whether or not a clip would show it. */
function scatter(view: View, size: number): void {
  const { pose, rig } = view;
  const parentScales = Array.from(rig.nodes.parents, (parent) => (parent < 0 ? 1 : scaleAt(pose.worlds, parent)));
  for (let node = 0; node < rig.nodes.count - rig.source.insertedNodes.length; node++) {
    for (let axis = 0; axis < 3; axis++) {
      const metres = 0.05 * size * Math.sin((node * 3 + axis + 1) ** 2);
      pose.locals[node * TRANSFORM_SIZE + TRANSLATION + axis] += metres / (parentScales[node] || 1);
    }
  }
  for (const morph of pose.morphs.keys()) pose.morphs[morph] = 0.75 + Math.sin(morph) / 4;
  updateView(view);
}

function skinDifference([shown, written]: readonly View[], size: number): string | null {
  const places = new Map(written.rig.parts.map(({ node, primitive }, part) => [`${node} ${primitive}`, part]));
  for (const [part, { node, mesh, primitive, geometry }] of shown.rig.parts.entries()) {
    const other = places.get(`${node} ${primitive}`) ?? -1;
    const differs = `the mesh ${nodeName(shown.rig, node)} differs`;
    const again = written.rig.parts[other];
    if (again?.geometry.indices.length !== geometry.indices.length) return differs;
    const [ours, theirs] = [skinPositions(shown, part), skinPositions(written, other)];
    // New normals may weld the corners into other vertices.
    for (const [corner, vertex] of geometry.indices.entries()) {
      const twin = again.geometry.indices[corner];
      const { normals } = geometry;
      if (distanceAt(ours, vertex, theirs, twin) > SKIN_TOLERANCE * size) {
        return `${differs} at control point ${controlPointsOf(shown.rig, { mesh, primitive, vertices: [vertex] })}`;
      }
      if (normals && distanceAt(normals, vertex, again.geometry.normals ?? [0, 0, 0], twin) > MOTION_TOLERANCE) {
        return `${differs} in its normals`;
      }
    }
  }
  return null;
}

function clipDifference(shown: Rig, clip: Clip, written: Rig, again: Clip, size: number): string | null {
  const { tracks, name, start, end, frameRate } = clip;
  if (tracks.length === again.tracks.length && tracks.every((track, at) => isSameTrack(track, again.tracks[at])))
    return null;
  if (Math.max(Math.abs(start - again.start), Math.abs(end - again.end)) * frameRate > 0.5) {
    return `${name} starts or ends at another time`;
  }
  const keys = [...new Set([clip, again].flatMap(timeAxesOf).flatMap((times) => [...times]))].sort((a, b) => a - b);
  const between = keys.flatMap((time, at) => {
    const span = keys[at + 1] - time;
    return span > SHORTEST_SPAN ? PROBES.map((fraction) => time + span * fraction) : [];
  });
  const [ours, theirs] = [createPose(shown), createPose(written)];
  const inserted = new Set(shown.source.insertedNodes);
  const nodes = shown.nodes.order.filter((node) => !inserted.has(node));
  for (const time of [start - 1, ...between, end + 1]) {
    samplePose(shown, clip, time, ours);
    samplePose(written, again, time, theirs);
    updateWorlds(shown, ours);
    updateWorlds(written, theirs);
    const moved = nodes.find((node) => {
      const { morphStarts } = shown.nodes;
      for (let morph = morphStarts[node]; morph < morphStarts[node + 1]; morph++) {
        if (Math.abs(ours.morphs[morph] - theirs.morphs[morph]) > MOTION_TOLERANCE) return true;
      }
      return !isSameMatrix(ours.worlds, theirs.worlds, node, size);
    });
    if (moved === undefined) continue;
    const frame = Math.round(Math.min(Math.max(time, start), end) * frameRate);
    return `${nodeName(shown, moved)} moves otherwise at frame ${frame} of ${name}`;
  }
  return null;
}

/** A joint that is scaled to nothing is still this long, since reading keeps such a scale off zero. */
const LEAST_AXIS = 1e-3;

function isSameMatrix(a: Float64Array, b: Float64Array, node: number, size: number): boolean {
  for (let column = 0; column < 4; column++) {
    const at = node * 16 + column * 4;
    const length = column === 3 ? size : Math.max(LEAST_AXIS, Math.hypot(a[at], a[at + 1], a[at + 2]));
    if (!(Math.hypot(a[at] - b[at], a[at + 1] - b[at + 1], a[at + 2] - b[at + 2]) <= MOTION_TOLERANCE * length))
      return false;
  }
  return true;
}
