import type { Command, OptionValues } from 'commander';
import type { z } from 'zod';
import type { GivenOptions } from '../core/options.js';
import type { Policy } from '../core/policy.js';
import type { Defense } from '../defenses/defense.js';
import type { StackConfig } from '../defenses/stack.js';
import type { Section } from '../report/blocks.js';
import type { Report } from '../scoring/report.js';
import type { SelfTestResult } from '../scoring/self-tests.js';
import type { RunInfo } from '../store/run.js';
import type { RunStore } from '../store/store.js';
import type { FeatureConfig } from './config-types.js';

type FeatureSettings = { [Key in keyof FeatureConfig]?: z.infer<FeatureConfig[Key]> };

/** The config, under the flags and the environment. It also carries the target, for `Cli.scan`. */
export interface CommandSettings extends FeatureSettings {
  defenses?: StackConfig | undefined;
  scan: GivenOptions;
  targetArgs: string[];
  policy?: Policy | undefined;
  allowlist?: string[] | undefined;
  waivers?: RunInfo['waivers'];
  plugins?: string[] | undefined;
}

/** A command's output and exit code. Text from a target must be made inert before it comes here. */
export interface Output {
  readonly json: boolean;
  exitCode: number;
  print(text: string): void;
  note(text: string): void;
  printJson(document: unknown): void;
  openJsonList(key: string): (item: unknown) => Promise<void>;
}

/** What the CLI lends to a feature's command, which cannot import it. */
export interface Cli {
  io: Output;
  /** What follows `--`. */
  rest: string[];
  /** Takes over Ctrl-C. */
  interrupts(): AbortSignal;
  addConfigFlag(command: Command): Command;
  addOptionFlags(command: Command, ...wanted: string[]): Command;
  showDefaults(command: Command, defaults: Record<string, number>): void;
  typedOptions(command: Command): GivenOptions;
  /** `allowUnset` is for a command that needs none of the variables that the config's target names. */
  settings(command: Command, how?: { allowUnset?: boolean }): Promise<CommandSettings>;
  /** Those that the options turn on: the built-in ones with their settings, and those of plugins. */
  defenses(settings: CommandSettings): Promise<{ stackConfig: StackConfig; own: Defense[] }>;
  /** The config's policy, with the target's `canary` among its canaries. */
  policy(settings: CommandSettings): Policy;
  printSections(sections: Section[]): void;
  /** These two show a result as the built-in commands do, and take its exit code. */
  presentReport(report: Report, options: GivenOptions): void;
  presentSelfTests(result: SelfTestResult): void;
  /** Scans and shows the report for people, so that the command's JSON document can be its own. */
  scan(settings: CommandSettings, signal: AbortSignal): Promise<Report>;
  /** Shows the plan of the first scan, with the requests of all. */
  dryRun(scans: CommandSettings[]): Promise<void>;
  /** Scans the mock in a folder that is then removed, and shows these sections in place of the report. */
  demo(options: GivenOptions, sectionsOf: (report: Report, store: RunStore) => Section[]): Promise<void>;
}

/** Gives a built-in command another action, for the command lines to which `applies` says yes. */
export function replaceAction<Flags extends OptionValues>(
  command: Command,
  applies: (flags: Flags) => boolean,
  action: (flags: Flags) => Promise<void>,
): void {
  command.hook('preAction', () => {
    if (applies(command.opts<Flags>())) command.action(action);
  });
}
