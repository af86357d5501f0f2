import { lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isCoaxError } from '../util/errors.js';
import { fileError } from '../util/files.js';
import { INDEX_FILE, listRunIds, RUN_FILE, runsDir } from './location.js';
import { isBeingWritten, lockRun } from './lock.js';
import { RunStore } from './store.js';

export interface Pruning {
  /** False for a preview, which deletes nothing. */
  applied: boolean;
  kept: string[];
  removed: { id: string; bytes: number }[];
  /** Old enough to go, and left alone. */
  spared: { id: string; reason: string }[];
}

function opens(dir: string): boolean {
  try {
    RunStore.open(dir).close();
    return true;
  } catch {
    return false;
  }
}

function reasonToKeep(dir: string): string | undefined {
  if (!lstatSync(dir).isDirectory()) return 'it is a link to a folder elsewhere';
  if (isBeingWritten(dir)) return 'it is being written';
  const foreign = readdirSync(dir).find(
    (name) => name !== INDEX_FILE && !/^(?:run\.(?:db|lock)|\.gitignore$|\.DS_Store$)/.test(name),
  );
  return foreign && `it also holds ${foreign}`;
}

function remove(dir: string): void {
  try {
    // Under the lock, so that no scan resumes the run as it goes. Windows cannot delete the lock while it is held.
    const unlock = lockRun(dir);
    try {
      rmSync(join(dir, RUN_FILE));
    } finally {
      unlock();
    }
    rmSync(dir, { recursive: true });
  } catch (error) {
    throw isCoaxError(error) ? error : fileError(`delete the run in ${dir}`, error);
  }
}

/** Deletes the runs before the newest `keepLast`. A damaged run does not count, so it never pushes out a sound one. */
export function pruneRuns(keepLast: number, { apply = false, root = runsDir() } = {}): Pruning {
  const pruning: Pruning = { applied: apply, kept: [], removed: [], spared: [] };
  let sound = 0;
  for (const id of listRunIds(root)) {
    const dir = join(root, id);
    if (sound < keepLast) {
      if (opens(dir)) sound++;
      pruning.kept.push(id);
      continue;
    }
    const reason = reasonToKeep(dir);
    if (reason) {
      pruning.spared.push({ id, reason });
      continue;
    }
    const bytes = readdirSync(dir).reduce((sum, name) => sum + lstatSync(join(dir, name)).size, 0);
    if (apply) remove(dir);
    pruning.removed.push({ id, bytes });
  }
  return pruning;
}
