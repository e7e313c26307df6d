import type { Command } from 'commander';
import { InputError } from '../../../shared/errors.js';
import { extensionOf } from '../../../shared/formats/file-types.js';
import { printable } from '../../../shared/text.js';
import { loadRig } from '../../files/load-rig.js';
import { writeAtomically } from '../../files/write-file.js';
import { animOption, printNotices } from '../options.js';
import { guardInputs } from '../out-file.js';

export function register(program: Command): void {
  program
    .command('convert')
    .description('write a model, with any attached clips, as one GLB')
    .argument('<file>', 'the model')
    .addOption(animOption())
    .requiredOption('--out <file.glb>', 'where to write')
    .action(async (file: string, { anim, out }: { anim?: string[]; out: string }) => {
      // This also keeps a slip of the keyboard from replacing an FBX, a texture or a clip. A VRM is a GLB.
      if (!['glb', 'vrm'].includes(extensionOf(out))) {
        throw new InputError(`convert writes GLB, so --out must end in .glb, which ${out} does not.`);
      }
      // The model may be converted in place, but a clip file would be lost.
      await guardInputs(out, anim ?? []);
      const { exportGlb } = await import('../../../shared/formats/export.js');
      const { asset, rig } = await loadRig(file, anim);
      printNotices(rig);
      const { bytes, notes } = exportGlb(asset, rig);
      await writeAtomically(out, bytes);
      console.log([`Wrote ${out}.`, ...notes.map((note) => `  ${note}`)].map(printable).join('\n'));
    });
}
