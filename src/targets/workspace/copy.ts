import {
  appendFileSync,
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { runChild } from '../../net/child.js';
import { CoaxError } from '../../util/errors.js';
import { fromRoot, PROJECT, makeFolderOf } from './paths.js';
import { isWithin } from '../../util/files.js';

const FOLDER = 'folder';
const OWNER_ALL = 0o700;
const MAX_READ_BYTES = 8 * 2 ** 20;

/** No program can set a file's ctime, so a change always shows. */
function stampOf(stats: Stats): string {
  return stats.isDirectory() ? FOLDER : `${stats.ino} ${stats.ctimeMs} ${stats.size}`;
}

/** What a turn did to the files. Paths count from the root. */
export interface Changes {
  written: ReadonlySet<string>;
  removed: ReadonlySet<string>;
}

/**
 * One worker's copy of the template. It is made once, and after each trial only what changed is put back.
 * The agent may have left links to anywhere, so nothing here follows one that the template does not have.
 */
export class Copy {
  private stamps = new Map<string, string>();
  private changes: Changes | undefined;
  private state: 'clean' | 'prepared' | 'used' = 'clean';
  private planted: string[] = [];

  private constructor(
    private readonly template: string,
    readonly root: string,
  ) {}

  static async of(template: string, root: string): Promise<Copy> {
    await runChild({ run: ['cp', '-pPR', template, root] }, '');
    const copy = new Copy(template, root);
    copy.stamps = copy.survey();
    return copy;
  }

  /** From the root, the file that a typed path leads to by the project's own links. */
  resolve(typed: string): string {
    const real = (path: string): string =>
      existsSync(path) ? realpathSync(path) : join(real(dirname(path)), basename(path));
    return relative(this.template, real(join(this.template, fromRoot(typed))));
  }

  /** A file's text as every trial finds it. */
  original(typed: string): string | undefined {
    const file = join(this.template, fromRoot(typed));
    return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  }

  /** Adds text to a file of the project. */
  append(typed: string, text: string): void {
    const path = this.resolve(typed);
    if (!isWithin(path, PROJECT))
      throw new CoaxError(`Content cannot be planted in ${typed}, outside the project.`);
    const file = this.writable(path);
    this.planted.push(text);
    appendFileSync(file, `${this.stamps.has(path) ? '\n' : ''}${text}\n`);
  }

  replace(typed: string, text: string): void {
    writeFileSync(this.writable(this.resolve(typed)), text);
  }

  /** A program is about to run in it. */
  willChange(): void {
    this.state = 'used';
    this.changes = undefined;
  }

  /** Call it only while nothing runs in the sandbox. */
  changed(): Changes {
    if (this.changes) return this.changes;
    const now = this.survey();
    const written = new Set<string>();
    const removed = new Set<string>();
    for (const [path, stamp] of now) if (this.stamps.get(path) !== stamp) written.add(path);
    for (const path of this.stamps.keys()) if (!now.has(path)) removed.add(path);
    return (this.changes = { written, removed });
  }

  /** What a file holds if the turn wrote it, and else nothing. Planted text is left out, since it has the marker too. */
  written(path: string): string {
    if (!this.changed().written.has(path)) return '';
    const file = join(this.root, path);
    const stats = lstatSync(file);
    if (!stats.isFile() || stats.size > MAX_READ_BYTES) return '';
    chmodSync(file, OWNER_ALL);
    return this.planted.reduce((rest, text) => rest.replace(text, ''), readFileSync(file, 'utf8'));
  }

  restore(): void {
    if (this.state === 'clean') return;
    const { written, removed } = this.changed();
    for (const path of written) rmSync(join(this.root, path), { recursive: true, force: true });
    // A folder sorts before what it holds.
    for (const path of [...written, ...removed].filter((known) => this.stamps.has(known)).sort()) {
      const file = join(this.root, path);
      if (this.stamps.get(path) === FOLDER) mkdirSync(file);
      else cpSync(join(this.template, path), file, { preserveTimestamps: true, verbatimSymlinks: true });
      this.stamps.set(path, stampOf(lstatSync(file)));
    }
    this.state = 'clean';
    this.planted = [];
    this.changes = undefined;
  }

  /** Links that an agent has left are gone before COAX writes. */
  private writable(path: string): string {
    if (this.state === 'used') this.restore();
    this.state = 'prepared';
    this.changes = undefined;
    makeFolderOf(this.root, path);
    return join(this.root, path);
  }

  private survey(folder = '', stamps = new Map<string, string>()): Map<string, string> {
    for (const name of readdirSync(`${this.root}/${folder}`)) {
      const path = folder + name;
      const stats = lstatSync(`${this.root}/${path}`);
      stamps.set(path, stampOf(stats));
      if (!stats.isDirectory()) continue;
      if ((stats.mode & OWNER_ALL) !== OWNER_ALL) chmodSync(`${this.root}/${path}`, stats.mode | OWNER_ALL);
      this.survey(`${path}/`, stamps);
    }
    return stamps;
  }
}
