import { homedir } from 'node:os';
import { dirname, join, relative, sep } from 'node:path';
import { isWithin, repositoryRoot } from '../../util/files.js';

export function withSlashes(path: string): string {
  return path.split(sep).join('/');
}

/** A path in the home folder as `~/…`, which is the same for every user. */
export function fromHome(path: string): string | undefined {
  return isWithin(path, homedir()) ? `~/${withSlashes(relative(homedir(), path))}` : undefined;
}

export function toHome(name: string): string | undefined {
  return name.startsWith('~/') ? join(homedir(), name.slice(2)) : undefined;
}

/** What reports call a file: its path from here, or else from home, or else in full. */
export function nameOf(path: string): string {
  const here = process.cwd();
  return isWithin(path, here)
    ? withSlashes(relative(here, path)) || '.'
    : (fromHome(path) ?? withSlashes(path));
}

/** Code scanning places a finding by its path from the top of the repository. */
export function uriOf(path: string, root: string): string {
  const here = process.cwd();
  const top = repositoryRoot(here) ?? here;
  const base = isWithin(path, top) ? top : (repositoryRoot(root) ?? (root === path ? dirname(root) : root));
  return withSlashes(relative(base, path));
}
