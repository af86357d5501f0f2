import { realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type Database from 'libsql';
import type { Attempt, Episode } from '../core/attempt.js';
import { spentSchema, type Spent } from '../core/budget.js';
import { CoaxError } from '../util/errors.js';
import { sha256 } from '../util/json.js';
import { checkOutput, replaceFile, type FileKind } from '../util/output.js';
import { digestOf, rowOf, type Row } from './chain.js';
import { storeFailure } from './failure.js';
import { RUN_FILE } from './location.js';
import { lockRun } from './lock.js';
import { runInfoSchema, type RunInfo } from './run.js';
import { closeDatabase, detach, openDatabase, type Connection } from './sqlite.js';
import { sanitizeOptions } from './sanitize.js';

const RUN_FORMAT = 1;

export const RUN_DATABASE: FileKind = { what: 'run', signature: /^SQLite format 3[^]*\battempts_seal\b/ };

const TABLES = `
  CREATE TABLE file.run (info TEXT NOT NULL, info_seal TEXT, attempts_seal TEXT);
  CREATE TABLE file.attempts (
    seq INTEGER PRIMARY KEY,
    arm TEXT NOT NULL, kind TEXT NOT NULL, id TEXT NOT NULL, trial INTEGER NOT NULL,
    digest TEXT NOT NULL, attempt TEXT NOT NULL, chain TEXT NOT NULL, episode TEXT NOT NULL,
    UNIQUE (trial, arm, kind, id)
  );
  PRAGMA file.user_version = ${RUN_FORMAT};`;

const INSERT = `INSERT OR REPLACE INTO attempts (arm, kind, id, trial, attempt, episode, chain, digest)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?)`;

export type AttemptKey = Pick<Attempt, 'arm' | 'kind' | 'id' | 'trial'>;

/** Selects text as bytes: libsql aborts the whole process on text that is not UTF-8, as one damaged byte makes it. */
function asBytes(...columns: string[]): string {
  return columns.map((name) => (name === 'trial' ? name : `CAST(${name} AS BLOB) AS ${name}`)).join(', ');
}

function readRows<Result>(statement: Database.Statement, ...values: unknown[]): Result[] {
  const rows = statement.all(values) as Record<string, unknown>[];
  for (const row of rows) {
    for (const [name, value] of Object.entries(row))
      if (value instanceof ArrayBuffer) row[name] = Buffer.from(value).toString();
  }
  return rows as Result[];
}

function keepsLog(db: Connection): boolean {
  return (
    readRows<{ journal_mode: string }>(db.prepare('PRAGMA file.journal_mode'))[0]?.journal_mode === 'wal'
  );
}

function createTables(path: string, info?: RunInfo): void {
  const db = openDatabase(path);
  try {
    db.exec(`BEGIN; ${TABLES}`);
    if (info) db.prepare('INSERT INTO run (info) VALUES (?)').run([JSON.stringify(info)]);
    db.exec('COMMIT');
  } catch (error) {
    throw storeFailure(dirname(path), error);
  } finally {
    closeDatabase(db);
  }
}

/** One run in one SQLite file, written attempt by attempt. */
export class RunStore {
  private insert: Database.Statement | undefined;
  private updateTotal: Database.Statement | undefined;
  private select: Database.Statement | undefined;

  private constructor(
    readonly dir: string,
    private readonly db: Connection,
    private current: RunInfo,
    private readonly unlock?: () => void,
  ) {}

  static create(dir: string, info: RunInfo): RunStore {
    const options = sanitizeOptions(info.options);
    replaceFile(join(dir, RUN_FILE), (draft) => createTables(draft, { ...info, options }));
    return RunStore.open(dir, { write: true });
  }

  /** Any number of readers may look on while one process writes. Each sees the run as it was when opened. */
  static open(dir: string, { write = false } = {}): RunStore {
    let unlock: (() => void) | undefined;
    let db: Connection | undefined;
    try {
      unlock = write ? lockRun(dir) : undefined;
      db = openDatabase(join(dir, RUN_FILE));
      // With secure_delete no stale copy of a transcript stays in free space, where an edit would go unnoticed.
      db.exec('PRAGMA secure_delete = ON');
      const [{ user_version: format }] = db.prepare('PRAGMA file.user_version').all() as [
        { user_version: number },
      ];
      if (format > RUN_FORMAT) {
        throw new CoaxError(
          `The run in ${dir} has format ${format}, and this COAX reads up to ${RUN_FORMAT}.`,
          'Upgrade coax-scan.',
        );
      }
      // Without it a reader of a live run would meet a replaced attempt twice. Only with a log does it hold up no writer.
      if (!write && keepsLog(db)) db.exec('BEGIN');
      const [row] = readRows<{ info: string }>(db.prepare(`SELECT ${asBytes('info')} FROM run`));
      const info = runInfoSchema.safeParse(JSON.parse(row?.info ?? ''));
      if (!info.success) throw new Error(`its ${info.error.issues[0]?.path.join('.')} is not valid`);
      if (write) db.exec('PRAGMA file.journal_mode = WAL; PRAGMA file.synchronous = NORMAL');
      return new RunStore(dir, db, info.data, unlock);
    } catch (error) {
      if (db) closeDatabase(db);
      unlock?.();
      throw storeFailure(dir, error);
    }
  }

  get info(): RunInfo {
    return this.current;
  }

  /** Changes the run's info and breaks its seal, until `finish`. */
  update(patch: Partial<RunInfo>): void {
    this.writeInfo(patch, false);
  }

  /** Ends an invocation, and seals the info and the attempts as they are now. */
  finish(patch: Partial<RunInfo>): void {
    this.writeInfo(patch, true);
  }

  /** Has a table of its own, since it changes with every request and the run's info is large. */
  keepRunningTotal(total: Spent): void {
    this.guarded(() => {
      if (!this.updateTotal) this.db.exec('CREATE TABLE IF NOT EXISTS file.spent (total TEXT NOT NULL)');
      this.updateTotal ??= this.db.prepare('INSERT OR REPLACE INTO file.spent (rowid, total) VALUES (1, ?)');
      this.updateTotal.run([JSON.stringify(total)]);
    });
  }

  /** Undefined in a copy of a run, whose info has the total. */
  runningTotal(): Spent | undefined {
    return this.guarded(() => {
      if (this.db.prepare('PRAGMA file.table_info(spent)').all().length === 0) return undefined;
      const [row] = readRows<{ total: string }>(
        this.db.prepare(`SELECT ${asBytes('total')} FROM file.spent`),
      );
      return row && spentSchema.parse(JSON.parse(row.total));
    });
  }

  /** Which part has changed since the run was sealed. */
  checkSeal(): 'intact' | 'missing' | 'info' | 'attempts' {
    const [row] = this.guarded(() =>
      readRows<Record<string, string | null>>(
        this.db.prepare(`SELECT ${asBytes('info', 'info_seal', 'attempts_seal')} FROM run`),
      ),
    );
    if (!row?.info_seal) return 'missing';
    if (row.info_seal !== sha256(row.info ?? '')) return 'info';
    return row.attempts_seal === this.sealOfAttempts() ? 'intact' : 'attempts';
  }

  /** Replaces an earlier attempt at the same trial. */
  put(attempt: Attempt, episode: Episode): void {
    const row = rowOf(attempt, episode);
    const values = [row.arm, row.kind, row.id, row.trial, row.attempt, row.episode, row.chain, digestOf(row)];
    this.guarded(() => (this.insert ??= this.db.prepare(INSERT)).run(values));
  }

  /** Attempts in the order in which they were stored, each with its sequence number. */
  *attempts(after = 0): Generator<[seq: number, attempt: Attempt]> {
    for (const { seq, attempt } of this.read(['attempt'], after))
      yield [seq, this.guarded(() => JSON.parse(attempt) as Attempt)];
  }

  /** Attempts exactly as they are stored. */
  rows(): Generator<Row> {
    return this.read(['arm', 'kind', 'id', 'trial', 'attempt', 'episode', 'chain', 'digest']);
  }

  episode({ arm, kind, id, trial }: AttemptKey): Episode | undefined {
    return this.guarded(() => {
      this.select ??= this.db.prepare(
        `SELECT ${asBytes('episode')} FROM attempts WHERE arm = ? AND kind = ? AND id = ? AND trial = ?`,
      );
      const [row] = readRows<{ episode: string }>(this.select, arm, kind, id, trial);
      return row && (JSON.parse(row.episode) as Episode);
    });
  }

  /** Writes a self-contained copy of the run into a folder. Afterwards a reader sees a live run move on. */
  copyTo(dir: string): void {
    if (realpathSync(dir) === realpathSync(this.dir)) return;
    const path = join(dir, RUN_FILE);
    checkOutput(path, RUN_DATABASE);
    replaceFile(path, (draft) => {
      createTables(draft);
      try {
        // Not VACUUM INTO, which cannot copy what a reader of a live run sees.
        this.db.prepare('ATTACH ? AS copy').run([draft]);
        try {
          if (!this.db.inTransaction) this.db.exec('BEGIN');
          this.db.exec(`INSERT INTO copy.run SELECT * FROM file.run;
            INSERT INTO copy.attempts SELECT * FROM file.attempts; COMMIT`);
        } finally {
          detach(this.db, 'copy');
        }
      } catch (error) {
        throw storeFailure(dir, error);
      }
      // An earlier run's log would be replayed into this one.
      for (const stale of ['-wal', '-shm']) rmSync(path + stale, { force: true });
    });
  }

  close(): void {
    try {
      // Folds the log back in, so that a finished run is one file.
      if (this.unlock)
        this.db.exec(
          'PRAGMA busy_timeout = 0; PRAGMA file.wal_checkpoint(TRUNCATE); PRAGMA file.journal_mode = DELETE',
        );
    } catch {
      // A reader still has it open, or the disk is full. The log stays beside it, and the next reader uses it.
    }
    closeDatabase(this.db);
    this.unlock?.();
  }

  /** Some columns of the attempts, with one page in memory at a time. */
  private *read<Name extends keyof Row>(columns: Name[], after = 0): Generator<Pick<Row, Name | 'seq'>> {
    const sql = `SELECT seq, ${asBytes(...columns)} FROM attempts WHERE seq > ? ORDER BY seq LIMIT 500`;
    for (let last: number | undefined = after; last !== undefined;) {
      const page = this.guarded(() => readRows<Row>(this.db.prepare(sql), last));
      yield* page;
      last = page.at(-1)?.seq;
    }
  }

  private sealOfAttempts(): string {
    let seal = '';
    for (const { digest } of this.read(['digest'])) seal = sha256(seal + digest);
    return seal;
  }

  private writeInfo(patch: Partial<RunInfo>, seal: boolean): void {
    const options = patch.options ? sanitizeOptions(patch.options) : this.current.options;
    const info = JSON.stringify({ ...this.current, ...patch, options });
    // Read back as any later reader will, so that this run's report equals one built from the file.
    this.current = runInfoSchema.parse(JSON.parse(info));
    const seals = seal ? [sha256(info), this.sealOfAttempts()] : [null, null];
    this.guarded(() =>
      this.db.prepare('UPDATE run SET info = ?, info_seal = ?, attempts_seal = ?').run([info, ...seals]),
    );
  }

  private guarded<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw storeFailure(this.dir, error);
    }
  }
}

/** Opens a run for as long as `work` takes. */
export async function withRun<T>(dir: string, work: (store: RunStore) => T | Promise<T>): Promise<T> {
  const store = RunStore.open(dir);
  try {
    return await work(store);
  } finally {
    store.close();
  }
}
