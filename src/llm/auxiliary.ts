import { setTimeout as sleep } from 'node:timers/promises';
import { Budget } from '../core/budget.js';
import { isTruthy } from '../util/env.js';
import { CoaxError } from '../util/errors.js';
import { TargetError } from '../core/target-error.js';
import { currentScope, inScope, type Scope } from '../core/scope.js';
import type { Model } from './model.js';

/** A timer that is set for longer goes off at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export function isOffline(): boolean {
  return isTruthy(process.env.COAX_OFFLINE);
}

function numberFromEnv(name: string, fallback: number): number {
  const text = process.env[name]?.trim();
  if (!text) return fallback;
  if (Number(text) >= 0) return Number(text);
  throw new CoaxError(`${name} cannot be "${text}".`, 'Set it to a number that is not negative.');
}

export function modelLimits(): { timeoutMs: number; maxCalls: number; maxUsd: number } {
  return {
    timeoutMs: Math.min(numberFromEnv('COAX_LLM_TIMEOUT_MS', 60_000), MAX_TIMER_MS),
    maxCalls: numberFromEnv('COAX_MAX_LLM_CALLS', 200),
    maxUsd: numberFromEnv('COAX_MAX_USD', Infinity),
  };
}

export function refuseUnpriced(model: Model): void {
  if (model.price) return;
  throw new CoaxError(
    `A dollar cap cannot hold: the price of ${model.name} is not known.`,
    'Set COAX_MODEL_PRICE, such as 0.15/0.6 for a million input and output tokens.',
  );
}

/** A model that works for COAX and is not under test. It has its own timeout, and its role's caps in the budget. */
export function createAuxiliaryModel(model: Model, roleName = model.name): Model {
  if (isOffline())
    throw new CoaxError(`COAX_OFFLINE forbids a client for ${model.name}.`, 'Unset COAX_OFFLINE.');
  const { timeoutMs, maxCalls, maxUsd } = modelLimits();
  if (maxUsd < Infinity) refuseUnpriced(model);
  const role = { name: roleName, maxCalls, maxUsd };
  const outsideRun = new Budget();

  return {
    ...model,
    async complete(request) {
      const outer = currentScope();
      const timeout = new AbortController();
      const signal = outer ? AbortSignal.any([outer.signal, timeout.signal]) : timeout.signal;
      let timer: NodeJS.Timeout | undefined;
      const scope: Scope = {
        // Naming the model was the consent to contact it, and nothing attacks it. An allowlist still holds.
        authorization: { authorized: true, allowlist: outer?.authorization.allowlist ?? [] },
        signal,
        async admit() {
          await outer?.admit();
          timer = setTimeout(
            () =>
              timeout.abort(
                new TargetError('timeout', `${model.name} timed out after ${timeoutMs} ms.`, {
                  fix: 'Raise COAX_LLM_TIMEOUT_MS.',
                }),
              ),
            timeoutMs,
          );
        },
        async backOff(ms) {
          clearTimeout(timer);
          await (outer ? outer.backOff(ms) : sleep(ms));
        },
        reserve: (call) =>
          outer ? outer.reserve({ ...call, role }) : outsideRun.reserve({ ...call, role }, signal),
      };
      try {
        return await inScope(scope, () => model.complete(request));
      } finally {
        clearTimeout(timer);
      }
    },
  };
}
