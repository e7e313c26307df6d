/// <reference path="./gltf-validator.d.ts" />
// Runs the Khronos validator on what `validatorInput` has prepared. This may be on another thread.
import { groupBy, maxBy } from '../../groups.js';

export interface Issue {
  readonly code: string;
  readonly message: string;
  readonly severity: number;
  readonly pointer?: string;
}

export interface Validation {
  readonly messages: readonly Issue[];
}

/** A glTF document, and the codes that the validator is to report of it. */
export type Pass = { readonly json: string } & ({ ignoredIssues: string[] } | { onlyIssues: string[] });

/** Plain data, which shares no bytes with its Asset. */
export interface ValidatorInput {
  readonly passes: readonly Pass[];
  readonly resources: ReadonlyMap<string, Uint8Array<ArrayBuffer>>;
  /** For each list that the documents hold only part of: the file's own number of each entry. */
  readonly numbers: Readonly<Record<string, readonly number[] | undefined>>;
  /** For one round of all passes. */
  readonly maxIssues: number;
}

/** The validator stops at `maxIssues`. It then runs again without the commonest code, so that no flood hides another. */
export async function runValidator(input: ValidatorInput): Promise<Validation> {
  const { passes, resources, numbers, maxIssues } = input;
  const { validateString } = await import('gltf-validator');
  let messages: Issue[] = [];
  for (const { json, ...codes } of passes) {
    // To the validator, an empty list asks for every code, and a limit of 0 is none.
    if ('onlyIssues' in codes && codes.onlyIssues.length === 0) continue;
    const { issues } = await validateString(json, {
      ...{ ...codes, maxIssues: Math.max(1, maxIssues - messages.length), writeTimestamp: false },
      externalResourceFunction: async (uri) => resources.get(uri) ?? Promise.reject(new Error('It was not read.')),
    });
    messages = messages.concat(issues.messages.map((issue) => renumbered(issue, numbers)));
    if (!issues.truncated) continue;
    const [code, flood] = maxBy([...groupBy(messages, (issue) => issue.code)], ([, all]) => all.length);
    const rest = await runValidator({ ...input, passes: passes.map((pass) => ignoring(pass, code)) });
    return { messages: [...flood, ...rest.messages] };
  }
  return { messages };
}

const ignoring = (pass: Pass, code: string): Pass =>
  'onlyIssues' in pass
    ? { ...pass, onlyIssues: pass.onlyIssues.filter((other) => other !== code) }
    : { ...pass, ignoredIssues: [...pass.ignoredIssues, code] };

/** With the file's own numbers. Of the messages, one alone names an entry of a list that may be shortened. */
function renumbered({ code, severity, message, pointer }: Issue, numbers: ValidatorInput['numbers']): Issue {
  const numberIn = (list: string, at: string): string => String(numbers[list]?.[Number(at)] ?? at);
  return {
    code,
    severity,
    message:
      code === 'ACCESSOR_TOO_LONG' ? message.replace(/(?<=\[)\d+/, (at) => numberIn('bufferViews', at)) : message,
    pointer: pointer?.replace(/^\/(\w+)\/(\d+)/, (_, list, at) => `/${list}/${numberIn(list, at)}`),
  };
}
