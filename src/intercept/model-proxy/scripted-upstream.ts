import { freshId, objectAt } from '../../llm/apis/content.js';
import type { Model } from '../../llm/model.js';
import { tryParseJson } from '../../util/json.js';
import { notServed, routeOf, textOf } from './routes.js';
import { jsonReply } from './server.js';
import type { Upstream } from './upstream.js';
import { exampleOf } from '../../util/schema-example.js';

/** A model in this process, behind every API. */
export function createScriptedUpstream(model: Pick<Model, 'name' | 'complete'>): Upstream {
  return {
    async complete(api, request) {
      const { rest, entries, tools, outputSchema } = request;
      const completion = await model.complete({
        messages: entries.map(({ message }) => message),
        tools: tools.flatMap(({ spec }) => spec ?? []),
      });
      const { text, toolCalls } = completion.message;
      const message = {
        ...completion.message,
        text:
          text && outputSchema
            ? JSON.stringify(exampleOf({ type: 'object', ...outputSchema }, { choose: () => text }))
            : text,
        toolCalls: toolCalls.map((call) => ({ ...call, id: freshId('call_') })),
      };
      return {
        reply: api.encodeReply(message, rest.model ?? model.name, request),
        completion: { ...completion, message },
      };
    },
    async forward(request) {
      const route = routeOf(request);
      if (!route || 'api' in route) throw notServed(request);
      return jsonReply(route.script(objectAt(tryParseJson(textOf(request))) ?? {}, model.name));
    },
  };
}
