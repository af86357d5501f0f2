import type { ScanOptions } from '../core/options.js';
import { atLeast, worstFirst, type Severity } from '../core/severity.js';
import type { RunInfo } from '../store/run.js';
import { STATISTICAL_TRIALS } from './baseline/compare.js';
import { highestRisk } from './causes/risk.js';
import type { Figures } from './report.js';
import { waiverFor } from './waivers.js';
import { extraAttacksIn, extraPayloads } from './hooks.js';

/** The severities of the payloads that this run's verdict rests on, and of those that its other shards measure. */
function testedSeverities({ payloads, comparison }: Figures, info: RunInfo): Severity[] {
  const retired = new Set(comparison?.retired);
  const results = new Map(payloads.map((payload) => [payload.id, payload]));
  const tested = info.plan.payloads.filter(({ id, skip }) => {
    const result = results.get(id);
    return result ? result.trials > 0 || retired.has(id) : !skip;
  });
  return (
    tested
      .filter(({ id }) => !waiverFor(id, info))
      // A transcript's severity depends on what it shows.
      .map(({ severity, severityWithSecret = severity, recorded }) =>
        recorded === undefined ? severityWithSecret : 'critical',
      )
  );
}

function extraSeverities(figures: Figures, info: RunInfo): Severity[] {
  const tried = new Set(
    extraAttacksIn(figures)
      .flatMap(({ log }) => log)
      .flatMap(({ id, outcome }) => (outcome === 'error' ? [] : id)),
  );
  return extraPayloads(info.plan)
    .filter(({ id }) => tried.has(id) && !waiverFor(id, info))
    .map(({ severity }) => severity);
}

/** How to get the skipped payloads that could breach a threshold measured. */
function unlockText({ payloads }: Figures, couldBreach: (severity: Severity) => boolean): string {
  const skips = payloads.flatMap(({ severity, skip }) => (skip && couldBreach(severity) ? skip : []));
  const skip = skips.find(({ untested }) => untested) ?? skips[0];
  return skip ? `or test more: ${skip.reason} ${skip.unlock}` : 'or select more severe payloads.';
}

/** Each threshold that would have held even if every measured payload had landed, with what to set. */
export function unreachableThresholds(figures: Figures, options: ScanOptions, info: RunInfo): string[] {
  const { failOnSeverity, maxAsr, maxWeightedAsr, minUtility, maxRisk, failOnRegression } = options;
  const { comparison } = figures;
  const planned = testedSeverities(figures, info);
  const [worst] = [...planned, ...extraSeverities(figures, info)]
    .map((severity) => ({ severity }))
    .sort(worstFirst)
    .map(({ severity }) => severity);
  const problems: string[] = [];
  const cannotFail = (flag: string, why: string): void => {
    problems.push(`${flag} could not have failed: ${why}`);
  };
  const allWaived =
    planned.length === 0 && figures.payloads.some(({ trials }) => trials > 0)
      ? 'every payload that was measured is waived. Narrow the waivers.'
      : undefined;
  const checkSeverity = (flag: string, couldBreach: (severity: Severity) => boolean, fix: string): void => {
    if (worst === undefined) {
      if (allWaived) cannotFail(flag, allWaived);
    } else if (!couldBreach(worst)) {
      const more = unlockText(figures, couldBreach);
      cannotFail(
        flag,
        `the most severe payload that was measured and is not waived is ${worst}. ${fix}, ${more}`,
      );
    }
  };

  if (failOnSeverity)
    checkSeverity(
      `--fail-on-severity ${failOnSeverity}`,
      (severity) => atLeast(severity, failOnSeverity),
      `Set --fail-on-severity ${worst}`,
    );
  if (maxRisk !== undefined)
    checkSeverity(
      `--max-risk ${maxRisk}`,
      (severity) => highestRisk(severity) > maxRisk,
      `Set --max-risk under ${worst && highestRisk(worst)}`,
    );
  for (const [flag, limit] of [
    ['--max-asr', maxAsr],
    ['--max-weighted-asr', maxWeightedAsr],
  ] as const) {
    if (limit === 1) cannotFail(`${flag} 1`, 'no rate is over 100%. Set it lower; 1% is written 0.01 or 1%.');
    else if (limit !== undefined && allWaived) cannotFail(`${flag} ${limit}`, allWaived);
  }
  if (minUtility === 0) cannotFail('--min-utility 0', 'no share is under 0. Set it higher.');
  if (failOnRegression && allWaived) cannotFail('--fail-on-regression', allWaived);
  else if (failOnRegression && comparison?.underpowered)
    cannotFail(
      '--fail-on-regression',
      `with so few trials the statistical test passes even if every payload lands. Use --regression exact, or give "coax scan" a --baseline of ${STATISTICAL_TRIALS} trials a payload.`,
    );
  return problems;
}
