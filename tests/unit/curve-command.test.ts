import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { afterAll, describe, expect, it } from 'vitest';
import { presetsText } from '../fixtures/anim.js';
import { rigscope, scratchFolder } from '../fixtures/cli.js';
import { buildTube } from '../fixtures/tube.js';

const cwd = scratchFolder(afterAll);
const presets = [
  {
    name: 'Ease',
    keys: [
      [1, -2],
      [3, 6],
    ],
  },
  {
    name: 'Step',
    keys: [
      [0, 0, 'Infinity'],
      [1, 1],
    ],
  },
];
writeFileSync(join(cwd, '내 곡선.curves'), presetsText(presets));
writeFileSync(join(cwd, 'tube.glb'), buildTube({ morph: true }).toGlb());
const curve = (...args) => rigscope(['curve', ...args], { cwd });

describe.concurrent('rigscope curve', () => {
  it('lists presets', async () => {
    const { stdout, stderr } = await curve('list', '내 곡선.curves');
    expect(stdout).toMatch(/"" +0 +2 +1 to 3 +Ease/);
    expect(stderr).toBe('');
  });

  it("evaluates a model's rotation along its arc", async () => {
    const { stdout } = await curve(
      'eval',
      'tube.glb',
      '--path=Joint2',
      '--property=rotation.w',
      '--at=-1,1',
      '--format=json',
    );
    const w = Math.cos(Math.PI / 12) * Math.cos((Math.PI * 100) / 1080);
    expect(JSON.parse(stdout)).toEqual({ times: [-1, 1], values: [1, expect.closeTo(w, 6)] });
  });

  it('names a curve that is missing', async () => {
    const result = await curve('eval', 'tube.glb', '--path=Tube', '--property=weights.Smile', '--at=0');
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('no curve "weights.Smile"') });
  });

  it('bakes a 16-bit PNG that its ranges turn back into the curve', async () => {
    await curve('bake', '내 곡선.curves', '--property=0', '--out=ease.png');
    const { width, depth, data } = PNG.sync.read(readFileSync(join(cwd, 'ease.png')), { skipRescale: true });
    const { range, worstError } = JSON.parse(readFileSync(join(cwd, 'ease.png.json'), 'utf8'));
    expect([depth, range]).toEqual([16, [1, 0.5, -2, 8]]);
    expect(worstError).toBeLessThan(0.008);
    const s = 5 / (width - 1);
    expect(range[2] + (range[3] * data[5 * 4]) / 65535).toBeCloseTo(-2 + 8 * s * s * (3 - 2 * s), 3);
  });

  it('says that a step makes an error unreachable', async () => {
    const result = await curve('bake', '내 곡선.curves', '--property=1', '--error=0.01', '--out=step.bin');
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('has a step') });
  });
});
