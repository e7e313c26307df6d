// Schemas for VRM's extensions. A malformed part of one is passed over, since the model opens without it.
import * as z from 'zod/mini';

export const index = z.int().check(z.minimum(0));

/** The fallback stands for a value that is missing or malformed. */
export const orElse = <T extends z.ZodMiniType>(schema: T, fallback: z.output<T>) => z.catch(schema, fallback);

export const maybe = <T extends z.ZodMiniType>(schema: T) => z.catch(z.optional(schema), undefined);

/** The well-formed entries of a list. */
export const listOf = <T extends z.ZodMiniType>(entry: T) =>
  z.pipe(
    orElse(z.array(maybe(entry)), []),
    z.transform((entries) => entries.filter((found) => found !== undefined)),
  );

/** One extension of a document, node or material. Undefined where it has none. */
export const extensionOf = <T extends z.ZodMiniType>(
  { extensions }: Record<string, unknown>,
  name: string,
  schema: T,
): z.output<T> | undefined => {
  const stored = (extensions as Record<string, unknown> | null | undefined)?.[name];
  return stored === undefined ? undefined : z.safeParse(schema, stored).data;
};
