// A place in a rig, in terms that hold in the artist's own scene, where our numbers mean nothing.

import type { Finding } from '../../checks/finding.js';
import { groupBy } from '../../groups.js';
import { centreOf, diagonalOf, emptyBounds, enclose } from '../../math/bounds.js';
import { isFiniteAt, pointAt } from '../../math/space.js';
import type { Clip } from '../../rig/clip.js';
import { controlPointsOf } from '../../rig/control-points.js';
import { visibleParents } from '../../rig/hierarchy.js';
import { withAllParts } from '../../rig/levels.js';
import type { Rig } from '../../rig/rig.js';

export interface Vertices {
  readonly mesh: number;
  readonly primitive: number;
  readonly vertices: readonly number[];
}

export interface Place {
  readonly vertices: readonly Vertices[];
  readonly joint: number | null;
  readonly clip: Clip | null;
  /** Seconds on the clip's axis. */
  readonly time: number;
}

/** An FBX keeps the scene's vertex numbers. Other formats split and reorder vertices, which are then found by place. */
type MeshSelection = { readonly name: string } & (
  | { readonly numbers: number[] }
  | { readonly points: number[][]; readonly centre: number[]; readonly size: number }
);

export interface Selection {
  readonly meshes: readonly MeshSelection[];
  readonly joint: string | null;
  /** `start` and `time` are seconds on its axis. Null where the pose is none that the artist's scene has. */
  readonly clip: { readonly name: string; readonly start: number; readonly time: number } | null;
}

export function placeOfFinding(rig: Rig, finding: Finding): Place {
  const { nodes, clip, time = 0, members = [finding] } = finding;
  return {
    vertices: members.flatMap(({ mesh, primitive, vertices }) =>
      mesh === undefined || primitive === undefined || !vertices ? [] : { mesh, primitive, vertices },
    ),
    joint: nodes.find((node) => rig.nodes.meshes[node] < 0) ?? null,
    clip: rig.clips[clip ?? -1] ?? null,
    time,
  };
}

/** As many digits as a float32 has. */
const rounded = (value: number): number => Number(value.toPrecision(7));

export function selectionOf(rig: Rig, { vertices, joint, clip, time }: Place): Selection {
  const { names } = rig.nodes;
  const parents = visibleParents(rig);
  const meshes = [...groupBy(vertices, ({ mesh }) => mesh)].map(([mesh, lists]): MeshSelection => {
    const node = withAllParts(rig).parts.find((part) => part.mesh === mesh)?.node ?? -1;
    const name = names[rig.source.insertedNodes.includes(node) ? parents[node] : node] || rig.meshes[mesh].name;
    const numbers = lists.flatMap((list) => controlPointsOf(rig, list) ?? []);
    if (numbers.length > 0) return { name, numbers: [...new Set(numbers)] };
    const { primitives } = rig.meshes[mesh];
    const bounds = primitives.reduce((box, { positions }) => enclose(box, positions), emptyBounds());
    const points = lists.flatMap(({ primitive, vertices: own }) => {
      const { positions } = primitives[primitive];
      return own
        .filter((vertex) => isFiniteAt(positions, vertex))
        .map((vertex) => pointAt(positions, vertex).map(rounded));
    });
    const distinct = [...new Map(points.map((point) => [point.join(), point])).values()];
    return { name, points: distinct, centre: centreOf(bounds).map(rounded), size: rounded(diagonalOf(bounds)) || 1 };
  });
  return {
    meshes,
    joint: names[joint ?? -1] || null,
    clip: clip?.origin === 'file' ? { name: clip.name, start: rounded(clip.start), time: rounded(time) } : null,
  };
}
