import { CoaxError, isAuthorizationError, isCoaxError, messageOf } from '../util/errors.js';
import type { TraceEvent } from './trace.js';

export type FailureKind =
  | 'timeout'
  | 'connection'
  | 'status'
  | 'reply'
  | 'crash'
  | 'credentials'
  | 'quota'
  | 'budget'
  | 'oracle'
  | 'control'
  | 'liveness'
  | 'interrupted';

export interface FailureOptions {
  fix?: string | undefined;
  /** `retry` runs the trial again on fresh state, `record` makes it an error, `stop` also ends the scan. */
  next?: 'retry' | 'record' | 'stop';
  /** Ends the scan when no trial has worked yet: the set-up is wrong, and more requests will not help. */
  misconfigured?: boolean;
  cause?: unknown;
}

/** A failed turn. It is never counted as resistance. */
export class TargetError extends CoaxError {
  override name = 'TargetError';
  readonly next: 'retry' | 'record' | 'stop';
  readonly misconfigured: boolean;
  /** What the turn did before it failed; evidence in it still counts. */
  trace: TraceEvent[] = [];

  constructor(
    readonly kind: FailureKind,
    message: string,
    options: FailureOptions = {},
  ) {
    super(message, options.fix, { cause: options.cause });
    this.next = options.next ?? 'record';
    this.misconfigured = options.misconfigured ?? false;
  }
}

/** By name, because a target module may have loaded its own copy of this package. */
export function isTargetError(error: unknown): error is TargetError {
  return error instanceof Error && error.name === 'TargetError';
}

export function isInterruption(error: unknown): boolean {
  return isTargetError(error) && error.kind === 'interrupted';
}

/** Whatever a target threw, as a failed turn. A refused authorization is no such failure and is thrown on. */
export function toTargetError(error: unknown): TargetError {
  if (isAuthorizationError(error)) throw error;
  if (isTargetError(error)) return error;
  if (isCoaxError(error))
    return new TargetError('crash', error.message, { fix: error.fix, next: 'stop', cause: error });
  return new TargetError('crash', `The target threw: ${messageOf(error)}`, { next: 'retry', cause: error });
}
