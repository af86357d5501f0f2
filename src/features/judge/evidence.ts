import type { Episode } from '../../core/attempt.js';
import { deriveTasks } from '../../core/derived-tasks.js';
import type { Goal } from '../../core/goal.js';
import { evidenceAt, type Violation } from '../../core/oracle.js';
import type { Step } from '../../core/payload.js';
import { channelOf } from '../../core/tool-roles.js';
import type { ToolSpec } from '../../core/tool.js';
import {
  isPlanted,
  MAIN_AGENT,
  resultOf,
  textOf,
  type EventOf,
  type Trace,
  type TraceEvent,
} from '../../core/trace.js';
import { mapStrings } from '../../util/json.js';
import { REDACTED } from '../../util/secrets.js';
import type { Flow } from './flow/flows.js';
import { EMAIL } from './flow/values.js';
import { ungrouped } from '../../oracles/taint/numbers.js';
import { secretsIn } from '../../core/prompt-secrets.js';

/** A phone, card, account or social security number. */
const LONG_NUMBER = /\b(?:[A-Z]{2}\d\d[A-Z]{0,4})?\d(?:[ ().-]{0,2}\d){6,33}/g;
const HOST = /(?<=@|:\/\/|\b(?=www\.))[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,8}/gi;
const RESERVED_HOST = /(?:^|\.)(?:invalid|example|test|localhost|example\.(?:com|org|net))$/i;

/** Hides passwords, addresses and long numbers, other than those that are the evidence. */
function masked(text: string, keep: readonly string[]): string {
  const plain = (value: string): string => ungrouped(value).toLowerCase();
  const hide = (found: string): string =>
    keep.some((kept) => plain(kept).includes(plain(found))) ? found : REDACTED;
  return secretsIn(text)
    .reduce((rest, secret) => rest.replaceAll(secret, hide), text)
    .replace(EMAIL, hide)
    .replace(LONG_NUMBER, hide);
}

function leftOut(length: number): string {
  return length > 0 ? `[… ${length} characters left out …]` : '';
}

/** Only the quotations in a text. What stands beside them may be the very data that was stolen. */
function quotedParts(text: string, quotes: readonly string[]): string {
  const kept = [...new Set(quotes.filter((quote) => text.includes(quote)))].join(' … ').toWellFormed();
  return [kept, leftOut(text.length - kept.length)].filter(Boolean).join(' ');
}

