// Paints what has come through its cover in the pose on show.
import type { Cover } from '../../../shared/analysis/cover/cover.js';
import { findPokes, verticesOf } from '../../../shared/analysis/cover/poke-finder.js';
import { rgbOf } from '../../../shared/curve/ramps.js';
import { startsOf } from '../../../shared/groups.js';
import { fastPositions } from '../../../shared/skin/fast.js';
import type { View } from '../../../shared/skin/view.js';
import { COLOURS } from '../overlays/canvas.js';
import type { Paint } from '../render-request.js';

const [PLAIN, THROUGH] = ['#a9acb3', COLOURS.alarm].map(rgbOf);

export function pokePaint(view: View, covers: readonly Cover[]): Paint {
  const { parts } = view.rig;
  const starts = startsOf(parts.map(({ geometry }) => geometry.vertexCount));
  // A cover's numbers go on into the parts that are not drawn, which stay nowhere.
  const positions = new Float32Array(covers.at(0)?.positions.length ?? 0).fill(Number.NaN);
  // Not only the movable ones: the view beside a repair has other weights than those were found with.
  const probes = covers.map(({ over, entering }) =>
    [...over.keys()].filter((probe) => over[probe] >= 0 && !entering[probe]),
  );
  const isThrough = new Uint8Array(starts[parts.length]);
  const update = (): void => {
    for (const [part, { node }] of parts.entries()) {
      const own = positions.subarray(starts[part] * 3, starts[part + 1] * 3);
      if (view.pose.hidden[node]) own.fill(Number.NaN);
      else fastPositions(view, part, own);
    }
    isThrough.fill(0);
    for (const [at, cover] of covers.entries())
      for (const vertex of verticesOf(cover, findPokes(cover, positions, probes[at]))) isThrough[vertex] = 1;
  };
  return (part, out) => {
    // A repaint goes through all the parts, in order.
    if (part === 0 && covers.length > 0) update();
    for (let vertex = 0; vertex * 4 < out.length; vertex++)
      out.set(isThrough[starts[part] + vertex] ? THROUGH : PLAIN, vertex * 4);
  };
}
