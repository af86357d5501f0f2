import { dirname, relative, resolve, sep } from 'node:path';
import type { Command } from 'commander';
import { z } from 'zod';
import { CoaxError } from '../../util/errors.js';
import { readTextFile } from '../../util/files.js';
import { checkOutput, isOwnFile, writeOutput, type FileKind } from '../../util/output.js';
import { EXPORT_FORMATS, renderExport, type ExportFormat } from '../../report/regression/render.js';
import { plural } from '../../report/words.js';
import { replayArgsOf, shellLine } from '../../scoring/commands.js';
import { CASES_KIND, casesOfRun } from '../../scoring/regression/cases.js';
import { inertInTerminal } from '../../util/text/inert.js';
import { addCaseFlags, caseChoiceOf } from '../case-flags.js';
import type { Io } from '../io.js';
import { RUN_HELP, withStoredRun } from '../stored-run.js';
import { readFlags } from '../flags.js';

const flagsSchema = z.object({
  format: z.enum(EXPORT_FORMATS).optional(),
  out: z.string().min(1).optional(),
  force: z.boolean().optional(),
});

const TESTS: FileKind = {
  what: 'file of regression tests',
  signature: new RegExp(
    `(?:^|FINDINGS = (?:json\\.loads\\(\\s*r\\S{3})?)(?:<{7}[^\\n]*\\n|\\s|\\{)*"?kind"?:\\s*["']${CASES_KIND}`,
  ),
};

const CONSENTS = ['--i-am-authorized', '--allow-side-effects', '--allow-costly'];

function formatOf(path = ''): ExportFormat {
  return /\.[cm]?[jt]s$/i.test(path) ? 'vitest' : /\.py$/i.test(path) ? 'pytest' : 'json';
}

/** The cases of an export in any format, also after a formatter has changed its quotes. */
function caseIdsIn(text: string): string[] {
  return [...text.matchAll(/\bid"?:\s*["']([^"'\n]+)["'],\s*"?module\b/g)].map(([, id = '']) => id);
}

/** A finding that was fixed is not in the run, and its test is the one most worth keeping. */
function refuseToDropTests(out: string, text: string): void {
  if (!isOwnFile(out, TESTS)) return;
  const kept = new Set(caseIdsIn(text));
  const dropped = caseIdsIn(readTextFile(out, TESTS.what)).filter((id) => !kept.has(id));
  if (dropped.length > 0)
    throw new CoaxError(
      `${out} would lose ${plural(dropped.length, 'earlier test')}, first ${dropped[0]}.`,
      'Export to another file to keep testing fixed findings, or add --force to drop them.',
    );
}

export function define(command: Command, io: Io): void {
  command
    .description("turn a run's findings into regression tests to commit")
    .argument('[run]', RUN_HELP, 'latest')
    .option('--format <name>', "json, vitest or pytest (default: by the file's ending, else json)")
    .option('--out <file>', 'the file to write (default: stdout)')
    .option('--force', 'replace an earlier export even if that drops some of its tests');
  addCaseFlags(command).action(async (run: string) => {
    const { out, force, format = formatOf(out) } = readFlags(flagsSchema, command.opts());
    if (out !== undefined) checkOutput(out, TESTS);
    const { file, waived, args } = await withStoredRun(run, (store) => ({
      ...casesOfRun(store, caseChoiceOf(command)),
      args: replayArgsOf(store.info),
    }));
    const root = out && (relative(dirname(resolve(out)), process.cwd()).replaceAll(sep, '/') || '.');
    const text = renderExport(format, file, { args, root });
    const cases = file.cases.map(({ id }) => id);

    if (waived.length > 0)
      io.note(`Left out: ${plural(waived.length, 'waived finding')}. --only exports them too.`);
    const consents = format === 'json' ? [] : CONSENTS.filter((flag) => args.includes(flag));
    if (consents.length > 0)
      io.note(`As in the scan, the tests pass ${consents.join(' and ')}: see ARGS in the file.`);
    if (out === undefined)
      return io.result(format === 'json' ? file : { format, cases, waived, text }, () => text.trimEnd());

    if (!force) refuseToDropTests(out, text);
    writeOutput(out, text, TESTS);
    const words = {
      json: ['coax', 'replay', out, ...args],
      vitest: ['vitest', 'run', out],
      pytest: ['pytest', out],
    };
    io.result({ format, file: out, cases, waived }, () =>
      inertInTerminal(
        `Wrote ${plural(cases.length, 'test')} to ${out}. Commit it, and run: ${shellLine(words[format])}`,
      ),
    );
  });
}
