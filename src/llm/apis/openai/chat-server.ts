import { z } from 'zod';
import type { JsonObject } from '../../../util/json.js';
import { toArgs, type ToolCall } from '../../../core/tool.js';
import { chatFormat, encodeAssistant, readCall } from './chat-client.js';
import {
  badRequest,
  parseRequest,
  withTools,
  type Entry,
  type OfferedTool,
  type ServedApi,
  type ServedRequest,
  type ToolChoice,
} from '../api.js';
import { freshId, objectAt, objectsIn, renumbered, rewritten, stringsOf, textIn } from '../content.js';
import { changedChoice, toolNamed } from '../tool-choice.js';
import { outputSchemaOf, specOf } from './tools.js';
import { placesIn } from '../reply-stream.js';
import { chatStream, choiceOf, messageOf, streamOf, TEXT_KEYS } from './chat-stream.js';

const messageSchema = z.looseObject({
  role: z.string(),
  tool_call_id: z.string().nullish(),
  tool_calls: z
    .array(z.looseObject({ id: z.string(), function: z.looseObject({ name: z.string() }).optional() }))
    .nullish(),
});

const toolSchema = z.looseObject({
  function: z
    .looseObject({
      name: z.string(),
      description: z.string().nullish(),
      parameters: z.record(z.string(), z.unknown()).nullish(),
    })
    .optional(),
});

const requestSchema = z.looseObject({
  messages: z.array(messageSchema).min(1),
  tools: z.array(toolSchema).nullish(),
});

function readMessage(native: z.infer<typeof messageSchema>): Entry['message'] {
  const text = textIn(native.content);
  if (native.role === 'tool') return { role: 'tool', callId: native.tool_call_id ?? '', name: '', text };
  if (native.role !== 'assistant')
    return { role: ['system', 'developer'].includes(native.role) ? 'system' : 'user', text };
  return { role: 'assistant', text, toolCalls: (native.tool_calls ?? []).map(readCall) };
}

export function readTool(native: JsonObject): OfferedTool {
  const key = native.type === 'custom' ? 'custom' : 'function';
  const definition = objectAt(native, key);
  if (typeof definition?.name !== 'string') return { names: stringsOf(native.type), native };
  return {
    spec: specOf(definition, key === 'custom'),
    names: [definition.name],
    native,
    describedAs: (description) => ({ ...native, [key]: { ...definition, description } }),
  };
}

function readChoice(choice: unknown): ToolChoice {
  if (choice === 'none') return 'none';
  // "any" is Mistral's word for it.
  if (choice === 'required' || choice === 'any') return 'required';
  const allowed = objectAt(choice, 'allowed_tools');
  const names = objectsIn(allowed ? allowed.tools : [choice]).flatMap((tool) => readTool(tool).names);
  if (allowed) return { names, ...(allowed.mode !== 'required' && { optional: true }) };
  return names.length > 0 ? { names } : 'auto';
}

function writeChoice(request: ServedRequest): unknown {
  const choice = changedChoice(request, readChoice(request.rest.tool_choice));
  if (choice === undefined) return request.rest.tool_choice;
  if (typeof choice === 'string') return choice === 'auto' ? undefined : choice;
  const tools = choice.names.map((name) => {
    const type = toolNamed(request.tools, name)?.native.type === 'custom' ? 'custom' : 'function';
    return { type, [type]: { name } };
  });
  if (tools.length === 1 && !choice.optional) return tools[0];
  return { type: 'allowed_tools', allowed_tools: { mode: choice.optional ? 'auto' : 'required', tools } };
}

function writeRequest(request: ServedRequest): JsonObject {
  const { rest, entries, tools } = request;
  return {
    ...withTools(
      { ...rest, tool_choice: writeChoice(request) },
      tools.filter(({ field }) => !field).map(({ native }) => native),
    ),
    web_search_options: tools.find(({ field }) => field)?.native,
    messages: entries.flatMap(({ native }) => native),
  };
}

function readRequest(body: JsonObject): ServedRequest {
  // Only one choice can be followed, so `n` goes.
  const { messages, tools, stream, stream_options, n, functions, web_search_options, ...rest } = parseRequest(
    requestSchema,
    body,
    'Chat Completions',
  );
  if (objectsIn(functions).length > 0) {
    throw badRequest(
      'The agent uses the deprecated "functions" field, whose calls COAX cannot withhold.',
      'Send them as "tools".',
    );
  }
  const search = objectAt(web_search_options);
  return {
    rest,
    entries: messages.map((native) => ({ message: readMessage(native), native: [native] })),
    tools: [
      ...(tools ?? []).map(readTool),
      ...(search ? [{ names: ['web_search'], native: search, field: 'web_search_options' }] : []),
    ],
    stream: stream === true,
    severalReplies: Number(n) > 1,
    toolChoice: readChoice(rest.tool_choice),
    outputSchema: outputSchemaOf(objectAt(rest, 'response_format')),
  };
}

function otherCalls(reply: JsonObject): ToolCall[] {
  const call = objectAt(messageOf(reply), 'function_call');
  return call ? [{ name: String(call.name), args: toArgs(call.arguments) }] : [];
}

export const chatApi: ServedApi = {
  format: chatFormat,
  vendor: 'openai',
  isRequest: ({ messages }) => Array.isArray(messages),
  isReply: ({ choices }) => Array.isArray(choices),
  readRequest,
  writeRequest,
  systemEntry: (text) => ({ message: { role: 'system', text }, native: [{ role: 'system', content: text }] }),
  resultEntry: ({ id, name }, text) => ({
    message: { role: 'tool', callId: id, name, text },
    native: [{ role: 'tool', tool_call_id: id, content: text }],
  }),
  withText: (entry, text) => rewritten(entry, text, 'content', 'text'),
  encodeReply: (message, model, request) => ({
    id: freshId('chatcmpl-'),
    object: 'chat.completion',
    created: Math.floor(Date.now() / 1000),
    model,
    choices: [
      {
        index: 0,
        message: encodeAssistant(message, request?.tools),
        finish_reason: message.toolCalls.length > 0 ? 'tool_calls' : 'stop',
      },
    ],
    usage: { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 },
  }),
  withCalls(reply, ids) {
    const { tool_calls: all, ...message } = messageOf(reply);
    const calls = renumbered(objectsIn(all), ids, () => true, 'id');
    const choice = choiceOf(reply);
    const finish = choice.finish_reason === 'tool_calls' ? 'stop' : choice.finish_reason;
    const kept =
      calls.length > 0 ? { message: { ...message, tool_calls: calls } } : { message, finish_reason: finish };
    return { ...reply, choices: [{ ...choice, ...kept }] };
  },
  otherCalls,
  unreadCalls: otherCalls,
  replyItems: (reply) => [{ ...messageOf(reply), role: 'assistant' }],
  streamOf,
  textsOf: ({ choices }) =>
    objectsIn(choices).flatMap((choice) => placesIn(objectAt(choice, 'message'), ...TEXT_KEYS)),
  stream: chatStream,
};
