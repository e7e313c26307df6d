// The real window beside a page of stock Babylon, in one Chromium. Both are timed from outside, at their WebGL calls.
import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { build } from 'vite';
import { findBrowser } from '../../main/browser/find-browser.js';
import { OFFLINE_SWITCHES } from '../../main/headless/launch.js';
import { framedOn, HOME_ORBIT } from '../../renderer/viewport/camera.js';
import { openingClipOf } from '../../renderer/viewport/character.js';
import { motionPoints } from '../../shared/inspect/extent.js';
import { CLI } from '../fixtures/cli.js';
import { memoryFile, rigOfFile } from '../fixtures/load.js';
import { Window } from '../fixtures/window.js';
import { figure, report, type Subject } from './measure.js';

const ROUNDS = 3;
/** Enough to span several waves of the clip, since a frame's cost depends on the pose. */
const FRAMES = 40;
/** Long enough for either page to finish starting, as it would have before a user drops anything. */
const SETTLE_MS = 2500;
/** Playback is timed once it is steady: the window checks a model while it starts to play it. */
const WARM_UP_MS = 6000;
/** The machine's GPU if it has one, with no wait for the screen between frames. */
const SWITCHES = ['--enable-gpu', '--enable-unsafe-swiftshader', '--disable-frame-rate-limit', '--disable-gpu-vsync'];

/**
 * Runs in the page. It notes the time of the drop, and the time at which the GPU has finished each frame that draws
 * `corners` indices at once, and the camera. It also hides WebGPU, so that both pages use WebGL2.
 */
const probe = (corners: number) => `{
  delete Navigator.prototype.gpu;
  const marks = (window.marks = { drop: 0, frames: [], camera: [] });
  const gl = WebGL2RenderingContext.prototype;
  const { getUniformLocation, uniformMatrix4fv } = gl;
  gl.getUniformLocation = function (program, name) {
    const location = getUniformLocation.call(this, program, name);
    return location && Object.assign(location, { name });
  };
  gl.uniformMatrix4fv = function (...args) {
    if (args[0].name === 'viewProjection') marks.camera = args[2];
    uniformMatrix4fv.apply(this, args);
  };
  addEventListener('drop', () => (marks.drop = performance.now()), true);
  let pending = false;
  for (const [name, at] of [['drawElements', 1], ['drawArrays', 2]]) {
    const draw = gl[name];
    gl[name] = function (...args) {
      draw.apply(this, args);
      if (args[at] !== ${corners} || pending) return;
      pending = true;
      queueMicrotask(() => {
        this.readPixels(0, 0, 1, 1, this.RGBA, this.UNSIGNED_BYTE, new Uint8Array(4));
        marks.frames.push(performance.now());
        pending = false;
      });
    };
  }
}`;

async function serveBabylonPage() {
  const entry = fileURLToPath(new URL('babylon-page.ts', import.meta.url));
  const { output } = await build({
    configFile: false,
    logLevel: 'error',
    build: { write: false, target: 'es2023', rolldownOptions: { input: entry } },
  });
  const scripts = new Map(output.map(({ fileName, code }) => [`/${fileName}`, code]));
  const html = `<body style="margin:0;height:100vh"><script type="module" src="/${output[0].fileName}"></script>`;
  const server = createServer(({ url }, response) => {
    response.writeHead(200, { 'Content-Type': scripts.has(url) ? 'text/javascript' : 'text/html' });
    response.end(scripts.get(url) ?? html);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** A new service each time, as the command starts it, with settings of its own. */
async function startRigscope(folder: string) {
  const env = { ...process.env, RIGSCOPE_CONFIG_DIR: folder };
  const service = spawn(process.execPath, [CLI, 'view', '--no-open'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  return { service, url: String((await once(service.stdout, 'data'))[0]).trim() };
}

/** A nearer camera has more pixels to shade. Only depth, the third row of these matrices, may differ. */
function assertSameCamera(ours: number[], theirs: number[]) {
  const same = ours.length === 16 && ours.every((value, at) => at % 4 === 2 || Math.abs(value - theirs[at]) < 1e-3);
  assert(same, `The two pages have different cameras:\n${ours}\n${theirs}`);
}

export async function benchBrowser({ glb, needsDecoder }: Subject, folder: string) {
  if (needsDecoder) return console.log('     the browser is skipped: Babylon would download a decoder');
  const rig = await rigOfFile(memoryFile('model.glb', readFileSync(glb)));
  const clip = openingClipOf(rig.clips);
  if (rig.parts.length === 0 || !clip || clip.end === clip.start) return;
  const corners = Math.max(...rig.parts.map(({ geometry }) => geometry.indices.length));

  // A new browser each time, so that neither page finds its shaders compiled already.
  const play = async (url: string) => {
    const browser = await chromium.launch({ executablePath: findBrowser(), args: [...OFFLINE_SWITCHES, ...SWITCHES] });
    try {
      const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
      await page.addInitScript(probe(corners));
      await page.goto(url);
      await page.locator('canvas').first().waitFor({ state: 'attached' });
      await page.waitForTimeout(SETTLE_MS);
      await new Window(page).drop(glb);
      const framesDrawn = async (least: number) => {
        await page.waitForFunction((count) => marks.frames.length >= count, least, { polling: 500, timeout: 300_000 });
        return page.evaluate(() => marks.frames.length);
      };
      await framesDrawn(1);
      await page.waitForTimeout(WARM_UP_MS);
      const steady = await framesDrawn(1);
      await framesDrawn(steady + FRAMES);
      const { drop, frames, camera } = await page.evaluate(() => ({ ...marks, camera: [...marks.camera] }));
      const gaps = frames.slice(steady).map((time, at) => time - frames[steady + at - 1]);
      const size = await page
        .locator('canvas')
        .first()
        .evaluate(({ width, height }) => ({ width, height }));
      return { size, camera, first: frames[0] - drop, frame: gaps.sort((a, b) => a - b)[gaps.length >> 1] };
    } finally {
      await browser.close();
    }
  };

  const server = await serveBabylonPage();
  const [ours, theirs] = [[], []];
  try {
    for (let round = 0; round < ROUNDS; round++) {
      const { service, url } = await startRigscope(join(folder, 'settings'));
      ours.push(await play(url).finally(() => service.kill()));
      const { width, height } = ours[round].size;
      const orbit = framedOn(HOME_ORBIT, motionPoints(rig, clip), width / height);
      const shot = JSON.stringify({ width, height, orbit, clip: rig.clips.indexOf(clip) });
      theirs.push(await play(`http://127.0.0.1:${server.address().port}/?${new URLSearchParams({ shot })}`));
      assertSameCamera(ours[round].camera, theirs[round].camera);
    }
  } finally {
    server.close();
  }
  for (const [what, key] of [
    ['drop to first posed frame', 'first'],
    ['playback frame', 'frame'],
  ]) {
    const [a, b] = [ours, theirs].map((runs) => Math.min(...runs.map((run) => run[key])));
    report(`${what}, times stock Babylon`, b / a, { least: 1 }, `${figure(a)} and ${figure(b)} ms`);
  }
}
