import type { MenuItemConstructorOptions as Item } from 'electron';
import type { MenuCommand } from '../service/protocol.js';

export interface MenuActions {
  /** Shows the Open dialog. */
  choose(what: 'files' | 'folder'): void;
  open(paths: readonly string[]): void;
  clearRecent(): void;
  /** Passes a command to the page. */
  send(command: MenuCommand): void;
}

/** On macOS the menu outlasts the window. These commands open a new one, and the others have nothing to act on. */
const WITHOUT_WINDOW: readonly MenuCommand[] = ['open-sample', 'shortcuts'];

export function menuTemplate(
  isMac: boolean,
  hasWindow: boolean,
  recent: readonly string[],
  actions: MenuActions,
): Item[] {
  const line: Item = { type: 'separator' };
  const command = (label: string, name: MenuCommand, accelerator?: string): Item => ({
    label,
    accelerator,
    enabled: hasWindow || WITHOUT_WINDOW.includes(name),
    click: () => actions.send(name),
  });
  const onMac = (...items: Item[]): Item[] => (isMac ? items : []);
  const offMac = (...items: Item[]): Item[] => (isMac ? [] : items);
  const recentItems: Item[] = [
    // A single ampersand would mark a shortcut letter.
    ...recent.map((path) => ({ label: path.replaceAll('&', '&&'), click: () => actions.open([path]) })),
    line,
    { label: 'Clear', enabled: recent.length > 0, click: () => actions.clearRecent() },
  ];
  return [
    ...onMac({ role: 'appMenu' }),
    {
      label: '&File',
      submenu: [
        { label: 'Open…', accelerator: 'CmdOrCtrl+O', click: () => actions.choose('files') },
        { label: 'Open Folder…', accelerator: 'CmdOrCtrl+Shift+O', click: () => actions.choose('folder') },
        { label: 'Open Recent', submenu: recentItems },
        command('Open Sample', 'open-sample'),
        command('Add Clips…', 'add-clips'),
        command('Add Outfit…', 'add-outfit'),
        command('Bind Meshes Without Weights', 'bind'),
        command('Compare with an Older Export…', 'compare'),
        line,
        command('Save As…', 'save', 'CmdOrCtrl+S'),
        command('Save as GLB…', 'save-glb'),
        command('Save Clip as .anim…', 'save-anim'),
        command('Save Report…', 'save-report'),
        command('Save Picture…', 'save-picture'),
        line,
        command('Close File', 'close', 'CmdOrCtrl+W'),
        ...offMac({ role: 'quit' }),
      ],
    },
    {
      label: '&Edit',
      submenu: [
        command('Undo', 'undo', 'CmdOrCtrl+Z'),
        command('Redo', 'redo', 'CmdOrCtrl+Shift+Z'),
        line,
        { role: 'cut' },
        { role: 'copy' },
        { role: 'paste' },
        { role: 'selectAll' },
      ],
    },
    {
      label: '&View',
      submenu: [
        command('Frame All', 'frame-all'),
        line,
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        { role: 'resetZoom' },
        line,
        { role: 'togglefullscreen' },
        { role: 'toggleDevTools' },
      ],
    },
    ...onMac({ role: 'windowMenu' }),
    { role: 'help', submenu: [command('Keyboard Shortcuts', 'shortcuts'), ...offMac({ role: 'about' })] },
  ];
}
