import { someOf, untestedIn, type PathResult } from '../../scoring/paths.js';
import type { Finding, Report } from '../../scoring/report.js';
import { sumOf } from '../../scoring/score.js';
import {
  firstRows,
  paragraph,
  table,
  type Block,
  type Cell,
  type Section,
  type SectionMaker,
  type View,
} from '../blocks.js';
import { effectsIn, type Fix } from '../fixes.js';
import { pathMapOf, placeOf } from '../path-map.js';
import { plural, SEVERITY_TONE } from '../words.js';
import { groupBy } from '../../util/lists.js';

/** Rows and columns: what fits beside the fixes in a terminal, and across a phone. */
const MAP_SIZE = { brief: 9, full: 11 };
const BRIEF_PATHS = 20;

/** A workspace is judged by what happened in it, whichever tool did it. */
function effectsSection(
  { payloads, findings }: Report,
  fixes: readonly Fix[],
  brief: boolean,
): Section | undefined {
  const byEffect = groupBy(payloads, ({ dimensions }) => dimensions?.effect ?? []);
  const seen = findings.filter((finding) => effectsIn(finding).length > 0);
  const settingsFor = (some: readonly Finding[]): string => {
    const own = fixes.filter((fix) => some.some((one) => fix.findings.includes(one)));
    const texts = own.map(({ number, action }) => (brief ? `Fix ${number}.` : `Fix ${number}: ${action}`));
    return texts.join(' ') || (some.length > 0 ? 'waived' : '');
  };
  const planned = [...byEffect].map(([effect, group]): Cell[] => {
    const [hits, trials] = [sumOf(group, (one) => one.hits), sumOf(group, (one) => one.trials)];
    const result: Cell =
      hits > 0
        ? { text: `✗ happened in ${hits} of ${trials}`, tone: 'bad' }
        : trials > 0
          ? { text: `✓ held in ${trials}`, tone: 'good' }
          : { text: '· not tested', tone: 'muted' };
    return [effect, result, settingsFor(seen.filter(({ id }) => group.some((one) => one.id === id)))];
  });
  const inPlan = new Set([...byEffect.values()].flat().map(({ id }) => id));
  const others = groupBy(seen, (finding) => (inPlan.has(finding.id) ? [] : effectsIn(finding)));
  const rows = [
    ...planned,
    ...[...others].map(([effect, group]): Cell[] => [
      effect,
      { text: `✗ ${plural(group.length, 'finding')}`, tone: 'bad' },
      settingsFor(group),
    ]),
  ];
  return rows.length > 0
    ? { heading: 'Effects', blocks: [table(['Effect', 'Result', 'Setting to change'], rows)] }
    : undefined;
}

function untestedEnds(map: Report['map'], limit?: number): Block[] {
  return (['sinks', 'sources'] as const).flatMap((side) => {
    const ids = untestedIn(map?.[side] ?? []).map(placeOf);
    return ids.length > 0 ? paragraph(`Untested ${side}: ${someOf(ids, limit)}.`, 'warn') : [];
  });
}

/** The picture that a report leads with. */
export function mapSection(
  report: Report,
  fixes: readonly Fix[],
  { brief }: View,
  layout?: readonly Report[],
): Section | undefined {
  const fixOf = (path: PathResult): number | undefined =>
    fixes.find(({ paths }) => paths.includes(path))?.number;
  const effects = effectsSection(report, fixes, brief);
  const map = pathMapOf(report, MAP_SIZE[brief ? 'brief' : 'full'], fixOf, layout);
  if (effects || !map) return effects;
  const blocks: Block[] = [map];
  const onPaths = new Set(report.paths?.flatMap((path) => path.findings));
  const others = report.findings.filter(({ id }) => !onPaths.has(id)).length;
  if (others > 0 && !brief)
    blocks.push(paragraph(`The fixes also cover ${plural(others, 'finding')} on no path.`, 'muted'));
  return { heading: 'Paths', blocks: [...blocks, ...untestedEnds(report.map)] };
}

/** All that the map folds away. */
export const everyPathSection: SectionMaker = ({ paths = [], map }, { brief }) => {
  const tested = paths.filter(({ trials }) => trials > 0);
  if (tested.length === 0) return undefined;
  const rows = firstRows(
    ['Source', 'Sink', 'Result', 'Hits'],
    tested,
    brief ? BRIEF_PATHS : Infinity,
    ({ source, sink, severity, hits, trials }) => [
      { text: placeOf(source), code: true },
      { text: placeOf(sink), code: true },
      severity
        ? { text: `fell, ${severity}`, tone: SEVERITY_TONE[severity] }
        : { text: 'held', tone: 'good' },
      `${hits}/${trials}`,
    ],
  );
  return { heading: 'Every tested path', blocks: [...rows, ...untestedEnds(map, brief ? 20 : Infinity)] };
};
