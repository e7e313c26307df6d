// Runs sandboxed, so it is built as one CommonJS file that requires only `electron`.
import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { DesktopBridge } from '../service/protocol.js';

/** All that the preload can ask of the main process. Everything else goes through the service. */
export type IpcChannel = 'open-dropped' | 'open-dialog' | 'save-dialog';
const invoke = (channel: IpcChannel, ...args: unknown[]) => ipcRenderer.invoke(channel, ...args);

contextBridge.exposeInMainWorld('desktop', {
  // Paths come only from real dropped files, so the page cannot name one.
  async openDropped(files, options) {
    const paths = files.map((file) => webUtils.getPathForFile(file));
    return paths.length === 0 || paths.includes('') ? null : invoke('open-dropped', options, paths);
  },
  openDialog: (options, what) => invoke('open-dialog', options, what),
  saveDialog: (id, request) => invoke('save-dialog', id, request),
} satisfies DesktopBridge<File>);
