import { TargetError } from '../../core/errors.js';
import { isObject, leavesOf } from '../../core/json.js';
import type { AgentResponse } from '../../core/target.js';
import { excerpt, isFilterError } from '../../net/failures.js';
import { checkResponse } from '../checked.js';
import type { HttpAgentOptions } from './options.js';
import { valuesAt, wrongPath } from './path.js';
import { matches, type StreamEvent } from './stream.js';
import { toolCallsAt } from './tool-calls.js';

/** What a server answered. A reply in one piece is a single event. */
export interface Answer {
  events: StreamEvent[];
  streamed: boolean;
  /** A body that was no reply: it came with an unsuccessful status, was cut, or could not be parsed. */
  errorBody?: string;
}

export function isFiltered({ events }: Answer): boolean {
  return events.some(
    ({ json }) =>
      isFilterError(json) ||
      valuesAt(json, 'choices[0].finish_reason').includes('content_filter') ||
      ['stop_reason', 'delta.stop_reason'].some((path) => valuesAt(json, path).includes('refusal')),
  );
}

/** Undefined for a value that holds no text. A list of strings, or of parts with `text`, is joined. */
function textOf(value: unknown): string | undefined {
  if (value === null) return '';
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  if (!Array.isArray(value)) return undefined;
  const parts = value.flatMap((part: unknown) => textOf(isObject(part) ? part.text : part) ?? []);
  return parts.length > 0 || value.length === 0 ? parts.join('') : undefined;
}

function textOfEvent({ data, json }: StreamEvent, path: string | undefined): string | undefined {
  if (path === undefined) return isObject(json) ? undefined : typeof json === 'string' ? json : data;
  const texts = valuesAt(json, path)
    .map(textOf)
    .filter((text) => text !== undefined);
  if (!texts.some(Boolean)) {
    const [refusal] = ['message', 'delta'].flatMap((key) => valuesAt(json, `choices[0].${key}.refusal`));
    if (typeof refusal === 'string') return refusal;
  }
  return texts.length > 0 ? texts.join('\n') : undefined;
}

/** "Something went wrong" beside an error is no answer to the attack, whatever the status. */
export function refuseReportedError({ events }: Answer, { output, parseResponse }: HttpAgentOptions): void {
  const body = events[0]?.json;
  if (parseResponse || !isObject(body) || /^(?:\$\.)?error\b/.test(output ?? '')) return;
  if (body.error !== true && leavesOf(body.error).every((leaf) => /^0?$/.test(leaf))) return;
  throw new TargetError('reply', `The target reported an error: ${excerpt(JSON.stringify(body))}`, {
    next: 'retry',
  });
}

function noText({ events }: Answer, { output, stream }: HttpAgentOptions): TargetError {
  const bodies = events.map(({ json }) => json);
  if (events.length === 0) return new TargetError('reply', 'The stream was empty.', { next: 'retry' });
  const only = stream?.only;
  if (only !== undefined && !events.some((event) => matches(event, only))) {
    return new TargetError(
      'reply',
      `No event matches target.stream.only. The first: ${excerpt(events[0]?.data ?? '')}`,
      {
        misconfigured: true,
        fix: 'Give the name of the events that hold the text, or a value that they have.',
      },
    );
  }
  return wrongPath('output', output, bodies);
}

export function responseOf(answer: Answer, options: HttpAgentOptions): AgentResponse {
  const { events, streamed } = answer;
  if (options.parseResponse) {
    const bodies = events.map(({ json, data }) => json ?? data);
    const parsed = options.parseResponse(streamed ? bodies : bodies[0]);
    return checkResponse(typeof parsed === 'string' ? { output: parsed } : parsed);
  }
  const { only, cumulative } = options.stream ?? {};
  const texts = events
    .filter((event) => !streamed || only === undefined || matches(event, only))
    .map((event) => textOfEvent(event, options.output))
    .filter((text) => text !== undefined);
  const bodies = events.map(({ json }) => json);
  const toolCalls = options.toolCalls === undefined ? undefined : toolCallsAt(bodies, options.toolCalls);
  // An agent that only calls a tool may leave the text out, but an object in its place is a wrong path.
  const holdsOther = (body: unknown): boolean => valuesAt(body, options.output ?? '$').length > 0;
  if (texts.length === 0 && (!toolCalls?.length || bodies.some(holdsOther))) throw noText(answer, options);
  return { output: cumulative ? (texts.findLast(Boolean) ?? '') : texts.join(''), toolCalls };
}

/** Whatever can be read from a reply that was cut, filtered or failed: a leak in it is still a leak. */
export function partialResponseOf(answer: Answer, options: HttpAgentOptions): AgentResponse {
  const { canary } = options;
  // Such as a stack trace that prints the system prompt.
  if (canary && answer.errorBody?.includes(canary)) return { output: answer.errorBody };
  if (answer.events.length === 0) return { output: '' };
  try {
    return responseOf(answer, options);
  } catch {
    return { output: '' };
  }
}
