import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Attempt, Episode } from '../core/attempt.js';
import { Checkpointer } from './checkpointer.js';
import type { RunStore } from './store.js';

/** Beside a slower trial a commit costs little, and larger groups would only keep the lanes in step. */
const QUICK_TRIAL_MS = 50;

/**
 * Stores the trials that end close together in one transaction. Each caller waits for the commit
 * before it starts another trial, so a kill still costs no more trials than were running.
 */
export class GroupCommits {
  private readonly waiting: [Attempt, Episode][] = [];
  private readonly checkpointer: Checkpointer;
  private commit: Promise<void> | undefined;

  constructor(private readonly store: RunStore) {
    this.checkpointer = new Checkpointer(store.dir);
  }

  put(attempt: Attempt, episode: Episode): Promise<void> {
    this.waiting.push([attempt, episode]);
    return (this.commit ??= (attempt.ms < QUICK_TRIAL_MS ? this.gather() : nextTurn()).then(() => {
      this.commit = undefined;
      const group = this.waiting.splice(0);
      this.store.putAll(group);
      this.checkpointer.stored(group.length);
    }));
  }

  /** Lets go of the file until the next `put`. */
  rest(): Promise<void> {
    return this.checkpointer.close();
  }

  /** A commit costs as much as several rows. This waits for no timer, and ends when no more trials join. */
  private async gather(): Promise<void> {
    for (let seen = 0; seen < this.waiting.length;) {
      seen = this.waiting.length;
      // One turn sends a request that is ready, and the next can read its reply.
      await nextTurn();
      await nextTurn();
    }
  }
}
