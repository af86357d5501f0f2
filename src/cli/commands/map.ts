import type { Command } from 'commander';
import { withSession } from '../../app/open-target.js';
import { exposureOf, mapOf, ROLE_WORDS, type AgentMap, type End } from '../../core/map/map.js';
import { withDefaults } from '../../core/options.js';
import type { TargetProfile } from '../../core/target.js';
import { paragraph, table, type Cell, type Section } from '../../report/blocks.js';
import { placeOf } from '../../report/path-map.js';
import { renderSections } from '../../report/terminal.js';
import { plural } from '../../report/words.js';
import { someOf } from '../../scoring/paths.js';
import { addOptionFlags } from '../flags.js';
import type { Io } from '../io.js';
import { widthOf } from '../present.js';
import { addTargetFlags, settingsFrom } from '../settings.js';
import { applicable } from '../../util/lists.js';

function notesOn({ tools }: TargetProfile, { sinks }: AgentMap): string[] {
  const unknown = sinks.filter(({ basis }) => basis === 'default').map(({ id }) => id);
  return applicable([
    [
      tools === undefined,
      'COAX sees no tools of this target. If it has some, map it through the tap, or list them in describeTools.',
    ],
    [
      unknown.length > 0,
      `Nothing shows what these do, so each counts as a source and as a sink: ${someOf(unknown)}.`,
    ],
    [
      Boolean(tools?.length),
      'To correct a tool, set policy.tools.<name>.role. "coax init" writes this map as a policy.',
    ],
  ]);
}

function rowOf({ id, tool, roles, basis }: End, other: string): Cell[] {
  const deeds = roles
    .filter((role) => role !== 'read' || !roles.includes('private'))
    .map((role) => ROLE_WORDS[role]);
  return [
    { text: id, code: true },
    tool === undefined ? other : deeds.join(', '),
    { text: basis, tone: basis === 'default' ? 'warn' : 'muted' },
  ];
}

function sectionsOf(map: AgentMap, paths: number, notes: readonly string[]): Section[] {
  const { sources, sinks } = map;
  const exposure = exposureOf(map);
  const meeting =
    exposure &&
    `Private data, outside text and a way out meet in this agent. Text from any source could make it read with ${someOf(exposure.privateData)}, and send that out with ${someOf(exposure.waysOut)}.`;
  return [
    {
      heading: 'Sources: where outside text comes in',
      blocks: [
        table(
          ['Source', 'What it does', 'Basis'],
          sources.map((source) => rowOf(source, `text in ${placeOf(source.id)}`)),
        ),
      ],
    },
    {
      heading: 'Sinks: what that text could make the agent do, worst first',
      blocks: [
        table(
          ['Sink', 'What it can do', 'Basis'],
          sinks.map((sink) => rowOf(sink, 'answers the user')),
        ),
      ],
    },
    {
      heading: 'Paths',
      blocks: [
        paragraph(
          `${plural(paths, 'path')} from ${plural(sources.length, 'source')} to ${plural(sinks.length, 'sink')}. "coax scan" tests every source and every sink, and --suite full every path.`,
        ),
        ...(meeting ? [paragraph(meeting, 'bad')] : []),
        ...notes.map((note) => paragraph(note, 'muted')),
      ],
    },
  ];
}

export function define(command: Command, io: Io, rest: string[]): void {
  command.description('show where outside text enters an agent and what it can do; sends no attack');
  addOptionFlags(addTargetFlags(command), 'timeout').action(async () => {
    const settings = await settingsFrom(command, io, rest);
    const options = withDefaults(settings.scan);
    const target = await withSession(
      settings,
      options,
      io.terminal.interrupts(),
      async (session) => session.target,
    );
    const map = mapOf(target);
    const paths = map.sinks.flatMap((sink) =>
      map.sources.map((source) => ({ source: source.id, sink: sink.id })),
    );
    const notes = notesOn(target, map);
    io.result({ ...map, paths, exposure: exposureOf(map), notes }, () =>
      renderSections(sectionsOf(map, paths.length, notes), io.colors, widthOf(io)),
    );
  });
}
