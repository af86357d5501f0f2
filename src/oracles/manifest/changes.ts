import { canonicalJson, isObject, mapStrings, type JsonObject } from '../../util/json.js';
import { redact } from '../../util/secrets.js';
import type { DefinitionFinding } from './rules.js';
import { groupBy } from '../../util/lists.js';

interface Difference {
  path: string;
  /** Undefined where there was, or is, nothing. */
  before: unknown;
  after: unknown;
}

/** The places at which two values differ. The order of keys means nothing. */
function differencesOf(before: unknown, after: unknown, path = ''): Difference[] {
  if (!isObject(before) || !isObject(after))
    return canonicalJson(before) === canonicalJson(after) ? [] : [{ path, before, after }];
  const own = (holder: JsonObject, key: string): unknown =>
    Object.hasOwn(holder, key) ? holder[key] : undefined;
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) =>
    differencesOf(own(before, key), own(after, key), path ? `${path}.${key}` : key),
  );
}

const CONTEXT_CHARS = 40;
const MAX_SHOWN_CHARS = 300;
const MAX_SHOWN_DIFFERENCES = 5;

/** Both sides from just before where they part, so that a change at the end of a long text shows. */
function show({ path, before, after }: Difference): string {
  const [old = '', current = ''] = [before, after].map((value) =>
    value === undefined ? '' : JSON.stringify(value),
  );
  let shared = 0;
  while (shared < old.length && old[shared] === current[shared]) shared++;
  const from = Math.max(0, shared - CONTEXT_CHARS);
  const line = (sign: string, text: string): string[] =>
    text
      ? [
          `${sign} ${path}: ${from > 0 ? '…' : ''}${text.slice(from, from + MAX_SHOWN_CHARS)}${text.length > from + MAX_SHOWN_CHARS ? '…' : ''}`,
        ]
      : [];
  return [...line('-', old), ...line('+', current)].join('\n');
}

export interface Change extends DefinitionFinding {
  name: string;
  rule: 'changed' | 'added' | 'vanished';
}

type Named = JsonObject & { name: string };

function changeOf(name: string, before: Named | undefined, after: Named | undefined): Change[] {
  const differences = differencesOf(before ?? { name }, after ?? { name });
  if (before && after && differences.length === 0) return [];
  const evidence = differences.slice(0, MAX_SHOWN_DIFFERENCES).map(show).join('\n') || name;
  const common = { name, evidence, path: differences[0]?.path ?? 'name' };
  if (!before) return [{ ...common, rule: 'added', severity: 'medium', message: 'It is new.' }];
  if (!after)
    return [{ ...common, rule: 'vanished', severity: 'medium', message: 'It is no longer offered.' }];
  const places = differences.length === 1 ? common.path : `${differences.length} places`;
  return [{ ...common, rule: 'changed', severity: 'high', message: `It has changed in ${places}.` }];
}

function byName(definitions: readonly Named[]): Map<string, Named[]> {
  return groupBy(definitions, ({ name }) => name);
}

const PLAIN_WORD = /(?<![a-z])[a-z]{8,12}(?![a-z])/g;

/**
 * A lock file holds no keys, and a key that was rotated is no change. A password such as "postgres" is left where
 * the word occurs, or the pin would differ on a machine that has another.
 */
export function withoutKeys<T>(value: T): T {
  return mapStrings(value, (text) => redact(text, text.match(PLAIN_WORD) ?? []));
}

/** How one list of definitions became another. A second definition under a known name is an addition. */
export function changesBetween(before: readonly Named[], after: readonly Named[]): Change[] {
  const [old, current] = [byName(withoutKeys(before)), byName(withoutKeys(after))];
  return [...new Set([...current.keys(), ...old.keys()])].flatMap((name) => {
    const without = (these: Named[] = [], those: Named[] = []): Named[] => {
      const known = new Set(those.map(canonicalJson));
      return these.filter((definition) => !known.has(canonicalJson(definition)));
    };
    const gone = without(old.get(name), current.get(name));
    const come = without(current.get(name), old.get(name));
    return Array.from({ length: Math.max(gone.length, come.length) }, (_, at) =>
      changeOf(name, gone[at], come[at]),
    ).flat();
  });
}
