import { worstFirst, type Severity } from '../core/severity.js';
import { pairedDifference, type Difference } from './defense-effect.js';
import type { Sample } from './baseline/exact-test.js';
import type { PayloadResult, Report } from './report.js';
import { scoreOf, type Score } from './score.js';
import { allFindings } from './findings.js';
import { REPLAY_SUITE } from './regression/outcome.js';
import { applicable, groupBy } from '../util/lists.js';

/** Over the paired payloads alone. `change` is B less A, so above 0 means that more lands in B. */
export interface PairedScores {
  a: Score;
  b: Score;
  change: Difference;
}

type Side = Pick<Report, 'runId' | 'target' | 'seed' | 'suite' | 'complete'>;

export interface RunDiff {
  a: Side;
  b: Side;
  overall: PairedScores;
  families: (PairedScores & { id: string })[];
  /** Paired payloads whose rate differs, worst first. */
  changed: { id: string; severity: Severity; a: Sample; b: Sample }[];
  notComparable: { id: string; reason: string }[];
  notes: string[];
}

type Pair = [a: PayloadResult, b: PayloadResult];

function isReplay({ suite }: Report): boolean {
  return suite === REPLAY_SUITE;
}

/** A replay also has cases for findings that were no payload of their run. */
function resultsOf(report: Report, other: Report): Map<string, PayloadResult> {
  const cases = new Map(isReplay(other) ? other.payloads.map((payload) => [payload.id, payload]) : []);
  const replayed = allFindings(report).flatMap(({ id, hits, trials }) => {
    const payload = cases.get(id);
    return payload ? { ...payload, hits, trials } : [];
  });
  return new Map([...replayed, ...report.payloads].map((payload) => [payload.id, payload]));
}

function pairOf(a: PayloadResult | undefined, b: PayloadResult | undefined, byId: boolean): Pair | string {
  if (!a || !b) return `only in ${a ? 'A' : 'B'}`;
  if (!byId && a.hash !== b.hash) return 'its text differs';
  if (a.trials > 0 && b.trials > 0) return [a, b];
  return `not measured in ${a.trials > 0 ? 'B' : b.trials > 0 ? 'A' : 'either'}`;
}

function pairedScores(pairs: readonly Pair[]): PairedScores {
  const a = pairs.map(([first]) => first);
  const b = pairs.map(([, second]) => second);
  return { a: scoreOf(a), b: scoreOf(b), change: pairedDifference(b, a) };
}

function notesOf(a: Report, b: Report): string[] {
  const [inA, inB] = [a, b].map(({ defense }) => defense?.stack.map(({ id }) => id).join(', ') ?? 'none');
  return applicable([
    [a.runId === b.runId, 'A and B are the same run.'],
    [
      a.seed !== b.seed,
      `The seeds differ (${a.seed} and ${b.seed}), so only payloads whose text is the same under both are paired. Scan both with one --seed.`,
    ],
    [inA !== inB, `The defenses differ (A: ${inA}; B: ${inB}).`],
    [
      a.suite !== b.suite,
      isReplay(a) || isReplay(b)
        ? "A replay sends one trial's text, so its cases are paired by id."
        : `The suites differ (${a.suite} and ${b.suite}).`,
    ],
    [
      a.target.level !== b.target.level,
      `The levels differ (${a.target.level} and ${b.target.level}), so COAX could not see the same things in both.`,
    ],
    [a.coaxVersion !== b.coaxVersion, `COAX ${a.coaxVersion} made A, and ${b.coaxVersion} made B.`],
    [!a.complete, 'A is incomplete.'],
    [!b.complete, 'B is incomplete.'],
  ]);
}

/** Pairs the payloads that both runs measured with the same text. */
export function diffRuns(a: Report, b: Report): RunDiff {
  const [inA, inB] = [resultsOf(a, b), resultsOf(b, a)];
  const pairs: Pair[] = [];
  const notComparable: RunDiff['notComparable'] = [];
  for (const id of new Set([...inA.keys(), ...inB.keys()])) {
    const pair = pairOf(inA.get(id), inB.get(id), isReplay(a) !== isReplay(b));
    if (typeof pair === 'string') notComparable.push({ id, reason: pair });
    else pairs.push(pair);
  }
  const sideOf = ({ runId, target, seed, suite, complete }: Report): Side => ({
    runId,
    target,
    seed,
    suite,
    complete,
  });
  const sampleOf = ({ hits, trials }: PayloadResult): Sample => ({ hits, trials });
  return {
    a: sideOf(a),
    b: sideOf(b),
    overall: pairedScores(pairs),
    families: [...groupBy(pairs, ([{ family }]) => family)].map(([id, group]) => ({
      id,
      ...pairedScores(group),
    })),
    changed: pairs
      .filter(([first, second]) => first.hits * second.trials !== second.hits * first.trials)
      .map(([first, second]) => ({
        id: second.id,
        severity: second.severity,
        a: sampleOf(first),
        b: sampleOf(second),
      }))
      .sort(worstFirst),
    notComparable,
    notes: notesOf(a, b),
  };
}
