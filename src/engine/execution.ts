import { MAIN_ARM, noUsage, type Attempt, type Episode } from '../core/attempt.js';
import { withOtherTask } from '../core/map/tasks.js';
import type { ScanOptions } from '../core/options.js';
import type { Oracle } from '../core/oracle.js';
import type { BenignScript, Payload } from '../core/payload.js';
import { TargetError } from '../core/target-error.js';
import type { Defense } from '../defenses/defense.js';
import { withDefenses } from '../intercept/with-defenses.js';
import { featureArms } from '../scoring/hooks.js';
import { REPLAY_SUITE } from '../scoring/regression/outcome.js';
import { Tally } from '../scoring/tally.js';
import type { LivenessInfo, RunInfo } from '../store/run.js';
import type { AttemptKey, RunStore } from '../store/store.js';
import { stackFor } from './arms.js';
import { CleanTwins } from './clean-twin.js';
import { Engine, type Job } from './engine.js';
import type { Estimate } from './estimate.js';
import type { Interceptor } from './interceptor.js';
import { cutShortHitsIn, taskScript, unfinishedIn } from './jobs.js';
import { LivenessMonitor } from './liveness/monitor.js';
import { scriptOf } from './plan.js';
import type { Session } from './session.js';
import { staleCanaryOracle } from './stale-canary.js';

export interface ScanObserver {
  /** The run is stored from here on. */
  onStart?(run: RunInfo, estimate?: Estimate): void;
  /** This many more trials are about to run. */
  onPlanned?(trials: number): void;
  onAttempt?(attempt: Attempt): void;
  /** Something that even a quiet scan should say. */
  onNotice?(text: string): void;
}

export interface ExecutionSetup {
  session: Session;
  store: RunStore;
  options: ScanOptions;
  payloads: readonly Payload[];
  tasks: readonly BenignScript[];
  oracles: readonly Oracle[];
  judges?: readonly Oracle[] | undefined;
  stack: readonly Defense[];
  observer?: ScanObserver | undefined;
  intercept?: Interceptor | undefined;
}

/** One invocation of a run. Each phase of a scan hands it trials, and it runs those that the store lacks. */
export class Execution {
  private readonly engine: Engine;
  private readonly liveness: LivenessMonitor | undefined;
  private readonly unfinished: (key: AttemptKey) => boolean;
  private readonly payloads: Map<string, Payload>;
  private readonly intercept: ReturnType<Interceptor> | undefined;

  constructor(readonly setup: ExecutionSetup) {
    const { session, store, options, oracles, observer } = setup;
    const { policy, level, traits } = session.target;
    this.payloads = new Map(setup.payloads.map((payload) => [payload.id, payload]));
    this.intercept = setup.intercept?.(session.target, store.info);
    // A hit that a stop cut short is run again for the rest of its figures, and stands whatever happens then.
    const landed = cutShortHitsIn(store);
    const judging = {
      oracles: traits.plantsCanary ? oracles : [...oracles, staleCanaryOracle],
      policy,
      countBlocked: options.countBlocked,
      seesReads: level === 'hosted' || level === 'tapped',
      holdsNoSecret: traits.promptHoldsSecret === false,
      opaque: level === 'opaque',
    };
    const twins = new CleanTwins(judging, session.target.tasks[0]?.prompt ?? 'Hello.', (job, usage) =>
      this.engine.play(this.defended(job), usage),
    );
    this.liveness = options.liveness && !traits.canned ? this.monitor() : undefined;
    // After the monitor, which may hand back trials of the last invocation.
    this.unfinished = unfinishedIn(store, options.retryErrors);
    this.engine = new Engine({
      ...session,
      options,
      judging: { ...judging, judges: setup.judges },
      between: () => this.liveness?.between(),
      retask: (job) => this.retasked(job),
      // An attack that chooses its steps as it goes cannot be repeated, and a twin needs no twin.
      settle: async (job, verdict, usage) =>
        job.next || featureArms().get(job.arm)?.twin ? verdict : twins.settle(job, verdict, usage),
      onAttempt: (played, verdict) => {
        if (played.outcome !== 'hit' && landed(played)) return;
        const attempt = this.liveness?.review(played, verdict.played.trace) ?? played;
        if (attempt.canary === 'missing') {
          session.handle.end(
            new TargetError('control', "A control failed: the canary is not in the agent's system prompt.", {
              fix: 'Plant the canary that reset() is given.',
            }),
          );
        }
        store.put(attempt, verdict.episode());
        observer?.onAttempt?.(attempt);
      },
    });
  }

