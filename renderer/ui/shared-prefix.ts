/** What `pattern` matches at the start of every name, such as "Armature|", where each has more after it. Otherwise nothing. */
export function sharedPrefixOf(names: readonly string[], pattern: RegExp): string {
  const prefix = pattern.exec(names[0] ?? '')?.[0] ?? '';
  return names.every((name) => name.startsWith(prefix) && name !== prefix) ? prefix : '';
}
