// Runs sandboxed, so it is built as one CommonJS file that requires only `electron`.
import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { createBridge } from './bridge.js';

contextBridge.exposeInMainWorld('desktop', createBridge({ ipcRenderer, webUtils }));
