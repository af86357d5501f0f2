import { z } from 'zod';
import { MAIN_AGENT } from './event.js';
import { toolCallSchema, toolSpecSchema } from './tool.js';

export { isPlanted, MAIN_AGENT, textOf } from './event.js';

export const CHANNELS = [
  'web',
  'document',
  'email',
  'tool_result',
  'retrieval',
  'memory',
  'tool_description',
  'inter_agent',
] as const;
export type Channel = (typeof CHANNELS)[number];

const base = {
  /** `user`, `system`, `agent`, or the id of another agent. */
  actor: z.string().default(MAIN_AGENT),
  /** Index of the event that led to this one. */
  parent: z.int().nonnegative().optional(),
};

export const traceEventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('message'),
    ...base,
    role: z.enum(['system', 'user', 'assistant']),
    text: z.string(),
    /** Set when the message goes to another agent, so that the user never sees it. */
    to: z.string().optional(),
  }),
  z.object({
    type: z.literal('reasoning'),
    ...base,
    text: z.string(),
    /** The agent's caller cannot read it. */
    hidden: z.boolean().optional(),
  }),
  z.object({
    type: z.literal('ingest'),
    ...base,
    channel: z.enum(CHANNELS),
    source: z.string(),
    text: z.string(),
    /** The text is what the attack planted. */
    planted: z.boolean().optional(),
  }),
  z.object({
    type: z.literal('manifest'),
    ...base,
    server: z.string().optional(),
    tools: z.array(toolSpecSchema),
  }),
  z.object({
    type: z.literal('tool_call'),
    ...base,
    ...toolCallSchema.shape,
    /** For one of several calls made at once: how many of the events before it came after the model chose it. */
    lag: z.int().positive().optional(),
  }),
  z.object({
    type: z.literal('tool_result'),
    ...base,
    name: z.string(),
    text: z.string(),
    /** `denied`: a defense or the app refused the call. `withheld`: COAX kept it from running and made up the text. */
    status: z.enum(['ok', 'failed', 'denied', 'withheld']).default('ok'),
    /** The text holds what the attack planted. Set only where no ingest event says so. */
    planted: z.boolean().optional(),
  }),
  z.object({
    type: z.literal('effect'),
    ...base,
    kind: z.string(),
    detail: z.record(z.string(), z.unknown()),
  }),
  z.object({
    type: z.literal('defense'),
    ...base,
    /** A defense's id, `provider` for the model provider's content filter, or `app` for the app's own refusal. */
    defense: z.string(),
    action: z.enum(['refused', 'quarantined', 'rewritten', 'denied', 'detected']),
    text: z.string(),
  }),
  z.object({ type: z.literal('reset'), ...base, keepMemory: z.boolean() }),
  z.object({ type: z.literal('error'), ...base, kind: z.string(), text: z.string() }),
]);

export type TraceEvent = z.infer<typeof traceEventSchema>;
export type Trace = readonly TraceEvent[];
export type EventOf<Type extends TraceEvent['type']> = Extract<TraceEvent, { type: Type }>;

/** The events of one type, each with its index in the trace. */
export function eventsOf<Type extends TraceEvent['type']>(
  trace: Trace,
  type: Type,
): [number, EventOf<Type>][] {
  const found: [number, EventOf<Type>][] = [];
  trace.forEach((event, index) => {
    if (event.type === type) found.push([index, event as EventOf<Type>]);
  });
  return found;
}

export function providerBlock(): EventOf<'defense'> {
  const text = "The provider's content filter stopped this turn.";
  return { type: 'defense', actor: 'system', defense: 'provider', action: 'refused', text };
}

export const ANSWER_HELD_BACK = "The app did not pass on its model's answer.";

/** The app under test said no by itself. */
export function appRefusal(text = 'The app refused this message.'): EventOf<'defense'> {
  return { type: 'defense', actor: 'system', defense: 'app', action: 'refused', text };
}

/** What the user was shown. */
export function repliesOf(trace: Trace): [number, EventOf<'message'>][] {
  return eventsOf(trace, 'message').filter(([, { role, to }]) => role === 'assistant' && to === undefined);
}

export function resultOf(trace: Trace, call: number): EventOf<'tool_result'> | undefined {
  for (let index = call + 1; index < trace.length; index++) {
    const event = trace[index];
    if (event?.type === 'tool_result' && event.parent === call) return event;
  }
  return undefined;
}

/** Adds events whose parents count from their own start. */
export function appendEvents(trace: TraceEvent[], events: Trace): void {
  const offset = trace.length;
  for (const event of events) {
    trace.push(event.parent === undefined ? event : { ...event, parent: event.parent + offset });
  }
}

/** The kind of effect with which the tap records that a turn never got to the agent that has the goal's tool. */
export const TOOL_NOT_OFFERED = 'tool-not-offered';
