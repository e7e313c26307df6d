// One frame's work on one thread, beside three.js and Babylon.
import { readFileSync } from 'node:fs';
import { bestOf, bytesAllocated, figure, type Goal, milliseconds, report, type Subject } from './measure.js';
import { babylonPlayer, rigscopePlayer, threePlayer } from './players.js';

export async function benchFrames({ glb, isGenerated }: Subject) {
  const goal = (aim: Goal) => (isGenerated ? aim : null);
  const bytes = readFileSync(glb);
  const players = [await rigscopePlayer(bytes), await threePlayer(bytes), await babylonPlayer(bytes)];
  const compare = (what: string, [ours, three, babylon]: number[], overThree, overBabylon) => {
    report(`${what}, times three.js`, three / ours, goal(overThree), `${figure(ours)} and ${figure(three)} ms`);
    report(`${what}, times Babylon`, babylon / ours, goal(overBabylon), `${figure(ours)} and ${figure(babylon)} ms`);
  };

  if (isGenerated) {
    // This shows that all do the same work. In other files, the peers may split and place meshes differently.
    for (let frame = 0; frame < 7; frame++) for (const player of players) player.pose();
    const [ours, ...peers] = players.map((player) => player.skin()[0]);
    const gapTo = (theirs) => ours.reduce((most, value, i) => Math.max(most, Math.abs(value - theirs[i])), 0);
    report('farthest from either peer, mm', Math.max(...peers.map(gapTo)) * 1000, { most: 0.1 }, 'on the same frame');
  }

  const posing = bestOf(40, ...players.map((player) => milliseconds(player.pose, 100)));
  compare('sample, hierarchy and palette', posing, { least: 3 }, { least: 10 });
  const FRAMES = 2000;
  const play = () => {
    for (let frame = 0; frame < FRAMES; frame++) players[0].pose();
  };
  const [allocated] = bestOf(10, bytesAllocated(play, FRAMES));
  report('bytes allocated a frame', allocated, goal({ most: 1 }), 'the measurement itself takes a little');

  const dual = await rigscopePlayer(bytes, 'dual-quaternion');
  dual.pose();
  const skinning = bestOf(30, ...[...players, dual].map((player) => milliseconds(player.skin, 3)));
  compare('CPU skinning', skinning, { least: 18 }, null);
  report('dual quaternions, times three.js’s linear', skinning[1] / skinning[3], null, `${figure(skinning[3])} ms`);
}
