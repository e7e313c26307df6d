import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** A command, and what it reads from standard input. */
function openerOf(url: string): [command: string[], input?: string] {
  const chosen = process.env.RIGSCOPE_BROWSER;
  if (chosen) return [[chosen, url]];
  // Not `open`, whose arguments other accounts can list.
  if (process.platform === 'darwin') return [['osascript'], `open location ${JSON.stringify(url)}`];
  return [process.platform === 'win32' ? ['rundll32', 'url.dll,FileProtocolHandler', url] : ['xdg-open', url]];
}

/** Hands a link to RIGSCOPE_BROWSER or the user's default browser. False if that plainly failed. */
export async function openLink(url: string): Promise<boolean> {
  const [[command, ...args], input] = openerOf(url);
  // Detached, so that Ctrl+C here does not close the user's browser.
  const child = spawn(command, args, { stdio: [input ? 'pipe' : 'ignore', 'ignore', 'ignore'], detached: true });
  child.stdin?.end(input);
  child.unref();
  return once(child, 'exit').then(
    ([status]) => status === 0,
    () => false,
  );
}
