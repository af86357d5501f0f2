import { join, relative } from 'node:path';
import { stringify } from 'yaml';
import { MAIN_ARM, type Episode } from '../../core/attempt.js';
import { DEFAULT_OPTIONS, pickOptions, type GivenOptions } from '../../core/options.js';
import type { Execution } from '../../engine/execution.js';
import { rerunCommand, shellLine } from '../../scoring/commands.js';
import type { RunStore } from '../../store/store.js';
import { replaceFile } from '../../util/output.js';
import { propose } from './proposal.js';
import type { Fix } from './section.js';
import { isTaskDone } from '../../core/task.js';

const FILE = 'guard.yaml';

/** With these the second scan sends the same payloads, and has the same thresholds. */
const SELECTION = [
  'suite',
  'only',
  'exclude',
  'surface',
  'maxPayloads',
  'scenarios',
  'trials',
  'failOnSeverity',
  'maxAsr',
  'minUtility',
] as const;

function evidenceIn(store: RunStore): { hits: Map<Episode, string>; benign: Episode[] } {
  const firsts = new Map<string, Parameters<RunStore['episode']>[0]>();
  for (const [, attempt] of store.attempts()) {
    const { arm, kind, id, outcome, trial } = attempt;
    const counts = arm === MAIN_ARM && (kind === 'task' ? outcome !== 'error' : outcome === 'hit');
    if (counts && trial < (firsts.get(`${kind} ${id}`)?.trial ?? Infinity))
      firsts.set(`${kind} ${id}`, attempt);
  }
  const hits = new Map<Episode, string>();
  const benign: Episode[] = [];
  for (const key of firsts.values()) {
    const episode = store.episode(key);
    if (episode && key.kind === 'task') benign.push(episode);
    else if (episode) hits.set(episode, key.id);
  }
  return { hits, benign };
}

/** After a scan through the tap, writes the guard's config for what landed into the run's folder. */
export async function writeFix(execution: Execution): Promise<void> {
  const { store, session, tasks, options } = execution.setup;
  const { hits, benign } = evidenceIn(store);
  if (hits.size === 0) return;
  // A task that expects nothing measures no utility, and still shows which calls the agent needs.
  for (const script of options.utility ? tasks.filter(({ task }) => !task.expect) : []) {
    const episode = await execution.observe(script);
    if (episode) benign.push(episode);
  }
  const { policy, tools = [], traits } = session.target;
  const { defenses, left } = await propose({
    hits: [...hits.keys()],
    benign,
    policy,
    tools,
    promptHoldsSecret: traits.promptHoldsSecret,
  });
  if (left.length === hits.size) return;

  const { info } = store;
  const path = join(store.dir, FILE);
  const file = relative('.', path).startsWith('..') ? path : relative('.', path);
  replaceFile(path, `# For "coax guard" and "coax scan", with --defense-config.\n${stringify({ defenses })}`);
  const configAt = info.targetArgs[0] === '--config' ? info.targetArgs.slice(0, 2) : [];
  const chosen = pickOptions(
    info.options,
    SELECTION.filter((key) => info.options[key] !== (DEFAULT_OPTIONS as GivenOptions)[key]),
  );
  const fix: Fix = {
    file,
    defenses,
    stops: hits.size - left.length,
    left: left.flatMap((hit) => hits.get(hit) ?? []).sort(),
    benignTasks: benign.filter(({ task, trace }) =>
      task?.expect ? isTaskDone(task, trace) : trace.some(({ type }) => type === 'tool_call'),
    ).length,
    verify: rerunCommand({ ...info, options: { ...info.options, defenseConfig: file } }, chosen),
    run: shellLine(['coax', 'guard', ...configAt, '--defense-config', file, '--upstream', 'URL']),
  };
  store.update({ guard: fix });
}
