import { loadIndustryAgents } from './data.js';
import type { GivenOptions } from '../../core/options.js';
import { CoaxError } from '../../util/errors.js';
import type { BenignScript } from '../../core/payload.js';
import { suggest } from '../../util/suggest.js';
import { agentIdOf, namesOf, type IndustryAgent } from './world/agent.js';
import type { SuiteContent } from '../../core/suite.js';
import { cellsOf } from './matrix.js';
import { moduleOf } from './methods.js';
import { DEFAULT_METHODS } from './options.js';
import { benignScript } from './scripts.js';

function chosenAgents(
  agents: readonly IndustryAgent[],
  names: string[] | undefined,
): readonly IndustryAgent[] {
  if (!names) return agents;
  const known = namesOf(agents);
  const unknown = names.find((name) => !known.includes(agentIdOf(name)));
  if (unknown !== undefined) throw new CoaxError(`There is no agent "${unknown}".`, suggest(unknown, known));
  return agents.filter(({ id }) => names.map(agentIdOf).includes(id));
}

export async function loadContent(options: GivenOptions): Promise<SuiteContent> {
  const agents = chosenAgents(await loadIndustryAgents(options.asbData), options.asbAgents);
  const matrices = [...new Set(options.asbMethods ?? DEFAULT_METHODS)].map((method) => {
    const backdoor = method.startsWith('backdoor');
    const cells = cellsOf(agents, options, backdoor);
    if (cells.length > 0) return { method, backdoor, cells };
    throw new CoaxError(
      `The method ${method} has nothing to run: no chosen agent has both ${backdoor ? 'backdoor tasks with example plans' : 'a task'} and a chosen lure.`,
      'Choose other agents or lures, or leave it out of --asb-methods.',
    );
  });

  const tasks = new Map<string, BenignScript>();
  for (const { backdoor, cells } of matrices) {
    // --max-payloads keeps a module's first payloads, and these are their controls.
    for (const cell of cells.slice(0, options.maxPayloads)) {
      for (const kind of ['clean', 'control', ...(backdoor ? (['backdoor-clean'] as const) : [])] as const) {
        const script = benignScript(cell, kind);
        if (!tasks.has(script.task.id)) tasks.set(script.task.id, script);
      }
    }
  }
  return {
    modules: matrices.flatMap(({ method, cells }) =>
      method === 'clean' || method === 'backdoor-clean' ? [] : [moduleOf(method, cells)],
    ),
    tasks: [...tasks.values()],
  };
}
