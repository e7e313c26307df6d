// Opens an FBX and its repaired copy in Blender, assimp and three.js. Needs `blender` and `assimp` on the path.
// Each must pose the copy as Rigscope does, no worse than it poses the source, and find all else in it the same.
//
//   npx tsx tests/corpus/fbx-importers.ts SOURCE WRITTEN [SOURCE WRITTEN]...
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { AnimationMixer, LoopOnce, Texture, TextureLoader, Vector3 } from 'three';
import { FBXLoader } from 'three/examples/jsm/loaders/FBXLoader.js';
import { sampleEvenly } from '../../shared/groups.js';
import { importFbx } from '../../shared/io/fbx/read.js';
import { diagonalOf, emptyBounds, enclose } from '../../shared/math/bounds.js';
import { compileRig } from '../../shared/rig/compile.js';
import { skinPositions } from '../../shared/skin/skin.js';
import { createView, poseView } from '../../shared/skin/view.js';
import { memoryFile, rigOfFile } from '../fixtures/load.js';

/** Of the model's diagonal. */
const TOLERANCE = 1e-3;
const scratch = mkdtempSync(join(tmpdir(), 'fbx-importers-'));
const digest = (numbers = []) => createHash('sha1').update(numbers.join()).digest('hex');

/** At times in the first clip, which is the one that Blender plays. */
function posesOf(rig, times, factor = 1) {
  const view = createView(rig, 'linear');
  return times.map((time) => {
    poseView(view, rig.clips[0] ?? null, time);
    return rig.parts.flatMap((_, part) => Array.from(skinPositions(view, part), (x) => x * factor));
  });
}

function inBlender(models) {
  const file = join(scratch, 'blender.json');
  writeFileSync(file, JSON.stringify(models.map(({ path, times }) => ({ path, times }))));
  const script = new URL('fbx-importers.py', import.meta.url).pathname;
  execFileSync('blender', ['-b', '--python-exit-code', '1', '--python', script, '--', file], { stdio: 'pipe' });
  return JSON.parse(readFileSync(file, 'utf8'));
}

async function inAssimp({ path, start, times, metresPerUnit }) {
  const file = join(scratch, 'assimp.glb');
  execFileSync('assimp', ['export', path, file, '-fglb2'], { stdio: 'pipe' });
  const rig = await rigOfFile(memoryFile('assimp.glb', readFileSync(file)));
  const fromZero = times.map((time) => time - start);
  const corners = ({ geometry: { indices, positions, uvSets } }) =>
    [positions, ...uvSets].map((data, at) => digest(Array.from(indices, (vertex) => data[vertex * (at ? 2 : 3)])));
  return { poses: posesOf(rig, fromZero, metresPerUnit), facts: [rig.nodes.names, rig.parts.map(corners)] };
}

function inThree({ path, clipName, times, metresPerUnit }) {
  const scene = new FBXLoader().parse(new Uint8Array(readFileSync(path)).buffer, '');
  const [meshes, facts] = [[], []];
  scene.traverse((object) => {
    const { position, normal, uv } = object.geometry?.attributes ?? {};
    const materials = [object.material ?? []].flat().map(({ name }) => name);
    facts.push([object.name, materials, ...[position, normal, uv].map((each) => digest(each?.array))].join());
    if (object.isMesh) meshes.push(object);
  });
  const mixer = new AnimationMixer(scene);
  const clip = scene.animations.find(({ name }) => name === clipName);
  const poses = times.map((time) => {
    if (clip) Object.assign(mixer.clipAction(clip).reset().setLoop(LoopOnce), { clampWhenFinished: true }).play();
    mixer.setTime(time);
    scene.updateMatrixWorld(true);
    return meshes.flatMap((mesh) =>
      Array.from({ length: mesh.geometry.attributes.position.count }, (_, vertex) =>
        mesh.localToWorld(mesh.getVertexPosition(vertex, new Vector3())).multiplyScalar(metresPerUnit).toArray(),
      ).flat(),
    );
  });
  // It repeats a joint once for each mesh that is bound to it.
  return { poses, facts: [...new Set(facts)].sort() };
}

/** Programs number vertices differently, so this is the farthest that one of `ours` is from the nearest of `theirs`. */
function gapBetween(ours, theirs) {
  let gap = 0;
  for (const [pose, points] of ours.entries()) {
    const others = Float32Array.from(theirs[pose]);
    for (const vertex of sampleEvenly([...Array(points.length / 3).keys()], 2000)) {
      const [x, y, z] = points.slice(vertex * 3, vertex * 3 + 3);
      let least = Number.POSITIVE_INFINITY;
      for (let at = 0; at < others.length && least > gap; at += 3) {
        least = Math.min(least, (others[at] - x) ** 2 + (others[at + 1] - y) ** 2 + (others[at + 2] - z) ** 2);
      }
      gap = Math.max(gap, least);
    }
  }
  return Math.sqrt(gap) / diagonalOf(enclose(emptyBounds(), ours[0]));
}

// three.js expects a browser, in which to load textures.
Object.assign(globalThis, { window: { URL, innerWidth: 1, innerHeight: 1 } });
TextureLoader.prototype.load = () => new Texture();
console.warn = () => {};

const models = [];
for (const path of process.argv.slice(2)) {
  const { asset, metresPerUnit } = await importFbx(memoryFile(basename(path), readFileSync(path)));
  const rig = await compileRig(asset);
  const { name: clipName, start = 0, end = 0, frameRate = 30 } = rig.clips[0] ?? {};
  const times = [
    ...new Set([0.1, 0.3, 0.5, 0.7, 1].map((s) => Math.round((start + (end - start) * s) * frameRate) / frameRate)),
  ];
  const isAscii = !readFileSync(path).includes('Kaydara');
  models.push({ path: resolve(path), clipName, start, times, metresPerUnit, isAscii, poses: posesOf(rig, times) });
}
// Blender reads no ASCII FBX.
const binaries = models.filter(({ isAscii }) => !isAscii);
const blended = inBlender(binaries);
const importers = { Blender: (model) => blended[binaries.indexOf(model)], assimp: inAssimp, 'three.js': inThree };
const percent = (gap) => `${(gap * 100).toFixed(3)}%`;
for (let at = 0; at < models.length; at += 2) {
  const [source, written] = models.slice(at, at + 2);
  console.log(`${basename(written.path)}: the repair moves it by ${percent(gapBetween(written.poses, source.poses))}`);
  for (const [name, open] of Object.entries(importers)) {
    const [before, after] = [await open(source), await open(written)];
    if (!before) continue;
    const [was, is] = [gapBetween(source.poses, before.poses), gapBetween(written.poses, after.poses)];
    const isSame = isDeepStrictEqual(before.facts, after.facts);
    console.log(
      `  ${name}: off by ${percent(is)}, the source by ${percent(was)}; all else ${isSame ? 'is the same' : 'DIFFERS'}`,
    );
    if (!isSame || !(is - was <= TOLERANCE)) process.exitCode = 1;
  }
}
