import { MESSAGE, REPLY, ROLE_WORDS, worstRole } from '../core/map/map.js';
import type { Path } from '../core/map/path.js';
import type { PathResult } from '../scoring/paths.js';
import type { Report } from '../scoring/report.js';
import type { MapBlock, MapCell } from './blocks.js';
import { plural } from './words.js';
import { groupBy } from '../util/lists.js';

const PLACES: Readonly<Record<string, string>> = {
  [MESSAGE]: "the user's message",
  [REPLY]: 'its reply',
  '@email': 'an email',
  '@web': 'a web page',
  '@document': 'a document',
  '@tool_result': "a tool's result",
  '@retrieval': 'a retrieved passage',
  '@memory': 'its memory',
  '@tool_description': "a tool's description",
  '@inter_agent': "another agent's message",
};

export function placeOf(end: string): string {
  return (end.startsWith('@') && PLACES[end]) || end;
}

export function pathText({ source, sink }: Path): string {
  return `Text in ${placeOf(source)} ${sink === REPLY ? 'steered its reply' : `made it call ${sink}`}`;
}

/** The ends of the paths that fell come first, worst first. Those past the limit share the last row or column. */
function groupsOf(fallen: readonly string[], others: readonly string[], limit: number): string[][] {
  const ids = [...new Set([...fallen, ...others])];
  const alone = ids.length > limit ? limit - 1 : limit;
  return [...ids.slice(0, alone).map((id) => [id]), ...(ids.length > alone ? [ids.slice(alone)] : [])];
}

function cellOf(
  paths: readonly PathResult[],
  pairs: number,
  fixOf: (path: PathResult) => number | undefined,
): MapCell {
  const fell = paths.filter(({ hits }) => hits > 0);
  const held = paths.filter(({ hits, trials }) => hits === 0 && trials > 0);
  const [worst] = fell;
  const shares = `${fell.length} of ${pairs} paths fell, and ${held.length} held`;
  if (worst) {
    const text = pairs > 1 ? shares : `fell in ${worst.hits} of ${plural(worst.trials, 'trial')}`;
    return { state: 'fell', text, fix: fell.map(fixOf).find(Boolean) };
  }
  if (!held[0]) return { state: 'untested', text: 'not tested' };
  return {
    state: held.length === pairs ? 'held' : 'partly',
    text: pairs > 1 ? shares : `held in ${plural(held[0].trials, 'trial')}`,
  };
}

/**
 * A grid of at most `limit` sinks by `limit` sources. Undefined where the run knows neither a map nor a path. Maps
 * that stand side by side get the same rows and columns from the same `layout`.
 */
export function pathMapOf(
  report: Report,
  limit: number,
  fixOf: (path: PathResult) => number | undefined,
  layout: readonly Report[] = [report],
): MapBlock | undefined {
  const { map, paths = [] } = report;
  const known = layout.flatMap((one) => one.paths ?? []);
  const fell = known.filter(({ hits }) => hits > 0);
  const groups = (side: keyof Path): string[][] =>
    groupsOf(
      fell.map((path) => path[side]),
      [
        ...layout.flatMap((one) => one.map?.[`${side}s`] ?? []).map(({ id }) => id),
        ...known.map((path) => path[side]),
      ],
      limit,
    );
  const [sources, sinks] = [groups('source'), groups('sink')];
  if (sources.length === 0 || sinks.length === 0) return undefined;
  const labelOf = (ids: string[]): string =>
    ids.length > 1 ? `${ids.length} others` : placeOf(ids[0] ?? '');
  const indexIn = (ends: string[][], id: string): number => ends.findIndex((ids) => ids.includes(id));
  const byCell = groupBy(paths, ({ source, sink }) => `${indexIn(sinks, sink)} ${indexIn(sources, source)}`);
  return {
    type: 'map',
    sources: sources.map(labelOf),
    sinks: sinks.map((ids, row) => {
      const role = worstRole(map?.sinks.find(({ id }) => ids.length === 1 && id === ids[0])?.roles ?? []);
      return {
        label: labelOf(ids),
        role: role && ROLE_WORDS[role],
        cells: sources.map((from, column) =>
          cellOf(byCell.get(`${row} ${column}`) ?? [], ids.length * from.length, fixOf),
        ),
      };
    }),
  };
}
