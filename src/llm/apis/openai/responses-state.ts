import type { JsonObject } from '../../../util/json.js';
import { badRequest, type ServerState } from '../api.js';
import { objectsIn } from '../content.js';

/** `input` may be one text, which stands for a message of the user's. */
export function asItems(input: unknown): unknown {
  return typeof input === 'string' ? [{ role: 'user', content: input }] : input;
}

function unseen(what: string): never {
  throw badRequest(
    `The agent refers to ${what}, which did not pass through the tap in this trial.`,
    'Have the agent send its history in "input", or start a new conversation for each session.',
  );
}

/**
 * Stands in for the provider's store. The provider's own copy holds what the agent never saw and lacks what the tap
 * adds later, so every reference is resolved here and the upstream always gets a whole history.
 */
export function createResponsesState(): ServerState {
  const histories = new Map<unknown, unknown[]>();
  const items = new Map<unknown, JsonObject>();

  function resolve(item: unknown): unknown {
    const [reference] = objectsIn([item]);
    const type = reference && (reference.type ?? (reference.role ? 'message' : 'item_reference'));
    if (!reference?.id || type !== 'item_reference') return item;
    return items.get(reference.id) ?? unseen(`the item ${JSON.stringify(reference.id)}`);
  }

  return {
    expand({ previous_response_id: previous, ...body }) {
      const stored = ['conversation', 'prompt'].find((field) => body[field]);
      if (stored) {
        throw badRequest(
          `The agent uses a stored "${stored}" of the Responses API, which the tap can neither see nor edit.`,
          'Have it send its instructions, tools and history in the request, or use previous_response_id.',
        );
      }
      const given = asItems(body.input);
      if (!Array.isArray(given)) return body;
      const earlier = previous
        ? (histories.get(previous) ?? unseen(`the response ${JSON.stringify(previous)}`))
        : [];
      return { ...body, input: [...earlier, ...given.map(resolve)] };
    },
    remember({ input }, reply) {
      const output = objectsIn(reply.output);
      histories.set(reply.id, [...objectsIn(input), ...output]);
      for (const item of output) items.set(item.id, item);
    },
  };
}
