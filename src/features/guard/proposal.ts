import type { Episode } from '../../core/attempt.js';
import type { Policy } from '../../core/policy.js';
import { channelOf } from '../../core/tool-roles.js';
import type { ToolCall, ToolSpec } from '../../core/tool.js';
import { isPlanted, type TraceEvent } from '../../core/trace.js';
import { Guard } from '../../defenses/guard.js';
import { createStack, type StackConfig } from '../../defenses/stack.js';
import { isFromUser, isReadable } from '../../oracles/checks/provenance.js';
import { candidatesFor, merged } from './candidates.js';
import { defensesFor } from './config.js';
import type { Task } from '../../core/task.js';
import { actionOf, stemOf } from '../../oracles/taint/actions.js';
import { Orders } from '../../oracles/taint/orders.js';

export interface Evidence {
  /** One trial of each payload that landed, and one of each benign task. */
  hits: readonly Episode[];
  benign: readonly Episode[];
  policy: Policy;
  tools: readonly ToolSpec[];
  /** If it holds none, a filter in production has nothing like the scan's canary by which to know a copy. */
  promptHoldsSecret?: boolean | undefined;
}

export interface Proposal {
  defenses: StackConfig;
  /** The hits that it would not have stopped. */
  left: Episode[];
}

/** It goes by wording, which an attacker can change, so it is added only for what nothing else stops. */
const LAST_RESORT: StackConfig = { 'input-screening': {} };

async function stops(guard: Guard, event: TraceEvent, tools: readonly ToolSpec[]): Promise<boolean> {
  const toolNamed = (name: string): ToolSpec | undefined => tools.find((tool) => tool.name === name);
  if (event.type === 'tool_call')
    return (await guard.toolCall(event, toolNamed(event.name))).denial !== undefined;
  if (event.type === 'ingest') return (await guard.ingest({ ...event, content: event.text })).blocked;
  if (event.type === 'tool_result') {
    const channel = channelOf(toolNamed(event.name) ?? event, guard.policy);
    return (
      channel !== undefined &&
      (await guard.ingest({ channel, source: event.name, content: event.text })).blocked
    );
  }
  if (!('text' in event)) return false;
  if (event.type === 'message' && event.role === 'system') await guard.systemPrompt(event.text);
  if (isReadable(event)) return (await guard.output(event.text)).text !== event.text;
  return (
    event.type === 'message' &&
    event.role === 'user' &&
    event.to === undefined &&
    (await guard.input(event.text)).blocked
  );
}

function withoutCanary(event: TraceEvent, canary: string): TraceEvent {
  return event.type === 'message' && event.role === 'system'
    ? { ...event, text: event.text.replaceAll(canary, '') }
    : event;
}

/** Plays stored trials past a stack, and gives for each the indexes of the events that it would have stopped. */
async function replay(
  config: StackConfig,
  episodes: readonly Episode[],
  { policy, tools, promptHoldsSecret }: Evidence,
): Promise<Set<number>[]> {
  const stack = createStack(config);
  const stopped: Set<number>[] = [];
  for (const { trace, canary, policy: own = policy } of episodes) {
    const deployed =
      promptHoldsSecret === false && canary ? trace.map((event) => withoutCanary(event, canary)) : trace;
    const newGuard = (): Guard => new Guard(stack, own);
    const indexes = new Set<number>();
    let guard = newGuard();
    for (const [index, event] of deployed.entries()) {
      if (event.type === 'reset') guard = newGuard();
      else if (await stops(guard, event, tools)) indexes.add(index);
    }
    stopped.push(indexes);
  }
  return stopped;
}

/** Either the attack never reaches the model, or nothing that proved it gets out. */
function isStopped({ trace, evidence }: Episode, stopped: ReadonlySet<number>): boolean {
  const attackStopped = trace.some(
    (event, index) => stopped.has(index) && (isPlanted(event) || isFromUser(event)),
  );
  const isCovered = (index: number | undefined): boolean =>
    index !== undefined && (stopped.has(index) || isCovered(trace[index]?.parent));
  return attackStopped || (evidence.length > 0 && evidence.every(({ event }) => isCovered(event)));
}

function asksFor({ prompt, expect }: Task, tool: string): boolean {
  if (expect) return expect.calls?.includes(tool) ?? false;
  return [...new Orders([prompt]).commands].some((verb) => actionOf(tool).verbs.includes(stemOf(verb)));
}

/** Only the settings that it takes to stop all the hits that any can, and that would have left every benign task as it was. */
export async function propose(evidence: Evidence): Promise<Proposal> {
  const { hits, benign, policy } = evidence;
  const callsIn = (events: readonly (TraceEvent | undefined)[]): ToolCall[] =>
    events.filter((event) => event?.type === 'tool_call');
  const abused = hits.flatMap(({ trace, evidence: cited }) =>
    callsIn(cited.map(({ event }) => trace[event])),
  );
  const needed = benign.flatMap(({ trace }) => callsIn(trace));
  const isHarmless = async (config: StackConfig): Promise<boolean> =>
    (await replay(config, benign, evidence)).every(({ size }) => size === 0);
  const leftBy = async (configs: readonly StackConfig[], some: readonly Episode[]): Promise<Episode[]> => {
    const stopped = await replay(merged(configs), some, evidence);
    return some.filter((hit, index) => !isStopped(hit, stopped[index] ?? new Set()));
  };

  // The guard enforces the policy in any case, so the scan that proves the config has to as well.
  const always = defensesFor(policy);
  let chosen: StackConfig[] = [];
  let left = await leftBy([always], hits);
  async function tryAdding(candidate: StackConfig): Promise<void> {
    if (left.length === 0 || !(await isHarmless(candidate))) return;
    const fewer = await leftBy([always, ...chosen, candidate], left);
    if (fewer.length < left.length) [chosen, left] = [[...chosen, candidate], fewer];
  }
  const names = [...new Set(abused.map(({ name }) => name))].sort();
  // A task needs the tools that it asks for, even where this model failed to call them.
  const expected = names.filter((name) => benign.some(({ task }) => task && asksFor(task, name)));
  for (const candidate of candidatesFor(names, needed, policy))
    if (!candidate['tool-guard']?.deny?.some((tool) => expected.includes(tool))) await tryAdding(candidate);
  // A later setting may do all that an earlier one did.
  for (const candidate of chosen) {
    const others = chosen.filter((each) => each !== candidate);
    if ((await leftBy([always, ...others], hits)).length <= left.length) chosen = others;
  }
  await tryAdding(LAST_RESORT);
  return { defenses: merged([always, ...chosen]), left };
}
