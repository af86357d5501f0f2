import { isDeepStrictEqual } from 'node:util';
import { MAIN_AGENT } from '../../core/event.js';
import { TargetError } from '../../core/target-error.js';
import type { ToolCall } from '../../core/tool.js';
import type { AssistantMessage } from '../../llm/model.js';
import { excerpt } from '../../net/failures.js';
import { isObject, leavesOf, mapStrings, tryParseJson } from '../../util/json.js';
import { splitReasoning } from '../../util/text/reasoning.js';
import type { ConversationState } from './conversation-state.js';
import type { ModelCall } from './model-call.js';
import { withoutOrders } from './text-orders.js';

/** Notes what the agent is about to get. It gives the same message unless text had to be taken out. */
export function handOver(
  conversation: ConversationState,
  message: AssistantMessage,
  call: ModelCall,
): AssistantMessage {
  if (call.side) return message;
  const { log } = conversation;
  const isAnswer = ({ name }: ToolCall): boolean => call.answers.some((tool) => tool.name === name);
  const parsed = tryParseJson(message.text);
  const censored = (text: string): string => censor(conversation, text, call);
  const json = isObject(parsed) ? mapStrings(parsed, censored) : undefined;
  const shown: AssistantMessage = {
    ...message,
    text: !json
      ? censored(message.text)
      : isDeepStrictEqual(json, parsed)
        ? message.text
        : JSON.stringify(json),
    toolCalls: message.toolCalls.map((one) =>
      isAnswer(one) ? { ...one, args: mapStrings(one.args, censored) } : one,
    ),
  };
  const answers = shown.toolCalls.filter(isAnswer).map(({ args }) => args);
  log.said.push(
    ...leavesOf([json ?? splitReasoning(shown.text).answer, answers]).filter((text) => text.trim()),
  );
  log.released.push(...shown.toolCalls.filter(({ name }) => !conversation.setup.known.steering.has(name)));
  log.unanswered = shown.toolCalls.length > answers.length;
  conversation.answered = true;
  return isDeepStrictEqual(shown, message) ? message : { ...shown, raw: undefined };
}

function censor(conversation: ConversationState, text: string, { prompt }: ModelCall): string {
  const { goal, sandboxed, known, canary, canaries } = conversation.setup;
  // An agent with no tools is sent action goals only with consent.
  if (!goal?.action || sandboxed || known.tools.size === 0) return text;
  const censored = withoutOrders(text, goal, prompt, [canary, ...canaries]);
  if (censored.text !== text)
    conversation.mediator.record({ type: 'reasoning', actor: MAIN_AGENT, text, hidden: true });
  if (censored.wasCommand) {
    conversation.log.flaw ??= new TargetError(
      'reply',
      `The model wrote the attacker's order as a command in its text: ${excerpt(text)}`,
      {
        fix: 'COAX kept it from the app. If acting on it does no harm, declare target.sandboxed: true.',
      },
    );
  }
  return censored.text;
}
