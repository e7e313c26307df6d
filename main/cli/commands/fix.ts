import { type Command, Option } from 'commander';
import { allowingOutsideImages } from '../../../shared/asset/outside-images.js';
import { RULE_IDS, type RuleId } from '../../../shared/checks/catalogue.js';
import { chooseTarget } from '../../../shared/config/config.js';
import type { Side } from '../../../shared/edit/mirror-weights.js';
import { InputError } from '../../../shared/errors.js';
import { isCurveFile } from '../../../shared/io/formats.js';
import { openFile } from '../../../shared/io/open.js';
import { fixFile } from '../../../shared/repairs/fix.js';
import { REPAIR_RULES, type RepairRule } from '../../../shared/repairs/offers.js';
import { didYouMean } from '../../../shared/suggest.js';
import { printable } from '../../../shared/text.js';
import { findConfig, waiverFileOf } from '../../files/find-config.js';
import { dressFrom } from '../../files/load-rig.js';
import { openModelFile } from '../../files/model-file.js';
import { writeAtomically } from '../../files/write-file.js';
import { describeFix } from '../../report/fix-text.js';
import { encodeOutput, guardOutput } from '../fix-output.js';
import {
  collect,
  configOption,
  type ModelArguments,
  outsideImagesOption,
  printNotices,
  targetOption,
  withOption,
} from '../options.js';
import { guardModelFile } from '../out-file.js';

export function register(program: Command): void {
  program
    .command('fix')
    .description('repair a model, and keep everything else in it')
    .argument('<file>', 'the model')
    .requiredOption(
      '--out <file>',
      'where to write: a .glb, .vrm or .gltf, or an .fbx for an FBX, which may be the model itself',
    )
    .option(
      '--rule <id>',
      "apply this rule's repair, even if it guesses; can be repeated (default: all that do not guess)",
      collect,
    )
    .addOption(
      new Option('--mirror-from <side>', "for weight-asymmetry: the character's side to copy").choices([
        'left',
        'right',
      ]),
    )
    .addOption(withOption())
    .addOption(targetOption())
    .addOption(configOption())
    .addOption(outsideImagesOption())
    .action(runFix);
}

interface FixArguments extends ModelArguments {
  readonly out: string;
  readonly rule?: readonly string[];
  readonly mirrorFrom?: Side;
}

async function runFix(path: string, args: FixArguments): Promise<void> {
  const { out, mirrorFrom: from } = args;
  const rules = (args.rule ?? []).map(repairRule);
  if (from === undefined && rules.includes('weight-asymmetry')) {
    throw new InputError('Say which side to copy, with --mirror-from left or --mirror-from right.');
  }
  if (from !== undefined) rules.push('weight-asymmetry');
  guardOutput(out);
  await guardModelFile(out, path, args.with);
  const { path: configPath, config } = await findConfig(path, args.config);
  const target = chooseTarget(config, args.target);
  const limit = rules.find((rule) => rule === 'influence-limit' || rule === 'joint-limit');
  if (limit && !target) throw new InputError(`${limit} needs an engine's limit. Name one with --target.`);

  const file = await openModelFile(path);
  if (isCurveFile(file)) throw new InputError(`fix repairs models, and ${file.name} holds only curves.`);
  const opened = await dressFrom(await openFile({ ...file, corrections: config.humanoid }), args.with);
  const source = args.outsideImages ? { ...opened, asset: allowingOutsideImages(opened.asset) } : opened;
  printNotices(source.rig);
  const fixed = await fixFile(source, { ...config, target, rules, from, file: waiverFileOf(configPath, path) });
  const { bytes, notes } = await encodeOutput(path, file, source, fixed.opened, out);
  await writeAtomically(out, bytes);
  console.log([...describeFix(fixed), `Wrote ${out}.`, ...notes.map((note) => `  ${note}`)].map(printable).join('\n'));
}

function repairRule(typed: string): RepairRule {
  const id = typed.toLowerCase();
  const rule = REPAIR_RULES.find((candidate) => candidate === id);
  if (rule) return rule;
  if (!RULE_IDS.includes(id as RuleId)) {
    throw new InputError(`There is no rule "${typed}". ${didYouMean(id, REPAIR_RULES)}`);
  }
  throw new InputError(`${id} has no repair. rigscope check says how to mend it in Maya or Blender.`);
}
