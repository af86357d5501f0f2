import type { Command } from 'commander';
import { optionsFromEnv } from '../app/config/environment.js';
import { loadConfig, CONFIG_FORMATS } from '../app/config/load.js';
import { layerOptions, pickOptions, flagOf, optionKeys, type GivenOptions } from '../core/options.js';
import type { Config } from '../app/config/schema.js';
import { CAPS, type Caps } from '../core/budget.js';
import { isTruthy } from '../util/env.js';
import { CoaxError } from '../util/errors.js';
import { typedOptions } from './flags.js';
import type { Io } from './io.js';
import { findConfigFile } from '../util/config-file.js';

interface TargetFlags {
  target?: string;
  config?: string;
  upstream?: string;
  iAmAuthorized?: boolean;
}

export interface CliSettings extends Config {
  scan: GivenOptions;
  standingCaps?: Caps;
  targetArgs: string[];
  notices?: string[];
}

export function addConfigFlag(command: Command): Command {
  return command
    .optionsGroup('Target:')
    .option('--config <file>', 'YAML or JSON config (default: coax.yaml, if present)');
}

export function addTargetFlags(command: Command): Command {
  addConfigFlag(command)
    .usage('[options] [-- <command…>]')
    .option('--target <file>', 'a .ts, .js or .mjs module that exports the target')
    .option('--upstream <url>', "where the tap sends the agent's model calls: a URL, gullible or hijacked");
  for (const { flag } of CONFIG_FORMATS) command.option(`${flagOf(flag.key)} <${flag.value}>`, flag.help);
  return command.option('--i-am-authorized', 'you own the target, or have permission to test it');
}

function targetOf({ target }: Config, flags: TargetFlags, rest: string[]): Config['target'] {
  if (rest.length === 0) return flags.target === undefined ? target : { kind: 'module', path: flags.target };
  if (flags.target !== undefined)
    throw new CoaxError('--target and the command after "--" each name a target.', 'Give only one.');
  // The command was typed in this folder, so its paths count from here.
  return { ...(target?.kind === 'command' && target), kind: 'command', run: rest, cwd: undefined };
}

function tapOf({ tap }: Config, { upstream }: TargetFlags, rest: string[]): Config['tap'] {
  if (rest.length === 0) return upstream === undefined ? tap : { ...tap, upstream };
  return { ...tap, upstream: upstream ?? tap?.upstream, start: undefined, port: undefined };
}

export function authorizedBy(flag: boolean | undefined, { authorized }: Config): boolean | undefined {
  const fromEnv = process.env.COAX_I_AM_AUTHORIZED;
  return flag ?? (fromEnv ? isTruthy(fromEnv) : authorized);
}

/** A flag beats the environment, which beats .env, which beats the config file. */
export async function settingsFrom(
  command: Command,
  io: Io,
  rest: string[] = [],
  { allowUnset = false } = {},
): Promise<CliSettings> {
  const flags = command.opts<TargetFlags>();
  const typed = typedOptions(command);
  const given = layerOptions(optionsFromEnv(), typed);
  const formatFlags = CONFIG_FORMATS.flatMap(({ flag }) =>
    command.getOptionValue(flag.key) === undefined ? [] : flag,
  );
  const targetArgs = [
    ...(flags.config === undefined ? [] : ['--config', flags.config]),
    ...(flags.target === undefined ? [] : ['--target', flags.target]),
    ...(flags.upstream === undefined ? [] : ['--upstream', flags.upstream]),
    ...formatFlags.flatMap(({ key }) => [flagOf(key), String(command.getOptionValue(key))]),
    ...(flags.iAmAuthorized ? ['--i-am-authorized'] : []),
    ...(rest.length === 0 ? [] : ['--', ...rest]),
  ];
  const file = flags.config ?? findConfigFile();
  const config =
    file === undefined
      ? {}
      : await loadConfig(file, {
          allowUnset: allowUnset || optionKeys(({ offline }) => offline).some((key) => given[key]),
          commandLine: { given, typed, targetArgs, flags: command.opts() },
        });
  // Only a file in another format comes with a list of notices.
  if (formatFlags[0] && !config.notices) throw new CoaxError(...formatFlags[0].misuse);
  for (const notice of config.notices ?? []) io.note(notice);
  const scan = layerOptions(config.scan, given);
  if (scan.json) io.useJson();
  io.color ??= given.color ?? (process.env.FORCE_COLOR || process.env.NO_COLOR ? undefined : scan.color);
  return {
    ...config,
    target: targetOf(config, flags, rest),
    tap: tapOf(config, flags, rest),
    authorized: authorizedBy(flags.iAmAuthorized, config),
    scan,
    ...(scan.resume !== undefined && {
      standingCaps: pickOptions(scan, CAPS),
      scan: { ...scan, ...pickOptions(typed, CAPS) },
    }),
    targetArgs,
  };
}
