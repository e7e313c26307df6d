import type { Command } from 'commander';
import { InputError } from '../../../shared/errors.js';
import type { Rig } from '../../../shared/rig/rig.js';
import { loadRig } from '../../files/load-rig.js';
import { HeadlessViewport } from '../../headless/headless-viewport.js';
import { verifyRig } from '../../headless/verify.js';
import { verifyText } from '../../report/verify-text.js';
import type { Backend } from '../../service/headless-protocol.js';
import {
  configOption,
  type ModelArguments,
  printError,
  printNotices,
  rendererOption,
  targetOption,
} from '../options.js';
import { findTarget } from '../pose-options.js';

interface VerifyOptions extends ModelArguments {
  readonly renderer: Backend;
  readonly software?: boolean;
  readonly allClips?: boolean;
}

export function register(program: Command): void {
  program
    .command('verify')
    .description('check that the GPU skins a model as the CPU reference does')
    .argument('<file...>', 'the models')
    .addOption(rendererOption())
    .addOption(targetOption())
    .addOption(configOption())
    .option('--all-clips', 'a pose from every clip, instead of from three')
    .option('--software', "use the browser's software renderer even where there is a GPU")
    .action(verify);
}

async function verify(files: string[], options: VerifyOptions): Promise<void> {
  let viewport: HeadlessViewport | undefined;
  let status = 0;
  try {
    for (const file of files) {
      const target = await findTarget(file, options);
      const rig = await loadDrawable(file, options.config);
      if (!rig) {
        status = 2;
        continue;
      }
      viewport ??= await HeadlessViewport.start(options.renderer, options.software ?? false);
      // No picture is written, so it draws all that the window does.
      await viewport.open(file, [], true, { config: options.config });
      const verdicts = await verifyRig(viewport, rig, { ...options, target });
      if (verdicts.some(({ passed }) => !passed)) status ||= 1;
      const setting = [target && `as ${target.label}`, options.renderer, viewport.gpu].filter(Boolean).join(', ');
      console.log(verifyText(rig, setting, verdicts));
    }
  } finally {
    await viewport?.close();
  }
  process.exitCode = status;
}

/** Null, after saying why, for a file that cannot be verified: it does not stop the rest. */
async function loadDrawable(file: string, config?: string): Promise<Rig | null> {
  try {
    const { rig } = await loadRig(file, [], { config, requirements: false });
    if (rig.parts.length === 0) throw new InputError(`${rig.name}: It has no mesh to draw.`);
    printNotices(rig);
    return rig;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    printError(error.message);
    return null;
  }
}
