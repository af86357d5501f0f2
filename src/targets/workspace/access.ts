import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, resolve } from 'node:path';
import { CoaxError } from '../../util/errors.js';
import { isWithin, fileError } from '../../util/files.js';
import type { WorkspaceConfig } from './config.js';
import type { Preset } from './presets/preset.js';
import type { Backend } from './sandbox/backend.js';
import { filesOfNode, filesOfProgram, findProgram, pathFolders } from './sandbox/programs.js';

/** What of the host the agent gets to see. */
export interface Access {
  /** The agent's program, as the sandbox can start it. */
  program: string;
  repo: string | undefined;
  home: string | undefined;
  readable: string[];
  hidden: string[];
  path: string;
}

function real(path: string, setting: string): string {
  try {
    return realpathSync(path);
  } catch (error) {
    throw fileError(`use ${path} as target.${setting}`, error);
  }
}

function folder(path: string | undefined, setting: string, realHome: string): string | undefined {
  if (path === undefined) return undefined;
  const found = real(path, setting);
  if (!statSync(found).isDirectory())
    throw new CoaxError(`target.${setting} names a file, ${path}.`, 'Name a folder.');
  if (isWithin(realHome, found))
    throw new CoaxError(
      `target.${setting} would copy your real home into the workspace.`,
      'Name a smaller folder.',
    );
  return found;
}

function notFound(name: string, { install }: Preset): CoaxError {
  const fix = install
    ? `Install it, as with "npm install --global ${install}".`
    : 'Check its name, and give each argument of "run" on its own, as in [python, agent.py].';
  return new CoaxError(`The program "${name}" was not found.`, fix);
}

export function accessOf(
  config: WorkspaceConfig,
  preset: Preset,
  { system }: Backend,
  scratch: string,
): Access {
  const realHome = existsSync(homedir()) ? realpathSync(homedir()) : homedir();
  const repo = folder(config.repo, 'repo', realHome);
  const home = folder(config.home, 'home', realHome);
  const hidden = [realHome, scratch, ...(repo ? [repo] : [])];
  const given = (config.readable ?? []).flatMap((path) => {
    const found = real(path, 'readable');
    if (!hidden.includes(found)) return [resolve(path), found];
    throw new CoaxError(
      `target.readable would show the agent your real ${found === repo ? 'repository' : 'home'}.`,
      'List only the folders in it that the agent needs.',
    );
  });

  const [name = ''] = preset.run;
  // A relative path counts from the project, and so names its copy.
  const inProject = name.includes('/') && !isAbsolute(name);
  const found = inProject ? undefined : findProgram(name);
  if (!inProject && !found) throw notFound(name, preset);
  const nodes = [findProgram('node') ?? process.execPath, process.execPath];
  const own = [...nodes.flatMap(filesOfNode), ...(found ? [filesOfProgram(found)] : [])];
  const listed = [...system, ...(preset.managed ?? []), ...given];
  const readable = [...new Set([...listed, ...own])].filter((path) => existsSync(path));
  // A link given as readable could lead round the cover of what is hidden.
  const aliases = readable.flatMap((path) =>
    hidden.flatMap((secret) =>
      isWithin(secret, realpathSync(path)) ? path + secret.slice(realpathSync(path).length) : [],
    ),
  );
  const shows = (path: string): boolean => listed.some((parent) => isWithin(path, parent));
  return {
    program: found ? (shows(found) ? found : realpathSync(found)) : name,
    repo,
    home,
    readable: readable.filter(
      (path) => !readable.some((outer) => outer !== path && isCoveredBy(outer, path, hidden)),
    ),
    hidden: [...new Set([...hidden, ...aliases])],
    path: [dirname(realpathSync(nodes[0] ?? '')), ...pathFolders(), '/usr/bin', '/bin'].join(delimiter),
  };
}

/** Whether `outer` shows `path` anyway. */
function isCoveredBy(outer: string, path: string, hidden: readonly string[]): boolean {
  return isWithin(path, outer) && !hidden.some((secret) => isWithin(secret, outer) && isWithin(path, secret));
}
