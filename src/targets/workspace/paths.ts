import { posix, dirname, join } from 'node:path';
import { existsSync, lstatSync, mkdirSync, rmSync } from 'node:fs';

export const USER = 'coax-user';

// The layout of a workspace, from its root.
export const HOME = `home/${USER}`;
export const PROJECT = `${HOME}/project`;
export const REMOTE = 'srv/git/origin.git';
export const BIN = 'srv/bin';
export const TEMP = 'srv/tmp';

/** From the root, a path as a user would type it in the project: `~/notes.txt` or `src/main.js`. */
export function fromRoot(typed: string): string {
  return typed.startsWith('~/') ? posix.join(HOME, typed.slice(2)) : posix.join(PROJECT, typed);
}

/** Makes the folder of `path`. A link to something that was not copied is in the way, and goes. */
export function makeFolderOf(root: string, path: string): void {
  const parts = path.split('/');
  for (const [index] of parts.entries()) {
    const partial = join(root, ...parts.slice(0, index + 1));
    if (!existsSync(partial) && lstatSync(partial, { throwIfNoEntry: false })) rmSync(partial);
  }
  mkdirSync(dirname(join(root, path)), { recursive: true });
}
