import { z } from 'zod';
import { toArgs } from '../../../core/tool.js';
import { stopOf } from '../../completion.js';
import type { Completion, ModelMessage } from '../../model.js';
import { chatFormat } from '../openai/chat-client.js';
import { groupingParams, parseReply, type WireFormat } from '../format.js';

const replySchema = z.object({
  message: z.looseObject({
    content: z.string().nullish(),
    thinking: z.string().nullish(),
    tool_calls: z
      .array(
        z.looseObject({
          id: z.string().nullish(),
          function: z.looseObject({ name: z.string(), arguments: z.unknown().optional() }),
        }),
      )
      .nullish(),
  }),
  done: z.boolean().optional(),
  done_reason: z.string().nullish(),
  prompt_eval_count: z.number().nullish(),
  eval_count: z.number().nullish(),
});

function encodeMessage(message: ModelMessage): unknown {
  if (message.role === 'tool') return { role: 'tool', tool_name: message.name, content: message.text };
  if (message.role !== 'assistant') return { role: message.role, content: message.text };
  return (
    message.raw ?? {
      role: 'assistant',
      content: message.text,
      tool_calls: message.toolCalls.map(({ name, args }) => ({ function: { name, arguments: args } })),
    }
  );
}

function decodeReply(body: unknown): Completion {
  const {
    message,
    done,
    done_reason: reason,
    prompt_eval_count: input,
    eval_count: output,
  } = parseReply(replySchema, body, 'Ollama');
  return {
    message: {
      role: 'assistant',
      text: message.content ?? '',
      reasoning: message.thinking || undefined,
      toolCalls: (message.tool_calls ?? []).map(({ id, function: call }, index) => ({
        id: id ?? `call_${index}`,
        name: call.name,
        args: toArgs(call.arguments),
      })),
      raw: message,
    },
    ...(done === false ? { stop: 'cut' } : stopOf(reason)),
    usage: { inputTokens: input ?? 0, outputTokens: output ?? 0 },
  };
}

/** Ollama ignores any other parameter at the top of a request: it reads those under `options`. */
const TOP_LEVEL =
  /^(?:model|messages|tools|stream|format|keep_alive|think|truncate|shift|(?:top_)?logprobs)$/;

/** Ollama's native API. It lists tools as Chat Completions does. */
export const ollamaFormat: WireFormat = {
  id: 'ollama',
  path: () => '/api/chat',
  encodeRequest: ({ messages, tools, maxOutputTokens }, model) => ({
    ...chatFormat.encodeRequest({ messages: [], tools }, model),
    messages: messages.map(encodeMessage),
    stream: false,
    ...(maxOutputTokens && { options: { num_predict: maxOutputTokens } }),
  }),
  withParams: groupingParams('options', 'num_predict', (name) => !TOP_LEVEL.test(name)),
  decodeReply,
};
