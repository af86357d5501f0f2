import type { Command } from 'commander';
import { dryRun } from '../../app/scan.js';
import { addOptionFlags } from '../flags.js';
import type { Io } from '../io.js';
import { presentPlan, scanAndPresent } from '../scan-one.js';
import { addTargetFlags, settingsFrom } from '../settings.js';
import { optionKeys } from '../../core/options.js';

export function define(command: Command, io: Io, rest: string[]): void {
  command.description('attack a target, score it and gate; with no target, the mock');
  addOptionFlags(addTargetFlags(command), ...optionKeys()).action(async () => {
    const settings = await settingsFrom(command, io, rest);
    if (settings.scan.dryRun) presentPlan(await dryRun(settings), io);
    else await scanAndPresent(settings, io, io.terminal.interrupts());
  });
}
