// Makes sure that the tests have a browser: Debian's package when root on Debian, else Playwright's own.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { findBrowser } from '../main/browser/find-browser.js';

try {
  findBrowser();
} catch (error) {
  // Installing would not help, as this setting would still win.
  if (process.env.RIGSCOPE_BROWSER) throw error;
  // Ubuntu has a debian_version file too, but no Chromium package of its own.
  const isDebian = existsSync('/etc/os-release') && /^ID="?debian\b/m.test(readFileSync('/etc/os-release', 'utf8'));
  const command =
    isDebian && process.getuid?.() === 0
      ? 'apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium'
      : 'npx --no playwright install --no-shell chromium';
  console.error(`No browser was found, so running: ${command}`);
  execSync(command, { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
  findBrowser();
}
