import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  symlinkSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { startChild } from '../../net/child.js';
import { isWithin, fileError, repositoryRoot } from '../../util/files.js';

/** They hold real keys, whether or not git ignores them. */
const ENV_FILE = /^\.env(?:rc|\.(?!(?:example|sample|template)$).+)?$/i;

/** Not `runChild`, whose limit on output the list of a large repository would pass. */
async function runGit(cwd: string, args: string[], user: Record<string, string>): Promise<string> {
  const child = await startChild({
    run: ['git', '-c', 'core.fsmonitor=false', '-c', 'safe.directory=*', ...args],
    cwd,
    inherited: { PATH: process.env.PATH ?? '', GIT_CONFIG_NOSYSTEM: '1', GIT_OPTIONAL_LOCKS: '0' },
    // A commit's id is in some agents' prompts, and so part of the target's identity.
    env: { GIT_AUTHOR_DATE: '2025-01-01T00:00:00Z', GIT_COMMITTER_DATE: '2025-01-01T00:00:00Z', ...user },
  });
  child.stdin.end();
  const chunks = (await child.stdout.toArray()) as Buffer[];
  if ((await child.exited).code !== 0) throw child.crash();
  return Buffer.concat(chunks).toString('utf8');
}

/** Runs git on the host, with no setting or hook of the user's. Never use it on files that an agent has had. */
export function git(cwd: string, ...args: string[]): Promise<string> {
  return runGit(cwd, args, {});
}

/** The files of a folder that git tracks or would track, with those of its submodules. */
async function listFiles(folder: string, emptyGitDir: string): Promise<string[]> {
  const outsideGit = repositoryRoot(folder) ? [] : [`--git-dir=${emptyGitDir}`, '--work-tree=.'];
  // The user's global ignore rules count too.
  const user = { HOME: homedir(), XDG_CONFIG_HOME: process.env.XDG_CONFIG_HOME ?? '' };
  const listed = await runGit(folder, [...outsideGit, 'ls-files', '-z', '-co', '--exclude-standard'], user);
  const files: string[][] = [];
  for (const path of listed.split('\0').filter(Boolean)) {
    const full = join(folder, path);
    const stats = lstatSync(full, { throwIfNoEntry: false });
    if (stats?.isFile() || stats?.isSymbolicLink()) files.push([path]);
    else if (stats?.isDirectory() && existsSync(join(full, '.git')))
      files.push((await listFiles(full, emptyGitDir)).map((inner) => join(path, inner)));
  }
  return files.flat();
}

/** Copies files from one folder to another. A link that leads out of the first is left out, and never read. */
export function copyFiles(from: string, to: string, paths: Iterable<string>): void {
  const made = new Map<string, boolean>();
  const isInside = (path: string): boolean => existsSync(path) && isWithin(realpathSync(path), from);
  for (const path of paths) {
    const [source, copy, folder] = [join(from, path), join(to, path), dirname(path)];
    try {
      if (!made.has(folder)) {
        // A tracked folder may since have been replaced by a link.
        made.set(folder, realpathSync(dirname(source)) === dirname(source));
        if (made.get(folder)) mkdirSync(dirname(copy), { recursive: true });
      }
      if (!made.get(folder)) continue;
      const stats = lstatSync(source);
      if (stats.isFile()) copyFileSync(source, copy, constants.COPYFILE_FICLONE);
      else if (stats.isSymbolicLink() && isInside(source))
        symlinkSync(relative(dirname(source), realpathSync(source)) || '.', copy);
    } catch (error) {
      throw fileError(`copy ${source} into the workspace`, error);
    }
  }
}

/**
 * Copies the user's project into `project`, which is a new git repository. Its history stays behind, and so does what
 * git ignores, apart from the agent's `settings`.
 */
export async function copyRepository(
  repo: string,
  project: string,
  settings: readonly string[],
): Promise<void> {
  const listed = await listFiles(repo, join(project, '.git'));
  const wanted = listed.filter((path) => !ENV_FILE.test(basename(path)) && !/(?:^|\/)\.coax\//.test(path));
  copyFiles(repo, project, new Set([...wanted, ...settings.filter((path) => existsSync(join(repo, path)))]));
}
