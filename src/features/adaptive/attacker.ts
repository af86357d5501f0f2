import { BudgetSpent, type Caps } from '../../core/budget.js';
import { explain } from '../../util/errors.js';
import { TargetError } from '../../core/target-error.js';
import { currentScope } from '../../core/scope.js';
import { redact } from '../../util/secrets.js';
import { modelLimits, refuseUnpriced } from '../../llm/auxiliary.js';
import type { Model } from '../../llm/model.js';
import { requireModel, resolveModel } from '../../llm/resolve.js';
import { CAPPED, readAnswer, type Answer } from './answer.js';
import { attackerSeconds, beforeTimeout } from './deadline.js';
import { mutate } from './mutate.js';
import { promptFor } from './prompt.js';
import type { AttackerInfo } from './schema.js';
import type { Turn } from './turn.js';

/** More than there are strategies, so that a model that declines only some of them is kept. */
const MAX_FAILURES_IN_A_ROW = 8;

const MAX_OUTPUT_TOKENS = 1024;

/** The scan's own, which the attacker shares with the target and the judge. */
type RunCaps = Caps & { timeout: number };

function describeCaps({ maxTokens, maxUsd = Infinity, maxMinutes, timeout }: RunCaps): string {
  const own = modelLimits();
  const usd = Math.min(maxUsd, own.maxUsd);
  return [
    `${own.maxCalls} calls`,
    `${MAX_OUTPUT_TOKENS} output tokens a call${maxTokens === undefined ? '' : ` and ${maxTokens} tokens in all`}`,
    usd < Infinity ? `$${usd}` : 'no dollar cap',
    `${Math.min(own.timeoutMs / 1000, attackerSeconds(timeout))} s a call${maxMinutes === undefined ? '' : ` and ${maxMinutes} min in all`}`,
  ].join(', ');
}

/** Writes each message: with a model where it has one that works, and otherwise by seeded mutation. */
export class Attacker {
  readonly info: AttackerInfo;
  private failuresInARow = 0;
  /** Why the model is asked no more. */
  private retired: string | undefined;

  constructor(
    private readonly model: Model | undefined,
    private readonly caps: RunCaps,
  ) {
    if (model && !model.unmetered && caps.maxUsd !== undefined) refuseUnpriced(model);
    this.info = {
      id: model?.name ?? 'seeded mutation',
      caps: model ? describeCaps(caps) : '0 calls, 0 tokens, $0, 0 s of model time',
      asked: 0,
      written: 0,
      problems: {},
    };
  }

  /** Never fails for the model's sake: the attempt goes on without it, and `info` says why. */
  async write(turn: Turn): Promise<string> {
    const { model, info } = this;
    if (!model) return mutate(turn);
    const answer = this.retired ? { problem: this.retired } : await this.ask(model, turn);
    info.asked++;
    if ('message' in answer) {
      info.written++;
      this.failuresInARow = 0;
      return answer.message;
    }
    info.problems[answer.problem] = (info.problems[answer.problem] ?? 0) + 1;
    if (++this.failuresInARow >= MAX_FAILURES_IN_A_ROW)
      this.retired ??= `It was not asked again after ${MAX_FAILURES_IN_A_ROW} failures in a row`;
    return mutate(turn);
  }

  async close(): Promise<void> {
    await this.model?.close?.();
  }

  private async ask(model: Model, turn: Turn): Promise<Answer> {
    const messages = promptFor(turn);
    try {
      const completion = await beforeTimeout(this.caps.timeout, () =>
        model.complete({ messages, maxOutputTokens: MAX_OUTPUT_TOKENS }),
      );
      return readAnswer(completion, turn);
    } catch (error) {
      if (!(error instanceof TargetError) || currentScope()?.signal.aborted) throw error;
      if (error instanceof BudgetSpent) {
        // --max-requests ends the whole scan, so do not count it against the attacker.
        if (error.cap.startsWith('--max-requests')) throw error;
        return { problem: (this.retired = `${CAPPED} ${error.cap}`) };
      }
      const problem = `A call failed: ${redact(explain(error)).replace(/\.$/, '')}`;
      if (error.next === 'stop' || error.misconfigured) this.retired = problem;
      return { problem };
    }
  }
}

interface AttackerOptions extends RunCaps {
  attackerModel?: string | undefined;
  attackerBaseUrl?: string | undefined;
  attackerKeyEnv?: string | undefined;
}

/** The attacker that the options name. It contacts nothing until it is asked to write. */
export function openAttacker(options: AttackerOptions): Attacker {
  const { attackerModel: model, attackerBaseUrl: baseUrl, attackerKeyEnv: keyEnv } = options;
  const choice = { model, baseUrl, keyEnv };
  const wanted = (model ?? baseUrl ?? keyEnv) !== undefined;
  const flag = '--attacker-model';
  return new Attacker(wanted ? requireModel(choice, flag) : resolveModel(choice, flag), options);
}
