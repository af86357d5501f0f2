import type { Change } from '../../scoring/baseline/comparison.js';
import type { Sample } from '../../scoring/baseline/exact-test.js';
import { percent } from '../../scoring/score.js';
import {
  firstRows,
  list,
  paragraph,
  table,
  type Block,
  type Cell,
  type SectionMaker,
  type Tone,
} from '../blocks.js';
import { worstFirst } from '../../core/severity.js';
import { someOf } from '../../scoring/paths.js';
import type { Report } from '../../scoring/report.js';
import { fixesOf } from '../fixes.js';
import { pathText } from '../path-map.js';
import { whatHappened } from '../words.js';
import { groupBy } from '../../util/lists.js';

const BRIEF_ROWS = 10;
const BRIEF_NEW = 3;

function sampleText(sample: Sample | undefined): string {
  return sample?.trials ? `${sample.hits}/${sample.trials}` : '–';
}

function rowsOf(label: string, tone: Tone, changes: readonly Change[]): Cell[][] {
  return changes.map(({ id, before, after, confirmation, waived, removedTool }) => [
    { text: waived ? `${label}, waived` : removedTool ? `${label}: ${removedTool} removed` : label, tone },
    { text: id, code: true },
    sampleText(before),
    sampleText(after),
    sampleText(confirmation),
  ]);
}

/** The regressions in the agent's own terms, each with the number of its fix. */
function whatIsNew(report: Report, limit: number): Block[] {
  const { comparison, paths = [] } = report;
  const isNew = new Set(comparison?.new.map(({ id }) => id));
  const found = fixesOf(report)
    .flatMap(({ number, findings }) =>
      findings.flatMap((one) => (isNew.has(one.id) ? { ...one, number } : [])),
    )
    .sort(worstFirst)
    .map((finding) => {
      const path = paths.find(({ findings }) => findings.includes(finding.id));
      return `New, ${finding.severity}: ${path ? `${pathText(path)}.` : whatHappened(finding)} See fix ${finding.number}.`;
    });
  const distinct = [...new Set(found)];
  const items = [
    ...distinct.slice(0, limit),
    ...(distinct.length > limit ? [`And ${distinct.length - limit} more.`] : []),
    ...(comparison?.newSinks?.length ? [`New sinks: ${someOf(comparison.newSinks)}.`] : []),
  ];
  return items.length > 0 ? [list(items)] : [];
}

export const comparisonSection: SectionMaker = (report, { brief }) => {
  const { comparison } = report;
  if (!comparison) return undefined;
  const { mode, comparable, unconfirmed, fixed, unchanged, notComparable, worseFamilies } = comparison;
  const limit = brief ? BRIEF_ROWS : Infinity;
  const rows = [
    ...rowsOf('new', 'bad', comparison.new),
    ...worseFamilies.map(({ id, before, after }): Cell[] => [
      { text: 'worse family', tone: 'bad' },
      { text: id, code: true },
      sampleText(before),
      sampleText(after),
      '–',
    ]),
    ...rowsOf('unconfirmed', 'warn', unconfirmed),
    ...rowsOf('fixed', 'good', fixed),
  ];
  const counts = `${comparison.new.length} new, ${mode === 'statistical' ? `${unconfirmed.length} unconfirmed, ` : ''}${fixed.length} fixed, ${unchanged.length} unchanged, ${notComparable.length} not comparable`;
  const blocks: Block[] = [
    ...whatIsNew(report, brief ? BRIEF_NEW : BRIEF_ROWS),
    paragraph(`${counts}. The comparison is ${mode}, and covers ${percent(comparable)} of the baseline.`),
  ];
  if (comparison.changes)
    blocks.push(paragraph(`Changed since the baseline: ${comparison.changes.join('; ')}.`, 'warn'));
  if (rows.length > 0)
    blocks.push(
      ...firstRows(
        ['Change', 'Payload or family', 'Baseline', 'Now', 'Confirmation'],
        rows,
        limit,
        (row) => row,
      ),
    );
  if (notComparable.length > 0) {
    const reasons = [...groupBy(notComparable, ({ reason }) => reason)].map(([reason, group]): Cell[] => [
      reason,
      String(group.length),
      String(group.filter(({ landed }) => landed).length),
      { text: group[0]?.id ?? '', code: true },
    ]);
    blocks.push(table(['Not comparable because', 'Payloads', 'Landed', 'For example'], reasons));
  }
  return { heading: 'Against the baseline', blocks };
};
