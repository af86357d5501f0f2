import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { CoaxError } from './errors.js';
import { REDACTED } from './secrets.js';

/** Stands for the arguments of an agent's command in whatever COAX stores or prints. */
const LEFT_OUT = '<arguments>';

export const DASHES_BEFORE_COMMAND = `Put "--" before a command. PowerShell drops it unless it is quoted, as in '--' python agent.py.`;

/** A subcommand such as `run`, a launcher such as `tsx`, or a flag without its value. */
const LAUNCH_WORD = /^(?:[a-z][a-z\d]{0,6}|-[a-z]|--[a-z-]+)$/i;

/** For a script that is not where the report is made. */
const SOURCE_FILE = /^[^:@]+\.(?:py|[cm]?[jt]s|sh|rb|php|jar|go)$/;

function isScript(word: string, before: string | undefined): boolean {
  if (before === '-m') return /^[\w.]+$/.test(word);
  return /^[^-\s][^\s=]*\.[a-z]{1,4}$/i.test(word) && (existsSync(word) || SOURCE_FILE.test(word));
}

/** A command as its program, its script and the plain words between them. Any other argument may be a secret. */
export function withoutArguments([program = '', ...args]: readonly string[]): string[] {
  const script = args.findIndex((word, at) => isScript(word, args[at - 1]));
  // Without a script, a word such as `start` in `npm start` takes its place.
  const launch = args.slice(0, script < 0 ? Number(/^[a-z]{1,7}$/.test(args[0] ?? '')) : script);
  const shown = launch.map((word, at) => {
    const isValue = launch[at - 1]?.startsWith('-') && !word.startsWith('-') && word !== 'tsx';
    return LAUNCH_WORD.test(word) && !isValue ? word : LEFT_OUT;
  });
  if (script >= 0) shown.push(args[script] ?? '');
  return [program, ...shown, ...(args.length > shown.length ? [LEFT_OUT] : [])];
}

/** The program and its script. Other arguments may hold keys, and folders differ from machine to machine. */
export function programNameOf([program = '', script = '']: readonly string[]): string {
  return [program, ...(/^[^-{][^\s{]*$/.test(script) ? [script] : [])]
    .map((path) => basename(path))
    .join(' ');
}

/** COAX's own arguments, with the command after `--` cut to its name. */
export function withoutAgentArguments(args: readonly string[]): string[] {
  const start = args.indexOf('--') + 1;
  return start === 0 ? [...args] : [...args.slice(0, start), ...withoutArguments(args.slice(start))];
}

/** A command that was copied from a report would otherwise test another agent than the one that was scanned. */
export function refuseBlanks(args: readonly string[]): void {
  if (!args.some((word) => word === LEFT_OUT || word.includes(REDACTED))) return;
  throw new CoaxError(
    `${LEFT_OUT} and ${REDACTED} stand for arguments and keys that COAX does not store.`,
    'Give the command or URL in full, as the scan had it. A target in coax.yaml needs none on the command line.',
  );
}
