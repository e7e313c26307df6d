// The desktop app's lifecycle: one instance, one window, and the ways in which files reach it.
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CLIP_EXTENSIONS, MODEL_EXTENSIONS } from '../../shared/io/formats.js';
import { extensionOf } from '../../shared/text.js';
import { JsonStore } from '../files/json-store.js';
import { cacheFolder, configFolder } from '../files/locations.js';
import type { OpenOptions, OpenResult, SaveRequest } from '../service/protocol.js';
import { saveDocument } from '../service/save-document.js';
import { createService } from '../service/service.js';
import { type MenuActions, menuTemplate } from './menu.js';
import type { IpcChannel } from './preload.js';
import { RecentFiles } from './recent-files.js';
import { APP_ROOT, type ElectronModule, mountService, prepareChromium } from './session.js';
import { createWindow } from './window.js';

export type Launch = Pick<NodeJS.Process, 'argv' | 'env' | 'platform' | 'defaultApp'>;

/** As in electron-builder.yml. Windows groups the window with its shortcut, and keeps recent files, under this id. */
const APP_ID = 'app.rigscope.viewer';
/** macOS sends one event a file, and a newer request would cancel the one before. */
const BATCH_MS = 100;
const FILTERS = [
  { name: 'Models and clips', extensions: [...MODEL_EXTENSIONS, ...CLIP_EXTENSIONS] },
  { name: 'All files', extensions: ['*'] },
];

/** Switches can come before the app's own folder, and Linux desktops pass URLs. */
function pathsOf({ argv, defaultApp }: Launch): string[] {
  const words = argv.filter((word) => !word.startsWith('-')).slice(defaultApp ? 2 : 1);
  return words.map((word) => (word.startsWith('file:///') ? fileURLToPath(word) : resolve(word)));
}

/** Electron throws where that folder is redirected to a drive or share that is not there. */
function documentsFolder(app: Electron.App): string {
  try {
    return app.getPath('documents');
  } catch {
    return homedir();
  }
}

export async function startDesktop(electron: ElectronModule, launch: Launch): Promise<void> {
  const { app, dialog, ipcMain, Menu } = electron;
  const isMac = launch.platform === 'darwin';
  const settingsFolder = configFolder(launch.env, launch.platform);
  // The single-instance lock belongs to this folder.
  mkdirSync(settingsFolder, { recursive: true });
  app.setPath('userData', settingsFolder);
  const waiting = pathsOf(launch);
  // Chromium reorders a second instance's arguments, so its paths travel as data.
  if (!app.requestSingleInstanceLock({ paths: waiting })) return app.quit();
  prepareChromium(electron);
  if (launch.platform === 'win32') app.setAppUserModelId(APP_ID);

  const service = createService({
    host: 'electron',
    settingsFolder,
    cacheFolder: cacheFolder(launch.env, launch.platform),
  });
  let window: Electron.BrowserWindow | null = null;
  const raiseWindow = (): Electron.BrowserWindow => {
    if (!window) {
      window = createWindow(electron, service).once('closed', () => {
        window = null;
        showMenu();
      });
      showMenu();
    }
    if (window.isMinimized()) window.restore();
    window.focus();
    return window;
  };
  const recentStore = new JsonStore(settingsFolder, 'recent');
  const showMenu = (): void =>
    Menu.setApplicationMenu(Menu.buildFromTemplate(menuTemplate(isMac, window !== null, recent.paths, actions)));
  const recent = new RecentFiles(app, recentStore, showMenu);
  const lastFolder = (): string => (recent.paths[0] ? dirname(recent.paths[0]) : documentsFolder(app));
  const remember = (result: OpenResult, onto?: string): OpenResult => {
    const opened = result.documents.filter(({ id }) => id !== onto);
    const folders = result.project ? service.projects.get(result.project.id).paths : [];
    void recent.add(folders.length === 1 ? folders : opened.map(({ id }) => service.documents.get(id).source.path));
    return result;
  };
  const ask = async (what: 'files' | 'folder'): Promise<string[]> => {
    const { canceled, filePaths } = await dialog.showOpenDialog(raiseWindow(), {
      defaultPath: lastFolder(),
      filters: what === 'files' ? FILTERS : [],
      properties: what === 'files' ? ['openFile', 'multiSelections'] : ['openDirectory'],
    });
    return canceled ? [] : filePaths;
  };
  const actions: MenuActions = {
    choose: (what) => void ask(what).then(actions.open),
    open(paths) {
      raiseWindow();
      // Clips go to the current character, which is known here only while it is the one document.
      const open = service.documents.list();
      const onto = open.length === 1 ? open[0].id : undefined;
      if (paths.length > 0) void service.showPaths(paths, { onto }).then((result) => remember(result, onto));
    },
    clearRecent: () => void recent.clear(),
    send(command) {
      raiseWindow();
      service.events.send({ type: 'command', command });
    },
  };

  const ready = app.whenReady().then(async () => {
    electron.nativeTheme.themeSource = 'dark';
    mountService(electron, service, lastFolder);
    await recent.load();
  });
  const openWaiting = (): Promise<void> => ready.then(() => actions.open(waiting.splice(0)));
  const receive = (paths: readonly string[]): void => {
    waiting.push(...paths);
    setTimeout(openWaiting, BATCH_MS);
  };
  app.on('open-file', (event, path) => {
    event.preventDefault();
    receive([path]);
  });
  app.on('second-instance', (_event, _argv, _folder, data) =>
    receive((data as { paths?: string[] } | null)?.paths ?? []),
  );
  app.on('activate', () => receive([]));
  app.on('window-all-closed', () => isMac || app.quit());
  // Files that are being written get to finish.
  app.once('will-quit', (event) => {
    event.preventDefault();
    void Promise.all([service.close(), recentStore.read()]).finally(() => app.exit(0));
  });

  const answer = <Args extends unknown[]>(channel: IpcChannel, handle: (...args: Args) => Promise<unknown>): void =>
    ipcMain.handle(channel, async ({ senderFrame }, ...args) => {
      if (!senderFrame?.url.startsWith(APP_ROOT)) throw new Error('Only Rigscope’s own page may open and save files.');
      return handle(...(args as Args));
    });
  const openFor = async ({ onto, as }: OpenOptions, paths: string[]): Promise<OpenResult> =>
    paths.length === 0
      ? { documents: [], errors: [] }
      : remember(await service.documents.openPaths(paths, { onto, as }), onto);
  answer('open-dropped', openFor);
  answer('open-dialog', async (options: OpenOptions, what?: 'files' | 'folder') =>
    openFor(options, await ask(what ?? 'files')),
  );
  answer('save-dialog', (id: string, request: SaveRequest) =>
    saveDocument(service.documents.get(id), request, async (name) => {
      const { source } = service.documents.get(id);
      const { canceled, filePath } = await dialog.showSaveDialog(raiseWindow(), {
        defaultPath: join(source.drop ? lastFolder() : dirname(source.path), name),
        filters: [{ name: extensionOf(name).toUpperCase(), extensions: [extensionOf(name)] }],
        properties: ['createDirectory', 'showOverwriteConfirmation'],
      });
      return canceled ? null : filePath;
    }),
  );

  await openWaiting();
}
