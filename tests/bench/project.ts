// The project view at 1,000 files, beside itself at 100.
import { join } from 'node:path';
import { startBrowserHost } from '../../main/browser/host.js';
import { launchBrowser } from '../../main/headless/launch.js';
import { unweightedTube } from '../fixtures/flawed-tube.js';
import { writeFiles } from '../fixtures/service.js';
import { buildTube } from '../fixtures/tube.js';
import { figure, report } from './measure.js';

const FRAMES = 120;
/** Runs in the page: scrolls to and fro by a quarter of a row a frame, so that tiles keep arriving. */
const scroll = `new Promise((done) => {
  const grid = document.querySelector('[role=listbox][aria-label=Files]');
  let frame = 0;
  const step = () => {
    grid.scrollTop += frame < ${FRAMES / 2} ? 50 : -50;
    if (++frame < ${FRAMES}) requestAnimationFrame(step);
    else done();
  };
  step();
})`;

async function measure(browser, folder: string, count: number) {
  const models = [buildTube().toGlb(), unweightedTube().toGlb()];
  writeFiles(
    folder,
    Object.fromEntries(Array.from({ length: count }, (_, at) => [`${at % 20}/${at}.glb`, models[at % 2]])),
  );
  const host = await startBrowserHost({ settingsFolder: null, paths: [folder] });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(600_000);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const metric = async (wanted) =>
    (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === wanted).value;
  await page.goto(host.url);
  await page
    .getByRole('option', { name: /Passed/ })
    .first()
    .waitFor();
  const before = await metric('TaskDuration');
  await page.evaluate(scroll);
  const frame = (((await metric('TaskDuration')) - before) * 1000) / FRAMES;
  await page.getByRole('progressbar').waitFor({ state: 'hidden' });
  await devtools.send('HeapProfiler.collectGarbage');
  const heap = (await metric('JSHeapUsedSize')) / 1e6;
  const memory = process.memoryUsage.rss() / 1e6;
  await page.close();
  await host.close();
  return { frame, heap, memory };
}

export async function benchProject(folder: string) {
  const browser = await launchBrowser(true);
  try {
    const few = await measure(browser, join(folder, 'few'), 100);
    const many = await measure(browser, join(folder, 'many'), 1000);
    for (const [key, what, unit] of [
      ['frame', "the page's CPU time for a frame of scrolling", 'ms'],
      ['heap', "the page's heap", 'MB'],
      ['memory', "the service's memory", 'MB'],
    ]) {
      const detail = `${figure(many[key])} ${unit} against ${figure(few[key])}`;
      report(`Project, 1,000 files over 100: ${what}`, many[key] / few[key], { most: 2 }, detail);
    }
  } finally {
    await browser.close();
  }
}
