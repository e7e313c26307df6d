// The page's side of main/service/protocol.ts.
import type { AbortHeader, DesktopBridge, Failure, Model } from '../main/service/protocol.js';
import { InputError } from '../shared/errors.js';
import { unpack } from '../shared/io/packet.js';

/** Rejects with the service's own message when it fails, as an InputError when it refuses. */
export async function request(path: string, init?: RequestInit): Promise<Response> {
  const response = await (desktop && init?.signal
    ? fetchNamed(`api/${path}`, init, init.signal)
    : fetch(`api/${path}`, init));
  if (response.ok) return response;
  const { error } = (await response.json()) as Failure;
  throw response.status === 422 ? new InputError(error) : new Error(error);
}

/** Electron does not pass an abort on to the service, so a second request does. */
async function fetchNamed(url: string, init: RequestInit, signal: AbortSignal): Promise<Response> {
  const id = crypto.randomUUID();
  const naming = (header: AbortHeader): HeadersInit => ({ [header]: id });
  const abort = (): void => void fetch(url, { headers: naming('X-Abort-Request') });
  signal.addEventListener('abort', abort);
  try {
    return await fetch(url, { ...init, headers: naming('X-Request-Id') });
  } finally {
    signal.removeEventListener('abort', abort);
  }
}

export async function requestJson<T>(path: string, init?: RequestInit): Promise<T> {
  return (await request(path, init)).json();
}

export async function requestPacket<T>(path: string, init?: RequestInit): Promise<T> {
  return unpack(new Uint8Array(await (await request(path, init)).arrayBuffer()));
}

export const post = (body: unknown = {}, signal?: AbortSignal): RequestInit => ({
  method: 'POST',
  body: JSON.stringify(body),
  signal,
});

/** `materialsKey` is that of the materials which the page has already. */
export const fetchModel = (id: string, materialsKey?: string): Promise<Model> =>
  requestPacket(`documents/${id}/model${materialsKey === undefined ? '' : `?materials=${materialsKey}`}`);

/** Without the images from outside its folder and project. */
export const fetchModelForFile = (id: string): Promise<Model> => requestPacket(`documents/${id}/model?for=file`);

export const fetchClipSource = (id: string, clipKey: string): Promise<Model> =>
  requestPacket(`documents/${id}/clip-source?clip=${encodeURIComponent(clipKey)}`);

/** Only Electron's preload defines it. */
export const desktop = (window as { desktop?: DesktopBridge<File> }).desktop;
