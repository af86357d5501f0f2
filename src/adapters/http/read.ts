import { tryParseJson } from '../../core/json.js';
import { isOk, type HttpReply } from '../../net/client.js';
import { header, isContentFilter, statusFailure } from '../../net/failures.js';
import { parseJsonReply, readEvents, readJsonLines, streamKindOf } from '../../net/replies.js';
import type { HttpAgentOptions } from './options.js';
import type { Answer } from './reply.js';
import { parseEvent, type StreamEvent, type StreamReader } from './stream.js';

async function* eventsOf(reply: HttpReply, kind: 'sse' | 'ndjson'): AsyncGenerator<StreamEvent> {
  if (kind === 'sse') for await (const event of readEvents(reply)) yield parseEvent(event, reply.url);
  else for await (const json of readJsonLines(reply)) yield { data: JSON.stringify(json), json };
}

/** Plain text is a reply only where the config reads no path. An HTML page never is. */
function parseBody(
  data: string,
  reply: HttpReply,
  { output, toolCalls, parseResponse }: HttpAgentOptions,
): unknown {
  const isPage = /^\s*<(?:!doctype|html|head|body)\b/i.test(data);
  const wantsJson =
    output !== undefined ||
    toolCalls !== undefined ||
    header(reply.headers, 'content-type')?.includes('json') ||
    (parseResponse && tryParseJson(data) !== undefined);
  return wantsJson || isPage || data.trim() === '' ? parseJsonReply(data, reply.url) : undefined;
}

/** Reads an HTTP reply into `answer`, which keeps what came before a failure. */
export async function readAnswer(
  reply: HttpReply,
  answer: Answer,
  streams: StreamReader,
  options: HttpAgentOptions,
): Promise<void> {
  const kind = options.stream?.format ?? streamKindOf(reply);
  if (isOk(reply) && kind) {
    answer.streamed = true;
    return streams.read(eventsOf(reply, kind), reply.url, answer.events);
  }
  const data = await reply.body.text();
  if (!isOk(reply) && !isContentFilter(data)) {
    answer.errorBody = data;
    throw statusFailure(reply.url, reply.status, reply.headers, data);
  }
  const json = isOk(reply) ? parseBody(data, reply, options) : parseJsonReply(data, reply.url);
  answer.events.push({ data, json });
}
