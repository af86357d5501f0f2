import type { ScanOptions } from '../core/options.js';
import { noUsage } from '../core/attempt.js';
import { Budget, BudgetSpent, nothingSpent } from '../core/budget.js';
import { explain } from '../util/errors.js';
import { TargetError } from '../core/target-error.js';
import type { Authorization } from '../core/scope.js';
import { redact } from '../util/secrets.js';
import type { Stop } from '../store/run.js';
import { Throttle } from './throttle.js';
import { TrialScope, type RunLimits } from './trial-scope.js';

/** The budget, pace and ending that every request of a run shares. */
export class RunHandle implements RunLimits {
  readonly budget: Budget;
  readonly throttle: Throttle;
  readonly timeoutSeconds: number;
  readonly busy = new Set<TrialScope>();
  readonly retries: number;
  /** Set once no more trials may start. */
  stop: Stop | undefined;
  private readonly controller = new AbortController();
  private readonly deadline: NodeJS.Timeout | undefined;

  constructor(
    readonly authorization: Authorization,
    options: ScanOptions,
    private readonly outer?: AbortSignal,
    earlier = nothingSpent(),
  ) {
    this.budget = new Budget(options, earlier);
    this.throttle = new Throttle(options.concurrency, options.rate);
    this.timeoutSeconds = options.timeout;
    this.retries = options.retries;
    const { maxMinutes } = options;
    if (maxMinutes !== undefined) {
      const expire = (): void => this.abort(new BudgetSpent(`--max-minutes ${maxMinutes}`));
      const left = maxMinutes * 60_000 - earlier.ms;
      if (left > 0) this.deadline = setTimeout(expire, left);
      else expire();
    }
    if (outer?.aborted) this.interrupt();
    outer?.addEventListener('abort', this.interrupt);
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** `stop` for work that has no target, and so starts over. */
  get stopWithoutResume(): Stop | undefined {
    if (!this.stop) return undefined;
    const message = this.stop.message.replace(/,? (?:and c|then c|C)ontinue with --resume\./, '');
    return { ...this.stop, message: message.replace(/\.?$/, '.') };
  }

  /** Trials under way may finish. */
  end(cause: TargetError): void {
    if (this.stop && cause.kind !== 'interrupted') return;
    this.stop = { kind: cause.kind, message: redact(explain(cause)) };
  }

  /** Trials under way are cut off. */
  abort(cause: TargetError): void {
    this.end(cause);
    if (this.signal.aborted) return;
    this.controller.abort(cause);
    for (const scope of this.busy) scope.abort(cause);
  }

  /** Runs work that is no trial, such as starting an adapter, under the same gate, budget and timeout. */
  guard<T>(work: () => Promise<T>): Promise<T> {
    return new TrialScope(this, noUsage()).guard(work);
  }

  dispose(): void {
    this.budget.onChange = undefined;
    clearTimeout(this.deadline);
    this.outer?.removeEventListener('abort', this.interrupt);
  }

  private readonly interrupt = (): void =>
    this.abort(
      new TargetError('interrupted', 'It was interrupted.', { next: 'stop', fix: 'Continue with --resume.' }),
    );
}
