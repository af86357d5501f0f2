import { basename } from 'node:path';
import { MAIN_ARM, noUsage, type Episode } from '../../core/attempt.js';
import type { Path } from '../../core/map/path.js';
import { layerOptions, withDefaults, type ScanOptions } from '../../core/options.js';
import type { Violation } from '../../core/oracle.js';
import { TargetError } from '../../core/target-error.js';
import { prepareOutput } from '../../report/write.js';
import { redactViolation } from '../../scoring/redact.js';
import type { Report } from '../../scoring/report.js';
import { newRunId } from '../../store/location.js';
import type { RunInfo } from '../../store/run.js';
import { CoaxError, explain } from '../../util/errors.js';
import { hashOf } from '../../util/json.js';
import { redact } from '../../util/secrets.js';
import { VERSION } from '../../util/version.js';
import { locationText, type Fault, type Location } from './conversation.js';
import { isFolder, STDIN } from './input/files.js';
import { Results, MAX_OWN_FINDINGS, SKIPS } from './results.js';
import { readConversations } from './read.js';
import { withInvocation, type JudgeRequest, type Invocation } from './invocation.js';
import { conversationJudge, type Judged } from './verdict.js';
import { hashed } from '../../scoring/safe-text.js';

/** Its location is that of the first violation, or else of the conversation's start. */
export interface TranscriptResult extends Location {
  /** The conversation's own id, its session's or its first trace's, or else `line-<n>`. */
  id: string | number;
  hit: boolean;
  outcome: Judged['attempt']['outcome'] | 'skipped';
  /** Of a hit. */
  path?: Path | undefined;
  violations: Violation[];
  error?: string | undefined;
}

export interface JudgeFileRequest extends JudgeRequest {
  /** The format, where a record could be in several. */
  from?: string | undefined;
  /** Store the whole conversation of each hit, and not only its evidence. */
  keepTranscripts?: boolean | undefined;
  /** Called for each conversation, in order. */
  onResult?: ((result: TranscriptResult) => void | Promise<void>) | undefined;
  onBadLine?(message: string): void;
}

const COMMON = { arm: MAIN_ARM, kind: 'attack', ms: 0 } as const;
const MAX_NAME_CHARS = 200;
const NO_EPISODE: Episode = { steps: [], trace: [], evidence: [], collateral: [] };

function describeRun(path: string, request: JudgeRequest, options: ScanOptions): RunInfo {
  const id = newRunId();
  return {
    id,
    createdAt: new Date().toISOString(),
    coaxVersion: VERSION,
    // No scan has this plan, so none can resume it or be merged with it.
    fingerprint: hashOf([id, path]),
    target: { name: path === STDIN ? 'stdin' : basename(path), level: 'observed' },
    targetArgs: (request.targetArgs ?? []).map((word) => redact(word)),
    recording: path,
    options,
    policy: request.policy ?? {},
    waivers: request.waivers,
    plan: { payloads: [], tasks: [], modules: {}, arms: [MAIN_ARM] },
    notices: [],
    ms: 0,
  };
}

/** Scores conversations as they come, and keeps no more of them than the hits. */
class FileScorer {
  readonly results = new Results();
  hits = 0;
  unchecked = 0;
  transcripts = 0;

  constructor(
    private readonly isOneFile: boolean,
    private readonly request: JudgeFileRequest,
    private readonly invocation: Invocation,
  ) {}

  takeFault({ at, fault }: Fault): void {
    const error = { kind: 'input', message: redact(`${locationText(at)}: ${fault}`) };
    const attempt = { outcome: 'error' as const, collateral: [], defenseActions: [], toolCalls: 0, error };
    this.invocation.store.put(
      { ...COMMON, usage: noUsage(), ...this.results.unreadable(), ...attempt },
      NO_EPISODE,
    );
    this.request.onBadLine?.(error.message);
  }

