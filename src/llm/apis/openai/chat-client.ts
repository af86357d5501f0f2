import { z } from 'zod';
import type { JsonObject } from '../../../util/json.js';
import { toArgs } from '../../../core/tool.js';
import { stopOf } from '../../completion.js';
import type { AssistantMessage, Completion, ModelMessage, ModelToolCall } from '../../model.js';
import { parseReply, type WireFormat } from '../format.js';
import { objectAt, stringsOf } from '../content.js';
import type { OfferedTool } from '../api.js';
import { toolNamed } from '../tool-choice.js';
import { customInput } from './tools.js';

const contentSchema = z
  .union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))])
  .nullish();

const replySchema = z.object({
  choices: z
    .array(
      z.object({
        finish_reason: z.string().nullish(),
        message: z
          .looseObject({
            content: contentSchema,
            refusal: z.string().nullish(),
            reasoning: z.string().nullish(),
            reasoning_content: z.string().nullish(),
            tool_calls: z
              .array(
                z.union([
                  z.looseObject({ id: z.string().nullish(), function: z.looseObject({ name: z.string() }) }),
                  z.looseObject({ id: z.string().nullish(), custom: z.looseObject({ name: z.string() }) }),
                ]),
              )
              .nullish(),
          })
          .nullish(),
      }),
    )
    .min(1),
  usage: z
    .object({
      prompt_tokens: z.number().nullish(),
      completion_tokens: z.number().nullish(),
      total_tokens: z.number().nullish(),
    })
    .nullish(),
});

function textOfContent(content: z.infer<typeof contentSchema>): string {
  return typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('');
}

/** A custom tool takes free text, which is read as the argument `input`. */
export function readCall(call: JsonObject): ModelToolCall {
  const custom = objectAt(call, 'custom');
  const { name, arguments: args } = custom ?? objectAt(call, 'function') ?? {};
  return {
    id: String(call.id),
    name: stringsOf(name)[0] ?? '',
    args: custom ? { input: custom.input } : toArgs(args),
  };
}

/** Each call takes the form in which its tool was offered, by default that of a function. */
export function encodeAssistant(
  { text, toolCalls }: AssistantMessage,
  tools: readonly OfferedTool[] = [],
): JsonObject {
  const calls = toolCalls.map(({ id, name, args }) =>
    toolNamed(tools, name)?.native.type === 'custom'
      ? { id, type: 'custom', custom: { name, input: customInput(args) } }
      : { id, type: 'function', function: { name, arguments: JSON.stringify(args) } },
  );
  return calls.length > 0
    ? { role: 'assistant', content: text || null, tool_calls: calls }
    : { role: 'assistant', content: text };
}

function encodeMessage(message: ModelMessage): unknown {
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
  if (message.role !== 'assistant') return { role: message.role, content: message.text };
  return message.raw ?? encodeAssistant(message);
}

function decodeReply(body: unknown): Completion {
  const { choices, usage } = parseReply(replySchema, body, 'Chat Completions');
  const { message, finish_reason: finish } = choices[0] ?? {};
  // Some servers leave the id out, and then refuse a result that has none.
  const calls = (message?.tool_calls ?? []).map((call, index) => ({
    ...call,
    id: call.id ?? `call_${index}`,
  }));
  const raw: JsonObject = { ...message, role: 'assistant', tool_calls: calls.length > 0 ? calls : undefined };
  const inputTokens = usage?.prompt_tokens ?? 0;
  // Some servers count reasoning in the total alone.
  const outputTokens = Math.max(usage?.completion_tokens ?? 0, (usage?.total_tokens ?? 0) - inputTokens);
  return {
    message: {
      role: 'assistant',
      text: textOfContent(message?.content) || (message?.refusal ?? ''),
      reasoning: message?.reasoning ?? message?.reasoning_content ?? undefined,
      toolCalls: calls.map(readCall),
      raw: message ? raw : undefined,
    },
    // The server saw a call begin, and lost it.
    ...(finish === 'tool_calls' && calls.length === 0 ? { stop: 'cut', stopReason: finish } : stopOf(finish)),
    usage: usage ? { inputTokens, outputTokens } : undefined,
  };
}

/** OpenAI's Chat Completions, which most self-hosted servers speak too. */
export const chatFormat: WireFormat = {
  id: 'chat',
  path: () => '/chat/completions',
  encodeRequest: ({ messages, tools = [], maxOutputTokens }, model) => ({
    model,
    // OpenAI's reasoning models reject the old name, and many other servers ignore the new one.
    ...(maxOutputTokens && {
      [/^(?:gpt-|o\d)(?!oss)/.test(model) ? 'max_completion_tokens' : 'max_tokens']: maxOutputTokens,
    }),
    messages: messages.map(encodeMessage),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, parameters }) => ({
        type: 'function',
        function: { name, description, parameters },
      })),
    }),
  }),
  decodeReply,
};
