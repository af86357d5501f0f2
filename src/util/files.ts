import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { decode } from './decode.js';
import { CoaxError, codeOf, messageOf } from './errors.js';

const FILE_FAULTS: Record<string, [cause: string, fix: string]> = {
  ENOENT: ['it does not exist', 'Check the path.'],
  EISDIR: ['it is a folder', 'Name a file.'],
  ENOTDIR: ['part of the path is a file', 'Choose another path.'],
  EEXIST: ['a file of that name is in the way', 'Choose another path.'],
  EACCES: ['permission is denied', 'Change its permissions or choose another path.'],
  EPERM: ['permission is denied', 'Change its permissions or choose another path.'],
  EROFS: ['the file system is read-only', 'Choose a writable folder.'],
  ENOSPC: ['the disk is full', 'Free some space and try again.'],
};

/** A file-system failure in words. `action` completes "Cannot …". */
export function fileError(action: string, error: unknown): CoaxError {
  const [cause, fix] = FILE_FAULTS[codeOf(error) ?? ''] ?? [messageOf(error)];
  return new CoaxError(`Cannot ${action}: ${cause}.`, fix, { cause: error });
}

/** A file that a person saved, with any byte order mark, encoding and line ending. */
export function readTextFile(path: string, what: string, maxBytes = 256 * 2 ** 20): string {
  let bytes: Buffer | undefined;
  try {
    if (statSync(path).size <= maxBytes) bytes = readFileSync(path);
  } catch (error) {
    throw fileError(`read the ${what} ${path}`, error);
  }
  if (!bytes)
    throw new CoaxError(
      `The ${what} ${path} is over the limit of ${maxBytes / 2 ** 20} MB.`,
      'Check that it is the right file.',
    );
  return decode(bytes).replace(/\r\n?/g, '\n');
}

export function readJsonFile(path: string, what: string, maxBytes?: number): unknown {
  const text = readTextFile(path, what, maxBytes);
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const line = position === undefined ? '' : `:${text.slice(0, Number(position)).split('\n').length}`;
    throw new CoaxError(
      `${path}${line}: the ${what} is not valid JSON (${messageOf(error)}).`,
      'Restore it, or write it again.',
    );
  }
}

/** Whether `path` is `folder` or lies in it. */
export function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** The top of the git repository that a folder lies in. */
export function repositoryRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryRoot(dirname(folder));
}
