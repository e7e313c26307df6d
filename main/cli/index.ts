import { setFlagsFromString } from 'node:v8';
import { Command, CommanderError } from 'commander';
import { description, version } from '../../package.json';
import { InputError } from '../../shared/errors.js';
import { printable } from '../../shared/text.js';
import { guardStreams } from './guard-streams.js';

// A check runs thousands of functions, each briefly and on every thread, so compiling them costs as much as running
// them. Inlining only the smallest halves that cost, and the code is as fast.
setFlagsFromString('--max-inlined-bytecode-size-cumulative=0 --no-turbo-inline-array-builtins');

/** Each file in commands/ adds the command of its name. */
const commands = import.meta.glob<(program: Command) => void>('./commands/*.ts', { import: 'register' });
// For a quick start, a command loads no other. Help, and the suggestion for a typo, need them all.
const named = commands[`./commands/${process.argv[2]}.ts`];
const registers = await Promise.all((named ? [named] : Object.values(commands)).map((load) => load()));

const program = new Command('rigscope').description(description).version(version).exitOverride();
for (const register of registers) register(program);

guardStreams();

program.parseAsync().catch((error: unknown) => {
  if (error instanceof InputError) console.error(`rigscope: ${printable(error.message)}`);
  else if (!(error instanceof CommanderError)) console.error(error);
  // Status 1 is kept for findings and differences.
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
});
