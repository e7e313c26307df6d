import { A_POSE, person, stride } from '../fixtures/person.js';
import { expect, test } from './fixture.js';

test('a clip of another skeleton is retargeted, and its source can stand beside it', async ({
  window,
  open,
  write,
  page,
}) => {
  await open('hero.glb', person({ thigh: 0.3, axes: 1, rest: A_POSE }).builder.toGlb());
  const toggle = window.button('Show source');
  await expect(toggle).toHaveCount(0);
  await window.drop(await write('walk.glb', person({ bind: null, motion: stride, scale: 10 }).builder.toGlb()));
  await expect(page.getByText('walk.glb is retargeted')).toBeVisible();

  const source = page.waitForResponse(/clip-source/);
  await toggle.click();
  expect((await source).ok()).toBe(true);
  // It has no mesh, so it is drawn as a skeleton, in the right half and at the character's size.
  const drawnAtRight = () =>
    page
      .locator('canvas')
      .nth(1)
      .evaluate((canvas: HTMLCanvasElement) => {
        const { width, height } = canvas;
        const { data } = canvas.getContext('2d').getImageData(width * 0.65, height * 0.3, width * 0.2, height * 0.4);
        return data.filter((value, at) => at % 4 === 3 && value > 0).length;
      });
  await expect.poll(drawnAtRight).toBeGreaterThan(200);
  await expect(window.button('Heat map')).toHaveCount(0);
  await toggle.click();
  await expect.poll(drawnAtRight).toBe(0);
});
