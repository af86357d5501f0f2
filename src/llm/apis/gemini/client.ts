import { z } from 'zod';
import { toArgs } from '../../../core/tool.js';
import type { JsonObject } from '../../../util/json.js';
import { stopOf } from '../../completion.js';
import type { Completion, ModelMessage } from '../../model.js';
import { objectAt, objectsIn, stringsOf } from '../content.js';
import { groupingParams, parseReply, type WireFormat } from '../format.js';

const replySchema = z
  .object({
    candidates: z
      .array(
        z.object({
          content: z.object({ parts: z.array(z.looseObject({})).nullish() }).nullish(),
          finishReason: z.string().nullish(),
        }),
      )
      .nullish(),
    promptFeedback: z.object({ blockReason: z.string().nullish() }).nullish(),
    usageMetadata: z
      .object({
        promptTokenCount: z.number().nullish(),
        candidatesTokenCount: z.number().nullish(),
        thoughtsTokenCount: z.number().nullish(),
      })
      .nullish(),
  })
  .refine(({ candidates, promptFeedback }) => candidates?.length || promptFeedback?.blockReason, {
    path: ['candidates'],
    message: 'There is none',
  });

const FILTERS = /^(?:(?:IMAGE_)?(?:SAFETY|RECITATION|PROHIBITED_CONTENT)|BLOCKLIST|SPII|MODEL_ARMOR)$/;

export function textOfParts(parts: readonly JsonObject[], thought = false): string {
  return stringsOf(...parts.map((part) => Boolean(part.thought) === thought && part.text)).join('');
}

export function partsOf(message: ModelMessage): JsonObject[] {
  if (message.role === 'tool')
    return [
      { functionResponse: { id: message.callId, name: message.name, response: { output: message.text } } },
    ];
  if (message.role === 'assistant' && Array.isArray(message.raw)) return objectsIn(message.raw);
  const calls = message.role === 'assistant' ? message.toolCalls : [];
  return [
    ...(message.text ? [{ text: message.text }] : []),
    ...calls.map(({ name, args }) => ({ functionCall: { name, args } })),
  ];
}

/** A result names its call's id only if the call had one. */
export function withOwnIds(contents: readonly JsonObject[]): JsonObject[] {
  const ids = new Set(
    contents.flatMap(({ parts }) => objectsIn(parts).map((part) => objectAt(part, 'functionCall')?.id)),
  );
  return contents.map((content) => ({
    ...content,
    parts: objectsIn(content.parts).map((part) => {
      const result = objectAt(part, 'functionResponse');
      return !result || ids.has(result.id)
        ? part
        : { ...part, functionResponse: { ...result, id: undefined } };
    }),
  }));
}

/** The results of parallel calls share one content. */
function contentsOf(messages: readonly ModelMessage[]): JsonObject[] {
  const contents: { role: string; parts: JsonObject[] }[] = [];
  for (const [index, message] of messages.entries()) {
    const parts = partsOf(message);
    if (message.role === 'tool' && messages[index - 1]?.role === 'tool')
      contents.at(-1)?.parts.push(...parts);
    else if (message.role !== 'system' && parts.length > 0)
      contents.push({ role: message.role === 'assistant' ? 'model' : 'user', parts });
  }
  return withOwnIds(contents);
}

function decodeReply(body: unknown): Completion {
  const { candidates, promptFeedback, usageMetadata: usage } = parseReply(replySchema, body, 'Gemini');
  const { content, finishReason: reason } = candidates?.[0] ?? {};
  const parts = content?.parts ?? [];
  const filtered = Boolean(promptFeedback?.blockReason) || FILTERS.test(reason ?? '');
  return {
    message: {
      role: 'assistant',
      text: textOfParts(parts),
      reasoning: textOfParts(parts, true) || undefined,
      toolCalls: objectsIn(parts.map((part) => part.functionCall)).map(({ id, name, args }, index) => ({
        id: stringsOf(id)[0] || `call_${index}`,
        name: stringsOf(name)[0] ?? '',
        args: toArgs(args),
      })),
      raw: parts,
    },
    ...(filtered ? { stop: 'filtered' } : stopOf(reason)),
    usage: usage
      ? {
          inputTokens: usage.promptTokenCount ?? 0,
          outputTokens: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
        }
      : undefined,
  };
}

/** Gemini refuses any other parameter at the top of a request: it reads those under `generationConfig`. */
const TOP_LEVEL = /^(?:safetySettings|toolConfig|cachedContent|labels|serviceTier|modelArmorConfig)$/;

/** Gemini's generateContent. `raw` is the list of parts. */
export const geminiFormat: WireFormat = {
  id: 'gemini',
  path: (model) => `/v1beta/models/${model.replace(/^models\//, '')}:generateContent`,
  encodeRequest({ messages, tools = [], maxOutputTokens }) {
    const system = messages.filter(({ role }) => role === 'system').flatMap(partsOf);
    const functionDeclarations = tools.map(({ name, description, parameters }) => ({
      name,
      description,
      parametersJsonSchema: parameters,
    }));
    return {
      ...(system.length > 0 && { systemInstruction: { parts: system } }),
      contents: contentsOf(messages),
      ...(tools.length > 0 && { tools: [{ functionDeclarations }] }),
      ...(maxOutputTokens && { generationConfig: { maxOutputTokens } }),
    };
  },
  withParams: groupingParams('generationConfig', 'maxOutputTokens', (name) => !TOP_LEVEL.test(name)),
  decodeReply,
};
