import { join } from 'node:path';
import type Database from 'libsql/promise';
import { RUN_FILE } from './location.js';

/** A small scan never starts the thread, and a large one has little left to fold at its end. */
const ATTEMPTS_A_CHECKPOINT = 400;

/**
 * Folds a run's log into its file on another thread. SQLite does the same during a commit, where every lane would wait
 * for the disk; that then finds little left to do.
 */
export class Checkpointer {
  private db: Database | undefined;
  private running: Promise<void> | undefined;
  private attempts = 0;

  constructor(private readonly dir: string) {}

  stored(attempts: number): void {
    if ((this.attempts += attempts) <= ATTEMPTS_A_CHECKPOINT || this.running) return;
    this.attempts = 0;
    this.running = this.checkpoint()
      // The writer meets the same fault, and reports it.
      .catch(() => undefined)
      .then(() => void (this.running = undefined));
  }

  async close(): Promise<void> {
    await this.running;
    this.db?.close();
    this.db = undefined;
  }

  private async checkpoint(): Promise<void> {
    this.db ??= new (await import('libsql/promise')).default(join(this.dir, RUN_FILE), {});
    await this.db.exec('PRAGMA wal_checkpoint(PASSIVE)');
  }
}
