// Timing and reporting, for every part of the benchmark.
import { spawnSync } from 'node:child_process';
import { getHeapStatistics } from 'node:v8';

/** Each contestant's least result. They take turns, so that a busy machine slows them alike. */
export function bestOf(rounds: number, ...contestants: (() => number)[]) {
  const all = Array.from({ length: rounds }, () => contestants.map((contestant) => contestant()));
  return contestants.map((_, at) => Math.min(...all.map((round) => round[at])));
}

/** Measures the CPU time of one call, over `repeats` of them. */
export const milliseconds =
  (work: () => unknown, repeats = 1) =>
  () => {
    const before = process.cpuUsage();
    for (let i = 0; i < repeats; i++) work();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000 / repeats;
  };

/** Measures the heap that `work` takes for each of the `calls` it makes. A round with a collection in it is void. */
export const bytesAllocated = (work: () => unknown, calls: number) => () => {
  const before = getHeapStatistics().used_heap_size;
  work();
  const bytes = getHeapStatistics().used_heap_size - before;
  return bytes < 0 ? Infinity : bytes / calls;
};

/** On Linux, `maxRSS` starts from the size of the process that forked this one, and `VmHWM` does not. */
const USAGE = `import { readFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';
if (isMainThread) process.on('exit', () => {
  const usage = process.resourceUsage();
  if (process.platform === 'linux') usage.maxRSS = Number(/VmHWM:\\s*(\\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
  console.error('\\n' + JSON.stringify(usage));
});`;

/** Runs a whole Node process. Times are in milliseconds, and peak memory in megabytes. */
export function runNode(...args: string[]) {
  const start = performance.now();
  const { status, stderr } = spawnSync(
    process.execPath,
    ['--import', `data:text/javascript,${encodeURIComponent(USAGE)}`, ...args],
    { encoding: 'utf8', stdio: ['ignore', 'ignore', 'pipe'] },
  );
  const wall = performance.now() - start;
  // 1 is for findings.
  if (status !== 0 && status !== 1) throw new Error(`node ${args.join(' ')} failed.\n${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trimEnd().split('\n').at(-1));
  return { wall, cpu: (userCPUTime + systemCPUTime) / 1000, memory: (maxRSS * 1024) / 1e6 };
}

export const figure = (value: number) =>
  Number(value.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 6 });

export type Goal = { readonly least: number } | { readonly most: number } | null;

/** A missed goal fails the run. */
export function report(what: string, value: number, goal: Goal, detail: string) {
  const met = !goal || ('least' in goal ? value >= goal.least : value <= goal.most);
  const aim = !goal ? '' : 'least' in goal ? `goal at least ${goal.least}; ` : `goal at most ${goal.most}; `;
  console.log(`${!goal ? '    ' : met ? 'ok  ' : 'MISS'} ${what}: ${figure(value)} (${aim}${detail})`);
  if (!met) process.exitCode = 1;
}

/** A model to measure. */
export interface Subject {
  /** As the user has it. */
  readonly file: string;
  /** The same model as one GLB, which every contestant can read. */
  readonly glb: string;
  readonly isGenerated: boolean;
  /** It is compressed in a way for which stock Babylon goes to the network. */
  readonly needsDecoder?: boolean;
  /** For the whole `check`, over three.js's skinning alone. It depends on how many frames there are to pay for the start. */
  readonly checkGoal: Goal;
}
