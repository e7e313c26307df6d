import { HTTPException } from 'hono/http-exception';
import type { Drop } from '../files/dropped-file.js';
import type { Events } from './events.js';
import { Project } from './project.js';
import type { ProjectInfo } from './project-protocol.js';

/** The open projects. The page shows one, and closes it when it takes another. */
export class Projects {
  readonly #open = new Map<string, Project>();

  constructor(
    private readonly events: Events,
    private readonly cacheFolder?: string,
  ) {}

  get newest(): ProjectInfo | undefined {
    return [...this.#open.values()].at(-1)?.info;
  }

  open(paths: readonly string[], drop: Drop | undefined): ProjectInfo {
    const project = new Project(paths, drop, this.events, this.cacheFolder);
    this.#open.set(project.info.id, project);
    return project.info;
  }

  get(id: string): Project {
    const project = this.#open.get(id);
    if (!project) throw new HTTPException(404, { message: 'That folder is no longer open.' });
    return project;
  }

  async close(id: string): Promise<void> {
    const project = this.#open.get(id);
    this.#open.delete(id);
    await project?.close();
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((id) => this.close(id)));
  }
}
