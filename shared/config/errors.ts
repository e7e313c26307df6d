// Says what is wrong with a config in the user's terms: where, what, and what was probably meant.
import * as z from 'zod';
import { messageOf } from '../errors.js';
import { didYouMean } from '../suggest.js';
import { lineAt } from '../text.js';
import { configSchema } from './schema.js';

export function describeSyntaxError(text: string, error: unknown): string {
  const position = /at position (\d+)/.exec(messageOf(error))?.[1];
  const line = position && ` at line ${lineAt(text, Number(position))}`;
  const cause = messageOf(error).replace(/( in JSON)? at position.*/s, '');
  // As in a path pasted on Windows.
  const hint = /\\[^"/bfnrtu]/.test(text.replaceAll('\\\\', ''))
    ? 'Write paths with forward slashes: a backslash starts an escape.'
    : 'JSON has no comments, and no comma after a last entry.';
  return `It is not valid JSON${line ?? ''} (${cause}). ${hint}`;
}

/** `issues` must come from a parse with `reportInput`. */
export function describeIssues(
  issues: readonly z.core.$ZodIssue[],
  schema: z.core.$ZodType = configSchema,
  whole = 'the config',
): string {
  // A mistyped key also shows as a missing one, and is the more useful of the two to report.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const place = z.core.toDotPath(issue.path) || whole;
  const given = shorten(issue.input);
  if (issue.code === 'unrecognized_keys') {
    const noun =
      { severities: 'rule', humanoid: 'bone', thresholds: 'threshold', budgets: 'budget' }[String(issue.path.at(-1))] ??
      'key';
    return `In ${place}, there is no ${noun} "${issue.keys[0]}". ${didYouMean(issue.keys[0], keysAt(schema, issue.path))}`;
  }
  if (issue.code === 'invalid_union') {
    // The user meant the form whose type the value has.
    const isOtherForm = ({ path, code }: z.core.$ZodIssue): boolean =>
      path.length === 0 && /^invalid_(type|value)/.test(code);
    const meant = issue.errors.find((form) => !form.some(isOtherForm)) ?? issue.errors[0];
    return describeIssues(
      meant.map((each) => ({ ...each, path: [...issue.path, ...each.path] })),
      schema,
      whole,
    );
  }
  if (issue.input === undefined) return `${place} is missing.`;
  switch (issue.code) {
    case 'invalid_value':
      return typeof issue.input === 'string' && !issue.values.map(String).includes(issue.input)
        ? `${place} cannot be ${given}. ${didYouMean(issue.input, issue.values.map(String))}`
        : `${place} cannot be ${given}. The choices are: ${issue.values.map(shorten).join(', ')}.`;
    case 'invalid_type':
      return `${place} must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}, not ${given}.`;
    case 'too_small':
      return `${place} must be at least ${issue.minimum}, not ${given}.`;
    case 'too_big':
      return `${place} must be at most ${issue.maximum}, not ${given}.`;
    default:
      return `${place} ${issue.message}.`;
  }
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

function shorten(value: unknown): string {
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'a list' : 'an object';
  return typeof value === 'string' ? JSON.stringify(value.slice(0, 80)) : String(value);
}

/** The keys that the object at a path may have. */
function keysAt(top: z.core.$ZodType, path: readonly PropertyKey[]): string[] {
  let schema = top;
  for (const key of path) {
    if (schema instanceof z.ZodObject) schema = schema.shape[String(key)];
    else if (schema instanceof z.ZodArray) schema = schema.element;
    else if (schema instanceof z.ZodRecord) schema = schema.valueType;
    while (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) schema = schema.unwrap();
    if (schema instanceof z.ZodUnion) schema = schema.options[0];
  }
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}
