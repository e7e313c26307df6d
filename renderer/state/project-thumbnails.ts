// Draws the thumbnails of the files in view, one at a time, and once for each export.
import { create } from 'zustand';
import type { ProjectFile } from '../../main/service/project-protocol.js';
import { request } from '../service.js';
import { useProject } from './project.js';
import { getState, subscribe } from './store.js';

interface Thumbnail {
  readonly generation: number;
  /** Null where there is nothing to draw. */
  readonly url: string | null;
}

/** By file id. Each is a WebP of a few kilobytes. */
export const useThumbnails = create<Readonly<Record<number, Thumbnail | undefined>>>(() => ({}));

let worker: Worker | undefined;

async function draw(project: string, file: number): Promise<Blob | null> {
  const packet = await (await request(`projects/${project}/files/${file}/scene`)).arrayBuffer();
  const drawer = worker ?? new Worker(new URL('./project-thumbnail-worker.ts', import.meta.url), { type: 'module' });
  worker = drawer;
  return new Promise((resolve, reject) => {
    drawer.onmessage = ({ data }) => resolve(data);
    drawer.onerror = (error) => {
      worker = undefined;
      reject(error);
    };
    drawer.postMessage(packet, [packet]);
  });
}

function nextFile(): ProjectFile | undefined {
  const { files, inView, current } = useProject.getState();
  if (!files || getState().character || getState().loading) return undefined;
  const drawn = useThumbnails.getState();
  return [current, ...inView]
    .flatMap((id) => files.find((file) => file.id === id) ?? [])
    .find(({ id, generation }) => drawn[id]?.generation !== generation);
}

function revoke(thumbnail: Thumbnail | undefined): void {
  if (thumbnail?.url) URL.revokeObjectURL(thumbnail.url);
}

export function keepThumbnailsDrawn(): void {
  let busy = false;
  const drawAll = async (): Promise<void> => {
    if (busy) return;
    busy = true;
    for (let file = nextFile(); file; file = nextFile()) {
      const { project } = useProject.getState();
      // The verdict does not depend on the picture, and a tile can do without one.
      const picture = project && (await draw(project.id, file.id).catch(() => null));
      if (project !== useProject.getState().project) continue;
      revoke(useThumbnails.getState()[file.id]);
      useThumbnails.setState({
        [file.id]: { generation: file.generation, url: picture && URL.createObjectURL(picture) },
      });
    }
    busy = false;
  };
  subscribe(drawAll);
  useProject.subscribe(({ project }, before) => {
    if (project !== before.project) {
      Object.values(useThumbnails.getState()).forEach(revoke);
      useThumbnails.setState({}, true);
    }
    void drawAll();
  });
}
