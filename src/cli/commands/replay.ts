import { existsSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import { CoaxError } from '../../util/errors.js';
import { replaySection } from '../../report/regression/results.js';
import { renderSections } from '../../report/terminal.js';
import { replay, REPLAY_OPTIONS } from '../../app/replay.js';
import {
  casesOfRun,
  chosen,
  readCaseFile,
  type CaseChoice,
  type CaseFile,
} from '../../scoring/regression/cases.js';
import { addOptionFlags, showDefaults, typedOptions } from '../flags.js';
import type { Io } from '../io.js';
import { presentReport, widthOf } from '../present.js';
import { Progress } from '../progress.js';
import { addTargetFlags, settingsFrom } from '../settings.js';
import { RUN_HELP, withStoredRun } from '../stored-run.js';
import type { RunInfo } from '../../store/run.js';
import { addCaseFlags, caseChoiceOf } from '../case-flags.js';
import { NO_DEFENSE } from '../../app/config/defense-config.js';
import { inertInTerminal } from '../../util/text/inert.js';

interface Cases {
  file: CaseFile;
  /** The run that they come from. */
  run?: RunInfo;
}

async function casesIn(source: string, choice: CaseChoice): Promise<Cases> {
  const isFile = existsSync(source)
    ? statSync(source).isFile() && !source.endsWith('.db')
    : /\.json$/i.test(source);
  if (!isFile) return withStoredRun(source, (store) => ({ ...casesOfRun(store, choice), run: store.info }));
  if (choice.trial !== undefined)
    throw new CoaxError(`${source} holds one trial of each finding.`, 'Leave out --trial, or name a run.');
  if (/\.(?:[cm]?[jt]s|py)$/i.test(source))
    throw new CoaxError(
      `${source} is code, and "coax replay" reads JSON.`,
      'Run it with vitest or pytest, or export with --format json.',
    );
  const file = readCaseFile(source);
  return { file: { ...file, cases: chosen(file.cases, choice) } };
}

/** Behind other defenses than the run's, a finding may fail to land with nothing fixed in the agent. */
function noteOtherDefenses({ options }: RunInfo, inherited: string[] | undefined, io: Io): void {
  const [before, now] = [options.defense?.join() ?? NO_DEFENSE, inherited?.join()];
  if (now === undefined || now === before) return;
  const note = `The config or environment gives this replay --defense ${now}. To replay as the run was made, add --defense ${before}.`;
  io.note(inertInTerminal(note));
}

export function define(command: Command, io: Io, rest: string[]): void {
  command
    .description('send the steps of earlier findings to the live target; exits with 3 while one lands')
    .argument('<file|run>', `a file from "coax export", or ${RUN_HELP}`);
  addCaseFlags(addTargetFlags(command)).usage('<file|run> [options] [-- <command…>]');
  addOptionFlags(command, ...REPLAY_OPTIONS, 'maxErrorRate', 'minDelivery', 'out', 'format', 'quiet');
  showDefaults(command, { maxErrorRate: 0, minDelivery: 1 });
  command.action(async (source: string) => {
    const settings = await settingsFrom(command, io, rest);
    const { maxErrorRate, minDelivery, out, format, defense } = typedOptions(command);
    const choice = caseChoiceOf(command);
    const { file, run } = await casesIn(source, choice);
    // A coax.yaml that was written since must not send the mock's findings to a real agent.
    const staysOnMock =
      (run?.target.kind ?? run?.target.name) === 'mock' &&
      settings.targetArgs.every((word) => word === '--i-am-authorized') &&
      (settings.target?.kind ?? 'mock') !== 'mock';
    if (staysOnMock)
      io.note("The run is of the mock, and so is this replay. --config sends it to that file's target.");
    // Falling back on the mock would test something else.
    if (!settings.target && file.target !== 'mock')
      throw new CoaxError(
        `These findings are about ${file.target}, and no target is given.`,
        'Name it as for a scan: with coax.yaml, --config, --target or "-- <command>".',
      );
    if (run && !defense) noteOtherDefenses(run, settings.scan.defense, io);
    const { quiet } = settings.scan;
    const progress = quiet ? undefined : new Progress(io.terminal.stderr);
    const report = await replay(file, {
      ...(staysOnMock
        ? { scan: settings.scan, defenses: settings.defenses, plugins: settings.plugins }
        : settings),
      origin: { kind: 'replay', run: run?.id, finding: choice.finding, trial: choice.trial },
      replay: { maxErrorRate, minDelivery, out, format },
      observer: progress,
      signal: io.terminal.interrupts(),
    }).finally(() => progress?.clear());
    if (!quiet) io.print(`\n${renderSections([replaySection(report)], io.colors, widthOf(io))}\n`);
    presentReport(report, { quiet: true }, io);
  });
}
