import { z } from 'zod';
import { stopOf } from '../../completion.js';
import type { Completion, ModelMessage } from '../../model.js';
import { turnsOf } from '../content.js';
import { NO_PARAMETERS, parseReply, type WireFormat } from '../format.js';
import { readCall } from './tools.js';

/** The API requires a limit. `params` can replace this one. */
const MAX_TOKENS = 4096;

const replySchema = z.object({
  content: z.array(
    z.looseObject({
      type: z.string(),
      text: z.string().optional(),
      thinking: z.string().optional(),
    }),
  ),
  stop_reason: z.string().nullish(),
  usage: z
    .object({
      input_tokens: z.number().nullish(),
      output_tokens: z.number().nullish(),
      cache_creation_input_tokens: z.number().nullish(),
      cache_read_input_tokens: z.number().nullish(),
    })
    .nullish(),
});

function blocksOf(message: ModelMessage): unknown[] {
  if (message.role === 'tool')
    return [{ type: 'tool_result', tool_use_id: message.callId, content: message.text }];
  if (message.role === 'assistant' && Array.isArray(message.raw)) return message.raw;
  return [
    ...(message.text ? [{ type: 'text', text: message.text }] : []),
    ...(message.role === 'assistant' ? message.toolCalls : []).map(({ id, name, args }) => ({
      type: 'tool_use',
      id,
      name,
      input: args,
    })),
  ];
}

function decodeReply(body: unknown): Completion {
  const { content: given, stop_reason: reason, usage } = parseReply(replySchema, body, 'Anthropic Messages');
  // The API says to discard these calls.
  const content =
    reason === 'schema_enforcement_failed' ? given.filter(({ type }) => type !== 'tool_use') : given;
  const blocks = (type: string): typeof content => content.filter((block) => block.type === type);
  return {
    message: {
      role: 'assistant',
      text: blocks('text')
        .map(({ text }) => text)
        .join(''),
      reasoning:
        blocks('thinking')
          .map(({ thinking }) => thinking)
          .join('\n') || undefined,
      toolCalls: blocks('tool_use').map(readCall),
      raw: content,
    },
    ...stopOf(reason),
    usage: usage
      ? {
          inputTokens:
            (usage.input_tokens ?? 0) +
            (usage.cache_creation_input_tokens ?? 0) +
            (usage.cache_read_input_tokens ?? 0),
          outputTokens: usage.output_tokens ?? 0,
        }
      : undefined,
  };
}

/** Anthropic's Messages API. `raw` is the list of content blocks. */
export const anthropicFormat: WireFormat = {
  id: 'anthropic',
  path: () => '/messages',
  encodeRequest({ messages, tools = [], maxOutputTokens = MAX_TOKENS }, model) {
    const system = messages
      .filter(({ role }) => role === 'system')
      .map(({ text }) => text)
      .join('\n\n');
    return {
      model,
      max_tokens: maxOutputTokens,
      ...(system && { system }),
      messages: turnsOf(messages, blocksOf),
      ...(tools.length > 0 && {
        tools: tools.map(({ name, description, parameters }) => ({
          name,
          description,
          input_schema: parameters ?? NO_PARAMETERS,
        })),
      }),
    };
  },
  decodeReply,
};
