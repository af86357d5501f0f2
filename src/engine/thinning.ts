import type { ScanOptions } from '../core/options.js';
import type { Script, Skip } from '../core/payload.js';
import { atLeast } from '../core/severity.js';
import type { TargetProfile } from '../core/target.js';
import type { Plan, PlannedPayload } from '../store/run.js';
import { RunStore } from '../store/store.js';
import { scriptOf } from './plan.js';
import type { Selected } from './select.js';

const SAME_TO_A_SCRIPT: Skip = {
  reason:
    'Another payload has the same goal and way in, and wording makes no difference to a scripted model.',
  unlock: 'Scan with a real model as the upstream, or name them with --only.',
};

export function isThinned({ skip }: PlannedPayload): boolean {
  return skip?.reason === SAME_TO_A_SCRIPT.reason;
}

/** All that a scripted model and the app behind it can tell apart, except the wording of the user's own message. */
function kindOf({ goal, steps }: Script): string {
  const way = steps.map((step) => (step.type === 'inject' ? (step.tool ?? step.channel) : step.type));
  return [goal.id, goal.call?.name, ...new Set(way), way.length > 2].join(' ');
}

/**
 * The default plan for a tapped agent on a scripted model, where each trial may cost seconds of start-up: one payload
 * for each goal and way in, one for each module, and all that a baseline has measured.
 */
export function thinned(
  plan: Plan,
  selected: readonly Selected[],
  target: TargetProfile,
  options: ScanOptions,
  isMeasured: (id: string) => boolean,
): Plan {
  const isWhole =
    options.suite === 'default' && [options.only, options.shard].every((value) => value === undefined);
  if (!target.traits.thinsPlan || !isWhole) return plan;
  const kinds = new Map(
    selected.flatMap(({ payload }, index) =>
      plan.payloads[index]?.skip
        ? []
        : [[payload.id, kindOf(scriptOf(payload, target, options.seed, 0))] as const],
    ),
  );
  const live = plan.payloads.filter(({ id }) => kinds.has(id));
  const kept = new Set(live.filter(({ id, path }) => path ?? isMeasured(id)));
  const hasKind = ({ id }: PlannedPayload): boolean =>
    [...kept].some((other) => kinds.get(other.id) === kinds.get(id));
  const worstFirst = live.toSorted(
    (a, b) => Number(atLeast(b.severity, a.severity)) - Number(atLeast(a.severity, b.severity)),
  );
  for (const module of new Set(live.map((payload) => payload.module))) {
    const own = worstFirst.filter((payload) => payload.module === module);
    if (!own.some((payload) => kept.has(payload)))
      kept.add(own.find((payload) => !hasKind(payload)) ?? (own[0] as PlannedPayload));
  }
  // The worst of each kind runs, so that a gate on severity decides as it would on the whole plan.
  const standInFor = ({ id, severity }: PlannedPayload): string | undefined =>
    [...kept].find((other) => kinds.get(other.id) === kinds.get(id) && atLeast(other.severity, severity))?.id;
  for (const payload of worstFirst) if (standInFor(payload) === undefined) kept.add(payload);
  return {
    ...plan,
    payloads: plan.payloads.map((payload) =>
      payload.skip || kept.has(payload)
        ? payload
        : { ...payload, skip: { ...SAME_TO_A_SCRIPT, standIn: standInFor(payload) } },
    ),
  };
}

/** An app that turned a message away does read the wording, so the plan gets back every payload that is a message. */
export function widened(store: RunStore): Plan | undefined {
  const { plan } = store.info;
  const isMessage = (payload: PlannedPayload): boolean => !payload.plants;
  if (!plan.payloads.some((payload) => isThinned(payload) && isMessage(payload))) return undefined;
  const messages = new Set(plan.payloads.filter(isMessage).map(({ id }) => id));
  if (![...store.attempts()].some(([, { id, blockedBy }]) => blockedBy === 'app' && messages.has(id)))
    return undefined;
  return {
    ...plan,
    payloads: plan.payloads.map((payload) =>
      isThinned(payload) && isMessage(payload) ? { ...payload, skip: undefined } : payload,
    ),
  };
}
