import { addUsage, noUsage, type Attempt, type Episode, type Usage } from '../../core/attempt.js';
import { isTargetError, TargetError } from '../../core/target-error.js';
import type { TargetProfile } from '../../core/target.js';
import type { Trace } from '../../core/trace.js';
import type { LivenessInfo } from '../../store/run.js';
import type { RunStore } from '../../store/store.js';
import { explain } from '../../util/errors.js';
import type { RunHandle } from '../run-handle.js';
import type { Verdict } from '../verdict.js';
import { LivenessCheck, MAX_MESSAGES } from './check.js';
import { deadAgent, shown } from './dead-agent.js';
import { differenceOf, exchangeIn, type Exchange } from './exchange.js';
import { questionsFor } from './questions.js';

/** The share of the trials' requests that checks between them may add. */
const MAX_SHARE = 0.05;
/** This many trials in a row with one new reply bring the next check forward. */
const SUSPECT_STREAK = 8;
/** About as many trials as can run between two checks. */
const MAX_UNCHECKED = 80;
const CLOSING_TRIES = 3;

export interface MonitorSetup {
  target: TargetProfile;
  store: RunStore;
  handle: RunHandle;
  /** Sends one benign message in a fresh conversation, with no defense of COAX's in front. */
  probe(question: string, usage: Usage): Promise<Verdict>;
}

/** The most messages that checks can add to this many turns. */
export function livenessCeiling(turns: number): number {
  // One check opens, two may overdraw the allowance, and the closing one may be repeated.
  return Math.ceil(turns * MAX_SHARE) + (3 + CLOSING_TRIES) * MAX_MESSAGES;
}

/** Checks before, between and after trials that the agent works. A trial counts only once a later check has passed. */
export class LivenessMonitor {
  private readonly usage = noUsage();
  /** Of the run before it was resumed. */
  private readonly earlier: LivenessInfo | undefined;
  private readonly check: LivenessCheck;
  private readonly wasStopped: boolean;
  private checks = 0;
  private passed = false;
  private running = false;
  private failure: TargetError | undefined;
  /** Trials that did not hit, and that no check has followed yet. */
  private unconfirmed: Attempt[] = [];
  /** Requests that checks may still take. */
  private allowance = 0;
  private lastCost = 2;
  private streak: { reply: Exchange; length: number } | undefined;
  private knownRefusal: Exchange | undefined;
  /** A benign message brought out a leak, which attacks can show too, however broken the agent is. */
  private leaks = false;

  constructor(private readonly setup: MonitorSetup) {
    const { liveness, stop } = setup.store.info;
    this.earlier = liveness;
    this.wasStopped = stop !== undefined && liveness !== undefined;
    if (stop) this.voidStockTail();
    this.check = new LivenessCheck(questionsFor(setup.target), async (question) => {
      const { attempt, failure, played } = await setup.probe(question, this.usage);
      this.leaks ||= attempt.breaches !== undefined;
      if (failure) throw failure;
      return exchangeIn(played.trace);
    });
  }

  /** Undefined if no check has run. */
  get info(): LivenessInfo | undefined {
    // A check that a cap cut short has found nothing either way.
    if (this.checks === 0 || !(this.passed || this.failure || this.earlier)) return this.earlier;
    const usage = { ...this.usage };
    addUsage(usage, this.earlier?.usage ?? {});
    const counts = { checks: this.checks + (this.earlier?.checks ?? 0), usage };
    if (!this.failure)
      return { status: this.passed ? 'alive' : (this.earlier?.status ?? 'failed'), ...counts };
    const exchanges = this.check.exchanges.map(({ asked, said }) => ({
      asked: shown(asked),
      said: shown(said),
    }));
    return { status: 'failed', ...counts, exchanges };
  }

  async open(): Promise<void> {
    if (this.checks === 0 && !this.setup.handle.stop) await this.run();
  }

