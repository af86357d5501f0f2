import { objectAt, objectsIn } from '../../../llm/apis/content.js';
import type { JsonObject } from '../../../util/json.js';
import type { Content, Item } from '../conversation.js';
import { genAi } from '../messages/gen-ai.js';
import { readHistory, readInput, readOutput } from '../messages/index.js';
import { parsed, plainText, said, toolsIn } from '../messages/items.js';
import { listAttribute, retrieved, toolRun, type Convention } from './span.js';

const SETTING =
  'Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT to SPAN_ONLY (to true in older instrumentations, and export their logs too), or turn on recordInputs and recordOutputs in the AI SDK.';

const MODEL_OPERATION = /^(?:chat|text_completion|generate_content|invoke_agent)$/;

export const genAiSpan: Convention = (attributes, failed) => {
  const at = (name: string): unknown => attributes[`gen_ai.${name}`];
  const operation = String(at('operation.name'));
  if (operation === 'execute_tool')
    return toolRun(
      at('tool.call.id'),
      at('tool.name'),
      at('tool.call.arguments'),
      at('tool.call.result'),
      failed,
    );
  if (operation === 'retrieval')
    return retrieved(
      objectsIn(parsed(at('retrieval.documents'))).map((document) => document.content ?? document),
    );
  const [input, output] = ['input', 'output'].map((side) =>
    listAttribute(attributes, `gen_ai.${side}.messages`),
  );
  if (!input && !MODEL_OPERATION.test(operation)) return undefined;
  const read = (messages: unknown[]): Item[] =>
    (objectsIn(messages).some(({ parts }) => parts) ? readHistory(messages, genAi) : readInput(messages))
      .items;
  return {
    kind: 'model',
    input: [...said('system', plainText(parsed(at('system_instructions')))), ...read(input ?? [])],
    output: output && read(output),
    tools: toolsIn(at('tool.definitions')),
    setting: SETTING,
    isAgent: /^invoke_/.test(operation),
  };
};

/** The older conventions give each message an event of its own, in Chat Completions form. */
export function genAiEvent(name: string, body: JsonObject): Content | undefined {
  const [, role] = /^gen_ai\.(?:(system|user|assistant|tool)\.message|choice)$/.exec(name) ?? [];
  const call = { kind: 'model', setting: SETTING, isEvent: true } as const;
  const fields = (message: JsonObject): JsonObject => ({
    ...message,
    tool_calls: parsed(message.tool_calls),
  });
  if (name === 'gen_ai.choice') {
    const message = objectAt(parsed(body.message)) ?? {};
    return {
      ...call,
      input: [],
      output: readOutput(fields({ tool_calls: body.tool_calls, ...message, role: 'assistant' })),
    };
  }
  if (role === undefined) return undefined;
  return {
    ...call,
    input: readInput([fields({ ...body, role, tool_call_id: body.id })]).items,
    output: undefined,
  };
}
