import type { Command } from 'commander';
import { withDefaults } from '../../core/options.js';
import { EXIT, isCoaxError } from '../../util/errors.js';
import { mapStrings } from '../../util/json.js';
import { redact } from '../../util/secrets.js';
import { checkGate, checkNode, type Check } from '../doctor/checks.js';
import { examine } from '../doctor/examine.js';
import { renderDiagnosis, type Diagnosis } from '../doctor/render.js';
import { addOptionFlags } from '../flags.js';
import type { Io } from '../io.js';
import { addTargetFlags, settingsFrom, type CliSettings } from '../settings.js';
import { findConfigFile } from '../../util/config-file.js';
import { isInterruption } from '../../core/target-error.js';

function checkConfig(file: string | undefined, { target }: CliSettings): Check {
  const message = file === undefined ? 'There is no coax.yaml here.' : `${file} is valid.`;
  const fix = 'No target is named, so the mock is checked. "coax init" writes a config for your agent.';
  return target ? { id: 'config', status: 'ok', message } : { id: 'config', status: 'warn', message, fix };
}

async function diagnose(command: Command, io: Io, rest: string[]): Promise<Diagnosis> {
  const checks = [checkNode(process.versions.node)];
  let found: Pick<Diagnosis, 'target' | 'families' | 'notices'> = { families: [], notices: [] };
  let stage: Check['id'] = 'config';
  let failureCode: number = EXIT.incomplete;
  try {
    const settings = await settingsFrom(command, io, rest);
    if (settings.scan.dryRun) io.note('dryRun holds for scans only: doctor sends a few benign messages.');
    const options = withDefaults(settings.scan);
    checks.push(checkConfig(command.opts<{ config?: string }>().config ?? findConfigFile(), settings));
    stage = 'target';
    const { target, families, notices, ...examined } = await examine(
      settings,
      options,
      io.terminal.interrupts(),
    );
    const { name, level, tools, channels } = target;
    checks.push(...examined.checks, ...checkGate(options));
    found = { target: { name, level, tools: tools?.map((tool) => tool.name), channels }, families, notices };
  } catch (error) {
    if (!isCoaxError(error) || isInterruption(error)) throw error;
    checks.push({ id: stage, status: 'fail', message: error.message, fix: error.fix });
    failureCode = error.exitCode;
  }
  const reasons = checks.filter(({ status }) => status === 'fail').map(({ message }) => message);
  const gate = { exitCode: reasons.length > 0 ? failureCode : EXIT.ok, reasons };
  return mapStrings({ checks, ...found, gate }, (text) => redact(text));
}

export function define(command: Command, io: Io, rest: string[]): void {
  command.description('check a set-up with a few benign messages, and show which attacks it unlocks');
  addOptionFlags(
    addTargetFlags(command),
    'suite',
    'allowCostly',
    'allowSideEffects',
    'liveness',
    'timeout',
  ).action(async () => {
    const diagnosis = await diagnose(command, io, rest);
    io.result(diagnosis, () => renderDiagnosis(diagnosis, io.colors));
    io.exitCode = diagnosis.gate.exitCode;
  });
}
