import type { Command } from 'commander';
import { allowingOutsideImages, outsideImageNotes } from '../../../shared/asset/outside-images.js';
import { InputError } from '../../../shared/errors.js';
import { groupBy } from '../../../shared/groups.js';
import { exportModel } from '../../../shared/io/save.js';
import type { Rig } from '../../../shared/rig/rig.js';
import { extensionOf, printable } from '../../../shared/text.js';
import { loadRig } from '../../files/load-rig.js';
import { writeAtomically } from '../../files/write-file.js';
import {
  addedFilesOf,
  animOption,
  configOption,
  loadOptionsOf,
  type ModelArguments,
  outsideImagesOption,
  printNotices,
  withOption,
} from '../options.js';
import { guardModelFile } from '../out-file.js';

export function register(program: Command): void {
  program
    .command('convert')
    .description('write a model, with any attached clips and pieces, as one GLB')
    .argument('<file>', 'the model')
    .addOption(animOption())
    .addOption(withOption())
    .addOption(configOption())
    .requiredOption('--out <file.glb>', 'where to write')
    .addOption(outsideImagesOption())
    .action(async (file: string, options: ModelArguments & { out: string }) => {
      const { anim, out, outsideImages } = options;
      // This also keeps a typo from replacing an FBX, a texture or a clip. A VRM is a GLB.
      if (!['glb', 'vrm'].includes(extensionOf(out))) {
        throw new InputError(`convert writes GLB, so --out must end in .glb, which ${out} does not.`);
      }
      // The model may be converted in place, but a clip file or a piece would be lost.
      await guardModelFile(out, file, addedFilesOf(options));
      const { asset, rig } = await loadRig(file, anim, loadOptionsOf(options));
      // The GLB would be empty, and `--out` may well be the character that the clip was meant for.
      if (asset.source.format === 'unity') {
        throw new InputError(
          `convert writes models, and ${rig.name} holds only curves. Name its character, and add --anim.`,
        );
      }
      printNotices(rig);
      const written = outsideImages ? allowingOutsideImages(asset) : asset;
      const { bytes, notes } = await exportModel(written, rig, out);
      await writeAtomically(out, bytes);
      console.log(
        [
          `Wrote ${out}.`,
          ...[...notes, ...outsideImageNotes(written), ...duplicateNameNotes(rig)].map((note) => `  ${note}`),
        ]
          .map(printable)
          .join('\n'),
      );
    });
}

/** Converting in place a second time adds the same clips again, and an engine then plays the earlier ones. */
function duplicateNameNotes({ clips }: Rig): string[] {
  const playing = clips.filter(({ tracks }) => tracks.length > 0);
  return [...groupBy(playing, ({ name }) => name)]
    .filter(([, own]) => own.length > 1 && own.some(({ origin }) => origin === 'attached'))
    .map(([name, own]) => `It now has ${own.length} clips named ${name}: an attached clip replaces none.`);
}