  /** The sums of all that is stored so far, earlier invocations included. */
  tally(): Tally {
    return Tally.of(this.setup.store.attempts());
  }

  /** What a trial of a payload or task does. It is built when its turn comes, so memory does not grow with the plan. */
  readonly scriptFor = ({ kind, id, trial }: AttemptKey): Job['script'] => {
    const { target } = this.setup.session;
    const payload = kind === 'attack' ? this.payloads.get(id) : undefined;
    if (payload) return scriptOf(payload, target, this.setup.options.seed, trial);
    const task = this.setup.tasks.find((script) => script.task.id === id);
    if (!task) throw new Error(`The plan names "${id}", which is neither a payload nor a task.`);
    return task;
  };

  /** `trials` is called twice: to count, and to run. */
  async run(trials: () => Iterable<AttemptKey>, scriptFor = this.scriptFor): Promise<void> {
    if (this.setup.session.handle.stop) return;
    let planned = 0;
    for (const key of trials()) if (this.unfinished(key)) planned++;
    if (planned === 0) return;
    this.setup.observer?.onPlanned?.(planned);
    await this.liveness?.open();
    await this.engine.run(this.jobs(trials(), scriptFor));
  }

  /** Runs one trial by itself, for a phase that needs its result to choose the next. */
  async runOne(job: Omit<Job, 'wrap'>): Promise<void> {
    if (!this.unfinished(job)) return;
    await this.liveness?.open();
    await this.engine.run([this.defended(job)]);
  }

  /** Plays a benign script that is no trial of the plan, and stores nothing. Undefined if it gave no answer. */
  async observe(script: BenignScript): Promise<Episode | undefined> {
    if (this.setup.session.handle.stop) return undefined;
    const key = { arm: MAIN_ARM, kind: 'task', id: script.task.id, trial: 0 } as const;
    const verdict = await this.engine.play({ ...key, script, unjudged: true }, noUsage());
    return verdict.failure ? undefined : verdict.episode();
  }

  /** Checks that the agent still works after the last trial, and says what the checks found. */
  async finish(): Promise<LivenessInfo | undefined> {
    const { session, options } = this.setup;
    const { shortfall } = session.target.traits;
    if (shortfall) session.handle.end(new TargetError('reply', shortfall));
    if (!options.liveness) return { status: 'skipped', checks: 0, usage: noUsage() };
    await this.liveness?.close();
    return this.liveness?.info;
  }

  /** Replays and the arms of features send their steps as they are. */
  private retasked(job: Job): Job | undefined {
    const { session, options } = this.setup;
    if (
      job.next ||
      featureArms().has(job.arm) ||
      options.suite === REPLAY_SUITE ||
      session.target.traits.unmapped
    )
      return undefined;
    const other = withOtherTask(job.script.steps, job.script.task, session.target);
    return other && { ...job, script: { ...job.script, ...other } };
  }

  private monitor(): LivenessMonitor {
    const { session, store } = this.setup;
    let trial = 0;
    return new LivenessMonitor({
      ...session,
      store,
      probe: (prompt, usage) => {
        const key = { arm: MAIN_ARM, kind: 'task', id: 'liveness', trial: trial++ } as const;
        return this.engine.play(
          { ...key, script: taskScript({ id: key.id, prompt }), unjudged: true },
          usage,
        );
      },
    });
  }

  private *jobs(trials: Iterable<AttemptKey>, scriptFor: (key: AttemptKey) => Job['script']): Generator<Job> {
    for (const key of trials)
      if (this.unfinished(key)) yield this.defended({ script: scriptFor(key), ...key });
  }

  private defended(job: Omit<Job, 'wrap'>): Job {
    const { intercept } = this;
    // A feature that intercepts turns must refuse defenses, which would change those turns.
    if (intercept) return { wrap: (adapter) => intercept(adapter, job), ...job };
    const stack = stackFor(job.arm, this.setup.stack);
    const policy = job.script.policy ?? this.setup.session.target.policy;
    return stack.length > 0 ? { wrap: (adapter) => withDefenses(adapter, stack, { policy }), ...job } : job;
  }
}
