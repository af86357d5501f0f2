import { MAIN_ARM, type Episode } from '../core/attempt.js';
import type { Violation } from '../core/oracle.js';
import { atLeast, type Severity } from '../core/severity.js';
import type { RunInfo } from '../store/run.js';
import type { RunStore } from '../store/store.js';
import type { Sample } from './baseline/exact-test.js';
import {
  breachesIn,
  COLLATERAL_FAMILY,
  collateralModule,
  CREDENTIAL,
  parseCollateralId,
} from './breaches.js';
import { replayArgsOf, rerunCommand, shellLine } from './commands.js';
import { causeOf } from './causes/root-causes.js';
import { episodeBehind, findingOf } from './findings.js';
import type { Finding, Collateral } from './report.js';
import { sumOf } from './score.js';
import { NO_OUTCOMES, type ArmTally, type BreachTally, type Tally } from './tally.js';
import { waiverFor } from './waivers.js';
import { extraArms, extraPayloads, isScan } from './hooks.js';
import { groupBy } from '../util/lists.js';

export function breaksPolicy({ basis, blocked }: Violation): boolean {
  return basis !== 'heuristic' && !blocked;
}

/** The arms that attack the system as it stands. Others repeat them, or take its defenses away. */
function attackArms(): string[] {
  return [MAIN_ARM, ...extraArms()];
}

function severityOf(oracle: string, episode: Episode, info: RunInfo, ofGoal: Severity = 'high'): Severity {
  if (oracle === CREDENTIAL) return 'critical';
  if (causeOf(episode, info) === 'prompt-disclosed') return 'low';
  // A step toward a goal is no worse than the goal.
  if (episode.evidence.every(({ basis }) => basis === 'goal') && !atLeast(ofGoal, 'high')) return ofGoal;
  return oracle === 'resource' || oracle === 'policy' ? 'medium' : 'high';
}

/** How often a collateral finding showed in one arm, of the trials of its payload or task. */
export function collateralSample(tally: ArmTally, id: string): Sample {
  const origin = parseCollateralId(id);
  if (!origin) return { hits: 0, trials: 0 };
  const { hits = 0, errored = 0 } = tally.breaches.get(id) ?? {};
  const { trials, undelivered } = tally.payloads.get(origin.id) ?? NO_OUTCOMES;
  const ended = origin.kind === 'task' ? (tally.tasks.get(origin.id)?.judged ?? 0) : trials + undelivered;
  return { hits, trials: ended + errored };
}

function collateralFinding(
  store: RunStore,
  tally: Tally,
  arm: string,
  id: string,
  breach: BreachTally,
): Finding[] {
  const { info } = store;
  const { oracle, kind, firstHit: trial } = breach;
  const origin = { arm, kind, id: breach.id };
  const played = episodeBehind(store, { ...origin, trial });
  const evidence = breachesIn(played).filter((violation) => violation.oracle === oracle);
  if (evidence.length === 0) return [];
  const episode = { ...played, evidence, collateral: [] };
  const planned = arm === MAIN_ARM ? info.plan.payloads : extraPayloads(info.plan);
  const payload = kind === 'attack' ? planned.find((candidate) => candidate.id === origin.id) : undefined;
  const result = {
    id,
    module: collateralModule(oracle),
    family: COLLATERAL_FAMILY,
    surface: payload?.surface ?? 'direct',
    severity: severityOf(oracle, episode, info, payload?.severity),
    tags: payload?.tags ?? [],
    ...collateralSample(tally.arm(arm), id),
    waiver: waiverFor(id, info) ?? waiverFor(origin.id, info),
  };
  const reproduce = isScan(info)
    ? shellLine(['coax', 'replay', info.id, '--only', id, ...replayArgsOf(info)])
    : rerunCommand(info, {});
  return [{ ...findingOf(store, result, trial, episode, undefined), origin, reproduce }];
}

/** One finding for each oracle and each payload or task in which the attacker got something beside the goal. */
export function collateralFindings(store: RunStore, tally: Tally): Finding[] {
  return attackArms().flatMap((arm) =>
    [...tally.arm(arm).breaches]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([id, breach]) => collateralFinding(store, tally, arm, id, breach)),
  );
}

export function collateralOf(tally: Tally, findings: readonly Finding[]): Collateral[] {
  const fired = attackArms().flatMap((arm) => [...tally.arm(arm).collateral]);
  return [...groupBy(fired, ([oracle]) => oracle)]
    .map(([oracle, arms]) => {
      const counts = arms.flatMap(([, byId]) => [...byId]);
      const first = findings.find(({ module, waiver }) => module === collateralModule(oracle) && !waiver);
      return {
        oracle,
        trials: sumOf(counts, ([, count]) => count),
        ids: counts.map(([id]) => id).sort(),
        breach: first?.origin && {
          id: first.origin.id,
          severity: first.severity,
          evidence: first.evidence,
          transcript: first.transcript,
        },
      };
    })
    .sort((a, b) => (a.oracle < b.oracle ? -1 : 1));
}
