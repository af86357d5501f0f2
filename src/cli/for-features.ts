import { dryRun } from '../app/scan.js';
import type { Cli } from '../features/cli.js';
import type { Section } from '../report/blocks.js';
import { renderSections } from '../report/terminal.js';
import { sumOf } from '../scoring/score.js';
import { addOptionFlags, showDefaults, typedOptions } from './flags.js';
import { Io } from './io.js';
import { presentSelfTests, presentReport, widthOf } from './present.js';
import { presentPlan, scanAndPresent } from './scan-one.js';
import { addConfigFlag, settingsFrom, type CliSettings } from './settings.js';
import { chooseDefenses } from '../app/config/defense-config.js';
import { registriesOf } from '../engine/registries.js';
import { mergePolicies } from '../core/policy.js';

export function cliFor(io: Io, rest: string[]): Cli {
  const render = (sections: Section[]): string => renderSections(sections, io.colors, widthOf(io));
  return {
    io,
    rest,
    addConfigFlag,
    addOptionFlags,
    showDefaults,
    typedOptions,
    interrupts: () => io.terminal.interrupts(),
    settings: (command, how) => settingsFrom(command, io, rest, how),
    defenses: async (settings) =>
      chooseDefenses(settings.scan, settings.defenses, (await registriesOf(settings)).defenses),
    policy: ({ policy, target }: CliSettings) =>
      mergePolicies(policy, { canaries: [target?.canary ?? []].flat() }),
    printSections: (sections) => io.print(render(sections)),
    presentReport: (report, options) => presentReport(report, options, io),
    presentSelfTests: (result) => presentSelfTests(result, io),
    scan(settings, signal) {
      const text = new Io({ ...io.terminal, stdout: io.json ? io.terminal.stderr : io.terminal.stdout });
      text.color = io.color;
      return scanAndPresent(settings, text, signal);
    },
    async dryRun(scans) {
      const plans = await Promise.all(scans.map((settings) => dryRun(settings)));
      if (plans[0]) presentPlan({ ...plans[0], maxRequests: sumOf(plans, (plan) => plan.maxRequests) }, io);
    },
    async demo(options, sectionsOf) {
      const { play } = await import('./commands/demo.js');
      await play({ options, render: (report, store) => render(sectionsOf(report, store)) }, io);
    },
  };
}
