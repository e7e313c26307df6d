import { spawn } from 'node:child_process';
import { once } from 'node:events';

const OPENERS: Record<string, string[]> = { darwin: ['open'], win32: ['rundll32', 'url.dll,FileProtocolHandler'] };

/** Hands a link to RIGSCOPE_BROWSER or the user's default browser. False if that plainly failed. */
export async function openLink(url: string): Promise<boolean> {
  const chosen = process.env.RIGSCOPE_BROWSER;
  const [command, ...args] = chosen ? [chosen] : (OPENERS[process.platform] ?? ['xdg-open']);
  // Detached, so that Ctrl+C here does not close the user's browser.
  const child = spawn(command, [...args, url], { stdio: 'ignore', detached: true });
  child.unref();
  return once(child, 'exit').then(
    ([status]) => status === 0,
    () => false,
  );
}
