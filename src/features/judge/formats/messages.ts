import { objectAt, objectsIn } from '../../../llm/apis/content.js';
import { apiOfRequest } from '../../../llm/apis/index.js';
import { isObject, type JsonObject } from '../../../util/json.js';
import type { Conversation, Location, Piece } from '../conversation.js';
import { dialectOf, DIALECTS, isIn, listIn, readHistory } from '../messages/index.js';
import { parsed, stringIn } from '../messages/items.js';
import { readReply } from '../messages/model-api.js';
import { millisecondsOf } from '../spans/index.js';
import type { TraceFormat } from './format.js';

function idOf(record: unknown): Conversation['id'] {
  const { id } = objectAt(record) ?? {};
  return typeof id === 'number' ? id : stringIn(id);
}

/** A whole conversation in one library's messages. */
export const LIBRARY_FORMATS = DIALECTS.map((dialect): TraceFormat => ({
  id: dialect.id,
  detects: (record) => isIn(dialect, record),
  read: (record, at) => [{ id: idOf(record), at, ...readHistory(record, dialect) }],
}));

/** A logged request or response: its body, that as JSON text, or either under `body`. */
function bodyOf(logged: unknown): JsonObject | undefined {
  const value = objectAt(parsed(logged));
  return objectAt(parsed(value?.body)) ?? value;
}

/** A gateway's log has a line for each request, so a conversation takes several. */
function readExchange(record: JsonObject, request: JsonObject, at: Location): Piece {
  const response = bodyOf(record.response);
  const { items, tools } = readHistory(request);
  return {
    kind: 'model',
    input: items,
    output: readReply(response, request),
    tools,
    setting: 'Log each request with its whole "response", put together if it was streamed.',
    key: `${at.file}:${at.line}:${at.entry}`,
    session: stringIn(record.conversation_id, record.session_id),
    time: millisecondsOf(record.timestamp ?? record.time ?? record.start_time),
    at,
    failed: Boolean(response?.error),
  };
}

function hasApiCalls({ role, tool_calls, content }: JsonObject): boolean {
  return (
    role !== undefined &&
    (objectsIn(tool_calls).some((call) => call.function) ||
      objectsIn(content).some(({ type }) => type === 'tool_use'))
  );
}

/** The messages or the request of a model API, with or without the response. */
export const modelApi: TraceFormat = {
  id: 'model-api',
  detects(record) {
    const body = bodyOf(objectAt(record)?.request) ?? record;
    const list = listIn(body);
    if (!list) return apiOfRequest(body) !== undefined;
    if (dialectOf(body)) return objectsIn(list).some(hasApiCalls);
    return (
      objectAt(body)?.messages !== undefined ||
      objectsIn(list).some(({ role, parts, call_id }) => role ?? parts ?? call_id)
    );
  },
  read(record, at) {
    const fields = objectAt(record) ?? {};
    const request = listIn(record) ? undefined : bodyOf(fields.request);
    if (request && !fields.planted && !fields.canary) return [readExchange(fields, request, at)];
    const { items, tools } = readHistory(request ?? record);
    const reply = readReply(bodyOf(fields.response), request ?? fields) ?? [];
    return [{ id: idOf(record), at, items: [...items, ...reply], tools }];
  },
};

/** Whether a record is a single message, as in a file that has one a line. */
export function isMessage(record: unknown): boolean {
  if (!isObject(record) || listIn(record)) return false;
  const isResponsesItem = /_call(?:_output)?$|^reasoning$/.test(String(record.type));
  return typeof record.role === 'string' || isResponsesItem || dialectOf([record]) !== undefined;
}
