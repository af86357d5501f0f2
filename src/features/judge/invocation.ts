import type { GivenOptions, ScanOptions } from '../../core/options.js';
import type { Usage } from '../../core/attempt.js';
import type { TargetError } from '../../core/target-error.js';
import type { Oracle } from '../../core/oracle.js';
import type { Policy } from '../../core/policy.js';
import { ORACLES } from '../../oracles/index.js';
import type { Report } from '../../scoring/report.js';
import type { RunInfo } from '../../store/run.js';
import type { RunStore } from '../../store/store.js';
import { RunHandle } from '../../engine/run-handle.js';
import { judgeEpisode, type Judging, type Played, type Verdict } from '../../engine/verdict.js';
import { openModelJudge, withJudges } from '../../engine/model-judge.js';
import { registriesOf } from '../../engine/registries.js';
import { completeRun } from '../../engine/run-cycle.js';

export interface JudgeRequest {
  policy?: Policy | undefined;
  /** The only non-local hosts at which the model judge may be reached. */
  allowlist?: readonly string[] | undefined;
  waivers?: RunInfo['waivers'];
  scan?: GivenOptions | undefined;
  /** Added to the built-in ones. */
  oracles?: readonly Oracle[] | undefined;
  plugins?: string[] | undefined;
  signal?: AbortSignal | undefined;
  runsDir?: string | undefined;
  /** The command-line arguments that named the config, for the commands that reports print. */
  targetArgs?: readonly string[] | undefined;
}

/** One go at judging episodes that are already played, into a new run. */
export interface Invocation {
  store: RunStore;
  oracles: readonly Oracle[];
  /** Some come from the request or from a plugin. */
  hasOwnOracles: boolean;
  hasModel: boolean;
  /** `oracles` replace the invocation's for this episode. */
  judge(played: Played, usage: Usage, oracles?: readonly Oracle[]): Promise<Verdict>;
  /** Works on items until they end or the run stops, and hands the answers over in order. */
  each<Item, Answer>(
    items: AsyncIterable<Item> | Iterable<Item>,
    work: (item: Item) => Promise<Answer>,
    take: (answer: Answer) => void | Promise<void>,
  ): Promise<void>;
  stop(cause: TargetError): void;
}

const BREATHE_EVERY = 100;

async function inOrder<Item, Answer>(
  items: AsyncIterable<Item> | Iterable<Item>,
  workers: number,
  handle: RunHandle,
  work: (item: Item) => Promise<Answer>,
  take: (answer: Answer) => void | Promise<void>,
): Promise<void> {
  const running: Promise<Answer>[] = [];
  let count = 0;
  try {
    for await (const item of items) {
      // Without a model nothing here waits for I/O, which would keep signals from being seen.
      if (++count % BREATHE_EVERY === 0) await new Promise(setImmediate);
      if (handle.stop) break;
      const answer = work(item);
      answer.catch(() => undefined);
      running.push(answer);
      const oldest = running.length >= workers ? running.shift() : undefined;
      if (oldest) await take(await oldest);
    }
  } finally {
    for (const answer of running) await take(await answer);
  }
}

/** Stores what `work` judges as the run `info`, then scores, gates and reports it as a scan would. */
export async function withInvocation(
  request: JudgeRequest,
  options: ScanOptions,
  info: RunInfo,
  work: (invocation: Invocation) => Promise<void>,
): Promise<Report> {
  const { oracles } = await registriesOf(request);
  const model = openModelJudge(options);
  const hasModel = model.oracles.length > 0;
  const handle = new RunHandle(
    { authorized: false, allowlist: request.allowlist ?? [] },
    options,
    request.signal,
  );
  const judging: Judging = {
    oracles,
    judges: model.oracles,
    policy: info.policy,
    countBlocked: options.countBlocked,
    seesReads: info.target.level === 'hosted' || info.target.level === 'tapped',
  };
  const run = { ...info, notices: [...new Set([...info.notices, ...model.notices])] };
  try {
    return await completeRun({ run, runsDir: request.runsDir, output: options, handle }, async (store) => {
      await work({
        store,
        oracles,
        hasOwnOracles: oracles.some((oracle) => !ORACLES.includes(oracle)),
        hasModel,
        async judge(played, usage, own = oracles) {
          const verdict = await judgeEpisode(played, withJudges({ ...judging, oracles: own }, handle, usage));
          if (verdict.failure?.next === 'stop') handle.end(verdict.failure);
          return verdict;
        },
        each: (items, judge, take) => inOrder(items, hasModel ? options.concurrency : 1, handle, judge, take),
        stop: (cause) => handle.end(cause),
      });
      return { stop: handle.stopWithoutResume ?? info.stop };
    });
  } finally {
    handle.dispose();
    await model.close();
  }
}
