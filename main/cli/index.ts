import { Command, CommanderError } from 'commander';
import { description, version } from '../../package.json';
import { InputError } from '../../shared/errors.js';
import { printable } from '../../shared/text.js';

/** Each file in commands/ adds one command. It imports what is slow to load inside its action. */
const commands = import.meta.glob<(program: Command) => void>('./commands/*.ts', { eager: true, import: 'register' });

const program = new Command('rigscope').description(description).version(version).exitOverride();
for (const register of Object.values(commands)) register(program);

// A reader such as `head` may stop listening before the results end.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof InputError) console.error(`rigscope: ${printable(error.message)}`);
  else if (!(error instanceof CommanderError)) console.error(error);
  // Status 1 is kept for findings and differences.
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
});