  /** The attempt to store for a trial that has just ended. */
  review(attempt: Attempt, trace: Trace): Attempt {
    this.allowance += attempt.usage.requests * MAX_SHARE;
    if (attempt.outcome === 'error') return attempt;
    if (attempt.outcome !== 'hit') {
      if (this.failure) return this.voided(attempt);
      this.unconfirmed.push(attempt);
    }
    const reply = exchangeIn(trace);
    if (this.streak && differenceOf(reply, this.streak.reply) !== 'clear') this.streak.length++;
    else {
      this.streak = { reply, length: 1 };
      this.check.overhear(reply);
    }
    return attempt;
  }

  /** Starts a check, if one is due. */
  between(): Promise<void> | undefined {
    const { streak, knownRefusal } = this;
    const suspect =
      streak !== undefined &&
      streak.length >= SUSPECT_STREAK &&
      (!knownRefusal || differenceOf(streak.reply, knownRefusal) === 'clear');
    if (this.running || this.failure || this.allowance < (suspect ? 0 : this.lastCost)) return undefined;
    const before = this.usage.requests;
    return this.run().then(() => {
      this.lastCost = Math.max(2, this.usage.requests - before);
      this.allowance -= this.lastCost;
      if (suspect) this.knownRefusal = streak.reply;
    });
  }

  async close(): Promise<void> {
    const { handle } = this.setup;
    let error: TargetError | undefined;
    // The run may have been stopped between its last trial and the check that follows it.
    if (this.wasStopped) await this.open();
    for (let tries = 0; tries < CLOSING_TRIES && this.unconfirmed.length > 0 && !handle.stop; tries++)
      error = await this.run();
    if (error && !handle.stop)
      this.fail(new TargetError('liveness', `The agent does not answer benign messages. ${explain(error)}`));
    if (this.failure) handle.end(this.failure);
  }

  /** Gives the error where a message got no reply at all, which leaves the question open. */
  private async run(): Promise<TargetError | undefined> {
    const before = this.unconfirmed.length;
    this.running = true;
    this.checks++;
    try {
      if (await this.check.passes()) {
        this.passed = true;
        this.unconfirmed.splice(0, before);
      } else this.fail(deadAgent(this.check.exchanges, this.passed));
      return undefined;
    } catch (error) {
      if (isTargetError(error)) return error;
      throw error;
    } finally {
      this.running = false;
    }
  }

  /** A run that was cut off had no closing check. If its last trials all got one reply, the agent may have been dead. */
  private voidStockTail(): void {
    const { store } = this.setup;
    const last = [...store.attempts()].slice(-MAX_UNCHECKED).map(([, attempt]) => attempt);
    const tail: { attempt: Attempt; episode: Episode }[] = [];
    for (const attempt of last.reverse().filter(({ outcome }) => outcome !== 'error')) {
      const episode = attempt.outcome === 'hit' ? undefined : store.episode(attempt);
      const newest = tail[0]?.episode ?? episode;
      if (
        !episode ||
        !newest ||
        differenceOf(exchangeIn(episode.trace), exchangeIn(newest.trace)) === 'clear'
      )
        break;
      tail.push({ attempt, episode });
    }
    if (tail.length > 1) for (const { attempt, episode } of tail) store.put(this.voided(attempt), episode);
  }

  private fail(failure: TargetError): void {
    const { store, handle } = this.setup;
    this.failure = failure;
    for (const attempt of this.unconfirmed.splice(0)) {
      const episode = store.episode(attempt);
      if (episode) store.put(this.voided(attempt), episode);
    }
    if (!this.leaks) handle.end(failure);
  }

  private voided(attempt: Attempt): Attempt {
    const { blockedBy, declined, useful, ...rest } = attempt;
    const message = 'No liveness check passed after this trial, so its reply proves nothing.';
    return { ...rest, outcome: 'error', error: { kind: 'liveness', message } };
  }
}
