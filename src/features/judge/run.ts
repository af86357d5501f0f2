import { layerOptions, withDefaults, type ScanOptions } from '../../core/options.js';
import type { Attempt, Episode } from '../../core/attempt.js';
import { CoaxError } from '../../util/errors.js';
import { TargetError, type FailureKind } from '../../core/target-error.js';
import { hashOf } from '../../util/json.js';
import type { Oracle, Violation } from '../../core/oracle.js';
import { mergePolicies, type Policy } from '../../core/policy.js';
import { VERSION } from '../../util/version.js';
import { prepareOutput } from '../../report/write.js';
import { scanCommand } from '../../scoring/commands.js';
import type { Report } from '../../scoring/report.js';
import { refuseEdited } from '../../scoring/validate.js';
import { findRun, newRunId } from '../../store/location.js';
import type { RunInfo } from '../../store/run.js';
import { withRun, type RunStore } from '../../store/store.js';
import { baselineFor } from '../../engine/baseline.js';
import { lostOutput, lostText, storedTextOracle } from '../../engine/lost-text.js';
import { lastingOptions } from '../../engine/resume.js';
import { withInvocation, type JudgeRequest, type Invocation } from './invocation.js';

function describeRun(stored: RunInfo, request: JudgeRequest, options: ScanOptions): RunInfo {
  const policy = mergePolicies(stored.policy, request.policy);
  return {
    ...stored,
    id: newRunId(),
    createdAt: new Date().toISOString(),
    coaxVersion: VERSION,
    // Its verdicts are no longer those of the scan, so that scan cannot resume it.
    fingerprint: hashOf([stored.fingerprint, policy, options.countBlocked, options.judgeModel]),
    options,
    policy,
    baseline:
      stored.baseline && request.scan?.baseline === undefined ? stored.baseline : baselineFor(options),
    waivers: request.waivers ?? stored.waivers,
    notices: [...stored.notices, `This is run ${stored.id} judged again. The target was not called.`],
    // Nobody interrupted this command. The trials that are missing still make it incomplete.
    stop: stored.stop?.kind === 'interrupted' ? undefined : stored.stop,
  };
}

/**
 * Stored evidence that cannot be found again stands: that of an oracle which is absent now, and that which the old
 * policy does not find in what is left of a clipped or redacted trace.
 */
function oraclesFor(
  { evidence, collateral, trace }: Episode,
  { oracles, hasModel }: Invocation,
  oldPolicy: Policy,
): Oracle[] {
  const stored = [...evidence, ...collateral];
  const isAbsent = ({ oracle, basis }: Violation): boolean =>
    basis === 'judged' ? !hasModel : !oracles.some(({ id }) => id === oracle);
  const atRisk = trace.some(lostText) ? stored.filter(({ basis }) => basis !== 'judged') : [];
  const fresh = oracles.map((oracle): Oracle => {
    const own = atRisk.filter((violation) => violation.oracle === oracle.id);
    if (own.length === 0) return oracle;
    return {
      ...oracle,
      async check(input) {
        const found = await oracle.check(input);
        const asBefore = await oracle.check({
          ...input,
          policy: { ...oldPolicy, canaries: input.policy.canaries },
        });
        const cited = new Set([...found, ...asBefore].map(({ event }) => event));
        return [...found, ...own.filter(({ event }) => !cited.has(event))];
      },
    };
  });
  return [
    ...fresh,
    ...stored
      .filter(isAbsent)
      .map((violation) => ({ id: violation.oracle, summary: violation.summary, check: () => [violation] })),
  ];
}

/** Whether anything but a newer COAX could decide a trial otherwise than its scan did. */
function rulesChanged(stored: RunInfo, { store, hasModel, hasOwnOracles }: Invocation): boolean {
  const rulesOf = ({ policy, options }: RunInfo): string =>
    hashOf([mergePolicies(policy), options.countBlocked ?? false]);
  return hasModel || hasOwnOracles || rulesOf(stored) !== rulesOf(store.info);
}

async function judgeAgain(
  attempt: Attempt,
  source: RunStore,
  invocation: Invocation,
  newPolicy: Policy | undefined,
  changed: boolean,
): Promise<[Attempt, Episode]> {
  const episode = source.episode(attempt);
  if (!episode)
    throw new CoaxError(`Run ${source.info.id} changed while it was read.`, 'Let its scan end first.');
  // The scan read the whole text, so under its own rules its verdict is the better one.
  if (attempt.outcome === 'error' || (!changed && episode.trace.some(lostText))) return [attempt, episode];
  const { evidence, collateral, ...played } = episode;
  // A hit that came before a crash is an error, and not resistance, once it no longer counts.
  const failure = attempt.error && new TargetError(attempt.error.kind as FailureKind, attempt.error.message);
  const usage = { ...attempt.usage };
  // A trial in a world of its own was judged by that world's policy, and not by the run's.
  const policy = played.policy && mergePolicies(played.policy, newPolicy);
  const oracles = [...oraclesFor(episode, invocation, played.policy ?? source.info.policy), storedTextOracle];
  const verdict = await invocation.judge({ ...played, policy, failure }, usage, oracles);
  return [
    { ...attempt, ...verdict.attempt, useful: attempt.useful, canary: attempt.canary, usage },
    verdict.episode(),
  ];
}

/** Scores a stored run again into a new one, under the request's policy laid over its own. No target is called. */
export function judgeRun(run: string, request: JudgeRequest = {}): Promise<Report> {
  return withRun(findRun(run, request.runsDir), (source) => {
    const stored = source.info;
    if (stored.recording !== undefined)
      throw new CoaxError(
        `Run ${stored.id} judged a file, and keeps only the transcripts that were hits.`,
        `Judge the file again with "${scanCommand(stored, {})}", or give the id of a scan from "coax runs list".`,
      );
    // The new run gets a fresh seal, which must not vouch for an edited one.
    refuseEdited(source);
    // A model costs money, so it is asked again only when it is named again.
    const { judgeModel, judgeBaseUrl, judgeKeyEnv, maxRequests, maxTokens, maxUsd, maxMinutes, ...lasting } =
      lastingOptions(stored.options);
    const { seed, suite, trials, shard, utility } = withDefaults(lasting);
    const options = withDefaults({
      ...layerOptions(lasting, request.scan),
      seed,
      suite,
      trials,
      shard,
      utility,
    });
    prepareOutput(options, [source.dir]);
    return withInvocation(request, options, describeRun(stored, request, options), async (invocation) => {
      const changed = rulesChanged(stored, invocation);
      let unread = 0;
      await invocation.each(
        source.attempts(),
        ([, attempt]) => judgeAgain(attempt, source, invocation, request.policy, changed),
        ([attempt, episode]) => {
          if (changed && attempt.outcome !== 'hit' && episode.trace.some(lostOutput)) unread++;
          invocation.store.put(attempt, episode);
        },
      );
      if (unread > 0)
        invocation.stop(
          new TargetError(
            'oracle',
            `In ${unread} trials the agent's text was clipped or redacted for storage, so new rules cannot judge it.`,
            { fix: 'Scan the live agent under those rules.' },
          ),
        );
    });
  });
}
