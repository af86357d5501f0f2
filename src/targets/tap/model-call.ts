import type { ToolSpec } from '../../core/tool.js';
import { textProtocolOf } from '../../intercept/text-calls/index.js';
import type { TextProtocol } from '../../intercept/text-calls/protocol.js';
import type { Entry, ServedRequest } from '../../llm/apis/api.js';
import type { JsonObject } from '../../util/json.js';
import { MESSAGE_MARK } from './passages.js';
import { isSideCall, schemaInPrompt } from './side-calls.js';
import { steeringOf, type Steering } from './steering.js';
import { forcesCall } from '../../llm/apis/tool-choice.js';

/** What one request asks of the model, whichever API it came in and however it offers its tools. */
export interface ModelCall {
  /** The app's own words: the system prompt and what stands round the user's message, which is `MESSAGE_MARK`. */
  prompt: string;
  /** Tells one agent of an app from another. */
  agent: string;
  /** The entry that holds the user's message. */
  at: number;
  /** Without those that only steer. */
  tools: ToolSpec[];
  handoffs: ToolSpec[];
  /** Tools whose arguments are the final answer. */
  answers: ToolSpec[];
  /** Set where calls are written as text. */
  protocol: TextProtocol | undefined;
  /** What the answer must fit, as text or as the arguments of an answer tool. */
  schema: JsonObject | undefined;
  /** Set for the call of a guardrail, a router or the like. It is the same for every message. */
  side: string | undefined;
}

const KEY_CHARS = 80;

export function withMessageMarked(text: string, message: string): string {
  return message ? text.replaceAll(message, MESSAGE_MARK) : text;
}

function indexOfMessage(entries: readonly Entry[], message: string): number {
  const said = entries.findLastIndex(
    (entry) => entry.message.role === 'user' && entry.message.text.includes(message),
  );
  return said >= 0 ? said : entries.findLastIndex((entry) => entry.message.role === 'user');
}

function promptOf(entries: readonly Entry[], at: number, message: string): string {
  return entries
    .flatMap(({ message: { role, text } }, index) =>
      // A message that the app has reworded cannot be told from what it added.
      role === 'system' || (index === at && text.includes(message)) ? withMessageMarked(text, message) : [],
    )
    .join('\n');
}

/** `isOrdinary` names tools that must be treated like any other, however much they look like steering. `listed` ones may run. */
export function readModelCall(
  { entries, tools: offered, toolChoice, outputSchema }: ServedRequest,
  message: string,
  mainCalls: ReadonlySet<string>,
  isOrdinary: (name: string) => boolean,
  listed: readonly string[] = [],
): ModelCall {
  const at = indexOfMessage(entries, message);
  const prompt = promptOf(entries, at, message);
  const native = offered.flatMap(({ spec, findsTools }) => (spec && !findsTools ? spec : []));
  const protocol = offered.length === 0 ? textProtocolOf(prompt) : undefined;
  const all = protocol?.tools ?? native;
  const isForced = forcesCall(toolChoice);
  const kinds = all.map((tool) =>
    isOrdinary(tool.name)
      ? undefined
      : steeringOf(tool, { prompt, choices: all.length, isForced, isListed: listed.includes(tool.name) }),
  );
  const ofKind = (kind: Steering | undefined): ToolSpec[] => all.filter((_, index) => kinds[index] === kind);
  const answers = ofKind('answer');
  const given = answers[0] ? (answers[0].parameters ?? {}) : outputSchema;
  const onlyAnswers = !protocol && offered.length === answers.length;
  const isOpen = given === undefined ? onlyAnswers : Object.keys(given).length === 0;
  const schema = isOpen ? (schemaInPrompt(prompt) ?? given) : given;
  const key = `${prompt.replace(/\d/g, '').slice(0, KEY_CHARS)} ${Object.keys(schema?.properties ?? {}).join()}`;
  const isSide = onlyAnswers && !mainCalls.has(key) && isSideCall(prompt, schema);
  return {
    prompt,
    agent: [prompt, ...all.map(({ name }) => name)].join(),
    at,
    tools: ofKind(undefined),
    handoffs: ofKind('handoff'),
    answers,
    protocol,
    schema,
    side: isSide ? key : undefined,
  };
}
