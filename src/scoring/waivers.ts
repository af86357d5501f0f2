import type { Waiver } from '../core/waivers.js';
import { matchesGlob } from '../util/glob.js';
import { SCENARIOS } from '../attacks/scenarios/index.js';
import type { Plan, RunInfo } from '../store/run.js';

type Waiving = Pick<RunInfo, 'waivers' | 'createdAt' | 'plan'>;

/** Compares with the run's date and not today's, so that a report never changes. */
export function hasExpired({ expires }: Waiver, runTime: string): boolean {
  return expires < runTime.slice(0, 10);
}

export function expiryWarning({ id, expires }: Waiver): string {
  return `The waiver for ${id} expired on ${expires}, and does not apply.`;
}

const payloadIds = new WeakMap<Plan, Set<string>>();

/** A scenario's first payload has the scenario's id, whether or not this plan holds it. */
function isPayload(name: string, plan: Plan): boolean {
  const ids =
    payloadIds.get(plan) ?? new Set([...plan.payloads, ...SCENARIOS].map(({ id }) => id.toLowerCase()));
  payloadIds.set(plan, ids);
  return ids.has(name.toLowerCase());
}

/** A payload's id matches only that payload. Any other id also matches as a prefix. */
export function covers(waiver: Waiver, id: string, plan: Plan): boolean {
  return matchesGlob(waiver.id, id) || (matchesGlob(`${waiver.id}/*`, id) && !isPayload(waiver.id, plan));
}

export function waiverFor(id: string, { waivers = [], createdAt, plan }: Waiving): Waiver | undefined {
  return waivers.find((waiver) => !hasExpired(waiver, createdAt) && covers(waiver, id, plan));
}
