import type { RigSummary } from '../../shared/inspect/summary.js';
import { lodName } from '../../shared/rig/levels.js';
import { counted, formatLength, formatSpeed, printable } from '../../shared/text.js';
import { table } from './terminal.js';

export function infoText(summary: RigSummary): string {
  const { file, size, totals, lods, meshes, skins, clips, expressions, constraints, springBones, notices } = summary;
  const section = (title: string, header: string[], rows: (string | number)[][]): string[] =>
    rows.length > 0 ? ['', printable(title), ...table(header, rows)] : [];
  const [width, height, depth] = size.map(formatLength);
  const drawn = ({ vertices, triangles, materials }: RigSummary['lods'][number]): string =>
    `${counted(vertices, 'vertex', 'vertices')}, ${counted(triangles, 'triangle')}, ${counted(materials, 'material')}`;
  const skeleton = `${counted(totals.nodes, 'node')}, ${counted(totals.joints, 'joint')}`;
  const contents = [
    `  ${height} tall, ${width} wide and ${depth} deep at rest`,
    ...(lods.length > 0 ? lods.map((own, lod) => `  ${lodName(lod)}: ${drawn(own)}`) : [`  ${drawn(totals)}`]),
    `  ${skeleton}, up to ${counted(totals.mostInfluences, 'influence')} a vertex`,
  ];
  return [
    printable(file),
    ...(meshes.length > 0 ? contents : totals.nodes > 0 ? [`  ${skeleton}, and no mesh`] : []),
    ...section(
      'Meshes',
      ['node', 'name', 'vertices', 'skin', 'morphs'],
      meshes.map((mesh) => [mesh.node, mesh.name, mesh.vertices, `${mesh.skin ?? 'rigid'}`, mesh.morphs.length]),
    ),
    ...skins.flatMap((skin, index) =>
      section(
        `Skin ${index}: ${skin.name}`,
        ['slot', 'node', 'name'],
        skin.slots.map(({ slot, node, name }) => [slot, node, name]),
      ),
    ),
    ...section(
      'Clips',
      ['index', 'name', 'frames', 'rate', 'seconds', 'tracks'],
      clips.map((clip, index) => [
        index,
        clip.name,
        `${clip.firstFrame}-${clip.lastFrame}`,
        `${Number(clip.frameRate.toFixed(3))} fps (${clip.frameRateBasis})`,
        `${clip.start.toFixed(3)}-${clip.end.toFixed(3)}`,
        clip.tracks,
      ]),
    ),
    ...(expressions.length > 0 ? ['', 'Expressions', `  ${printable(expressions.join(', '))}`] : []),
    ...section(
      'Constraints',
      ['node', 'name', 'kind', 'source', 'weight'],
      constraints.map(({ node, name, kind, source, weight }) => [node, name, kind, source, weight.toFixed(2)]),
    ),
    ...section(
      'Spring bones, not simulated',
      ['node', 'name'],
      springBones.map(({ node, name }) => [node, name]),
    ),
    ...section(
      'Gaits',
      ['index', 'name', 'speed', 'plays'],
      clips.flatMap(({ name, gait }, index) =>
        gait ? [[index, name, formatSpeed(gait.speed), gait.inPlace ? 'in place' : 'with root motion']] : [],
      ),
    ),
    ...(notices.length > 0 ? ['', 'Notices', ...notices.map((notice) => `  ${printable(notice)}`)] : []),
  ].join('\n');
}
