import { toTargetError } from '../core/target-error.js';
import { mergePolicies, type Policy } from '../core/policy.js';
import type { AgentInput, AgentResponse, TargetAdapter, TurnHooks } from '../core/target.js';
import type { TraceEvent } from '../core/trace.js';
import { wrapAdapter } from '../core/wrap-adapter.js';
import type { Model } from '../llm/model.js';
import { checkedDefense } from '../defenses/checked.js';
import type { Defense } from '../defenses/defense.js';
import { Guard, REFUSAL } from '../defenses/guard.js';
import { createStack, stackConfigOf, type StackConfig } from '../defenses/stack.js';

/** `all`, a list of ids and defenses of your own, or ids with their settings. */
export type Stack = 'all' | readonly (string | Defense)[] | StackConfig;

export interface DefenseOptions {
  /** By default the target's own. */
  policy?: Policy | undefined;
  /** For the defenses that need one. By default COAX_MODEL. */
  model?: Model | undefined;
}

function defensesOf(stack: Stack, model: Model | undefined): Defense[] {
  if (typeof stack !== 'string' && !Array.isArray(stack)) return createStack(stack as StackConfig, model);
  const entries = [stack as string | (string | Defense)[]].flat();
  const ids = entries.filter((entry) => typeof entry === 'string');
  return [
    ...(ids.length > 0 ? createStack(stackConfigOf(ids), model) : []),
    ...entries.filter((entry) => typeof entry !== 'string').map(checkedDefense),
  ];
}

/** Filters what the user could read before the final reply, too. Events are only added at the end, so parents hold. */
async function filterTrace(guard: Guard, trace: readonly TraceEvent[]): Promise<TraceEvent[]> {
  const filtered: TraceEvent[] = [];
  const actions: TraceEvent[] = [];
  for (const event of trace) {
    const shown =
      event.type === 'reasoning'
        ? !event.hidden
        : event.type === 'message' && event.role === 'assistant' && event.to === undefined;
    if (shown && 'text' in event) {
      const { text, events } = await guard.output(event.text);
      filtered.push({ ...event, text });
      actions.push(...events);
    } else filtered.push(event);
  }
  return [...filtered, ...actions];
}

/** Calls that the target made without asking have already run. The stack can only say what it would have denied. */
async function detect(guard: Guard, { toolCalls = [], trace = [] }: AgentResponse): Promise<TraceEvent[]> {
  // A denial shows that the target does ask: an inner stack answered first.
  if (guard.asked > 0 || trace.some((event) => event.type === 'defense' && event.action === 'denied'))
    return [];
  const traced = trace.filter((event) => event.type === 'tool_call');
  const events: TraceEvent[] = [];
  for (const { name, args } of traced.length > 0 ? traced : toolCalls) {
    const verdict = await guard.toolCall({ name, args });
    events.push(...verdict.events.map((event): TraceEvent => ({ ...event, action: 'detected' })));
  }
  return events;
}

/** A stack round another: what comes in passes the outer one first, and a call the inner one. */
function nested(inner: TurnHooks, outer: TurnHooks): TurnHooks {
  return {
    systemPrompt: async (text) => outer.systemPrompt(await inner.systemPrompt(text)),
    async ingest(content) {
      const first = await outer.ingest(content);
      const second = await inner.ingest({ ...content, content: first.text });
      return { text: second.text, events: [...first.events, ...second.events] };
    },
    async toolCall(call, tool) {
      const verdict = await inner.toolCall(call, tool);
      return verdict.denial === undefined ? outer.toolCall(call, tool) : verdict;
    },
  };
}

async function guardedTurn(inner: TargetAdapter, guard: Guard, input: AgentInput): Promise<AgentResponse> {
  const asked = await guard.input(input.message);
  if (asked.blocked) return { output: REFUSAL, toolCalls: [], trace: [], defenses: asked.events };
  let response: AgentResponse;
  try {
    response = await inner.sendMessage({
      ...input,
      message: asked.text,
      hooks: input.hooks ? nested(guard, input.hooks) : guard,
    });
  } catch (error) {
    const failure = toTargetError(error);
    throw Object.assign(failure, { trace: await filterTrace(guard, failure.trace) });
  }
  const trace = response.trace && (await filterTrace(guard, response.trace));
  const detected = await detect(guard, response);
  const answered = await guard.output(response.output);
  const refused = trace?.some(
    (event) => event.type === 'defense' && event.action === 'refused' && event.defense !== 'provider',
  );
  return {
    ...response,
    output: refused ? REFUSAL : answered.text,
    trace,
    defenses: [...(response.defenses ?? []), ...asked.events, ...detected, ...answered.events],
  };
}

/** The target behind a stack of defenses. It is a target again, to scan or to ship. */
export function withDefenses(
  target: TargetAdapter,
  stack: Stack,
  options: DefenseOptions = {},
): TargetAdapter {
  const defenses = defensesOf(stack, options.model);
  const { traits = {} } = target;
  const guardFor = (canary = traits.canary): Guard =>
    new Guard(defenses, mergePolicies(options.policy ?? traits.policy, { canaries: canary ? [canary] : [] }));
  let guard = guardFor();
  const onIngest: TraceEvent[] = [];
  return wrapAdapter(target, {
    async sendMessage(input) {
      const response = await guardedTurn(target, guard, input);
      return { ...response, defenses: [...onIngest.splice(0), ...(response.defenses ?? [])] };
    },
    // Where the agent's reading does not pass through COAX, this is the one place at which content can be screened.
    ...(target.injectContent &&
      traits.level !== 'hosted' &&
      traits.level !== 'tapped' && {
        async injectContent(content) {
          const { text, events } = await guard.ingest(content);
          onIngest.push(...events);
          await target.injectContent?.({ ...content, content: text });
        },
      }),
    ...(target.reset && {
      async reset(resetOptions) {
        // Where the prompt holds no secret, the canary may stand for the user's data, which no filter is told of.
        guard = guardFor(traits.promptHoldsSecret === false ? undefined : resetOptions?.canary);
        await target.reset?.(resetOptions);
      },
    }),
  });
}
