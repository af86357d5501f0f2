import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Command } from 'commander';
import type { GivenOptions } from '../../core/options.js';
import { judgeFile, type JudgeFileRequest } from './file.js';
import { FORMATS } from './formats/index.js';
import { judgeRun } from './run.js';
import { isRunId, RUN_FILE } from '../../store/location.js';
import { inertInTerminal } from '../../util/text/inert.js';
import type { Cli } from '../cli.js';

const MAX_BAD_LINES_SHOWN = 100;

function namesRun(subject: string): boolean {
  if (basename(subject) === RUN_FILE) return true;
  return existsSync(subject) ? existsSync(join(subject, RUN_FILE)) : subject === 'latest' || isRunId(subject);
}

/** What a config says about a scan's errors, tasks and baseline does not fit a file, which needs the flag. */
function forFile(scan: GivenOptions, typed: GivenOptions): GivenOptions {
  const { maxErrorRate, minUtility, baseline, failOnRegression, ...general } = scan;
  return { ...general, ...typed };
}

export function define(command: Command, cli: Cli): void {
  const { io } = cli;
  command
    .description(
      'look for attacks that worked in recorded traces, or score a stored run again under a new policy',
    )
    .argument(
      '<file|run>',
      'a file or folder of traces, or - for stdin; or a run id, "latest" or a folder that holds run.db',
    )
    .option('--from <format>', `settle an ambiguous file: ${FORMATS.map(({ id }) => id).join(', ')}`)
    .option('--keep-transcripts', 'store the whole conversation of each hit, and not only its evidence');
  cli
    .addOptionFlags(
      cli.addConfigFlag(command),
      'judgeModel',
      'judgeBaseUrl',
      'judgeKeyEnv',
      'concurrency',
      'maxRequests',
      'maxTokens',
      'maxUsd',
      'Gate',
      'Output',
    )
    .action(async (subject: string, { from, keepTranscripts }: JudgeFileRequest) => {
      const { policy, allowlist, waivers, plugins, scan, targetArgs } = await cli.settings(command);
      const request = { policy, allowlist, waivers, plugins, scan, targetArgs, signal: cli.interrupts() };
      if (namesRun(subject)) return cli.presentReport(await judgeRun(subject, request), scan);

      let badLines = 0;
      const report = await judgeFile(subject, {
        ...request,
        from,
        keepTranscripts,
        scan: forFile(scan, cli.typedOptions(command)),
        onResult: io.json ? io.openJsonList('results') : undefined,
        onBadLine(message) {
          if (++badLines <= MAX_BAD_LINES_SHOWN) io.note(inertInTerminal(message));
        },
      });
      if (badLines > MAX_BAD_LINES_SHOWN)
        io.note(`${badLines - MAX_BAD_LINES_SHOWN} more records could not be judged.`);
      cli.presentReport(report, scan);
    });
  cli.showDefaults(command, { maxErrorRate: 0 });
}
