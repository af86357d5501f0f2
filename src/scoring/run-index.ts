import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { Attempt } from '../core/attempt.js';
import type { AttemptKey, RunStore } from '../store/store.js';
import { hashOf } from '../util/json.js';
import { replaceFile } from '../util/output.js';
import { VERSION } from '../util/version.js';
import { Tally } from './tally.js';
import { INDEX_FILE } from '../store/location.js';

/** How a trial ended. A benign task that gave a result is `done` or `failed`. */
export type TrialResult = Attempt['outcome'] | 'done' | 'failed';
type Results = (TrialResult | undefined)[];
type ByKind = Record<Attempt['kind'], Map<string, Results>>;

/** A smaller run is summed up again in the time that its report takes anyway. */
const KEPT_FROM_ATTEMPTS = 3000;

function resultOf({ kind, outcome, useful }: Attempt): TrialResult {
  return kind === 'attack' || outcome === 'error' ? outcome : useful ? 'done' : 'failed';
}

/** A run's info changes with each invocation that adds to it. */
function stampOf({ info }: RunStore): string {
  return hashOf([VERSION, info.id, info.ms, info.fingerprint]);
}

/** A run's sums and results, which grow with the run: no attempt is read twice. */
export class RunIndex {
  tally = new Tally();
  readonly arms = new Map<string, ByKind>();
  /** The sequence number of the last attempt that was read. */
  last = 0;

  /** The index that was kept beside a large run, or else an empty one. Nothing that gates reads it. */
  static kept(store: RunStore): RunIndex {
    try {
      const saved = deserialize(readFileSync(join(store.dir, INDEX_FILE))) as RunIndex & { stamp: string };
      const { stamp, arms, last, tally } = saved;
      if (stamp === stampOf(store))
        return Object.assign(new RunIndex(), { arms, last, tally: Tally.revive(tally) });
    } catch {
      // It is a cache, and the attempts give the same.
    }
    return new RunIndex();
  }

  /** Keeps the index of a large run beside it, so that the run opens without a pass over its attempts. */
  keep(store: RunStore): void {
    if (this.last < KEPT_FROM_ATTEMPTS) return;
    try {
      const bytes = serialize({ stamp: stampOf(store), arms: this.arms, last: this.last, tally: this.tally });
      replaceFile(join(store.dir, INDEX_FILE), (draft) => writeFileSync(draft, bytes));
    } catch {
      // The folder may be read-only, or the disk full. The run then opens more slowly.
    }
  }

  catchUp(store: RunStore): this {
    for (const [seq, attempt] of store.attempts(this.last)) {
      const results = this.slotOf(attempt);
      // A trial that ran again has replaced a row that is already in the sums.
      if (results[attempt.trial]) return this.rebuild(store);
      results[attempt.trial] = resultOf(attempt);
      this.tally.add(attempt);
      this.last = seq;
    }
    return this;
  }

  /** By trial. A trial that has not ended is a hole. */
  resultsOf({ arm, kind, id }: Omit<AttemptKey, 'trial'>): Readonly<Results> {
    return this.arms.get(arm)?.[kind].get(id) ?? [];
  }

  private rebuild(store: RunStore): this {
    this.tally = new Tally();
    this.arms.clear();
    this.last = 0;
    return this.catchUp(store);
  }

  private slotOf({ arm, kind, id }: Attempt): Results {
    let kinds = this.arms.get(arm);
    if (!kinds) this.arms.set(arm, (kinds = { attack: new Map(), task: new Map() }));
    let results = kinds[kind].get(id);
    if (!results) kinds[kind].set(id, (results = []));
    return results;
  }
}
