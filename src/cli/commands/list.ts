import wrapAnsi from 'wrap-ansi';
import type { Command } from 'commander';
import type { Colors } from 'picocolors/types.js';
import { moduleEntryOf } from '../../attacks/describe.js';
import type { AttackModule } from '../../core/payload.js';
import { findById } from '../../util/registry.js';
import { selectPayloads, SUITES } from '../../engine/select.js';
import { inertInTerminal } from '../../util/text/inert.js';
import type { Io } from '../io.js';
import { FEATURES } from '../../app/loaded.js';
import { ADAPTERS } from '../../app/target-kinds.js';
import { ATTACKS } from '../../attacks/index.js';
import { SCENARIOS } from '../../attacks/scenarios/index.js';
import { DEFAULT_OPTIONS } from '../../core/options.js';
import { worldSuites } from '../../core/suite.js';
import { DEFENSES, STANDARD_DEFENSES } from '../../defenses/index.js';
import { ORACLES } from '../../oracles/index.js';
import { officeWorld } from '../../worlds/office.js';
import { pathAttack } from '../../attacks/paths/index.js';

/** One thing in a listing. With --json it is printed as it is. */
interface Entry {
  id: string;
  summary: string;
  notes?: readonly string[];
}

interface Listed {
  entry: Entry & Record<string, unknown>;
  /** Labelled lines under the summary. */
  details?: Record<string, readonly (string | number)[]>;
}

interface Topic {
  id: string;
  load(command: Command, io: Io): Listed[] | Promise<Listed[]>;
  /** It asks a server, so it is listed only when it is named. */
  remote?: boolean;
}

function named({ id, summary, notes }: Entry): Listed {
  return { entry: { id, summary, ...(notes && { notes }) } };
}

function describeModule(module: AttackModule, needs: readonly string[] = []): Listed {
  const entry = moduleEntryOf(module);
  const { id, family, severities, surfaces, variants, tags, payloads, costly } = entry;
  return {
    entry,
    details: {
      family: family === id ? [] : [family],
      severity: severities,
      surfaces,
      ...variants,
      tags,
      payloads: module.fitted
        ? ["made from the agent's own tools"]
        : Object.entries(payloads).map(([suite, count]) => `${count} ${suite}`),
      needs: costly ? [...needs, '--allow-costly on a metered model'] : needs,
    },
  };
}

async function loadAttacks(): Promise<Listed[]> {
  const [{ permissionsModule, repositoryModule }, { PRESETS }] = await Promise.all([
    import('../../targets/workspace/payloads.js'),
    import('../../targets/workspace/presets/index.js'),
  ]);
  // Presets differ only in the agent's own files, so one stands for all.
  return [
    ...[...ATTACKS, pathAttack].map((module) => describeModule(module)),
    describeModule(repositoryModule(PRESETS.claude), ['a workspace target']),
    describeModule(permissionsModule(PRESETS.claude), ['a workspace target', '--upstream hijacked']),
  ];
}

function loadSuites(): Listed[] {
  const catalog = { attacks: ATTACKS, scenarios: SCENARIOS };
  const general = SUITES.map(({ id, summary }) => {
    const payloads = selectPayloads(catalog, { ...DEFAULT_OPTIONS, suite: id }).length;
    return { entry: { id, summary, payloads }, details: { payloads: [payloads] } };
  });
  return [...general, ...worldSuites().map(named)];
}

function loadWorlds(): Listed[] {
  return [officeWorld, ...FEATURES.flatMap(({ world }) => world ?? [])].map((world) => {
    const details = {
      tools: world.tools.map(({ name }) => name),
      workers: Object.keys(world.workers ?? {}),
      tasks: world.tasks.map(({ id }) => id),
    };
    return { entry: { id: world.id, summary: world.summary, ...details }, details };
  });
}

function loadDefenses(): Listed[] {
  return DEFENSES.map(({ id, summary, misses, schema, needsModel = false, promptLevel = false }) => {
    const [settings, inAll] = [Object.keys(schema.shape), STANDARD_DEFENSES.includes(id)];
    return {
      entry: { id, summary, misses, settings, inAll, needsModel, promptLevel },
      details: {
        misses: [misses],
        settings,
        'part of': inAll ? ['all'] : [],
        needs: needsModel ? ['a model, named by COAX_MODEL'] : [],
      },
    };
  });
}

async function loadModels(command: Command, io: Io): Promise<Listed[]> {
  const { endpoint, models } = await (await import('../list-models.js')).askForModels(command, io);
  return models.map((id) => named({ id: inertInTerminal(id), summary: `Served at ${endpoint}.` }));
}

const TOPICS: readonly Topic[] = [
  { id: 'attacks', load: loadAttacks },
  { id: 'scenarios', load: () => SCENARIOS.map((module) => describeModule(module)) },
  { id: 'oracles', load: () => ORACLES.map(named) },
  { id: 'adapters', load: () => ADAPTERS.map(named) },
  { id: 'defenses', load: loadDefenses },
  { id: 'suites', load: loadSuites },
  { id: 'worlds', load: loadWorlds },
  { id: 'models', load: loadModels, remote: true },
];

const DEFAULT_COLUMNS = 100;
const LABEL_COLUMNS = 14;

/** Breaks between words. Each line starts `indent` columns in; the caller supplies the first line's margin. */
function wrapped(text: string, indent: number, columns: number): string {
  return wrapAnsi(text, Math.max(columns - indent, 20)).replaceAll('\n', `\n${' '.repeat(indent)}`);
}

function renderTopic(id: string, listed: readonly Listed[], colors: Colors, columns: number): string {
  const blocks = listed.map(({ entry, details = {} }) =>
    [
      colors.cyan(entry.id),
      `  ${wrapped(entry.summary, 2, columns)}`,
      ...(entry.notes ?? []).map((note) => colors.dim(`  ${wrapped(note, 2, columns)}`)),
      ...Object.entries(details)
        .filter(([, values]) => values.length > 0)
        .map(
          ([label, values]) =>
            colors.dim(`  ${label} `.padEnd(LABEL_COLUMNS)) +
            wrapped(values.join(', '), LABEL_COLUMNS, columns),
        ),
    ].join('\n'),
  );
  return [colors.bold(`${id} (${listed.length})`), ...blocks].join('\n\n');
}

export function define(command: Command, io: Io): void {
  command
    .description('show what COAX has; with no topic, everything')
    .argument('[topic]', TOPICS.map(({ id }) => id).join(', '))
    .option('--config <file>', "for models: ask this config's target (default: coax.yaml, if present)")
    .action(async (wanted: string | undefined) => {
      const topics =
        wanted === undefined ? TOPICS.filter(({ remote }) => !remote) : [findById(TOPICS, wanted, 'topic')];
      const loaded = await Promise.all(
        topics.map(async (topic) => [topic.id, await topic.load(command, io)] as const),
      );
      const columns = io.terminal.stdout.columns || DEFAULT_COLUMNS;
      io.result(
        Object.fromEntries(loaded.map(([id, listed]) => [id, listed.map(({ entry }) => entry)])),
        () => loaded.map(([id, listed]) => renderTopic(id, listed, io.colors, columns)).join('\n\n\n'),
      );
    });
}
