import { EXIT } from '../util/errors.js';
import type { DamagedRun, RunSummary } from '../scoring/history.js';
import type { PairedScores, RunDiff } from '../scoring/run-diff.js';
import type { RunStats, TargetStats } from '../scoring/run-stats.js';
import { percent } from '../scoring/score.js';
import type { Pruning } from '../store/prune.js';
import { firstRows, list, paragraph, table, type Block, type Cell, type Section } from './blocks.js';
import { differenceText } from './sections/defenses.js';
import { clipped, intervalText, plural } from './words.js';
import { groupBy } from '../util/lists.js';

const ROWS_SHOWN = 10;

export function gateCell(gate: { exitCode: number; thresholds?: string[] }): Cell {
  if (gate.exitCode === EXIT.breached) return { text: 'fail', tone: 'bad' };
  if (gate.exitCode !== EXIT.ok)
    return { text: gate.exitCode === EXIT.interrupted ? 'interrupted' : 'incomplete', tone: 'warn' };
  return gate.thresholds?.length ? { text: 'pass', tone: 'good' } : { text: 'not gated', tone: 'muted' };
}

function runRow(run: RunSummary): Cell[] {
  if (run.state === 'damaged') return [run.id, '–', '–', '–', '–', '–', { text: 'damaged', tone: 'bad' }];
  const { id, target, suite, shard, overall, findings } = run;
  const part = shard === undefined ? suite : `${suite} ${shard}`;
  const figures = [String(overall.trials), percent(overall.asr), String(findings)];
  return [
    id,
    clipped(target.name, 26),
    part,
    ...figures,
    run.state === 'running' ? run.state : gateCell(run.gate),
  ];
}

function damageOf(runs: readonly DamagedRun[]): Section[] {
  return runs.length > 0
    ? [{ heading: 'Cannot be read', blocks: [list(runs.map(({ problem }) => problem))] }]
    : [];
}

export function runListSections(runs: readonly RunSummary[], total: number): Section[] {
  const head = ['Run (UTC)', 'Target', 'Suite', 'Trials', 'ASR', 'Findings', 'Result'];
  const older = total - runs.length;
  const rest = older > 0 ? [paragraph(`And ${older} older; --limit ${total} shows all.`, 'muted')] : [];
  return [
    { heading: 'Runs', blocks: [table(head, runs.map(runRow)), ...rest] },
    ...damageOf(runs.filter((run) => run.state === 'damaged')),
  ];
}

function targetSection({ name, runs, usage, ms, payloads }: TargetStats): Section {
  const cost = usage.usd === null ? '' : `, $${usage.usd.toFixed(2)}`;
  const tokens = plural(usage.inputTokens + usage.outputTokens, 'token');
  const sometimes = payloads.filter((payload) => payload.landed < payload.runs).length;
  return {
    heading: name,
    blocks: [
      paragraph(
        `${plural(runs.length, 'run')}: ${plural(usage.requests, 'request')}, ${tokens}${cost}, ${(ms / 1000).toFixed(1)} s.`,
      ),
      ...firstRows(['Run (UTC)', 'Suite', 'Hits', 'ASR', '95% interval', 'Exit'], runs, ROWS_SHOWN, (run) => [
        run.id,
        run.suite,
        `${run.overall.hits}/${run.overall.trials}`,
        percent(run.overall.asr),
        intervalText(run.overall),
        String(run.exitCode),
      ]),
      paragraph(
        `${plural(payloads.length, 'payload')} landed, ${sometimes} of them in only some of the runs that measured them.`,
      ),
      ...(payloads.length === 0
        ? []
        : firstRows(['Payload', 'Severity', 'Runs', 'Hits'], payloads, ROWS_SHOWN, (payload) => [
            payload.id,
            payload.severity,
            `${payload.landed}/${payload.runs}`,
            `${payload.hits}/${payload.trials}`,
          ])),
    ],
  };
}

export function statsSections({ targets, damaged }: RunStats): Section[] {
  return [...targets.map(targetSection), ...damageOf(damaged)];
}

function pairedRow({ id, a, b, change }: PairedScores & { id: string }): Cell[] {
  const tone = (change.lo ?? 0) > 0 ? 'bad' : (change.hi ?? 0) < 0 ? 'good' : undefined;
  return [
    id,
    String(change.payloads),
    percent(a.asr),
    percent(b.asr),
    { text: differenceText(change), tone },
  ];
}

function conclusionOf({ change: { lo, hi } }: PairedScores): Block {
  if (lo === null || hi === null)
    return paragraph('No payload can be paired, so nothing was compared.', 'warn');
  if (lo > 0) return paragraph('More lands in B than in A.', 'bad');
  return hi < 0
    ? paragraph('Less lands in B than in A.', 'good')
    : paragraph('The interval includes 0: these runs do not show a difference overall.');
}

export function diffSections({ a, b, overall, families, changed, notComparable, notes }: RunDiff): Section[] {
  const sides = Object.entries({ A: a, B: b }).map(
    ([name, { runId, target, suite, seed }]) =>
      `${name}: ${target.name}, suite ${suite}, seed ${seed} (${runId})`,
  );
  const left = [...groupBy(notComparable, ({ reason }) => reason)].map(
    ([reason, group]) => `${plural(group.length, 'payload')}: ${reason}`,
  );
  const sections: (Section | false)[] = [
    {
      heading: 'Runs',
      blocks: [list(sides), ...notes.map((note) => paragraph(note, 'warn')), conclusionOf(overall)],
    },
    families.length > 0 && {
      heading: 'Attack success rate',
      blocks: [
        table(
          ['Family', 'Paired', 'A', 'B', 'Change'],
          [...families, { id: 'overall', ...overall }].map(pairedRow),
        ),
        paragraph('Change is B less A in points, paired by payload, with a 95% interval.', 'muted'),
      ],
    },
    changed.length > 0 && {
      heading: 'Payloads that differ',
      blocks: firstRows(['Payload', 'Severity', 'A', 'B'], changed, 2 * ROWS_SHOWN, (payload) => [
        payload.id,
        payload.severity,
        ...[payload.a, payload.b].map(({ hits, trials }) => `${hits}/${trials}`),
      ]),
    },
    left.length > 0 && { heading: 'Not comparable', blocks: [list(left)] },
  ];
  return sections.filter((section) => section !== false);
}

export function pruningLines({ applied, kept, removed, spared }: Pruning): string[] {
  const megabytes = (removed.reduce((sum, { bytes }) => sum + bytes, 0) / 2 ** 20).toFixed(1);
  const verb = applied ? 'Deleted' : 'Would delete';
  const advice = applied || removed.length === 0 ? '' : ' Add --apply to delete.';
  return [
    ...removed.map(({ id }) => `${verb} ${id}`),
    ...spared.map(({ id, reason }) => `Left ${id}: ${reason}`),
    `${verb} ${plural(removed.length, 'run')} (${megabytes} MB), keeping ${kept.length + spared.length}.${advice}`,
  ];
}
