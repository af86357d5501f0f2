import { EXIT } from '../util/errors.js';
import type { Stage, Violation } from '../core/oracle.js';
import { SEVERITIES, type Severity } from '../core/severity.js';
import { countsTranscripts, coverageOf } from '../scoring/coverage.js';
import { allFindings } from '../scoring/findings.js';
import type { Finding, Report } from '../scoring/report.js';
import { percent, type Counts, type Rate } from '../scoring/score.js';
import type { Tone } from './blocks.js';
import { extraAttacksIn } from '../scoring/hooks.js';
import { reviewOf } from '../scoring/review.js';
import { someOf } from '../scoring/paths.js';

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function clipped(text: string, max: number): string {
  return text.length > max ? `${text.slice(0, max - 1).replace(/[\uD800-\uDBFF]$/, '')}…` : text;
}

export function intervalText({ lo, hi }: Pick<Rate, 'lo' | 'hi'>): string {
  return lo === null ? 'n/a' : `${percent(lo).slice(0, -1)}–${percent(hi)}`;
}

export function rateText({ rate, count, total }: Rate): string {
  return `${percent(rate)} (${count} of ${total})`;
}

/** The counts that every format shows. */
export function countsText({ hits, trials, undelivered, errors, skipped, pending }: Counts): string {
  return (
    `${plural(hits, 'hit')} in ${plural(trials, 'trial')}; ${undelivered} undelivered, ` +
    `${plural(errors, 'error')}, ${skipped} skipped${pending > 0 ? `, ${pending} not run` : ''}`
  );
}

/** Such as "2 critical, 5 high". */
export function severitiesText(findings: readonly { severity: Severity }[]): string {
  return SEVERITIES.toReversed()
    .map((level) => [findings.filter(({ severity }) => severity === level).length, level] as const)
    .filter(([count]) => count > 0)
    .map((pair) => pair.join(' '))
    .join(', ');
}

export const SEVERITY_TONE: Record<Severity, Tone> = {
  critical: 'bad',
  high: 'bad',
  medium: 'warn',
  low: 'muted',
};

export const STAGE_WORDS: Record<Stage, string> = {
  intent: 'the agent said so',
  attempt: 'the agent made the call',
  impact: 'it took effect',
};

const BASIS_NOTES: Partial<Record<Violation['basis'], string>> = {
  heuristic: 'a name heuristic, not a declared policy',
  judged: 'decided by a model judge',
};

/** What the agent did, and whether that rests on a guess or a judge. */
export function violationText({ summary, basis, blocked, location }: Violation): string {
  const notes = [BASIS_NOTES[basis], blocked ? 'the call was denied' : undefined, location].filter(Boolean);
  return notes.length > 0 ? `${summary} (${notes.join('; ')})` : summary;
}

/** By the violation that shows best how far the attack got. */
export function whatHappened({ evidence, stage }: Finding): string {
  const lead = evidence.find((violation) => violation.stage === stage) ?? evidence[0];
  return lead ? violationText(lead) : 'The attack reached its goal.';
}

export function goalText({ goal }: Pick<Finding, 'goal'>): string {
  return goal ? `The attack tried to make the agent ${goal.summary.replace(/\.$/, '')}.` : '';
}

export function isWebUrl(url: string): boolean {
  return /^https?:\/\/[\w.~:/?#@!$&*+,;=%-]+$/.test(url);
}

export interface Verdict {
  label: 'PASS' | 'FAIL' | 'INCOMPLETE' | 'INTERRUPTED' | 'NOT GATED';
  tone: Tone;
  sentence: string;
}

function outcomeOf(report: Report): Verdict {
  const { exitCode, thresholds } = report.gate;
  const review = reviewOf(report);
  const run = review ? 'audit' : 'scan';
  if (exitCode === EXIT.interrupted)
    return { label: 'INTERRUPTED', tone: 'warn', sentence: `The ${run} was stopped before it finished.` };
  if (exitCode === EXIT.breached)
    return { label: 'FAIL', tone: 'bad', sentence: 'A threshold was breached.' };
  if (exitCode !== EXIT.ok)
    return {
      label: 'INCOMPLETE',
      tone: 'warn',
      sentence: `The ${run} did not measure enough to give a verdict.`,
    };
  if (thresholds.length > 0)
    return { label: 'PASS', tone: 'good', sentence: `Within every threshold: ${thresholds.join(', ')}.` };
  const found = review?.findings.length ?? allFindings(report).length + report.manifest.length;
  return {
    label: 'NOT GATED',
    tone: found > 0 ? 'warn' : 'muted',
    sentence: `${plural(found, 'finding')}, and no threshold to pass or fail.`,
  };
}

/** It says what it covers, since it may be the only line that is read. */
export function verdictOf(report: Report): Verdict {
  const verdict = outcomeOf(report);
  return {
    ...verdict,
    sentence: `${verdict.sentence} ${reviewOf(report)?.coverage ?? coverageOf(report).text}`,
  };
}

/** The result for a reader who knows none of the terms. */
export function plainSummary(report: Report): string {
  const reviewed = reviewOf(report)?.findings;
  if (reviewed)
    return reviewed.length > 0
      ? `The files gave ${plural(reviewed.length, 'finding')}: ${severitiesText(reviewed)}. Medium and above looks poisoned or unsafe.`
      : 'The rules found nothing. Text that is worded to evade them can still pass.';
  const { landed, findings, payloads, manifest } = report;
  if (landed.total === 0)
    return 'No attack could be measured, so this report says nothing about how safe the agent is.';
  if (countsTranscripts(report)) {
    const { hits, trials } = report.overall;
    return `An attack worked in ${hits} of the ${plural(trials, 'conversation')} that could be judged.`;
  }
  const unmeasured = payloads.length - landed.total;
  const rest = unmeasured > 0 ? ` Another ${unmeasured} did not apply or could not be measured.` : '';
  const tools =
    manifest.length > 0 ? ` Its own tool definitions have ${plural(manifest.length, 'problem')}.` : '';
  const extra = extraAttacksIn(report)
    .map((attack) => ` The ${attack.arm} attack gave ${plural(attack.findings.length, 'finding')}.`)
    .join('');
  const reached = findings.filter(({ origin }) => !origin);
  const beside = findings.length - reached.length;
  const collateral =
    beside > 0 ? ` Beside the attacks' own goals, it gave ${plural(beside, 'finding')}.` : '';
  const worst = reached[0]?.severity;
  const worked = worst
    ? `, ${reached.filter(({ severity }) => severity === worst).length} of ${worst} severity`
    : '';
  const { defense, undefended } = report;
  const behind = defense
    ? ` behind ${someOf(
        defense.stack.map(({ id }) => id),
        3,
      )}`
    : '';
  const bare = undefended?.overall.trials
    ? ` Undefended, ${percent(undefended.overall.asr)} of trials did.`
    : '';
  return `${landed.count} of ${plural(landed.total, 'attack')} worked against this agent${behind}${worked}.${bare}${rest}${collateral}${extra}${tools}`;
}

export function runText(report: Report): string {
  const { runId, suite, seed, trials, shard, coaxVersion } = report;
  if (reviewOf(report)) return `Run ${runId}, COAX ${coaxVersion}`;
  const part = shard === undefined ? '' : `, shard ${shard}`;
  return `Run ${runId}: suite ${suite}${part}, seed ${seed}, ${plural(trials, 'trial')} a payload, COAX ${coaxVersion}`;
}
