/** Items under each of their keys, in order of first appearance. */
export function groupBy<T>(
  items: Iterable<T>,
  keysOf: (item: T) => string | readonly string[],
): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    for (const key of [keysOf(item)].flat()) {
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}

/** The texts whose condition holds. */
export function applicable(texts: readonly [applies: boolean, text: string][]): string[] {
  return texts.flatMap(([applies, text]) => (applies ? [text] : []));
}
