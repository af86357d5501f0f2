import { objectAt, objectsIn } from '../../../llm/apis/content.js';
import { CoaxError } from '../../../util/errors.js';
import { isObject, type JsonObject } from '../../../util/json.js';
import type { Item } from '../conversation.js';
import { aiSdk } from './ai-sdk.js';
import { genAi } from './gen-ai.js';
import { parsed, said, toolsIn, type Dialect } from './items.js';
import { langchain } from './langchain.js';
import { readReply, readRequest, requestWith, type History } from './model-api.js';

export const DIALECTS: readonly Dialect[] = [langchain, aiSdk, genAi];

/** How any format names a call, as a key or as a block's type. */
const CALL = /^(?:tool|function)[-_]?(?:calls?|use|invocations?)$/i;

const RESULT = /^(?:tool|function)[-_]?(?:call[-_]?)?(?:result|output|return)$/i;

/** The messages of a bare list, of a request, or of a graph's state or checkpoint. */
export function listIn(value: unknown): unknown[] | undefined {
  const holder = objectAt(value, 'values') ?? objectAt(value, 'channel_values') ?? objectAt(value);
  const list = holder ? (holder.messages ?? holder.contents ?? holder.input) : value;
  // LangChain gives a model a batch of one list.
  return Array.isArray(list) ? list.flat() : undefined;
}

function kindOf({ type, part_kind }: JsonObject): string {
  return String(type ?? part_kind);
}

function partsOf(message: JsonObject): JsonObject[] {
  return [message, ...objectsIn(message.content), ...objectsIn(message.parts)];
}

function nameOfCallIn(holder: JsonObject): string | undefined {
  const holdsCall = (key: string): boolean => CALL.test(key) && objectsIn([holder[key]].flat()).length > 0;
  return CALL.test(kindOf(holder)) ? kindOf(holder) : Object.keys(holder).find(holdsCall);
}

function unread(what: string, names: readonly string[]): CoaxError {
  return new CoaxError(
    `It has ${what} under "${[...new Set(names)].join('" and "')}", and not all of them could be read.`,
    'Write all its messages in one of the formats in docs/judge.md.',
  );
}

/** A call or a result that was passed over would make its conversation look clean. */
function refuseUnread(list: readonly unknown[], items: readonly Item[]): void {
  const calls = objectsIn(list).flatMap((message) => partsOf(message).map(nameOfCallIn).find(Boolean) ?? []);
  if (calls.length > items.filter(({ type }) => type === 'call').length) throw unread('calls', calls);
  const results = objectsIn(list)
    .flatMap(partsOf)
    .map(kindOf)
    .filter((kind) => RESULT.test(kind));
  if (results.length > 0 && !items.some(({ type }) => type === 'result')) throw unread('results', results);
}

export function readHistory(value: unknown, dialect?: Dialect): History {
  const list = listIn(value) ?? [];
  const body = isObject(value) ? value : requestWith(list);
  if (dialect && !list.every(isObject)) throw new CoaxError('A message is not an object.');
  const history = dialect
    ? {
        items: [
          ...said('system', body.system),
          ...objectsIn(list).flatMap((message) => dialect.read(message)),
        ],
        tools: toolsIn(body.tools),
      }
    : readRequest(body);
  refuseUnread(list, history.items);
  return history;
}

export function isIn(dialect: Dialect, value: unknown): boolean {
  return objectsIn(listIn(value)).some((message) => dialect.marks(message));
}

export function dialectOf(value: unknown): Dialect | undefined {
  return DIALECTS.find((dialect) => isIn(dialect, value));
}

/** A model's input as a tracing library keeps it: a request, messages in any dialect, or a prompt. */
export function readInput(given: unknown): History {
  const value = parsed(given);
  if (listIn(value)) return readHistory(value, dialectOf(value));
  const { input = value, instructions, tools } = objectAt(value) ?? {};
  const items = typeof input === 'string' ? [...said('system', instructions), ...said('user', input)] : [];
  return { items, tools: toolsIn(tools) };
}

/** A model's output as a tracing library keeps it. Undefined where there is none. */
export function readOutput(given: unknown): Item[] | undefined {
  const value = parsed(given);
  if (value === undefined || value === null) return undefined;
  const reply = readReply(value, {});
  if (reply) return reply;
  const { generations } = objectAt(value) ?? {};
  const messages = Array.isArray(generations)
    ? objectsIn(generations.flat()).map(
        ({ message, text }) => message ?? { role: 'assistant', content: text },
      )
    : (listIn(value) ?? [value]);
  if (objectsIn(messages).some(({ role, type, lc }) => role ?? type ?? lc)) return readInput(messages).items;
  return isObject(value) && Object.keys(value).length === 0 ? undefined : said('assistant', given);
}
