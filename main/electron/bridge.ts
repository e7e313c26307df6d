import type { IpcRenderer, WebUtils } from 'electron';
import type { DesktopBridge } from '../service/protocol.js';

/** All that the preload can ask of the main process. Everything else goes through the service. */
export const CHANNELS = { openDropped: 'open-dropped', openDialog: 'open-dialog', saveDialog: 'save-dialog' } as const;

/** Paths come only from real dropped files, so the page cannot name one. */
export function createBridge(electron: { ipcRenderer: IpcRenderer; webUtils: WebUtils }): DesktopBridge<File> {
  return {
    async openDropped(files, options) {
      const paths = files.map((file) => electron.webUtils.getPathForFile(file));
      if (paths.length === 0 || paths.includes('')) return null;
      return electron.ipcRenderer.invoke(CHANNELS.openDropped, options, paths);
    },
    openDialog: (options) => electron.ipcRenderer.invoke(CHANNELS.openDialog, options),
    saveDialog: (id, request) => electron.ipcRenderer.invoke(CHANNELS.saveDialog, id, request),
  };
}
