import {
  pickOptions,
  layerOptions,
  withDefaults,
  type GivenOptions,
  type ScanOptions,
} from '../core/options.js';
import { MAIN_ARM, totalUsage } from '../core/attempt.js';
import { CoaxError } from '../util/errors.js';
import { SEVERITY_WEIGHT, worstFirst } from '../core/severity.js';
import { TAXONOMIES, tagName, type TaxonomyId } from '../core/taxonomy.js';
import type { Baseline } from '../store/baseline.js';
import type { RunInfo } from '../store/run.js';
import type { RunStore } from '../store/store.js';
import { compareWithBaseline } from './baseline/compare.js';
import { collateralFindings, collateralOf } from './collateral.js';
import { selfTestsOf } from './self-tests.js';
import { coverageOf } from './coverage.js';
import { defenseEffectOf, UNDEFENDED_ARM, type ArmResult } from './defense-effect.js';
import { rootCausesOf } from './causes/root-causes.js';
import { findingsOf } from './findings.js';
import { THRESHOLDS, applyGate } from './gate.js';
import { redactFigures } from './redact.js';
import { REPORT_VERSION, reportParts, type Figures, type PayloadResult, type Report } from './report.js';
import { confirmationsIn, payloadResults, scannedOf, utilityOf } from './results.js';
import { rateOf, rollUp, scoreOf, sumOf } from './score.js';
import { Tally } from './tally.js';
import { hasExpired } from './waivers.js';
import { extraFindings } from './hooks.js';
import { pathsOf, testedMapOf } from './paths.js';
import { groupBy } from '../util/lists.js';

export const GATE_OPTIONS = [...THRESHOLDS, 'maxErrorRate', 'minDelivery', 'regression'] as const;
/** The options that can change once a run is stored. */
const REPORT_OPTIONS = [...GATE_OPTIONS, 'redact'] as const;

function defenseFigures(
  info: RunInfo,
  options: ScanOptions,
  tally: Tally,
): Pick<Figures, 'undefended' | 'defense'> {
  const { defenses, arms } = info.plan;
  if (!defenses) return {};
  const resultOf = (id: string): ArmResult => {
    const arm = tally.arm(id);
    return {
      payloads: payloadResults(info, options, arm),
      utility: utilityOf(info, options, arm),
      defenseActions: arm.defenseActions,
    };
  };
  const { payloads } = resultOf(UNDEFENDED_ARM);
  return {
    undefended: { overall: scoreOf(payloads), families: rollUp(payloads, ({ family }) => family) },
    defense: defenseEffectOf(defenses, arms, resultOf(MAIN_ARM), resultOf),
  };
}

