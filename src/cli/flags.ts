import { Option, type Command } from 'commander';
import type { z } from 'zod';
import {
  DEFAULT_OPTIONS,
  flagOf,
  allOptionsSchema,
  infoOf,
  optionKeys,
  type GivenOptions,
  type OptionInfo,
  type OptionKey,
} from '../core/options.js';
import { validate } from '../util/validate.js';

/** Every command gets these from `runCli`. */
const UNIVERSAL: OptionKey[] = ['json', 'color'];

function optionFor(key: OptionKey, { value, help, group, preset }: OptionInfo): Option {
  const fallback = (DEFAULT_OPTIONS as GivenOptions)[key];
  const flag = fallback === true ? flagOf(key).replace('--', '--no-') : flagOf(key);
  if (preset) return new Option(`${flag} [${value}]`, help).preset(preset).helpGroup(`${group}:`);
  const option = new Option(
    value ? `${flag} <${value}>` : flag,
    value && fallback !== undefined ? `${help} (default: ${String(fallback)})` : help,
  );
  // A list, whose value is named in the plural, may be given in one flag or in several.
  const isList = value === 'ids' || value === 'names' || value === 'phrase';
  return (
    isList ? option.argParser((item: string, earlier: string[] = []) => [...earlier, item]) : option
  ).helpGroup(`${group}:`);
}

/** Adds the flags of some scan options, named one by one or by their group. */
export function addOptionFlags(command: Command, ...wanted: string[]): Command {
  for (const key of optionKeys()) {
    const info = infoOf(key);
    if (info && !UNIVERSAL.includes(key) && (wanted.includes(key) || wanted.includes(info.group)))
      command.addOption(optionFor(key, info));
  }
  return command;
}

/** Corrects the help of flags to which a command gives defaults of its own. */
export function showDefaults(command: Command, defaults: Record<string, number>): void {
  for (const option of command.options) {
    const value = defaults[option.attributeName()];
    if (value !== undefined) option.description = option.description.replace(/[\d.]+\)$/, `${value})`);
  }
}

/** Reads a command's flags against a schema, and names a wrong one as it is typed. */
export function readFlags<Schema extends z.ZodType>(schema: Schema, flags: object): z.infer<Schema> {
  return validate(schema, { ...flags }, ([key]) => flagOf(String(key)));
}

/** The scan options that were typed on this command line. */
export function typedOptions(command: Command): GivenOptions {
  const typed = Object.entries(command.opts()).filter(
    ([key]) => key in allOptionsSchema().shape && command.getOptionValueSource(key) === 'cli',
  );
  return readFlags(allOptionsSchema(), Object.fromEntries(typed));
}
