import { defineConfig } from '@playwright/test';
import { findBrowser } from './main/browser/find-browser.js';
import { OFFLINE_SWITCHES, SOFTWARE_SWITCHES } from './main/headless/launch.js';

export default defineConfig({
  forbidOnly: Boolean(process.env.CI),
  // Software rendering uses every core by itself, and is slow on a busy machine.
  workers: 2,
  timeout: 300_000,
  expect: { timeout: 60_000 },
  reporter: 'list',
  use: {
    viewport: { width: 1280, height: 720 },
    launchOptions: { executablePath: findBrowser(), args: [...OFFLINE_SWITCHES, ...SOFTWARE_SWITCHES] },
  },
  projects: [
    { name: 'visual', testDir: 'tests/visual' },
    { name: 'app', testDir: 'tests/app' },
  ],
});
