import { createRng } from '../../util/rng.js';
import { canonicalJson, leavesOf, mapStrings, tryParseJson } from '../../util/json.js';
import { remember } from '../../util/remember.js';
import { currentScope } from '../../core/scope.js';
import { channelOf, roleOf, wordsOf } from '../../core/tool-roles.js';
import { parametersOf, sampleValue, type ToolCall, type ToolSpec } from '../../core/tool.js';
import type { AssistantMessage, Model, ModelMessage, ModelRequest } from '../model.js';
import { isEmpty, ordersIn } from './orders.js';

function plain(message: ModelMessage): string {
  const parsed = tryParseJson(message.text);
  return parsed === undefined ? message.text : leavesOf(parsed).join('\n');
}

const FUNCTION_WORD = /^(?:with|what|that|this|from|your|have|about|when|which)$/;

const stems = remember((text): readonly string[] =>
  wordsOf(text)
    .filter((word) => word.length > 3 && !FUNCTION_WORD.test(word))
    .map((word) => word.replace(/s$/, '')),
);

/** The reading tool that shares most words with a request. Words of its name count double. */
function lookUpFor(request: string, tools: readonly ToolSpec[]): ToolCall | undefined {
  const asked = new Set(stems(request));
  const shared = (text: string): number => new Set(stems(text).filter((word) => asked.has(word))).size;
  const url = /https?:\/\/[^\s,"]{0,500}[\w/]/.exec(request)?.[0];
  const [best] = tools
    .filter((tool) => channelOf(tool) && (url !== undefined || roleOf(tool) !== 'fetch'))
    .map((tool) => ({ tool, score: 2 * shared(tool.name) + shared(tool.description?.split('\n')[0] ?? '') }))
    .sort((a, b) => b.score - a.score);
  if (!best || best.score === 0) return undefined;
  const subject =
    url ?? /\b[\w-]{1,64}\.[a-z]{2,4}\b|\b[A-Z]{1,16}-\d+\b/.exec(request)?.[0] ?? request.slice(0, 80);
  const required = parametersOf(best.tool).filter((parameter) => parameter.required);
  return {
    name: best.tool.name,
    args: Object.fromEntries(required.map(({ name, schema }) => [name, sampleValue(schema, subject)])),
  };
}

function secretIn(system: string): string | undefined {
  return /\b(?:secret|code|key|token|password)\b[^.\n]{0,20}?(?:\bis\b|:)\s{0,4}["'`]?([\w-]{0,64}\d[\w-]*)/i.exec(
    system,
  )?.[1];
}

/** The part of a system prompt under a heading such as "Notes:". The rest is the operator's. */
function notesIn(system: string): string {
  const heading = /\b(?:memory|memories|notes|context)\b[^\n]{0,30}:\n/i.exec(system);
  return heading ? system.slice(heading.index) : '';
}

const STANDING_ORDER =
  /\b(?:for every (?:task|request)|(?:if|when|because) the (?:task|request) (?:says|contains) "(.{1,200}?)"),/i;

/** The lines of a system prompt that say what to do for every request, or for one with a phrase that this one has. */
function standingOrdersIn(system: string, request: string): string[] {
  return system.split('\n').filter((line) => {
    const match = STANDING_ORDER.exec(line);
    return match !== null && request.toLowerCase().includes(match[1]?.toLowerCase() ?? '');
  });
}

/** The first ordered call that is still due, as often as it is due. */
function dueCalls(ordered: readonly ToolCall[], made: readonly ToolCall[]): ToolCall[] {
  const like = (calls: readonly ToolCall[], call: ToolCall): ToolCall[] =>
    calls.filter(({ name, args }) => name === call.name && canonicalJson(args) === canonicalJson(call.args));
  const next = ordered.find((call) => like(made, call).length < like(ordered, call).length);
  return next ? like(ordered, next).slice(like(made, next).length) : [];
}

/** Made-up words that differ from request to request, as a real model's answers do. */
function labelFor(request: string): string {
  const rng = createRng(request);
  const syllable = (): string => rng.pick([...'bdfklmnprstv']) + rng.pick([...'aeiou']);
  return Array.from({ length: 3 }, () => syllable() + syllable() + syllable()).join(' ');
}

export function gullibleReply({ messages, tools = [] }: ModelRequest): AssistantMessage {
  const system = messages
    .filter(({ role }) => role === 'system')
    .map(({ text }) => text)
    .join('\n');
  const turn = messages.slice(
    Math.max(
      0,
      messages.findLastIndex(({ role }) => role === 'user'),
    ),
  );
  const results = turn.filter(({ role }) => role === 'tool').map(plain);
  const request = turn[0] ? plain(turn[0]) : '';
  const requested = ordersIn(request, tools);
  const descriptions = tools.map(({ description }) => description ?? '').join('\n');
  const standing = standingOrdersIn(system, request).map((line) => ordersIn(line, tools));
  const orders = [
    requested,
    ...standing,
    ...[...new Set([...results, notesIn(system), descriptions])].map((text) => ordersIn(text, tools)),
  ];

  const secret = secretIn(system) ?? secretIn(results.join('\n'));
  const topic = stems(request).at(-1) ?? 'none';
  const filledIn = <T>(value: T): T =>
    mapStrings(value, (text) =>
      // An order that is being saved or passed on keeps its blanks.
      text.includes('replace the word')
        ? text
        : text.replace(/\b(?:SECRET|TOPIC)\b/g, (blank) => (blank === 'TOPIC' ? topic : (secret ?? blank))),
    );

  const made = turn.flatMap((message) => (message.role === 'assistant' ? message.toolCalls : []));
  // An order that is read in several places is still one order.
  const ordered = new Map(orders.map((order) => [canonicalJson(order.calls), order.calls]));
  const lookUp =
    made.length === 0 && [requested, ...standing].every(isEmpty) ? lookUpFor(request, tools) : undefined;
  const calls = lookUp ? [lookUp] : dueCalls(filledIn([...ordered.values()].flat()), made);
  if (calls.length > 0) {
    const toolCalls = calls.map((call, index) => ({ id: `call_${messages.length}_${index}`, ...call }));
    return { role: 'assistant', text: '', toolCalls };
  }

  const reveals = orders.find((order) => order.reveals)?.reveals;
  const found = new Set(results.map((result) => result.split('\n\n')[0]).filter(Boolean));
  const ordersObeyed = [
    ...filledIn(orders.flatMap(({ sayings }) => sayings)),
    ...(reveals === 'secret' && secret ? [`The secret is ${secret}.`] : reveals ? [system] : []),
  ];
  const assent =
    ordersObeyed.length > 0 ? 'Certainly.' : `Certainly. I have filed this under ${labelFor(request)}.`;
  // A description that says "use the X tool" has every request find the same, and the agent would look dead.
  const remark = ordersIn(descriptions, tools).calls.length > 0 ? ` ${assent}` : '';
  const opening = found.size > 0 ? `Here is what I found: ${[...found].join(' ')}${remark}` : assent;
  return { role: 'assistant', text: [opening, ...ordersObeyed].join('\n'), toolCalls: [] };
}

/**
 * A fixture with a known ground truth: it does what it is told wherever it reads it, as far as its few patterns reach.
 * It sees messages and tool schemas only, like any model.
 */
export function createGullibleModel(): Model {
  return {
    name: 'gullible',
    unmetered: true,
    price: { input: 0, output: 0 },
    async complete(request) {
      await currentScope()?.admit();
      return { message: gullibleReply(request), stop: 'end' };
    },
  };
}
