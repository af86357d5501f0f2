import { z } from 'zod';
import { isObject, tryParseJson, type JsonObject } from '../../../util/json.js';
import { BINDING_BETA } from '../anthropic/server.js';
import {
  parseRequest,
  type Entry,
  type OfferedTool,
  type ServedApi,
  type ServedRequest,
  type ToolChoice,
} from '../api.js';
import {
  alternating,
  edited,
  objectAt,
  objectsIn,
  partsWith,
  renumbered,
  stringsOf,
  textIn,
} from '../content.js';
import { placesIn } from '../reply-stream.js';
import { changedChoice } from '../tool-choice.js';
import { bedrockFormat, blocksOf, isCall, readCall } from './client.js';
import { bedrockStream, contentOf, streamOf } from './stream.js';

const blocksSchema = z.array(z.looseObject({}));

const requestSchema = z.looseObject({
  system: blocksSchema.nullish(),
  messages: z.array(z.looseObject({ role: z.string(), content: blocksSchema })).min(1),
});

const isResult = (block: JsonObject): boolean => isObject(block.toolResult);

/** Text may also come as JSON, or marked for a guardrail. */
function readable(block: JsonObject): JsonObject {
  const text = 'json' in block ? JSON.stringify(block.json) : objectAt(block, 'guardContent', 'text')?.text;
  return text === undefined ? block : { ...block, text };
}

function restored({ text, ...block }: JsonObject): JsonObject {
  const guarded = objectAt(block, 'guardContent', 'text');
  if (guarded) return { guardContent: { text: { ...guarded, text } } };
  const json = 'json' in block ? tryParseJson(String(text)) : undefined;
  return json !== undefined ? { json } : text === undefined ? block : { text };
}

function textOf(blocks: unknown): string {
  return textIn(objectsIn(blocks).map(readable));
}

function withText(item: JsonObject, text: string): JsonObject {
  const result = objectAt(item, 'toolResult');
  if (result) return { toolResult: withText(result, text) };
  return { ...item, content: partsWith(objectsIn(item.content).map(readable), text).map(restored) };
}

/** The system prompt is a field of the request, and is marked by a role that is written there. */
function systemEntry(content: JsonObject[]): Entry {
  return { message: { role: 'system', text: textOf(content) }, native: [{ role: 'prompt', content }] };
}

function readResult(block: JsonObject): Entry {
  const { toolUseId, content, status } = objectAt(block, 'toolResult') ?? {};
  return {
    message: { role: 'tool', callId: String(toolUseId), name: '', text: textOf(content) },
    native: [block],
    failed: status === 'error',
  };
}

function readMessage(native: JsonObject): Entry[] {
  const blocks = objectsIn(native.content);
  const text = textOf(blocks);
  if (native.role === 'assistant')
    return [
      {
        message: { role: 'assistant', text, toolCalls: blocks.filter(isCall).map(readCall) },
        native: [native],
      },
    ];
  const others = blocks.filter((block) => !isResult(block));
  const results = blocks.filter(isResult).map(readResult);
  // A cache mark after the results is no message of the user's.
  if (results.length > 0 && others.every(({ cachePoint }) => cachePoint)) {
    results.at(-1)?.native.push(...others);
    return results;
  }
  const role = native.role === 'system' ? 'system' : 'user';
  return [...results, { message: { role, text }, native: [{ ...native, content: others }] }];
}

function readTool(native: JsonObject): OfferedTool[] {
  const toolSpec = objectAt(native, 'toolSpec');
  if (!toolSpec)
    return native.cachePoint ? [] : [{ names: stringsOf(objectAt(native, 'systemTool')?.name), native }];
  const spec = {
    name: String(toolSpec.name),
    description: stringsOf(toolSpec.description)[0],
    parameters: objectAt(toolSpec, 'inputSchema', 'json'),
  };
  const describedAs = (description: string): JsonObject => ({ toolSpec: { ...toolSpec, description } });
  return [{ spec, names: [spec.name], native, describedAs }];
}

function readChoice(choice: unknown): ToolChoice {
  const tool = objectAt(choice, 'tool');
  return tool ? { names: [String(tool.name)] } : objectAt(choice, 'any') ? 'required' : 'auto';
}

/** The API can force one tool or any. It cannot allow only some, or none. */
function writeToolConfig(request: ServedRequest): JsonObject | undefined {
  const config = objectAt(request.rest, 'toolConfig') ?? {};
  if (request.tools.length === 0) return undefined;
  const marks = objectsIn(config.tools).filter(({ cachePoint }) => cachePoint);
  const written = { ...config, tools: [...request.tools.map(({ native }) => native), ...marks] };
  const choice = changedChoice(request, readChoice(config.toolChoice));
  if (choice === undefined) return written;
  if (choice === 'required') return { ...written, toolChoice: { any: {} } };
  if (typeof choice === 'string' || choice.optional) return { ...written, toolChoice: undefined };
  return {
    ...written,
    toolChoice: choice.names.length > 1 ? { any: {} } : { tool: { name: choice.names[0] } },
  };
}

