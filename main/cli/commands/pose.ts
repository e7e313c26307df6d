import type { Command } from 'commander';
import { objLines } from '../../../shared/io/obj.js';
import { writeAtomically } from '../../files/write-file.js';
import { addedFilesOf } from '../options.js';
import { guardTextFile } from '../out-file.js';
import { addPoseOptions, loadPosedView, type PoseOptions } from '../pose-options.js';

export function register(program: Command): void {
  addPoseOptions(program.command('pose').description('write the posed meshes as OBJ, in world space and metres'))
    .argument('<file>', 'the model')
    .requiredOption('--out <file.obj>', 'where to write')
    .action(async (file: string, options: PoseOptions & { out: string }) => {
      await guardTextFile(options.out, [file, ...addedFilesOf(options), options.config]);
      await writeAtomically(options.out, inBlocks(objLines(await loadPosedView(file, options))));
    });
}

/** One write a line would take longer than the skinning. */
function* inBlocks(lines: Iterable<string>): Generator<string> {
  let block = '';
  for (const line of lines) {
    block += `${line}\n`;
    if (block.length > 1 << 16) {
      yield block;
      block = '';
    }
  }
  yield block;
}
