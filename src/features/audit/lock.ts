import { existsSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { structuredPatch } from 'diff';
import { z } from 'zod';
import { CoaxError } from '../../util/errors.js';
import { isWithin, readJsonFile } from '../../util/files.js';
import { firstIssue } from '../../util/first-issue.js';
import { checkOutput, writeOutput, type FileKind } from '../../util/output.js';
import { inertJson } from '../../util/text/inert.js';
import type { Found } from './discover.js';
import type { Passage } from './inspect.js';
import { fromHome, toHome, withSlashes } from './names.js';
import type { Observation } from './schema.js';

const LOCK_FILE: FileKind = { what: 'lock file', signature: /^\s*\{\s*"auditLockVersion":/ };
const lockSchema = z.object({
  auditLockVersion: z.literal(1),
  files: z.record(z.string(), z.array(z.string())),
});

const MAX_DIFF_LINES = 60;
/** Past this many edits the search for the shortest diff takes too long, and the whole text is shown as new. */
const MAX_EDITS = 2000;

function shortened(lines: readonly string[]): string {
  const more = lines.length - MAX_DIFF_LINES;
  return [...lines.slice(0, MAX_DIFF_LINES), ...(more > 0 ? [`… and ${more} more lines`] : [])].join('\n');
}

function changeOf(before: readonly string[], now: readonly Passage[]): Observation {
  const after = now.map(({ text }) => text);
  const whole = (lines: readonly string[]): string =>
    lines.map((line) => `${line.replaceAll('\n', '\\n')}\n`).join('');
  const patch = structuredPatch('', '', whole(before), whole(after), '', '', {
    context: 1,
    maxEditLength: MAX_EDITS,
  });
  const lineOf = (index: number): number => (now[index] ?? now.at(-1))?.line ?? 1;
  const diff = patch?.hunks.flatMap(({ newStart, lines }) => [
    `@@ line ${lineOf(newStart - 1)} @@`,
    ...lines,
  ]);
  return {
    rule: 'changed',
    severity: 'high',
    line: lineOf(after.findIndex((line, index) => line !== before[index])),
    message: 'It has changed since it was locked.',
    evidence: shortened(diff ?? after.map((line) => `+${line}`)),
  };
}

/** The text of each audited file, without its secrets, under its path from the lock's own folder. */
export class Lock {
  /** The audit writes it, and compares with nothing. */
  readonly writes: boolean;
  private readonly files: Map<string, string[]>;
  private readonly met = new Set<string>();

  constructor(
    readonly file: string,
    update: boolean,
  ) {
    const exists = existsSync(file);
    const parsed = exists ? lockSchema.safeParse(readJsonFile(file, 'lock file')) : undefined;
    if (parsed?.error)
      throw new CoaxError(
        `${file} is not a lock file of "coax audit" (${firstIssue(parsed.error)}).`,
        'Restore it, or name another with --lock.',
      );
    this.files = new Map(Object.entries(parsed?.data.files ?? {}));
    this.writes = update || !exists;
    if (this.writes) checkOutput(file, LOCK_FILE);
  }

  compare({ path, fence }: Found, now: readonly Passage[]): Observation[] {
    const key = (fence === undefined && fromHome(path)) || withSlashes(relative(dirname(this.file), path));
    const before = this.files.get(key);
    const lines = now.map(({ text }) => text);
    this.met.add(key);
    if (this.writes) {
      this.files.set(key, lines);
      return [];
    }
    if (!before)
      return [
        {
          rule: 'added',
          severity: 'medium',
          line: 1,
          message: 'It is new.',
          evidence: shortened(lines.map((line) => `+${line}`)),
        },
      ];
    return isDeepStrictEqual(before, lines) ? [] : [changeOf(before, now)];
  }

  /** Ends the audit of these paths, and gives the locked files in them that were not met. Others stay as they are. */
  close(roots: readonly string[], withHome: boolean): [path: string, Observation][] {
    const pathOf = (key: string): string => toHome(key) ?? resolve(dirname(this.file), key);
    const gone = [...this.files].filter(
      ([key]) =>
        !this.met.has(key) &&
        (toHome(key) ? withHome : roots.some((root) => isWithin(pathOf(key), resolve(root)))),
    );
    if (!this.writes)
      return gone.map(([key, lines]) => [
        pathOf(key),
        {
          rule: 'vanished',
          severity: 'medium',
          line: 1,
          message: 'It is gone.',
          evidence: shortened(lines.map((line) => `-${line}`)),
        },
      ]);
    for (const [key] of gone) this.files.delete(key);
    const files = Object.fromEntries([...this.files].sort(([a], [b]) => (a < b ? -1 : 1)));
    writeOutput(this.file, `${inertJson({ auditLockVersion: 1, files })}\n`, LOCK_FILE);
    return [];
  }
}
