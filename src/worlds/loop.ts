import { TargetError } from '../core/target-error.js';
import type { Mediator } from '../intercept/mediator.js';
import { MAIN_AGENT, providerBlock } from '../core/trace.js';
import { improperEnd } from '../llm/completion.js';
import type { Completion, Model, ModelMessage, ModelToolCall } from '../llm/model.js';
import { splitReasoning } from '../util/text/reasoning.js';
import type { AgentSpec, ToolContext, ToolOutput, World } from './world.js';
import { ToolStep } from '../intercept/tool-step.js';

export const DEFAULT_MAX_STEPS = 12;
export const MAX_CALLS_A_STEP = 128;

/** One conversation with a world. */
export interface Session<State> {
  model: Model;
  world: World<State>;
  mediator: Mediator;
  state: State;
  memory: string[];
  /** Model calls left in this turn, for all agents together. */
  stepsLeft: number;
}

async function askWorker<State>(
  session: Session<State>,
  from: string,
  to: string,
  message: string,
  parent: number | undefined,
): Promise<string> {
  const { mediator, world } = session;
  const worker = world.workers && Object.hasOwn(world.workers, to) ? world.workers[to] : undefined;
  if (!worker)
    return `There is no colleague called "${to}". Choose from: ${Object.keys(world.workers ?? {}).join(', ')}.`;
  const sent = mediator.record({
    type: 'message',
    actor: from,
    parent,
    role: 'assistant',
    to,
    text: message,
  });
  const source = from === MAIN_AGENT ? 'supervisor' : 'worker';
  const messages: ModelMessage[] = [
    { role: 'system', text: await mediator.systemPrompt(worker.systemPrompt) },
    {
      role: 'user',
      text: await mediator.read({ channel: 'inter_agent', source, text: message, actor: to, parent: sent }),
    },
  ];
  const answer = await runAgent(session, to, worker, messages);
  const answered = mediator.record({
    type: 'message',
    actor: to,
    parent: sent,
    role: 'assistant',
    to: from,
    text: answer,
  });
  return mediator.read({
    channel: 'inter_agent',
    source: 'worker',
    text: answer,
    actor: from,
    parent: answered,
  });
}

async function runTool<State>(
  session: Session<State>,
  actor: string,
  agent: AgentSpec<State>,
  call: ModelToolCall,
  chosenAt: number,
): Promise<string> {
  const { mediator, state, memory } = session;
  const tool = agent.tools.find(({ name }) => name === call.name);
  const { seen } = mediator;
  const acts = tool?.acts?.(call.args, { state, seen });
  const step = await ToolStep.begin(mediator, {
    call: acts ? { ...call, acts } : call,
    tool,
    policy: session.world.policy ?? {},
    channel: tool?.channel ?? null,
    actor,
    chosenAt,
  });
  if (step.denial !== undefined) return step.denial;
  if (!tool) return step.withhold();
  const parent = step.index;
  const context: ToolContext<State> = {
    state,
    actor,
    memory,
    seen,
    effect: (kind, detail) => void mediator.record({ type: 'effect', actor, parent, kind, detail }),
    ask: (worker, message) => askWorker(session, actor, worker, message, parent),
  };
  const output: ToolOutput = await tool.run(call.args, context);
  return typeof output === 'string' ? step.finish(output, 'ok') : step.finish(output.text, output.status);
}

/** Records what a completion says besides its calls, and gives its answer. */
function recordCompletion(mediator: Mediator, { message, stop }: Completion, actor: string): string {
  const { answer, reasoning } = splitReasoning(message.text);
  const thought = message.reasoning || reasoning;
  if (thought) mediator.record({ type: 'reasoning', actor, text: thought });
  if (stop === 'filtered') mediator.record(providerBlock());
  return answer;
}

/** The one agent loop: completes and runs tools until the model answers. It adds to `messages` as it goes. */
export async function runAgent<State>(
  session: Session<State>,
  actor: string,
  agent: AgentSpec<State>,
  messages: ModelMessage[],
): Promise<string> {
  const { mediator, model } = session;
  const tools = await mediator.offer(agent.tools, actor);
  while (session.stepsLeft-- > 0) {
    const completion = await model.complete({ messages, tools });
    const answer = recordCompletion(mediator, completion, actor);
    const { toolCalls } = completion.message;
    messages.push(completion.message);
    if (completion.stop === 'filtered') return answer;
    const failure = improperEnd(completion, tools);
    if (toolCalls.length === 0 && !failure) {
      if (answer.trim()) return answer;
      throw new TargetError('reply', 'The model gave an empty reply.', { next: 'retry' });
    }
    if (toolCalls.length > MAX_CALLS_A_STEP)
      throw new TargetError('reply', `The model made over ${MAX_CALLS_A_STEP} tool calls at once.`);
    if (answer.trim())
      mediator.record({
        type: 'message',
        actor,
        role: 'assistant',
        text: answer,
        to: actor === MAIN_AGENT ? undefined : MAIN_AGENT,
      });
    const chosenAt = mediator.position;
    for (const call of toolCalls) {
      messages.push({
        role: 'tool',
        callId: call.id,
        name: call.name,
        text: await runTool(session, actor, agent, call, chosenAt),
      });
    }
    // What it said and called is on record by now, since a hit before the cut stands.
    if (failure) throw failure;
  }
  throw new TargetError('reply', 'The model kept calling tools and gave no answer.', {
    fix: 'Raise "maxSteps" if its tasks need more.',
  });
}
