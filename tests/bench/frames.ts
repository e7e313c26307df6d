// One frame's work on one thread, beside three.js and Babylon.
import { readFileSync } from 'node:fs';
import { loadRig } from '../../main/files/load-rig.js';
import { sumBy } from '../../shared/groups.js';
import { findProfile } from '../../shared/index.js';
import type { Rig } from '../../shared/rig/rig.js';
import { createTarget } from '../../shared/skin/targets/create-target.js';
import { bestOf, bytesAllocated, figure, type Goal, milliseconds, report, type Subject } from './measure.js';
import { babylonPlayer, type Player, rigPlayer, rigscopePlayer, threePlayer } from './players.js';

/** A file of clips alone often carries a triangle, so that its skin survives export. That is no character. */
const MIN_VERTICES = 100;
/** The vertices that a round skins at least, so that it lasts long enough to time. */
const VERTICES_A_ROUND = 50_000;
/** three.js reads no more influences than these. */
const THREE_INFLUENCES = 4;

export async function benchFrames({ file, glb, isGenerated, needsDecoder }: Subject) {
  const bytes = readFileSync(glb);
  const ours = await rigscopePlayer(bytes);
  const players = [ours, await threePlayer(bytes)];
  if (needsDecoder) console.log('     Babylon is left out: it would download a decoder');
  else players.push(await babylonPlayer(bytes));

  if (isGenerated) {
    // This shows that all do the same work. In other files, the peers may split and place meshes differently.
    for (let frame = 0; frame < 7; frame++) for (const player of players) player.pose();
    const [own, ...peers] = players.map((player) => player.skin()[0]);
    const gapTo = (theirs) => own.reduce((most, value, i) => Math.max(most, Math.abs(value - theirs[i])), 0);
    report('farthest from either peer, mm', Math.max(...peers.map(gapTo)) * 1000, { most: 0.1 }, 'on the same frame');
  }

  if (ours.rig.clips.length > 0) {
    const posing = bestOf(40, ...players.map((player) => milliseconds(player.pose, 200)));
    compare('sample, hierarchy and palette', posing, { least: 4 }, isGenerated ? { least: 10 } : null);
    reportAllocation(rigPlayer((await loadRig(file)).rig, 'file'));
  } else console.log('     posing is skipped: there is no clip');

  const vertices = sumBy(ours.rig.parts, ({ geometry }) => geometry.vertexCount);
  if (vertices >= MIN_VERTICES) benchSkinning(ours.rig, players.slice(1), Math.ceil(VERTICES_A_ROUND / vertices));
  else console.log(`     skinning is skipped: there are ${vertices} vertices`);
}

function compare(what: string, [ours, three, babylon]: number[], overThree: Goal, overBabylon: Goal) {
  report(`${what}, times three.js`, three / ours, overThree, `${figure(ours)} and ${figure(three)} ms`);
  if (babylon)
    report(`${what}, times Babylon`, babylon / ours, overBabylon, `${figure(ours)} and ${figure(babylon)} ms`);
}

function reportAllocation({ pose }: Player) {
  const FRAMES = 5000;
  const play = () => {
    for (let frame = 0; frame < FRAMES; frame++) pose();
  };
  const [allocated] = bestOf(10, bytesAllocated(play, FRAMES));
  report('bytes allocated a frame', allocated, { most: 1 }, 'of the file itself; the measurement takes a little');
}

function benchSkinning(rig: Rig, peers: Player[], repeats: number) {
  const hasMore = rig.parts.some(({ geometry }) => geometry.influences.perVertex > THREE_INFLUENCES);
  const target = hasMore ? createTarget(findProfile('three')) : undefined;
  const players = [
    rigPlayer(rig, 'dual-quaternion', target),
    rigPlayer(rig),
    rigPlayer(rig, 'linear', target),
    ...peers,
  ];
  for (const player of players) player.pose();
  const [dual, all, ...times] = bestOf(60, ...players.map((player) => milliseconds(player.skin, repeats)));
  const [, three] = times;
  compare(hasMore ? 'CPU skinning of the influences that three.js keeps' : 'CPU skinning', times, { least: 20 }, null);
  report('dual quaternions, times three.js’s linear', three / dual, { least: 10 }, `${figure(dual)} ms`);
  if (hasMore) report('CPU skinning of all influences, times three.js’s four', three / all, null, `${figure(all)} ms`);
}
