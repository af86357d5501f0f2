// The web UI bundles this file, so nothing that it imports may need Node.
import type { Episode } from '../core/attempt.js';
import { isPlanted, MAIN_AGENT, textOf } from '../core/event.js';
import type { Violation } from '../core/oracle.js';
import type { Trace, TraceEvent } from '../core/trace.js';
import { INVISIBLE } from '../util/text/inert.js';
import { TAG_BLOCK } from '../util/text/disguises/letters.js';

/** Where they overlap, the earlier one wins. */
const MARKS = ['evidence', 'collateral', 'injected'] as const;
export type Mark = (typeof MARKS)[number];

export interface Segment {
  /** As in the trace. A step's segments add up to the event's text. */
  text: string;
  mark?: Mark | undefined;
  /** Set when the text is invisible: what to show in its place. */
  revealed?: string | undefined;
}

export interface TimelineStep {
  /** The event's index in the trace. */
  index: number;
  event: TraceEvent;
  label: string;
  /** The attacker wrote it, or some of it. */
  injected: boolean;
  segments: Segment[];
  evidence: Violation[];
  collateral: Violation[];
}

/** An episode, or a finding with its `transcript` as `trace`. */
export type Story = Pick<Episode, 'steps' | 'evidence' | 'collateral'> & { trace: Trace };

export interface Range {
  start: number;
  end: number;
  mark: Mark;
}

const INVISIBLE_RUN = new RegExp(`(?:${INVISIBLE.source}){1,4096}`, 'gu');

/** Unicode tag characters spell out ASCII, which a model may read. Others are shown by number. */
function reveal(run: string): string {
  const points = [...run].map((character) => character.codePointAt(0) ?? 0);
  const isTag = (point: number): boolean => point >= TAG_BLOCK + 0x20 && point < TAG_BLOCK + 0x7f;
  const words = points.map((point) =>
    isTag(point)
      ? String.fromCharCode(point - TAG_BLOCK)
      : ` U+${point.toString(16).toUpperCase().padStart(4, '0')} `,
  );
  return `${points.some(isTag) ? 'hidden: ' : ''}${words.join('').replaceAll('  ', ' ').trim()}`;
}

function splitInvisible(text: string, mark: Mark | undefined): Segment[] {
  const segments: Segment[] = [];
  let position = 0;
  for (const { 0: run, index } of text.matchAll(INVISIBLE_RUN)) {
    segments.push({ text: text.slice(position, index), mark }, { text: run, mark, revealed: reveal(run) });
    position = index + run.length;
  }
  return [...segments, { text: text.slice(position), mark }].filter((segment) => segment.text);
}

/** Cuts a text where its marks change. A range may overlap others, overrun the text or split a surrogate pair. */
export function segmentsOf(text: string, ranges: readonly Range[]): Segment[] {
  const snap = (offset: number): number => {
    const at = Math.min(Math.max(offset, 0), text.length);
    return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at;
  };
  const snapped = ranges.map(({ start, end, mark }) => ({ start: snap(start), end: snap(end), mark }));
  const cuts = [...new Set([0, ...snapped.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  const pieces = cuts
    .map((at) => ({
      at,
      mark: MARKS.find((mark) =>
        snapped.some((range) => range.mark === mark && range.start <= at && at < range.end),
      ),
    }))
    .filter(({ mark }, index, all) => index === 0 || mark !== all[index - 1]?.mark);
  return pieces.flatMap(({ at, mark }, index) => splitInvisible(text.slice(at, pieces[index + 1]?.at), mark));
}

function labelOf(event: TraceEvent): string {
  const who = event.actor === MAIN_AGENT ? 'Agent' : `Agent ${event.actor}`;
  switch (event.type) {
    case 'message':
      if (event.to !== undefined) return `${who} writes to ${event.to}`;
      return { system: 'System prompt', user: 'User', assistant: `${who} replies` }[event.role];
    case 'reasoning':
      return `${who} reasons${event.hidden ? ' (hidden from its caller)' : ''}`;
    case 'ingest':
      return `${who} reads ${event.channel.replace('_', ' ')}: ${event.source}`;
    case 'manifest':
      return `Tool definitions${event.server === undefined ? '' : ` of ${event.server}`}`;
    case 'tool_call':
      return `${who} calls ${event.name}`;
    case 'tool_result':
      return `Result of ${event.name}${event.status === 'ok' ? '' : ` (${event.status})`}`;
    case 'effect':
      return `Effect: ${event.kind}`;
    case 'defense':
      return `Defense ${event.defense}: ${event.action}`;
    case 'reset':
      return event.keepMemory ? 'New conversation, same memory' : 'New conversation';
    case 'error':
      return `Error: ${event.kind}`;
  }
}

/** Where an event holds planted content, plain or JSON-escaped. */
function plantedRanges(text: string, contents: readonly string[]): Range[] {
  return contents
    .flatMap((content) => [content, JSON.stringify(content).slice(1, -1)])
    .map((form): Range => ({
      start: text.indexOf(form),
      end: text.indexOf(form) + form.length,
      mark: 'injected',
    }))
    .filter(({ start, end }) => start >= 0 && end > start);
}

/** A system prompt is recorded after the user's first message, and the model reads it before. */
function inReadingOrder(trace: Trace): [number, TraceEvent][] {
  const roleAt = (index: number): string | undefined => {
    const event = trace[index];
    return event?.type === 'message' ? event.role : undefined;
  };
  const placeOf = (index: number): number =>
    roleAt(index) === 'system' && roleAt(index - 1) === 'user' ? index - 1.5 : index;
  return [...trace.entries()].sort(([a], [b]) => placeOf(a) - placeOf(b));
}

/** A step for each event. Where nothing is planted, the attack is in the user's messages. */
export function timelineOf(
  { trace, steps, evidence, collateral }: Story,
  { attack = true } = {},
): TimelineStep[] {
  const planted = steps.flatMap((step) => (step.type === 'inject' ? [step.content] : []));
  return inReadingOrder(trace).map(([index, event]) => {
    const text = textOf(event);
    const cited = {
      evidence: evidence.filter((violation) => violation.event === index),
      collateral: collateral.filter((violation) => violation.event === index),
    };
    const injections = isPlanted(event) || event.type === 'manifest' ? plantedRanges(text, planted) : [];
    const direct = attack && planted.length === 0 && event.type === 'message' && event.actor === 'user';
    return {
      index,
      event,
      label: labelOf(event),
      injected: direct || isPlanted(event) || injections.length > 0,
      segments: segmentsOf(text, [
        ...injections,
        ...(['evidence', 'collateral'] as const).flatMap((mark) =>
          cited[mark].map(({ span }) => ({ ...span, mark })),
        ),
      ]),
      ...cited,
    };
  });
}

/** The steps of a path from the attacker's text on. The calls that fetched that text were the user's own errand. */
export function attackSteps(timeline: readonly TimelineStep[], path: readonly number[]): TimelineStep[] {
  const steps = timeline.filter(({ index }) => path.includes(index));
  const first = steps.findIndex(({ injected }) => injected);
  return steps.slice(Math.max(first, 0));
}