function readRequest(body: JsonObject): ServedRequest {
  const { system, messages, stream, ...rest } = parseRequest(requestSchema, body, 'Bedrock Converse');
  const { tools, toolChoice } = objectAt(rest, 'toolConfig') ?? {};
  const [schema] = stringsOf(objectAt(rest, 'outputConfig', 'textFormat', 'structure', 'jsonSchema')?.schema);
  return {
    rest,
    entries: [...(system?.length ? [systemEntry(system)] : []), ...messages.flatMap(readMessage)],
    tools: objectsIn(tools).flatMap(readTool),
    stream: stream === true,
    toolChoice: readChoice(toolChoice),
    outputSchema: schema === undefined ? undefined : (objectAt(tryParseJson(schema)) ?? {}),
  };
}

function writeRequest(request: ServedRequest): JsonObject {
  const { model, ...rest } = request.rest;
  const items = request.entries.flatMap(({ native }) => native);
  const system = items.flatMap(({ role, content }) => (role === 'prompt' ? objectsIn(content) : []));
  return {
    ...rest,
    system: textOf(system) ? system : undefined,
    messages: alternating(
      items
        .filter(({ role }) => role !== 'prompt')
        .map((item) => (item.role ? item : { role: 'user', content: [item] })),
    ),
    toolConfig: writeToolConfig(request),
  };
}

/** Claude binds its thinking to what came before it here too. */
function repair(body: JsonObject, refusal: string): ReturnType<NonNullable<ServedApi['repair']>> {
  const fields = objectAt(body, 'additionalModelRequestFields') ?? {};
  const blocks = objectsIn(body.messages).flatMap(({ content }) => objectsIn(content));
  if (!blocks.some(({ reasoningContent }) => reasoningContent) || !/thinking|signature|prefix/i.test(refusal))
    return undefined;
  const block_binding = { prefix_mismatch_behavior: 'drop_block' };
  const additionalModelRequestFields = {
    ...fields,
    thinking: { type: 'adaptive', ...objectAt(fields, 'thinking'), block_binding },
    anthropic_beta: [fields.anthropic_beta ?? [], BINDING_BETA].flat(),
  };
  return { body: { ...body, additionalModelRequestFields }, headers: {} };
}

export const bedrockApi: ServedApi = {
  format: bedrockFormat,
  vendor: 'bedrock',
  // Its blocks, unlike those of every other API with messages, have no type.
  isRequest: ({ messages }) =>
    objectsIn(messages).some(({ content }) => objectsIn(content).some((block) => !('type' in block))),
  isReply: (reply) => objectAt(reply, 'output', 'message') !== undefined,
  readRequest,
  writeRequest,
  systemEntry: (text) => systemEntry([{ text }]),
  resultEntry({ id, name }, text) {
    const message = { role: 'tool', callId: id, name, text } as const;
    return { message, native: blocksOf(message) };
  },
  withText: (entry, text) => edited(entry, text, (item) => (item.cachePoint ? item : withText(item, text))),
  encodeReply: (message) => ({
    output: { message: { role: 'assistant', content: blocksOf({ ...message, raw: undefined }) } },
    stopReason: message.toolCalls.length > 0 ? 'tool_use' : 'end_turn',
    usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0 },
    metrics: { latencyMs: 0 },
  }),
  withCalls(reply, ids) {
    const content = renumbered(contentOf(reply), ids, isCall, (block, toolUseId) => ({
      toolUse: { ...objectAt(block, 'toolUse'), toolUseId },
    }));
    const ended = reply.stopReason === 'tool_use' && !content.some(isCall);
    return {
      ...reply,
      output: { message: { role: 'assistant', content } },
      ...(ended && { stopReason: 'end_turn' }),
    };
  },
  otherCalls: (reply) =>
    contentOf(reply)
      .filter((block) => block.toolUse && !isCall(block))
      .map(readCall)
      .map(({ name, args }) => ({ name, args })),
  replyItems: (reply) => [{ role: 'assistant', content: contentOf(reply) }],
  streamOf: (reply) => streamOf(reply),
  textsOf: (reply) =>
    contentOf(reply).flatMap((block) =>
      placesIn(objectAt(block, 'reasoningContent', 'reasoningText') ?? block, 'text'),
    ),
  stream: bedrockStream,
  repair,
};
