// The whole `rigscope check` process on two rigs of studio size: its time on a face, and its memory on 500 clips.
import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CLI } from '../fixtures/cli.js';
import { figure, report, runNode } from './measure.js';

const MAKE_RIG = resolve(import.meta.dirname, '../../../shared/bin/make-rig.mjs');
const FACE = 'v=100000 j=900 inf=12 morphs=700 share=0.02 secs=1';
const CLIPS = 'v=20000 j=100 clips=500 secs=2 trs=1';

const VALIDATE = `import('gltf-validator').then(({ validateBytes }) =>
  validateBytes(new Uint8Array(fs.readFileSync(process.argv[1]))).catch(() => process.exit(2)))`;

export function benchLarge(folder: string) {
  if (!existsSync(MAKE_RIG)) return console.log('     large: skipped, since there is no ../shared/bin/make-rig.mjs');
  const file = join(folder, 'large.glb');

  runNode(MAKE_RIG, file, ...FACE.split(' '));
  // The validator takes most of a minute, so it has one round.
  const peer = runNode('-e', VALIDATE, file);
  const runs = Array.from({ length: 3 }, () => runNode(CLI, 'check', file));
  const [cpu, wall] = ['cpu', 'wall'].map((clock) => Math.min(...runs.map((run) => run[clock])));
  const detail = `${figure(cpu)} and ${figure(peer.cpu)} ms of CPU; ${figure(wall)} and ${figure(peer.wall)} by the clock`;
  report('check of a face rig, times the Khronos validator alone', peer.cpu / cpu, { least: 8 }, detail);

  runNode(MAKE_RIG, file, ...CLIPS.split(' '));
  const size = statSync(file).size / 1e6;
  const clips = runNode(CLI, 'check', file);
  report(
    'peak memory on 500 clips, times the file’s size',
    clips.memory / size,
    { most: 5 },
    `${figure(clips.memory)} and ${figure(size)} MB, in ${figure(clips.cpu)} ms of CPU`,
  );
}
