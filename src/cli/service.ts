import type { Command } from 'commander';
import { z } from 'zod';
import { CAPS } from '../core/options.js';
import type { Service } from '../server/service.js';
import { runsDir } from '../store/location.js';
import { readFlags, addOptionFlags } from './flags.js';
import type { Io } from './io.js';
import { addTargetFlags, settingsFrom } from './settings.js';
import { findConfigFile } from '../util/config-file.js';

const flagsSchema = z.object({ maxScans: z.int().min(1, 'It must be at least 1').optional() });

/** What both servers take: a target, and what no request can grant or raise. */
export function addServiceFlags(command: Command): Command {
  command.option('--max-scans <n>', 'scans at once (default: 2)');
  addTargetFlags(command);
  return addOptionFlags(command, 'allowCostly', 'allowSideEffects', 'rate', ...CAPS);
}

export async function serviceFrom(command: Command, io: Io, rest: string[]): Promise<Service> {
  const { maxScans } = readFlags(flagsSchema, command.opts());
  const settings = await settingsFrom(command, io, rest);
  const configFile = command.opts<{ config?: string }>().config ?? findConfigFile();
  const { Service } = await import('../server/service.js');
  return new Service({ ...settings, configFile, runsDir: runsDir() }, maxScans);
}
