import type { Command } from 'commander';
import { createAnalysis } from '../../../shared/analysis/analysis.js';
import { allowingOutsideImages } from '../../../shared/asset/outside-images.js';
import { bindMeshes } from '../../../shared/edit/bind/bind.js';
import { applyPatch } from '../../../shared/edit/patch.js';
import { InputError } from '../../../shared/errors.js';
import { isCurveFile } from '../../../shared/io/formats.js';
import { openFile } from '../../../shared/io/open.js';
import { printable } from '../../../shared/text.js';
import { dressFrom } from '../../files/load-rig.js';
import { openModelFile } from '../../files/model-file.js';
import { writeAtomically } from '../../files/write-file.js';
import { encodeOutput, guardOutput } from '../fix-output.js';
import { type ModelArguments, outsideImagesOption, printNotices } from '../options.js';
import { guardModelFile } from '../out-file.js';

export function register(program: Command): void {
  program
    .command('bind')
    .description('give weights to the meshes that have none')
    .argument('<file>', 'the model')
    .option('--to <character>', "put the model's meshes on this file's skeleton, and write the dressed character")
    .requiredOption('--out <file>', 'where to write, as for fix')
    .addOption(outsideImagesOption())
    .action(runBind);
}

interface BindArguments extends Pick<ModelArguments, 'outsideImages'> {
  readonly to?: string;
  readonly out: string;
}

async function runBind(model: string, { to, out, outsideImages }: BindArguments): Promise<void> {
  const [path, pieces] = to === undefined ? [model, []] : [to, [model]];
  guardOutput(out);
  await guardModelFile(out, path, pieces);
  const file = await openModelFile(path);
  if (isCurveFile(file)) throw new InputError(`bind weights models, and ${file.name} holds only curves.`);
  const opened = await dressFrom(await openFile(file), pieces);
  const source = outsideImages ? { ...opened, asset: allowingOutsideImages(opened.asset) } : opened;
  printNotices(source.rig);

  const worn = to === undefined ? undefined : source.rig.source.pieces?.at(-1)?.nodes;
  const { changes, left, ...patch } = bindMeshes(createAnalysis(source), worn);
  const bound = await applyPatch(source, patch);
  const { bytes, notes } = await encodeOutput(path, file, source, bound, out);
  await writeAtomically(out, bytes);
  const done = changes.length > 0 ? changes : ['No mesh needs weights.'];
  console.log([...done, ...left, `Wrote ${out}.`, ...notes.map((note) => `  ${note}`)].map(printable).join('\n'));
}
