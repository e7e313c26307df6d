import * as electron from 'electron';
import { startDesktop } from './desktop.js';

// Not awaited: Electron becomes ready only after this module has finished.
startDesktop(electron, process).catch((error: unknown) => {
  electron.dialog.showErrorBox('Rigscope could not start', String(error));
  electron.app.exit(1);
});
