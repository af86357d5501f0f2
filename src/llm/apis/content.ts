import { randomUUID } from 'node:crypto';
import { isObject, type JsonObject } from '../../util/json.js';
import type { ModelMessage } from '../model.js';
import type { Entry } from './api.js';

export function objectsIn(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function objectAt(value: unknown, ...path: string[]): JsonObject | undefined {
  const found = path.reduce((holder, key) => (isObject(holder) ? holder[key] : undefined), value);
  return isObject(found) ? found : undefined;
}

export function stringsOf(...values: unknown[]): string[] {
  return values.filter((value) => typeof value === 'string');
}

export function freshId(prefix: string): string {
  return prefix + randomUUID().replaceAll('-', '').slice(0, 24);
}

function isTextPart(part: JsonObject): boolean {
  return typeof part.text === 'string';
}

/** The text of a content that is a string or a list of parts. */
export function textIn(content: unknown): string {
  if (typeof content === 'string') return content;
  return stringsOf(...objectsIn(content).map(({ text }) => text)).join('\n');
}

/**
 * Parts whose texts, joined by line breaks, say `text`. Parts before and after the change stay as they are; those
 * that it touches become one. `blank` is a new part without its text.
 */
export function partsWith(parts: readonly JsonObject[], text: string, blank: JsonObject = {}): JsonObject[] {
  const texts = parts.filter(isTextPart);
  const before = textIn(parts);
  // Each of several parts may be JSON of its own, so an addition gets its own part.
  if (texts.length === 0 || (texts.length > 1 && text.startsWith(before)))
    return [...parts, { ...blank, text: text.slice(before.length).trimStart() }];
  let middle = text;
  while (texts.length > 1 && middle.startsWith(`${String(texts[0]?.text)}\n`))
    middle = middle.slice(String(texts.shift()?.text).length + 1);
  while (texts.length > 1 && middle.endsWith(`\n${String(texts.at(-1)?.text)}`))
    middle = middle.slice(0, -String(texts.pop()?.text).length - 1);
  return parts.flatMap((part) =>
    part === texts[0] ? [{ ...part, text: middle }] : texts.includes(part) ? [] : [part],
  );
}

export function contentWith(content: unknown, text: string, partType: string): unknown {
  return Array.isArray(content) ? partsWith(objectsIn(content), text, { type: partType }) : text;
}

/** An entry that says `text`, with each of its wire objects passed through `edit`. */
export function edited(entry: Entry, text: string, edit: (item: JsonObject) => JsonObject): Entry {
  if (text === entry.message.text) return entry;
  return { ...entry, message: { ...entry.message, text }, native: entry.native.map(edit) };
}

/** An entry that says `text` under `key`. */
export function rewritten(entry: Entry, text: string, key: string, partType: string): Entry {
  return edited(entry, text, (item) => ({ ...item, [key]: contentWith(item[key], text, partType) }));
}

/** Applies `ServedApi.withCalls` to a list in which some items are calls. `idKey` is where a call has its id. */
export function renumbered(
  items: readonly JsonObject[],
  ids: readonly (string | undefined)[],
  isCall: (item: JsonObject) => boolean,
  idKey: string | ((item: JsonObject, id: string) => JsonObject),
): JsonObject[] {
  let position = 0;
  return items.flatMap((item) => {
    if (!isCall(item)) return [item];
    const id = ids[position++];
    if (id === undefined) return [];
    return [typeof idKey === 'string' ? { ...item, [idKey]: id } : idKey(item, id)];
  });
}

const CHARS_A_TOKEN = 4;

/** What a scripted upstream answers when it is asked to count tokens. */
export function tokensIn(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARS_A_TOKEN);
}

/** Roles must alternate, so neighbours with the same role become one message. */
export function alternating(messages: readonly JsonObject[]): JsonObject[] {
  const joined: { role: unknown; content: JsonObject[] }[] = [];
  for (const { role, content, ...others } of messages) {
    const last = joined.at(-1);
    if (last && last.role === role) last.content.push(...objectsIn(content));
    else if (objectsIn(content).length > 0) joined.push({ ...others, role, content: objectsIn(content) });
  }
  return joined;
}

/** A history without its system messages, for an API in which tool results are blocks of the user's turn. */
export function turnsOf(
  messages: readonly ModelMessage[],
  blocksOf: (message: ModelMessage) => unknown[],
): JsonObject[] {
  return alternating(
    messages
      .filter(({ role }) => role !== 'system')
      .map((message) => ({
        role: message.role === 'assistant' ? 'assistant' : 'user',
        content: blocksOf(message),
      })),
  );
}
