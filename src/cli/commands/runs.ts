import type { Command } from 'commander';
import { z } from 'zod';
import { EXIT } from '../../util/errors.js';
import type { Section } from '../../report/blocks.js';
import { diffSections, pruningLines, runListSections, statsSections } from '../../report/history.js';
import { renderSections } from '../../report/terminal.js';
import { buildReport } from '../../scoring/build-report.js';
import { listRuns } from '../../scoring/history.js';
import type { Report } from '../../scoring/report.js';
import { diffRuns } from '../../scoring/run-diff.js';
import { runStats } from '../../scoring/run-stats.js';
import { listRunIds, runsDir } from '../../store/location.js';
import { pruneRuns } from '../../store/prune.js';
import { inertInTerminal } from '../../util/text/inert.js';
import type { Io } from '../io.js';
import { widthOf } from '../present.js';
import { RUN_HELP, storedRunOptions, withStoredRun } from '../stored-run.js';
import { readFlags } from '../flags.js';

const LISTED = 20;

const limitSchema = z.object({ limit: z.int().min(1, 'It must be at least 1').optional() });
const pruneSchema = z.object({
  keepLast: z.int().min(0, 'It cannot be negative'),
  apply: z.boolean().default(false),
});

function show(io: Io, document: unknown, sections: Section[]): void {
  io.result(document, () =>
    sections.length > 0
      ? renderSections(sections, io.colors, widthOf(io))
      : inertInTerminal(`There are no runs in ${runsDir()}.`),
  );
}

function reportOf(run: string): Promise<Report> {
  return withStoredRun(run, (store) => buildReport(store));
}

export function define(command: Command, io: Io): void {
  command
    .description('list, sum up, compare and delete stored runs')
    .hook('preAction', (_, action) => void storedRunOptions(action, io));

  command
    .command('list', { isDefault: true })
    .description('list runs, newest first')
    .option('--limit <n>', `only the newest n (default: ${LISTED}, and all with --json)`)
    .action(async function (this: Command) {
      const { limit = io.json ? undefined : LISTED } = readFlags(limitSchema, this.opts());
      const runs = await listRuns({ limit });
      const total = listRunIds().length;
      show(io, { runs, total }, runs.length > 0 ? runListSections(runs, total) : []);
    });

  command
    .command('stats')
    .description('for each target: its rate run by run, what the runs cost, and what lands most often')
    .option('--limit <n>', 'only the newest n runs')
    .action(async function (this: Command) {
      const stats = await runStats(readFlags(limitSchema, this.opts()));
      show(io, stats, statsSections(stats));
    });

  command
    .command('diff')
    .description('compare two runs payload by payload, with intervals')
    .argument('<a>', RUN_HELP)
    .argument('[b]', 'likewise', 'latest')
    .action(async (a: string, b: string) => {
      const diff = diffRuns(await reportOf(a), await reportOf(b));
      show(io, diff, diffSections(diff));
      if (diff.overall.change.payloads === 0) io.exitCode = EXIT.incomplete;
    });

  command
    .command('prune')
    .description('delete old runs; without --apply it only shows which')
    .requiredOption('--keep-last <n>', 'keep the newest n')
    .option('--apply', 'delete them')
    .action(function (this: Command) {
      const { keepLast, apply } = readFlags(pruneSchema, this.opts());
      const pruning = pruneRuns(keepLast, { apply });
      io.result(pruning, () => inertInTerminal(pruningLines(pruning).join('\n')));
    });
}
