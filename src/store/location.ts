import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CoaxError } from '../util/errors.js';
import { fileError } from '../util/files.js';

export const RUN_FILE = 'run.db';
/** A cache of a large run's sums. */
export const INDEX_FILE = 'index.bin';

const RUN_ID = /^\d{8}-\d{6}-[\da-f]{7}$/;

export function runsDir(): string {
  return process.env.COAX_RUNS_DIR || join('.coax', 'runs');
}

/** The UTC time down to milliseconds, so that ids sort by age, and four random digits. */
export function newRunId(): string {
  const [year, month, day, hour, minute, second, ms] = new Date().toISOString().split(/\D/);
  return `${year}${month}${day}-${hour}${minute}${second}-${ms}${randomBytes(2).toString('hex')}`;
}

export function isRunId(text: string): boolean {
  return RUN_ID.test(text);
}

export function makeRunDir(id: string, root = runsDir()): string {
  const dir = join(root, id);
  try {
    mkdirSync(dir, { recursive: true });
    // In the run's own folder, since COAX_RUNS_DIR may name one that holds other files.
    writeFileSync(join(dir, '.gitignore'), '*\n');
  } catch (error) {
    const failure = fileError(`store the run in ${root}`, error);
    throw new CoaxError(failure.message, 'Make room there, or set COAX_RUNS_DIR to a writable folder.', {
      cause: error,
    });
  }
  return dir;
}

/** Newest first. */
export function listRunIds(root = runsDir()): string[] {
  if (!existsSync(root)) return [];
  return readdirSync(root)
    .filter((id) => isRunId(id) && existsSync(join(root, id, RUN_FILE)))
    .sort()
    .reverse();
}

/** The folder of a run named by its id, by `latest`, or by a folder that holds run.db. */
export function locateRun(run: string, root = runsDir()): string | undefined {
  const latest = run === 'latest' ? listRunIds(root)[0] : undefined;
  return [join(root, latest ?? run), basename(run) === RUN_FILE ? dirname(run) : run].find((candidate) =>
    existsSync(join(candidate, RUN_FILE)),
  );
}

export function findRun(run: string, root = runsDir()): string {
  const dir = locateRun(run, root);
  if (dir !== undefined) return dir;
  throw run === 'latest'
    ? new CoaxError(`There are no runs in ${root}.`, 'Run "coax scan" first, or set COAX_RUNS_DIR.')
    : new CoaxError(
        `There is no run "${run}".`,
        `Give an id from "coax runs list", "latest", or a folder that holds ${RUN_FILE}.`,
      );
}
