// The rules and the readers are loaded on first use, so that a run which the cache answers does not wait for them.

import { basename } from 'node:path';
import type { CheckResult } from '../../shared/checks/finding.js';
import type { CheckOptions } from '../../shared/checks/run-checks.js';
import { InputError, messageOf, ReadError } from '../../shared/errors.js';
import type { OpenedFile } from '../../shared/rig/rig.js';
import { type ReportedTarget, reportedTarget } from '../../shared/skin/targets/profile.js';
import type { RuleOptions } from '../files/find-config.js';
import { type Input, withInputs } from '../files/inputs.js';
import type { LoadOptions } from '../files/load-rig.js';

/** The default limit. Each thread holds a whole model, so a large machine does not use every core. */
export const MAX_THREADS = 8;

/** Plain data, like its outcome, so that both can be posted between threads. */
export interface CheckJob extends RuleOptions {
  readonly path: string;
  readonly anims: readonly string[];
  readonly loadOptions?: LoadOptions;
  readonly threads?: number;
  readonly recordInputs?: boolean;
}

export type CheckOutcome =
  | { readonly result: CheckResult; readonly clipNames: readonly string[]; readonly target?: ReportedTarget }
  | { readonly error: string };

/** `threads` counts the caller's own. The others run the validator and take part in the sweeps. */
export async function checkOpened(
  opened: OpenedFile,
  { threads = 1, ...options }: CheckOptions & { readonly threads?: number },
): Promise<CheckOutcome> {
  const { runChecks } = await import('../../shared/checks/run-checks.js');
  const { SweepWorkers } = await import('../workers/sweep-workers.js');
  const workers = threads > 1 ? new SweepWorkers(threads - 1) : undefined;
  const result = await runChecks(opened, { helpers: workers, ...options }).finally(() => workers?.stop());
  const clipNames = opened.rig.clips.map(({ name }) => name);
  const target = reportedTarget(options.target ?? null, opened.rig);
  return { result, clipNames, ...(target && { target }) };
}

export interface CheckedFile {
  readonly outcome: CheckOutcome;
  /** With `recordInputs`, where the file could be checked. */
  readonly inputs?: readonly Input[];
}

/** Never rejects: whatever stops one file is that file's outcome. */
export async function checkFile({
  path,
  anims,
  loadOptions,
  recordInputs,
  ...options
}: CheckJob): Promise<CheckedFile> {
  try {
    const { loadRig } = await import('../files/load-rig.js');
    const load = (): Promise<OpenedFile> => loadRig(path, anims, loadOptions);
    const { value: opened, inputs } = recordInputs ? await withInputs(load) : { value: await load() };
    return { outcome: await checkOpened(opened, options), inputs };
  } catch (error) {
    return { outcome: error instanceof InputError ? { error: reasonFor(path, error) } : crashed(error) };
  }
}

/** A result names its model already, but not another file at fault, such as one from --anim. */
export const reasonFor = (model: string, error: InputError): string =>
  error instanceof ReadError && error.file === basename(model) ? error.reason : error.message;

export function crashed(error: unknown): { readonly error: string } {
  return { error: `Rigscope stopped while checking it (${messageOf(error)}).` };
}
