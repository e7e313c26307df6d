// Correcting a humanoid map in the window: the config gets the correction, and the open model follows it.
import type { BoneCorrections } from '../../shared/asset/asset.js';
import { withOverrides } from '../../shared/config/config.js';
import { addCorrections, removeCorrections } from '../../shared/config/edit-corrections.js';
import type { HumanBones } from '../../shared/humanoid/human-bones.js';
import { configPathFor } from '../files/find-config.js';
import { globOf, matchesGlobs } from '../files/globs.js';
import type { Document } from './document.js';
import { editConfig, parseText } from './edit-config.js';
import type { Corrected } from './protocol.js';
import { configOf } from './routes/common.js';

/** `wanted` is the whole map, or null for none. The file's own override gets what the rest of the config does not give. */
export async function correctHumanoid(document: Document, wanted: HumanBones | null): Promise<Corrected> {
  let before: readonly BoneCorrections[] | undefined;
  try {
    const written = await editConfig(document, async (old, file) => {
      const correctionsIn = (text: string): readonly BoneCorrections[] =>
        withOverrides(parseText(text), (globs) => matchesGlobs(file, globs)).humanoid;
      const rest = removeCorrections(old, globOf(file));
      const own = await document.run('nameCorrections', { below: correctionsIn(rest), wanted });
      const text = own === undefined ? rest : addCorrections(rest, globOf(file), own);
      // First, so that what the model refuses is never written.
      await document.correct(correctionsIn(text));
      before = correctionsIn(old);
      return text;
    });
    return {
      ...written,
      document: document.info,
      configPath: configPathFor(await configOf(document), document.source.path),
    };
  } catch (error) {
    // The config could not be written. Old corrections that did not fit were not in force either.
    if (before) await document.correct(before).catch(() => document.correct([]));
    throw error;
  }
}
