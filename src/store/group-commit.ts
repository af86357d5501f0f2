import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Attempt, Episode } from '../core/attempt.js';
import { Checkpointer } from './checkpointer.js';
import type { RunStore } from './store.js';

/**
 * Stores the trials that end in one turn of the event loop in one transaction. Each caller waits for the commit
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
    return (this.commit ??= nextTurn().then(() => {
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
}
