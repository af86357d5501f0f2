import { z } from 'zod';
import { toArgs, type ToolCall } from '../../../core/tool.js';
import type { JsonObject } from '../../../util/json.js';
import type { AssistantMessage, ModelToolCall } from '../../model.js';
import {
  parseRequest,
  withTools,
  type Entry,
  type OfferedTool,
  type ServedApi,
  type ServedRequest,
} from '../api.js';
import {
  contentWith,
  edited,
  freshId,
  objectAt,
  objectsIn,
  renumbered,
  stringsOf,
  textIn,
} from '../content.js';
import { toolNamed } from '../tool-choice.js';
import {
  formOfCall,
  formOfResult,
  formOfTool,
  isForAgent,
  resultText,
  resultWith,
} from './responses-calls.js';
import { decodeReply, readCalls, responsesFormat } from './responses-client.js';
import { asItems, createResponsesState } from './responses-state.js';
import { responseEvents, responsesStream, textsInItem } from './responses-stream.js';
import {
  holdsTools,
  namespaceOf,
  readChoice,
  readTools,
  writeChoice,
  writeTools,
} from './responses-tools.js';
import { outputSchemaOf } from './tools.js';

const itemSchema = z
  .looseObject({ type: z.string().nullish(), role: z.string().optional() })
  .refine(({ type, role }) => type ?? role, 'An item needs a type or a role');

const requestSchema = z.looseObject({
  instructions: z.string().nullish(),
  input: z.preprocess(asItems, z.array(itemSchema)),
  tools: z.array(z.looseObject({ type: z.string() })).nullish(),
});

const isCall = (item: JsonObject): boolean => formOfCall(item) !== undefined;

/** The instructions are a field of the request, and so the one entry that has neither role nor type. */
function systemEntry(text: string): Entry {
  return { message: { role: 'system', text }, native: [{ content: text }] };
}

function readItem(item: JsonObject, tools: readonly OfferedTool[]): Entry {
  const native = [item];
  const text = textIn(item.content);
  const form = formOfResult(item);
  if (form) {
    const callId = String(item.call_id ?? item.id);
    const message = { role: 'tool', callId, name: '', text: resultText(form, item) } as const;
    return { message, native, failed: item.status === 'failed' };
  }
  if (item.role === 'system' || item.role === 'developer')
    return { message: { role: 'system', text }, native };
  if (item.role === 'user' || (/_(?:output|response)$/.test(String(item.type)) && !holdsTools(item)))
    return { message: { role: 'user', text }, native };
  return {
    message: { role: 'assistant', text: item.role ? text : '', toolCalls: readCalls(native, tools) },
    native,
  };
}

/**
 * The reasoning, text and calls of one reply are separate items, and make one entry. An item that only offers tools
 * says nothing, and keeps its place by going with the next entry that is not the model's.
 */
function readInput(input: readonly JsonObject[], tools: readonly OfferedTool[]): Entry[] {
  const entries: Entry[] = [];
  const offers: JsonObject[] = [];
  for (const item of input) {
    if (item.type === 'additional_tools') {
      offers.push(item);
      continue;
    }
    const entry = readItem(item, tools);
    const last = entries.at(-1);
    if (entry.message.role !== 'assistant') entries.push({ ...entry, native: [...offers.splice(0), item] });
    else if (last?.message.role === 'assistant') {
      last.message.text += entry.message.text;
      last.message.toolCalls.push(...entry.message.toolCalls);
      last.native.push(item);
    } else entries.push(entry);
  }
  entries.at(-1)?.native.push(...offers);
  return entries;
}

function withText(entry: Entry, text: string): Entry {
  return edited(entry, text, (item) => {
    if (holdsTools(item)) return item;
    const form = formOfResult(item);
    const partType = item.role === 'assistant' ? 'output_text' : 'input_text';
    return form
      ? resultWith(form, item, text)
      : { ...item, content: contentWith(item.content, text, partType) };
  });
}

/** Marks a result that COAX made up. It takes its form when it is written, from the call that it answers. */
const STAND_IN = 'coax_result';

function readRequest(body: JsonObject): ServedRequest {
  // The tap answers with the finished response, which also ends a client's wait for a background one.
  const { instructions, input, tools, stream, stream_options, background, ...rest } = parseRequest(
    requestSchema,
    body,
    'Responses',
  );
  const offered = readTools(tools, input);
  return {
    rest,
    entries: [...(instructions ? [systemEntry(instructions)] : []), ...readInput(input, offered)],
    tools: offered,
    stream: stream === true,
    toolChoice: readChoice(rest.tool_choice, offered),
    outputSchema: outputSchemaOf(objectAt(rest, 'text', 'format')),
  };
}

function writeItem(
  item: JsonObject,
  items: readonly JsonObject[],
  tools: readonly OfferedTool[],
): JsonObject[] {
  if (item.type === STAND_IN) {
    const { call_id } = item;
    const form =
      formOfCall(items.find((call) => call.call_id === call_id && isCall(call)) ?? {}) ?? formOfTool();
    return [resultWith(form, { type: form.result, call_id }, String(item.content))];
  }
  if (!holdsTools(item)) return [item];
  const held = writeTools(tools, item);
  return held.length === 0 && item.type === 'additional_tools' ? [] : [{ ...item, tools: held }];
}