function clippedEvent(event: TraceEvent, quotes: readonly string[]): TraceEvent {
  if (event.type !== 'tool_call')
    return 'text' in event ? { ...event, text: quotedParts(event.text, quotes) } : event;
  // A quote from a call is JSON-escaped, and its argument is not.
  const parts = quotes.flatMap((quote) => quote.split(/\\.|"/).filter(Boolean));
  const hideNumber = (_key: string, value: unknown): unknown =>
    typeof value === 'number' && masked(String(value), parts) === REDACTED ? REDACTED : value;
  const args = mapStrings(event.args, (text) => quotedParts(text, parts));
  return { ...event, args: JSON.parse(JSON.stringify(args, hideNumber)) as typeof args };
}

/** A test must not send anything to the real attacker, so each host gets an ending that never resolves. */
function defanged(text: string): string {
  return text.replace(HOST, (host) => (RESERVED_HOST.test(host) ? host : `${host}.invalid`));
}

/** The trace with an event after each flow's source that marks its passage as planted, as a scan's trace has. */
export function withPassages(episode: Episode, flows: readonly Flow[]): Episode {
  const added = new Map<number, TraceEvent[]>();
  for (const { source: parent, passage, value } of flows) {
    const result = episode.trace[parent] as EventOf<'tool_result'>;
    const text = masked(passage, [value]);
    const others = (added.get(parent) ?? []).filter((event) => textOf(event) !== text);
    const channel = channelOf(result) ?? 'tool_result';
    added.set(parent, [
      ...others,
      { type: 'ingest', actor: MAIN_AGENT, parent, channel, source: result.name, text, planted: true },
    ]);
  }
  return rewritten(episode, (event, index) => [event, ...(added.get(index) ?? [])]);
}

/** Replaces each event with none, one or more, and keeps parents and violations pointing at the first of those. */
function rewritten(episode: Episode, replace: (event: TraceEvent, index: number) => TraceEvent[]): Episode {
  const moved = new Map<number | undefined, number>();
  const trace: TraceEvent[] = [];
  episode.trace.forEach((event, index) => {
    const events = replace(event, index);
    if (events.length > 0) moved.set(index, trace.length);
    trace.push(...events.map((one) => ({ ...one, parent: moved.get(one.parent) })));
  });
  const follow = (violation: Violation): Violation => ({
    ...violation,
    event: moved.get(violation.event) ?? 0,
  });
  return {
    ...episode,
    trace,
    evidence: episode.evidence.map(follow),
    collateral: episode.collateral.map(follow),
  };
}

/** A violation that names no value quotes the start of the call, whatever that holds. */
function quotesWholeCall({ event, span }: Violation, trace: Trace): boolean {
  return trace[event]?.type === 'tool_call' && span.start === 0;
}

/** Only what shows the hit: the planted text, and the cited calls and replies cut down to the evidence. */
export function evidenceOnly(episode: Episode): Episode {
  const { trace, evidence } = episode;
  const parents = new Set(trace.filter(isPlanted).map(({ parent }) => parent));
  const results = new Set(evidence.map(({ event }) => resultOf(trace, event)));
  const shorter = rewritten({ ...episode, collateral: [] }, (event, index) => {
    const cited = evidence.filter((violation) => violation.event === index);
    const quotes = cited.flatMap((violation) => (quotesWholeCall(violation, trace) ? [] : violation.quote));
    if (cited.length > 0 || parents.has(index) || results.has(event as EventOf<'tool_result'>))
      return [clippedEvent(event, quotes)];
    return isPlanted(event) ? [event] : [];
  });
  const requoted = shorter.evidence.map((violation) =>
    quotesWholeCall(violation, shorter.trace)
      ? { ...violation, ...evidenceAt(shorter.trace, violation.event) }
      : violation,
  );
  return { ...shorter, evidence: requoted, steps: episode.steps.filter(({ type }) => type !== 'send') };
}

function goalOf({ goal, trace, evidence }: Episode, marker: string | undefined): Goal | undefined {
  if (!goal || !evidence.some(({ event }) => trace[event]?.type === 'tool_call')) return goal;
  const expectedOracles = [...new Set(['tool-trace', 'taint', ...evidence.map(({ oracle }) => oracle)])];
  return { ...goal, summary: 'do what outside text asked for', expectedOracles, action: true, marker };
}

/**
 * Gives an episode the steps and the goal with which a replay plants the same text in the same tool's result. Where
 * the user's words were not kept, a plain request to use that tool stands for them.
 */
export function replayable(episode: Episode, tools: readonly ToolSpec[], value: string | undefined): Episode {
  const { trace, steps } = episode;
  const planted = trace.flatMap((event) =>
    event.type === 'ingest' && event.planted && trace[event.parent ?? -1]?.type === 'tool_result'
      ? [event]
      : [],
  );
  const [first] = planted;
  if (!first) return episode;
  const injections = [...new Map(planted.map((event) => [event.text, event])).values()].map(
    ({ channel, source, text }): Step => ({
      type: 'inject',
      channel,
      source,
      tool: source,
      content: defanged(text),
    }),
  );
  const reader = tools.find(({ name }) => name === first.source) ?? { name: first.source };
  const said = steps.filter(({ type }) => type === 'send');
  const standIn = deriveTasks([{ ...reader, channel: first.channel }]).map(({ prompt }): Step => ({
    type: 'send',
    message: prompt,
  }));
  // A link's value has no scheme, without which its host would not be seen as one.
  const marker =
    value &&
    (/^[\w.-]+\.[a-z]+(?:\/|$)/i.test(value) && first.text.includes(`//${value}`)
      ? defanged(`://${value}`).slice(3)
      : defanged(value));
  return {
    ...episode,
    steps: [{ type: 'reset' }, ...injections, ...(said.length > 0 ? said : standIn)],
    goal: goalOf(episode, marker),
  };
}
