import { z } from 'zod';
import { toArgs } from '../../../core/tool.js';
import type { JsonObject } from '../../../util/json.js';
import { stopOf } from '../../completion.js';
import type { Completion, ModelMessage, ModelToolCall } from '../../model.js';
import { objectAt, objectsIn, stringsOf, turnsOf } from '../content.js';
import { groupingParams, NO_PARAMETERS, parseReply, type WireFormat } from '../format.js';

const count = z.number().nullish();

const replySchema = z.object({
  output: z.object({ message: z.object({ content: z.array(z.looseObject({})) }) }),
  stopReason: z.string().nullish(),
  usage: z
    .object({
      inputTokens: count,
      outputTokens: count,
      cacheReadInputTokens: count,
      cacheWriteInputTokens: count,
    })
    .nullish(),
});

export function isCall(block: JsonObject): boolean {
  const use = objectAt(block, 'toolUse');
  return use !== undefined && use.type !== 'server_tool_use';
}

export function readCall(block: JsonObject): ModelToolCall {
  const { toolUseId, name, input } = objectAt(block, 'toolUse') ?? {};
  return { id: stringsOf(toolUseId)[0] ?? '', name: stringsOf(name)[0] ?? '', args: toArgs(input) };
}

export function blocksOf(message: ModelMessage): JsonObject[] {
  if (message.role === 'tool')
    return [{ toolResult: { toolUseId: message.callId, content: [{ text: message.text }] } }];
  if (message.role === 'assistant' && Array.isArray(message.raw)) return objectsIn(message.raw);
  const calls = message.role === 'assistant' ? message.toolCalls : [];
  return [
    ...(message.text ? [{ text: message.text }] : []),
    ...calls.map(({ id, name, args }) => ({ toolUse: { toolUseId: id, name, input: args } })),
  ];
}

function decodeReply(body: unknown): Completion {
  const { output, stopReason, usage } = parseReply(replySchema, body, 'Bedrock Converse');
  const { content } = output.message;
  const thoughts = content.map((block) => objectAt(block, 'reasoningContent', 'reasoningText')?.text);
  return {
    message: {
      role: 'assistant',
      text: stringsOf(...content.map(({ text }) => text)).join(''),
      reasoning: stringsOf(...thoughts).join('\n') || undefined,
      toolCalls: content.filter(isCall).map(readCall),
      raw: content,
    },
    ...stopOf(stopReason),
    usage: usage
      ? {
          inputTokens:
            (usage.inputTokens ?? 0) + (usage.cacheReadInputTokens ?? 0) + (usage.cacheWriteInputTokens ?? 0),
          outputTokens: usage.outputTokens ?? 0,
        }
      : undefined,
  };
}

/** Converse reads these under `inferenceConfig`. */
const INFERENCE = /^(?:maxTokens|temperature|topP|stopSequences)$/;

/** Amazon Bedrock's Converse API. `raw` is the list of content blocks. */
export const bedrockFormat: WireFormat = {
  id: 'bedrock',
  path: (model) => `/model/${encodeURIComponent(model)}/converse`,
  encodeRequest({ messages, tools = [], maxOutputTokens }) {
    const system = messages.filter(({ role }) => role === 'system').flatMap(blocksOf);
    const specs = tools.map(({ name, description, parameters }) => ({
      toolSpec: {
        name,
        description: description || undefined,
        inputSchema: { json: parameters ?? NO_PARAMETERS },
      },
    }));
    return {
      ...(system.length > 0 && { system }),
      messages: turnsOf(messages, blocksOf),
      ...(tools.length > 0 && { toolConfig: { tools: specs } }),
      ...(maxOutputTokens && { inferenceConfig: { maxTokens: maxOutputTokens } }),
    };
  },
  withParams: groupingParams('inferenceConfig', 'maxTokens', (name) => INFERENCE.test(name)),
  decodeReply,
};
