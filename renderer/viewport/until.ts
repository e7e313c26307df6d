const PATIENCE_MS = 120_000;

/** Polls, since Babylon starts compiling a shader only when it is asked whether that shader is ready. */
export async function until(ready: () => boolean): Promise<void> {
  for (const deadline = performance.now() + PATIENCE_MS; !ready(); ) {
    if (performance.now() > deadline) throw new Error('The shaders and textures never became ready.');
    await new Promise((resume) => setTimeout(resume, 5));
  }
}
