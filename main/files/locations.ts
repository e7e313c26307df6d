// Where Rigscope's own files are, and where it keeps the user's settings and its cache.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** This file is two folders deep both as source (main/files) and when built (dist/node). */
export const PACKAGE_FOLDER: string = resolve(import.meta.dirname, '../..');
export const NODE_FOLDER: string = join(PACKAGE_FOLDER, 'dist/node');
/** The desktop app keeps dist/node outside its archive too, so that a worker loads as it does in plain Node. */
export const WORKER_FOLDER: string = join(PACKAGE_FOLDER.replace(/\.asar$/, '.asar.unpacked'), 'dist/node');
export const PAGE_FOLDER: string = join(PACKAGE_FOLDER, 'dist/renderer');
export const SAMPLES_FOLDER: string = join(PACKAGE_FOLDER, 'samples');

export function packageVersion(): string {
  return JSON.parse(readFileSync(join(PACKAGE_FOLDER, 'package.json'), 'utf8')).version;
}

export function configFolder(env: NodeJS.ProcessEnv = process.env, platform: string = process.platform): string {
  if (env.RIGSCOPE_CONFIG_DIR) return resolve(env.RIGSCOPE_CONFIG_DIR);
  if (platform === 'win32') return join(env.APPDATA || join(homedir(), 'AppData/Roaming'), 'Rigscope');
  if (platform === 'darwin') return join(homedir(), 'Library/Application Support/Rigscope');
  return join(env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'Rigscope');
}

/** Whoever moves the settings, as for a portable install, has the cache move with them. */
export function cacheFolder(env: NodeJS.ProcessEnv = process.env, platform: string = process.platform): string {
  if (env.RIGSCOPE_CACHE_DIR) return resolve(env.RIGSCOPE_CACHE_DIR);
  if (env.RIGSCOPE_CONFIG_DIR) return resolve(env.RIGSCOPE_CONFIG_DIR, 'verdicts');
  if (platform === 'win32') return join(env.LOCALAPPDATA || join(homedir(), 'AppData/Local'), 'Rigscope/Cache');
  if (platform === 'darwin') return join(homedir(), 'Library/Caches/Rigscope');
  return join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'Rigscope');
}
