// The whole `rigscope bind` process: against Blender's automatic weights alone.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { vec3 } from 'gl-matrix';
import { createPose } from '../../shared/animation/pose.js';
import { openFile } from '../../shared/io/open.js';
import { originAt, pointAt } from '../../shared/math/space.js';
import { CLI } from '../fixtures/cli.js';
import { memoryFile } from '../fixtures/load.js';
import { bestOf, figure, report, runNode } from './measure.js';
import { buildRig, type RigSize } from './rig.js';

const SIZE: RigSize = { vertices: 50_000, joints: 65, keys: 50 };
const SCRIPT = fileURLToPath(new URL('bone-heat.py', import.meta.url));

/** What bone-heat.py reads. A chain's last bone is as long as the one before. */
function forBlender(rig) {
  const { positions, indices } = rig.parts[0].geometry;
  const { worlds } = createPose(rig);
  const { parents } = rig.nodes;
  const triples = (values) => Array.from({ length: values.length / 3 }, (_, at) => pointAt(values, at));
  const bones = Array.from(rig.skins[0].joints, (joint: number) => {
    const head = originAt(worlds, joint);
    const isLast = parents[joint + 1] !== joint;
    return [head, isLast ? vec3.lerp([], originAt(worlds, joint - 1), head, 2) : originAt(worlds, joint + 1)];
  });
  return JSON.stringify({ points: triples(positions), faces: triples(indices), bones });
}

function boneHeat(file: string) {
  const args = ['--background', '--factory-startup', '--python-exit-code', '1', '--python', SCRIPT, '--', file];
  const { status, stdout, stderr } = spawnSync('blender', args, { encoding: 'utf8' });
  if (status !== 0) throw new Error(`Blender failed.\n${stdout}${stderr}`);
  return Number(/^milliseconds (.*)/m.exec(stdout)[1]);
}

export async function benchBind(folder: string) {
  const [bare, bound, json] = ['bare.glb', 'bound.glb', 'bare.json'].map((name) => join(folder, name));
  const bind = () => runNode(CLI, 'bind', bare, '--out', bound);
  writeFileSync(bare, buildRig({ ...SIZE, bare: true }));
  writeFileSync(json, forBlender((await openFile(memoryFile('bound.glb', buildRig(SIZE)))).rig));
  if (spawnSync('blender', ['--version']).error) {
    console.log('skip bind beside Blender: there is no `blender` on the PATH.');
  } else {
    const [ours, theirs] = bestOf(
      2,
      () => bind().cpu,
      () => boneHeat(json),
    );
    const detail = `${figure(ours)} and ${figure(theirs)} ms of CPU`;
    report('bind of 50,000 vertices, times Blender’s automatic weights', theirs / ours, { least: 1 }, detail);
  }
}