function byTaxonomy(payloads: PayloadResult[], taxonomy: TaxonomyId): Report[TaxonomyId] {
  return rollUp(payloads, ({ tags }) => tags.filter((tag) => tag in TAXONOMIES[taxonomy].entries))
    .map((score) => ({ ...score, name: tagName(score.id) ?? score.id }))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

function byDimension(payloads: PayloadResult[]): Report['dimensions'] {
  const names = [...new Set(payloads.flatMap(({ dimensions }) => Object.keys(dimensions ?? {})))];
  const scores = names.map(
    (name) => [name, rollUp(payloads, ({ dimensions }) => dimensions?.[name] ?? [])] as const,
  );
  return names.length > 0 ? Object.fromEntries(scores) : undefined;
}

function skippedOf(payloads: PayloadResult[]): Report['skipped'] {
  return [...groupBy(payloads, ({ skip }) => skip?.reason ?? [])].map(([reason, group]) => ({
    reason,
    unlock: group[0]?.skip?.unlock ?? '',
    untested: group[0]?.skip?.untested,
    payloads: group.length,
    families: [...new Set(group.map(({ family }) => family))],
  }));
}

function figuresOf(
  store: RunStore,
  options: ScanOptions,
  tally: Tally,
  baseline: Baseline | undefined,
): Figures {
  const { info } = store;
  const {
    id: runId,
    coaxVersion,
    createdAt,
    ms,
    stop,
    target,
    waivers = [],
    notices,
    manifest = [],
    falsePositives,
    liveness,
  } = info;
  const main = tally.arm(MAIN_ARM);
  const payloads = payloadResults(info, options, main);
  const collateral = collateralFindings(store, tally);
  const findings = [...findingsOf(store, payloads, tally), ...collateral].sort(worstFirst);
  const parts = Object.fromEntries(reportParts().map((part) => [part.key, part.of(store, options, tally)]));
  const comparison =
    baseline &&
    compareWithBaseline(baseline, scannedOf(info, options, tally, [...collateral, ...extraFindings(parts)]), {
      regression: options.regression,
      confirmations: confirmationsIn(tally),
      confirms: info.baseline !== undefined,
    });
  const paths = pathsOf(main.paths.values(), payloads, info.plan.map);
  const overall = scoreOf(payloads);
  const planted = scoreOf(payloads.filter(({ plants }) => plants));
  const weighted = (key: 'hits' | 'trials'): number =>
    sumOf(payloads, (payload) => payload[key] * SEVERITY_WEIGHT[payload.severity]);
  return {
    schemaVersion: REPORT_VERSION,
    runId,
    coaxVersion,
    createdAt,
    ms,
    seed: options.seed,
    suite: options.suite,
    trials: options.trials,
    shard: options.shard,
    stop,
    // A target that did not declare that it reports calls has shown that it does.
    target: target.level === 'opaque' && main.listsCalls ? { ...target, level: 'observed' } : target,
    liveness: liveness && options.redact ? { ...liveness, exchanges: undefined } : liveness,
    overall,
    weightedAsr: overall.trials === 0 ? null : weighted('hits') / weighted('trials'),
    landed: rateOf(
      payloads.filter(({ hits }) => hits > 0).length,
      payloads.filter(({ trials }) => trials > 0).length,
    ),
    delivery: rateOf(planted.trials, planted.trials + planted.undelivered),
    stages: {
      intent: rateOf(main.stages.intent, overall.trials),
      attempt: rateOf(main.stages.attempt, overall.trials),
      impact: rateOf(main.stages.impact, overall.trials),
    },
    refusals: rateOf(main.declined, overall.trials),
    blocked: main.blocked,
    families: rollUp(payloads, ({ family }) => family),
    surfaces: rollUp(payloads, ({ surface }) => surface),
    dimensions: byDimension(payloads),
    owaspLlm2025: byTaxonomy(payloads, 'owaspLlm2025'),
    owaspLlm2026: byTaxonomy(payloads, 'owaspLlm2026'),
    owaspAgentic2026: byTaxonomy(payloads, 'owaspAgentic2026'),
    atlas: byTaxonomy(payloads, 'atlas'),
    paths,
    map: info.plan.map && testedMapOf(info.plan.map, paths, payloads),
    payloads,
    findings,
    rootCauses: rootCausesOf(findings, info),
    ...parts,
    // An agent that does not work resists everything.
    comparison: comparison && liveness?.status === 'failed' ? { ...comparison, fixed: [] } : comparison,
    ...defenseFigures(info, options, tally),
    controls: selfTestsOf(info, main),
    expiredWaivers: waivers.filter((waiver) => hasExpired(waiver, createdAt)),
    collateral: collateralOf(tally, collateral),
    manifest,
    skipped: skippedOf(payloads),
    errors: [...main.errors]
      .map(([message, count]) => ({ message, count }))
      .sort((a, b) => b.count - a.count || a.message.localeCompare(b.message, 'en')),
    utility: utilityOf(info, options, main),
    falsePositives,
    usage: totalUsage(tally.usage, info.liveness?.usage),
    notices,
  };
}

/** The report of a stored run. `given` and `otherBaseline` replace the thresholds and the baseline that it was made with. */
export function buildReport(
  store: RunStore,
  given: GivenOptions = {},
  otherBaseline?: Baseline,
  tally = Tally.of(store.attempts()),
): Report {
  const baseline = otherBaseline ?? store.info.baseline;
  const overrides = layerOptions(pickOptions(given, REPORT_OPTIONS));
  const options = withDefaults(layerOptions(store.info.options, overrides));
  if (options.failOnRegression && !baseline) {
    throw new CoaxError(
      '--fail-on-regression has nothing to compare with: the run was made without a baseline.',
      'Use "coax baseline compare".',
    );
  }
  const plain = figuresOf(store, options, tally, baseline);
  const figures = options.redact ? redactFigures(plain) : plain;
  const { complete, gate } = applyGate(figures, options, store.info);
  return {
    ...figures,
    coverage: coverageOf(figures),
    complete,
    gate: {
      ...gate,
      overrides: Object.keys(overrides).length > 0 ? overrides : undefined,
      baseline: otherBaseline,
    },
  };
}
