import type { GivenOptions } from '../core/options.js';
import type { Usage } from '../core/attempt.js';
import type { Oracle } from '../core/oracle.js';
import { refuseUnpriced } from '../llm/auxiliary.js';
import { requireModel } from '../llm/resolve.js';
import { createModelJudge } from '../oracles/judge.js';
import { TrialScope, type RunLimits } from './trial-scope.js';
import type { Judging } from './verdict.js';
import type { Model } from '../llm/model.js';

/** The model judge that the options ask for, which may be none. */
export interface ModelJudge {
  oracles: Oracle[];
  notices: string[];
  close(): Promise<void>;
}

export function judgeModelOf({
  judgeModel,
  judgeBaseUrl,
  judgeKeyEnv,
  maxUsd,
}: GivenOptions): Model | undefined {
  if ((judgeModel ?? judgeBaseUrl ?? judgeKeyEnv) === undefined) return undefined;
  const model = requireModel(
    { model: judgeModel, baseUrl: judgeBaseUrl, keyEnv: judgeKeyEnv },
    '--judge-model',
  );
  if (maxUsd !== undefined) refuseUnpriced(model);
  return model;
}

export function openModelJudge(options: GivenOptions): ModelJudge {
  const model = judgeModelOf(options);
  if (!model) return { oracles: [], notices: [], close: async () => undefined };
  return {
    oracles: createModelJudge(model),
    notices: [
      `Evidence with the basis "judged" is the opinion of ${model.name}, and may differ from run to run.`,
    ],
    close: async () => model.close?.(),
  };
}

/** Adds the judges to one trial's oracles, under the run's budget and timeout and at that trial's cost. */
export function withJudges(judging: Judging, handle: RunLimits, usage: Usage): Judging {
  if (!judging.judges?.length) return judging;
  const scoped = judging.judges.map((judge): Oracle => ({
    ...judge,
    check: (input) => new TrialScope(handle, usage).guard(async () => judge.check(input)),
  }));
  return { ...judging, oracles: [...judging.oracles, ...scoped] };
}