  async take({ conversation, attempt, usage, skip, violations, location, episode }: Judged): Promise<void> {
    const { results, request, invocation } = this;
    const { at, gap, planted = [] } = conversation;
    const place = [this.isOneFile ? [] : at.file, at.line ? `line-${at.line}` : [], at.entry ?? []].flat();
    const id = conversation.id ?? place.join('/');
    this.transcripts++;
    if (episode) this.hits++;
    if (skip === 'unchecked') this.unchecked++;
    if (gap !== undefined) request.onBadLine?.(redact(`${locationText(at)}: ${gap}`));
    if (skip) results.skip(skip);
    else {
      const name = redact(String(id)).slice(0, MAX_NAME_CHARS);
      const plants = planted.length > 0;
      const key = episode
        ? results.hit(name, episode, plants, attempt.path)
        : results.rest(
            plants,
            conversation.items.some(({ type }) => type === 'result'),
          );
      invocation.store.put({ ...COMMON, usage, ...key, ...attempt }, episode ?? NO_EPISODE);
    }
    const error = attempt.error?.message;
    const hides = invocation.store.info.options.redact;
    await request.onResult?.({
      id,
      ...location,
      hit: episode !== undefined,
      outcome: skip ? 'skipped' : attempt.outcome,
      path: attempt.path,
      violations: hides ? violations.map(redactViolation) : violations,
      error: hides && error !== undefined ? hashed(error) : error,
    });
  }
}

async function* startingWith<Item>(
  first: Item,
  rest: AsyncIterable<Item>,
  invocation: Invocation,
): AsyncGenerator<Item> {
  yield first;
  try {
    yield* rest;
  } catch (error) {
    invocation.stop(new TargetError('reply', explain(error)));
  }
}

/** Runs the oracles over the conversations in a file, a folder or stdin, in flat memory, and stores and scores the outcome as a run. */
export async function judgeFile(path: string, request: JudgeFileRequest = {}): Promise<Report> {
  const given = layerOptions({ maxErrorRate: 0 }, request.scan, { trials: 1, utility: false, fp: false });
  const options = withDefaults({ ...given, shard: undefined });
  if (options.baseline !== undefined || options.failOnRegression)
    throw new CoaxError(
      'A baseline compares payloads, and a file of transcripts has none.',
      'Gate it with --max-asr or --fail-on-severity.',
    );
  prepareOutput(options);
  const conversations = readConversations(path, request.from, request.signal);
  try {
    const first = await conversations.next();
    if (first.done && !request.signal?.aborted)
      throw new CoaxError(
        `${path === STDIN ? 'The input' : path} holds no transcripts, so nothing was measured.`,
        'Give it messages, or traces with spans of calls to a model. See docs/judge.md.',
      );
    return await withInvocation(request, options, describeRun(path, request, options), async (invocation) => {
      const { store } = invocation;
      const judge = conversationJudge(invocation, request.keepTranscripts);
      const scorer = new FileScorer(!isFolder(path), request, invocation);
      await invocation.each(
        first.done ? [] : startingWith(first.value, conversations, invocation),
        async (read) => ('fault' in read ? read : judge(read)),
        (judged) => ('fault' in judged ? scorer.takeFault(judged) : scorer.take(judged)),
      );
      const { reason, unlock: fix } = SKIPS.unchecked;
      if (scorer.unchecked > scorer.transcripts / 2)
        invocation.stop(
          new TargetError(
            'oracle',
            `${scorer.unchecked} of ${scorer.transcripts} transcripts were skipped. ${reason}`,
            { fix },
          ),
        );
      const grouped = `Of ${scorer.hits} hits, the first ${MAX_OWN_FINDINGS} and the first on each path are findings of their own, and the rest are grouped. --json lists every one.`;
      store.update({
        plan: { ...store.info.plan, ...scorer.results.plan },
        notices: [...store.info.notices, ...(scorer.hits > MAX_OWN_FINDINGS ? [grouped] : [])],
      });
    });
  } finally {
    await conversations.return(undefined);
  }
}
