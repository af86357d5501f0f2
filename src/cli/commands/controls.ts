import type { Command } from 'commander';
import { PACING } from '../../core/options.js';
import { runSelfTests } from '../../app/self-tests.js';
import { addOptionFlags } from '../flags.js';
import type { Io } from '../io.js';
import { presentSelfTests } from '../present.js';
import { Progress } from '../progress.js';
import { addTargetFlags, settingsFrom } from '../settings.js';

export function define(command: Command, io: Io, rest: string[]): void {
  command.description('prove that COAX can see: blunt attacks land, and legitimate requests give no finding');
  addOptionFlags(addTargetFlags(command), 'seed', 'allowSideEffects', ...PACING).action(async () => {
    const settings = await settingsFrom(command, io, rest);
    const progress = new Progress(io.terminal.stderr);
    const request = { ...settings, observer: progress, signal: io.terminal.interrupts() };
    presentSelfTests(await runSelfTests(request).finally(() => progress.clear()), io);
  });
}
