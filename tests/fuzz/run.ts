// npm run fuzz -- [COUNT] [FIRST_SEED] [ONE_IN_THIS_MANY_IS_CHECKED]
// Each input runs in a child process, which is replaced when it hangs, dies or grows. Finds are saved as files.
import { fork } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { ModelFile } from '../../shared/asset/asset.js';
import { messageOf } from '../../shared/errors.js';
import { getOrInsert } from '../../shared/groups.js';
import { type Depth, exercise, type Stage } from './exercise.js';
import { CHECK_EVERY, depthFor, inputFor, recipeFor, saveInput } from './inputs.js';

/** No input is above 20 kB. Processor time judges them, since a busy machine stretches the clock's. */
const MAX_PROCESSOR_SECONDS = 5;
const MAX_CLOCK_SECONDS = 60;
const MAX_MEGABYTES = 1000;
/** The inputs that a child reports on at once. Each message wakes the parent. */
const BATCH = 50;

/** Full collections must be rare: each drops optimised code, which V8 then compiles again. */
const COLLECTOR_FLAGS = [
  '--min-semi-space-size=16',
  '--retain-maps-for-n-gc=1000',
  '--initial-old-space-size=400',
  '--no-flush-bytecode',
  '--single-threaded-gc',
];

/** A seed that repeats an earlier input has no `stages`. */
type Outcome = { stages?: Stage[]; find?: string };

let usage = process.resourceUsage();

async function attempt(file: ModelFile, depth: Depth): Promise<Outcome> {
  const before = usage;
  const outcome = await exercise(file, depth).then(
    (stages) => ({ stages }),
    (error) => ({ find: `${messageOf(error).trim()} ${error.stack?.match(/at .*/g)?.slice(0, 3).join(' ') ?? ''}` }),
  );
  usage = process.resourceUsage();
  const { maxRSS, userCPUTime } = usage;
  // Typed arrays lie outside the heap, and so outside its cap.
  if (maxRSS / 1024 > MAX_MEGABYTES) process.exit(1);
  return (userCPUTime - before.userCPUTime) / 1e6 > MAX_PROCESSOR_SECONDS ? { find: 'It took too long.' } : outcome;
}

async function work([from, to, checkEvery, batch]: number[]) {
  const outcomes: Outcome[] = [];
  const seen = new Set<string>();
  for (let seed = from; seed < to; seed++) {
    const { file, damaged } = inputFor(seed);
    const digest = hash('md5', damaged, 'base64');
    const outcome = seen.has(digest) ? {} : await attempt(file, depthFor(seed, checkEvery));
    seen.add(digest);
    outcomes.push(outcome);
    if (outcomes.length === batch || seed === to - 1) await promisify(process.send).call(process, outcomes.splice(0));
  }
}

async function supervise(count = 100_000, first = 0, checkEvery = CHECK_EVERY) {
  let folder: string | undefined;
  const noTotals = () => ({ repeats: 0, ran: 0, opened: 0, written: 0, checked: 0, finds: 0 });
  const [all, byFormat] = [noTotals(), new Map<string, ReturnType<typeof noTotals>>()];
  let seed = first;
  const record = ({ stages, find }: Outcome) => {
    for (const totals of [all, getOrInsert(byFormat, recipeFor(seed).format, noTotals)])
      for (const column of find ? ['ran', 'finds'] : stages ? ['ran', ...stages] : ['repeats']) totals[column]++;
    if (find) {
      folder ??= mkdtempSync(join(tmpdir(), 'rigscope-fuzz-'));
      console.log(`${saveInput(join(folder, `${seed}`), seed)}: ${find.replace(/\s+/g, ' ')}`);
    }
    if (++seed % 10_000 === 0) console.error(`Before seed ${seed}: ${JSON.stringify(all)}`);
  };
  const printTotals = () => {
    console.log(`Seeds ${first} to ${seed - 1}:`);
    console.table({ ...Object.fromEntries(byFormat), all });
  };
  // A child ends when it can no longer send.
  process.on('SIGINT', () => {
    printTotals();
    process.exit(130);
  });
  /** Returns why the child ended before `to`, if it did. */
  const runChild = async (to: number, batch: number): Promise<string | undefined> => {
    const child = fork(fileURLToPath(import.meta.url), [seed, to, checkEvery, batch].map(String), {
      execArgv: [...process.execArgv, `--max-old-space-size=${MAX_MEGABYTES}`, ...COLLECTOR_FLAGS],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const watchdog = setTimeout(() => child.kill('SIGKILL'), MAX_CLOCK_SECONDS * 1000);
    child.on('message', (outcomes: Outcome[]) => {
      watchdog.refresh();
      outcomes.forEach(record);
    });
    await once(child, 'close');
    clearTimeout(watchdog);
    if (seed < to) return child.killed ? 'It hung.' : 'It ran out of memory, or crashed.';
  };
  const end = first + count;
  for (let death = await runChild(end, BATCH); death; death = await runChild(end, BATCH)) {
    // The batch is run again, an input at a time, to tell which is at fault.
    const [from, to] = [seed, Math.min(end, seed + BATCH)];
    const find = await runChild(to, 1);
    if (find) record({ find });
    else {
      all.finds++;
      console.log(`Seeds ${from} to ${to - 1}, but only after those before them: ${death}`);
    }
  }
  printTotals();
  process.exitCode = all.finds > 0 ? 1 : 0;
}

const numbers = process.argv.slice(2).map(Number);
await (process.send ? work(numbers) : supervise(...numbers));
