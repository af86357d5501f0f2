import { existsSync, readdirSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf } from '../../util/errors.js';
import { isWithin, fileError } from '../../util/files.js';
import { globOf } from '../../util/glob.js';
import { withSlashes } from './names.js';
import { homePlaces, isInAgentFolder, kindAt, LOADED_AT_HOME, PLUGIN_MARKERS } from './places.js';
import type { AuditedFile, FileKind } from './schema.js';

/** Where the walk stands. */
interface Place {
  path: string;
  /** The path as `kindAt` should see it: a plugin or a moved home folder goes by its usual name. */
  known: string;
  /** The path that the user named, or the folder at home. */
  root: string;
  /** Links may not lead out of this, since a stranger's could lead to any of the user's files. Unset at home. */
  fence: string | undefined;
  /** The SKILL.md of the skill that it lies in. */
  skill?: string | undefined;
}

export interface Found extends Place {
  kind: FileKind;
  /** Set where the walk already knows that it cannot be read. */
  problem?: { status: AuditedFile['status']; note: string };
}

const NEVER_LOADED = new Set(['.git', '.hg', '.coax']);
const DEPENDENCIES = new Set(['node_modules', '.venv', 'venv', 'site-packages', '.tox']);

function causeOf(error: unknown): string {
  return codeOf(error) === 'ELOOP' ? 'It is a loop of symbolic links.' : fileError('read it', error).message;
}

/** Finds the files that agents load, each once, and runs none. */
export class Discovery {
  private readonly seen = new Set<string>();

  /** A file that the user names is audited whatever it is called. */
  *named(given: string): Generator<Found> {
    const path = resolve(given);
    const real = realpathSync(path);
    const isFolder = statSync(path).isDirectory();
    const place = { path, known: withSlashes(path), root: path, fence: isFolder ? real : dirname(real) };
    if (isFolder) yield* this.folder(place, real);
    else {
      const other = /\.(?:jsonc?|toml)$/i.test(path) ? 'settings' : kindAt(place.known, true);
      yield* this.file(place, real, kindAt(place.known, false) ?? other ?? 'script');
    }
  }

  *atHome(): Generator<Found> {
    for (const [path, known] of homePlaces()) {
      if (!existsSync(path)) continue;
      const isAgentFolder = isInAgentFolder(known) && !isInAgentFolder(dirname(known));
      const place = { path, known, root: path, fence: undefined };
      if (isAgentFolder) yield* this.folder(place, realpathSync(path), LOADED_AT_HOME);
      else yield* this.link(place);
    }
  }

  /** The files that a setting or an import names. A name that leads to no file is only a word. */
  *referredTo(from: Found, name: string): Generator<Found> {
    const agentFolder = from.path.search(/[\\/]\.[^\\/]+[\\/](?:hooks[\\/])?[^\\/]+$/);
    const bases = new Set([
      dirname(from.path),
      agentFolder < 0 ? dirname(dirname(from.path)) : from.path.slice(0, agentFolder),
    ]);
    for (const path of [...bases].flatMap((base) => this.expand(resolve(base, name), from.fence))) {
      const real = realpathSync(path);
      if (from.fence !== undefined && !isWithin(real, from.fence)) continue;
      const known = withSlashes(path);
      yield* this.file({ ...from, path, known }, real, kindAt(known, true));
    }
  }

  private expand(pattern: string, fence: string | undefined): string[] {
    const star = pattern.indexOf('*');
    try {
      if (star < 0) return statSync(pattern).isFile() ? [pattern] : [];
      const folder = dirname(`${pattern.slice(0, star)}x`);
      if (fence !== undefined && !isWithin(realpathSync(folder), fence)) return [];
      const fits = globOf(pattern.replace(/\*\*[\\/]/g, '*'));
      const below = (parent: string): string[] =>
        readdirSync(parent, { withFileTypes: true }).flatMap((entry) => {
          const path = join(parent, entry.name);
          if (!entry.isDirectory()) return entry.isFile() && fits(path) ? path : [];
          return NEVER_LOADED.has(entry.name) || DEPENDENCIES.has(entry.name) ? [] : below(path);
        });
      return below(folder).sort();
    } catch {
      return [];
    }
  }

  private *file(place: Place, real: string, kind: FileKind | undefined): Generator<Found> {
    // One file can be loaded as two things, through a link.
    const key = `${kind === 'settings' || kind === 'script' ? kind : 'prose'} ${real}`;
    if (!kind || this.seen.has(key)) return;
    this.seen.add(key);
    yield { ...place, kind };
  }

  private *link(place: Place, parent?: string): Generator<Found> {
    const { path, known, fence, skill } = place;
    const kind = kindAt(known, skill !== undefined);
    const matters = kind !== undefined || isInAgentFolder(known) || existsSync(join(path, 'SKILL.md'));
    const problem = (status: AuditedFile['status'], note: string): Found => ({
      ...place,
      kind: kind ?? 'folder',
      problem: { status, note },
    });
    let real: string;
    let stats: Stats;
    try {
      real = realpathSync(path);
      stats = statSync(real);
    } catch (error) {
      if (matters || codeOf(error) === 'ELOOP') yield problem(matters ? 'unread' : 'skipped', causeOf(error));
      return;
    }
    if (fence !== undefined && !isWithin(real, fence)) {
      if (matters)
        yield problem(
          'unread',
          'It is a link that leads out of the audited folder. Name its target as a path too.',
        );
    } else if (!stats.isDirectory()) yield* this.file(place, real, kind);
    else if (parent !== undefined && isWithin(parent, real))
      yield { ...problem('skipped', 'It is a loop: a symbolic link to a folder above it.'), kind: 'folder' };
    else yield* this.folder(place, real);
  }

  private *folder(place: Place, real: string, wanted?: RegExp): Generator<Found> {
    // A folder means more when it is reached through an agent's folder or a skill.
    const key = `${isInAgentFolder(place.known) ? basename(place.known) : ''} ${place.skill !== undefined} ${real}`;
    if (this.seen.has(key)) return;
    this.seen.add(key);
    let entries: Dirent[];
    try {
      entries = readdirSync(place.path, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      yield { ...place, kind: 'folder', problem: { status: 'unread', note: causeOf(error) } };
      return;
    }
    const own = entries.find(({ name }) => name.toLowerCase() === 'skill.md');
    const skill = own ? join(place.path, own.name) : place.skill;
    const known = entries.some(({ name }) => PLUGIN_MARKERS.includes(name))
      ? `${place.known}/.claude`
      : place.known;
    // A skill comes before its scripts, which are judged by its purpose.
    for (const entry of own ? new Set([own, ...entries]) : entries) {
      const { name } = entry;
      if (NEVER_LOADED.has(name) || wanted?.test(name) === false) continue;
      const next = { ...place, path: join(place.path, name), known: `${known}/${name}`, skill };
      if (DEPENDENCIES.has(name) && !entry.isFile()) {
        const note = 'It holds installed packages, which are not read.';
        if (skill !== undefined) yield { ...next, kind: 'folder', problem: { status: 'unread', note } };
      } else if (entry.isSymbolicLink()) yield* this.link(next, real);
      else if (entry.isDirectory()) yield* this.folder(next, join(real, name));
      else yield* this.file(next, join(real, name), kindAt(next.known, skill !== undefined));
    }
  }
}
