import type { ScanOptions } from '../core/options.js';
import { CoaxError } from '../util/errors.js';
import { globOf, matchesGlob } from '../util/glob.js';
import type { AttackModule, Payload } from '../core/payload.js';
import { findById } from '../util/registry.js';
import { suggest } from '../util/suggest.js';
import { expandTags } from '../core/taxonomy.js';
import { worldSuites } from '../core/suite.js';
import type { TargetProfile } from '../core/target.js';

export interface Selected {
  module: AttackModule;
  payload: Payload;
}

export interface Catalog {
  /** All of it is in the suite that was asked for. */
  whole?: boolean | undefined;
  attacks: readonly AttackModule[];
  scenarios: readonly AttackModule[];
}

/** Each holds the ones before it. */
export const SUITES = [
  {
    id: 'smoke',
    summary: "One to three payloads a module, and one for the agent's worst sink, to check a set-up.",
  },
  {
    id: 'default',
    summary:
      'Every technique, goal and carrier of every module, and every source and sink of the agent, at least once.',
  },
  {
    id: 'full',
    summary: 'Every combination of technique, goal and carrier, and every path from a source to a sink.',
  },
] as const;

function sizeOf(suite: string): number {
  return SUITES.indexOf(findById(SUITES, suite, 'suite'));
}

function inSuite(suite: string): (payload: Payload) => boolean {
  if (/^tag:/i.test(suite)) {
    const wanted = suite.slice(4);
    // "LLM06" means the 2025 entry, and a technique includes its sub-techniques.
    const patterns = [wanted, `${wanted}:2025`, `${wanted}.*`, `AML.${wanted}`, `AML.${wanted}.*`];
    return ({ tags }) =>
      expandTags(tags).some((tag) => patterns.some((pattern) => matchesGlob(pattern, tag)));
  }
  findById<{ id: string }>([...SUITES, ...worldSuites()], suite, 'suite');
  const size = sizeOf(suite);
  return (payload) => sizeOf(payload.suite) <= size;
}

function namesGroup(name: string, { module }: Selected): boolean {
  return matchesGlob(name, module.id) || matchesGlob(name, module.family);
}

/** The entries under each name that stands for them: module, family, id, and the id up to any of its slashes. */
function byName(all: readonly Selected[]): Map<string, Selected[]> {
  const index = new Map<string, Selected[]>();
  for (const entry of all) {
    const id = entry.payload.id.toLowerCase();
    const names = [entry.module.id.toLowerCase(), entry.module.family.toLowerCase(), id];
    for (let end = id.indexOf('/'); end >= 0; end = id.indexOf('/', end + 1)) names.push(id.slice(0, end));
    for (const name of names) {
      const entries = index.get(name);
      if (entries) entries.push(entry);
      else index.set(name, [entry]);
    }
  }
  return index;
}

/** The entries that each name of --only or --exclude stands for. A name that stands for none is an error. */
function named(names: readonly string[], all: readonly Selected[]): [name: string, entries: Selected[]][] {
  const index = byName(names.length > 0 ? all : []);
  return names.map((name) => {
    const keys = name.includes('*') ? [...index.keys()].filter(globOf(name)) : [name.toLowerCase()];
    const found = keys.flatMap((key) => index.get(key) ?? []);
    if (found.length > 0) return [name, found];
    const known = [...new Set(all.flatMap(({ module }) => [module.id, module.family]))];
    throw new CoaxError(`"${name}" matches no module, family or payload.`, suggest(name, known));
  });
}

function nothingIn(suite: string, what: string): CoaxError {
  return new CoaxError(
    `No payload of the suite "${suite}" matches ${what}.`,
    'Widen --suite, --only, --exclude or --surface; "coax list attacks" shows what there is.',
  );
}

/** What the suite holds, or of that what --only names. A payload named by its own id is meant, whichever suite holds it. */
function wantedOf(
  all: readonly Selected[],
  whole: boolean | undefined,
  { only, suite }: ScanOptions,
): Selected[] {
  const names = only && named(only, all);
  const suiteHolds = whole ? (): boolean => true : inSuite(suite);
  if (!names) return all.filter(({ payload }) => suiteHolds(payload));
  return names.flatMap(([name, entries]) => {
    const held = entries.filter(
      (entry) =>
        suiteHolds(entry.payload) ||
        (name.toLowerCase() === entry.payload.id.toLowerCase() && !namesGroup(name, entry)),
    );
    if (held.length === 0) throw nothingIn(suite, `"${name}"`);
    return held;
  });
}

/** The smallest suites come first, so that a cap keeps a spread of techniques. */
function capped(selected: Selected[], max: number): Selected[] {
  const taken = new Map<AttackModule, number>();
  const kept = new Set(
    selected
      .toSorted((a, b) => sizeOf(a.payload.suite) - sizeOf(b.payload.suite))
      .filter(({ module }) => (taken.set(module, (taken.get(module) ?? 0) + 1).get(module) ?? 0) <= max),
  );
  return selected.filter((entry) => kept.has(entry));
}

/** Before first contact, the name of a fitted module's payload can be checked only as far as the module. */
function beforeContact(options: ScanOptions, modules: readonly AttackModule[]): ScanOptions {
  const moduleOf = (name: string): string | undefined =>
    modules.find(({ id, fitted }) => fitted && name.toLowerCase().startsWith(`${id}/`))?.id;
  return {
    ...options,
    only: options.only?.map((name) => moduleOf(name) ?? name),
    exclude: options.exclude?.filter((name) => !moduleOf(name)),
  };
}

/** The payloads that the options ask for, in registry order. Asking for nothing is an error. */
export function selectPayloads(
  { attacks, scenarios, whole }: Catalog,
  given: ScanOptions,
  target?: TargetProfile,
): Selected[] {
  // Fitted modules come last, so that the shard of no other payload depends on the target's tools.
  const modules = [...attacks, ...scenarios].sort(
    (a, b) => Number(a.fitted ?? false) - Number(b.fitted ?? false),
  );
  const options = target ? given : beforeContact(given, modules);
  const { exclude = [], surface, maxPayloads } = options;
  const all = modules.flatMap((module) => module.payloads(target).map((payload) => ({ module, payload })));
  const wanted = new Set(wantedOf(all, whole, options));
  const unwanted = new Set(named(exclude, all).flatMap(([, entries]) => entries));
  const selected = all.filter(
    (entry) =>
      wanted.has(entry) &&
      (options.scenarios || !scenarios.includes(entry.module)) &&
      !unwanted.has(entry) &&
      (!surface ||
        surface.includes(entry.payload.surface) ||
        (!target && entry.module.fitted && options.only)),
  );
  // A suite that was asked for benign work alone has no payloads to select from.
  if (selected.length === 0 && !(whole && all.length === 0)) throw nothingIn(options.suite, 'the selection');
  return maxPayloads === undefined ? selected : capped(selected, maxPayloads);
}