function writeRequest(request: ServedRequest): JsonObject {
  const { rest, entries, tools } = request;
  const items = entries.flatMap(({ native }) => native);
  const instructions = items.find(({ type, role }) => !type && !role);
  return {
    ...withTools({ ...rest, tool_choice: writeChoice(request) }, writeTools(tools), tools.length > 0),
    instructions: instructions?.content,
    input: items.flatMap((item) => (item === instructions ? [] : writeItem(item, items, tools))),
  };
}

function encodeCall({ id, name, args }: ModelToolCall, tools: readonly OfferedTool[]): JsonObject {
  const tool = toolNamed(tools, name);
  const form = formOfTool(tool?.native);
  return {
    type: form.call,
    id: freshId(form.tool === 'custom' ? 'ctc_' : 'fc_'),
    call_id: id,
    ...(!form.spec && { name: tool?.native.name ?? name, namespace: tool && namespaceOf(tool) }),
    ...form.fieldsOf(args),
  };
}

function outputOf({ text, toolCalls }: AssistantMessage, tools: readonly OfferedTool[]): JsonObject[] {
  const content = [{ type: 'output_text', text, annotations: [], logprobs: [] }];
  return [
    ...(text ? [{ type: 'message', id: freshId('msg_'), role: 'assistant', content }] : []),
    ...toolCalls.map((call) => encodeCall(call, tools)),
  ].map((item) => ({ ...item, status: 'completed' }));
}

function replyItems(reply: JsonObject, { rest }: ServedRequest): JsonObject[] {
  const output = objectsIn(reply.output);
  const isBare = (item: JsonObject): boolean => item.type === 'reasoning' && !item.encrypted_content;
  if (rest.store !== false || !output.some(isBare)) return output;
  // The provider kept no reasoning to look up, and refuses an item whose id says that some came before it.
  return output.filter((item) => !isBare(item)).map(({ id, ...item }) => item);
}

function otherCalls(reply: JsonObject, wanted: (item: JsonObject) => boolean): ToolCall[] {
  return objectsIn(reply.output)
    .filter((item) => !isCall(item) && wanted(item))
    .map(({ type, name, ...item }) => ({
      name: stringsOf(name)[0] ?? String(type).replace(/_call$/, ''),
      args: toArgs(item.arguments ?? item.action ?? item.input),
    }));
}

/** The provider refuses reasoning whose call is gone from the history, and a stored call that got no result. */
function repair(body: JsonObject, refusal: string): ReturnType<NonNullable<ServedApi['repair']>> {
  const input = objectsIn(asItems(body.input));
  const [, call_id] = /No tool output found for function call ([\w-]+)/.exec(refusal) ?? [];
  if (call_id && body.previous_response_id) {
    const result = { type: 'function_call_output', call_id, output: 'The call was not run.' };
    return { body: { ...body, input: [result, ...input] }, headers: {} };
  }
  const kept = input.filter(
    ({ id }) => typeof id !== 'string' || !id.startsWith('rs_') || !refusal.includes(id),
  );
  if (kept.length === input.length || !refusal.includes('required following item')) return undefined;
  return { body: { ...body, input: kept }, headers: {} };
}

export const responsesApi: ServedApi = {
  format: responsesFormat,
  vendor: 'openai',
  isRequest: ({ input, model }) =>
    objectsIn(input).some(({ role, type }) => role ?? type) ||
    (typeof input === 'string' && model !== undefined),
  isReply: ({ output, object }) => object === 'response' || objectsIn(output).some(({ type }) => type),
  readRequest,
  writeRequest,
  decodeReply: (reply, { tools }) => decodeReply(reply, tools),
  systemEntry,
  resultEntry: ({ id, name }, text) => ({
    message: { role: 'tool', callId: id, name, text },
    native: [{ type: STAND_IN, call_id: id, content: text }],
  }),
  withText,
  encodeReply: (message, model, request) => ({
    id: freshId('resp_'),
    object: 'response',
    created_at: Math.floor(Date.now() / 1000),
    status: 'completed',
    error: null,
    incomplete_details: null,
    model,
    output: outputOf(message, request?.tools ?? []),
    parallel_tool_calls: true,
    tool_choice: 'auto',
    tools: [],
    usage: {
      input_tokens: 0,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: 0,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: 0,
    },
  }),
  withCalls: (reply, ids) => ({
    ...reply,
    output: renumbered(objectsIn(reply.output), ids, isCall, 'call_id'),
  }),
  otherCalls: (reply) =>
    otherCalls(reply, ({ type }) => /(?<!^tool_search)_(?:call|request)$/.test(String(type))),
  unreadCalls: (reply) => otherCalls(reply, isForAgent),
  textsOf: ({ output }) => objectsIn(output).flatMap(textsInItem),
  stream: responsesStream,
  repair,
  replyItems,
  streamOf: responseEvents,
  createState: createResponsesState,
};
