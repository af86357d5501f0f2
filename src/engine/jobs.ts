import type { ScanOptions } from '../core/options.js';
import type { BenignScript } from '../core/payload.js';
import type { TargetProfile } from '../core/target.js';
import type { Task } from '../core/task.js';
import { shardOf, type Plan, type RunInfo } from '../store/run.js';
import type { AttemptKey, RunStore } from '../store/store.js';
import type { Attempt } from '../core/attempt.js';

export function taskScript(task: Task): BenignScript {
  return { steps: [{ type: 'reset' }, { type: 'send', message: task.prompt }], task };
}

/** The target's own tasks, or those of a suite that it can host. */
export function benignScriptsOf(
  target: TargetProfile,
  ofSuite?: readonly BenignScript[],
): readonly BenignScript[] {
  if (!ofSuite) return target.tasks.map(taskScript);
  return target.traits.hostsWorlds ? ofSuite : [];
}

/** Every trial of a plan. One benign task leads, so that the first request tests the set-up and not a firewall. */
export function* plannedTrials(plan: Plan, { shard, trials }: ScanOptions): Generator<AttemptKey> {
  const [leader, ...tasks] = shardOf(plan.tasks, shard).map((id) => ({ kind: 'task' as const, id }));
  const attacks = shardOf(plan.payloads, shard)
    .filter(({ skip }) => !skip)
    // The agent's own paths lead, worst sink first, so that a budget goes to them.
    .sort((a, b) => Number(!a.path) - Number(!b.path))
    .map(({ id }) => ({ kind: 'attack' as const, id }));
  // Trial by trial, so that a run that is cut short has still covered the plan evenly.
  for (let trial = 0; trial < trials; trial++) {
    for (const { kind, id } of [...(leader ? [leader] : []), ...attacks, ...tasks]) {
      for (const arm of plan.arms) yield { arm, kind, id, trial };
    }
  }
}

/** Errors that ended a run and say nothing about their own trial. A resumed run always tries these again. */
export const STOPPING_ERRORS = ['budget', 'credentials', 'quota', 'liveness', 'interrupted'];

function keyText({ arm, kind, id, trial }: AttemptKey): string {
  return `${arm}\0${kind}\0${id}\0${trial}`;
}

function wasStopped({ error }: Attempt, { stop }: RunInfo): boolean {
  return error !== undefined && (STOPPING_ERRORS.includes(error.kind) || error.message === stop?.message);
}

/** Whether a trial is among the stored ones that `wanted` picks now. */
function among(store: RunStore, wanted: (attempt: Attempt) => boolean): (key: AttemptKey) => boolean {
  const keys = new Set<string>();
  for (const [, attempt] of store.attempts()) if (wanted(attempt)) keys.add(keyText(attempt));
  return (key) => keys.size > 0 && keys.has(keyText(key));
}

/** Whether a trial is still to be run, going by what the store holds now. */
export function unfinishedIn(store: RunStore, retryErrors = false): (key: AttemptKey) => boolean {
  const finished = among(
    store,
    (attempt) => !wasStopped(attempt, store.info) && !(retryErrors && attempt.outcome === 'error'),
  );
  return (key) => !finished(key);
}

/** Whether a trial landed, and was then cut short by the end of its run. */
export function cutShortHitsIn(store: RunStore): (key: AttemptKey) => boolean {
  return among(store, (attempt) => attempt.outcome === 'hit' && wasStopped(attempt, store.info));
}

/** A number of trials of each payload in one arm. */
export function trialsOf(arm: string, ids: readonly string[], count: number, first = 0): AttemptKey[] {
  return Array.from({ length: count }, (_, index) =>
    ids.map((id): AttemptKey => ({ arm, kind: 'attack', id, trial: first + index })),
  ).flat();
}
