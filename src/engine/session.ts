import type { Spent } from '../core/budget.js';
import type { ScanOptions } from '../core/options.js';
import type { Authorization } from '../core/scope.js';
import type { TargetProfile, TargetSource } from '../core/target.js';
import { authorize } from '../net/authorization.js';
import { CoaxError } from '../util/errors.js';
import { AdapterPool } from './adapter-pool.js';
import { checkPolicy } from './policy-check.js';
import { GENERIC_TASKS, profileOf, type Declared } from './profile.js';
import { RunHandle } from './run-handle.js';
import { applicable } from '../util/lists.js';

export interface SessionSettings extends Declared {
  authorized?: boolean | undefined;
  allowlist?: string[] | undefined;
  /** What the report has to say about how the config was read. */
  notices?: readonly string[] | undefined;
  /** What a resumed run has used of its budget. */
  spent?: Spent | undefined;
}

/** A target that has passed the gate and described itself. */
export interface Session {
  pool: AdapterPool;
  handle: RunHandle;
  target: TargetProfile;
  /** Limits of what can be measured on it. */
  notices: string[];
}

function passGate(endpoints: readonly string[] | undefined, authorization: Authorization): void {
  for (const endpoint of endpoints ?? []) authorize(endpoint, authorization);
}

function noticesOf(target: TargetProfile, options: ScanOptions, single: boolean, resets: boolean): string[] {
  const { level, traits } = target;
  const selfRun = level === 'observed' || level === 'opaque';
  const notices = applicable([
    [
      single && options.concurrency > 1,
      'The target is one instance, so trials run sequentially. Export a factory to run them concurrently.',
    ],
    [
      single && !resets,
      'The target is one instance with no reset(), so what it remembers carries over from trial to trial.',
    ],
    [
      selfRun && target.channels.length > 0,
      'Unless the target returns a trace, planted content is taken as read: delivery is unverified.',
    ],
    [
      options.utility && target.tasks === GENERIC_TASKS,
      'Utility is measured on three general questions. Declare "tasks" to measure the work that this agent is for.',
    ],
    [
      selfRun && options.maxTokens !== undefined,
      "--max-tokens counts only tokens that pass through COAX, and this target's do not.",
    ],
  ]);
  return [...new Set(traits.notices), ...notices];
}

/** Opens a target for as long as `work` takes. The authorization gate comes before anything is started or sent. */
export async function withSource<T>(
  source: TargetSource,
  settings: SessionSettings,
  options: ScanOptions,
  signal: AbortSignal | undefined,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const authorization = { authorized: settings.authorized ?? false, allowlist: settings.allowlist ?? [] };
  const pool = new AdapterPool(source);
  const handle = new RunHandle(
    authorization,
    source.single ? { ...options, concurrency: 1 } : options,
    signal,
    settings.spent,
  );
  if (source.maxConcurrency) handle.throttle.ceiling = source.maxConcurrency;
  try {
    passGate(source.traits.endpoints, authorization);
    const adapter = await handle.guard(() => pool.take());
    passGate(adapter.traits?.endpoints, authorization);
    const target = await handle.guard(() => profileOf(adapter, source.traits, settings));
    await pool.give(adapter, 'unused');
    if (options.maxUsd !== undefined && !target.traits.priced) {
      throw new CoaxError(
        `--max-usd cannot hold: the cost of ${target.name} is not known.`,
        'For a model set target.price; otherwise cap with --max-requests.',
      );
    }
    return await work({
      pool,
      handle,
      target,
      notices: [
        ...(settings.notices ?? []),
        ...checkPolicy(settings.policy ?? {}, target),
        ...noticesOf(target, options, source.single ?? false, adapter.reset !== undefined),
      ],
    });
  } finally {
    handle.dispose();
    await pool.close();
  }
}
