import type { Authorization } from '../../core/scope.js';
import { TargetError, toTargetError } from '../../core/target-error.js';
import { readReply, type ServedApi, type ServedRequest } from '../../llm/apis/api.js';
import { metered } from '../../llm/metered.js';
import type { Completion, Price } from '../../llm/model.js';
import { listPrice } from '../../llm/prices.js';
import { createHttpClient, isOk } from '../../net/client.js';
import type { ConnectionOptions } from '../../net/dispatchers.js';
import { header, statusFailure } from '../../net/failures.js';
import { isContentFilter } from '../../net/provider-errors.js';
import { parseJsonReply } from '../../net/replies.js';
import type { JsonObject } from '../../util/json.js';
import { outgoingOf, withHeaders, type Forwarding } from './forward.js';
import { errorReply, mayReachModel, NO_RETRY, notServed, routeOf, textOf } from './routes.js';
import type { ProxyReply, ProxyRequest } from './server.js';

/** An error that the agent may know how to handle, and so gets as it is. */
export class Rejection extends Error {
  override name = 'Rejection';

  constructor(
    readonly reply: ProxyReply,
    /** What it means unless the agent recovers. Undefined for a content filter, which is a verdict. */
    readonly failure: TargetError | undefined,
  ) {
    super(typeof reply.body === 'string' ? reply.body : '');
  }
}

/** What answers the agent's model calls. */
export interface Upstream {
  complete(
    api: ServedApi,
    request: ServedRequest,
    from: ProxyRequest,
  ): Promise<{ reply: JsonObject; completion: Completion }>;
  /** For an endpoint that generates nothing, such as embeddings. */
  forward(request: ProxyRequest): Promise<ProxyReply>;
  close?(): Promise<void>;
}

/** Answers a request that is not for a completion. Only endpoints that are known to be inert reach the upstream. */
export async function answerOther(request: ProxyRequest, upstream: Upstream): Promise<ProxyReply> {
  if (routeOf(request)) return upstream.forward(request);
  const failure = notServed(request);
  if (!mayReachModel(request)) return errorReply(request, 404, failure.message);
  // With this status a client that tried a WebSocket first goes on over HTTP.
  if (request.headers.upgrade) throw new Rejection(errorReply(request, 426, failure.message), failure);
  throw failure;
}

/** With these a provider objects to the request itself, which an agent may then repair. */
const REQUEST_FAULTS = [400, 404, 413, 422];

function ofUpstream(error: unknown): TargetError {
  const { kind, message, next, misconfigured, fix } = toTargetError(error);
  if (kind === 'budget' || kind === 'interrupted' || kind === 'timeout') return toTargetError(error);
  const advice =
    kind === 'credentials'
      ? "Check the agent's key. Only its own provider gets it, so name a server that needs it in the provider's variable, such as OPENAI_BASE_URL."
      : misconfigured && kind !== 'quota'
        ? "Check --upstream, and that it serves the agent's API and model."
        : fix;
  return new TargetError(kind, `The tap's upstream failed. ${message}`, { next, misconfigured, fix: advice });
}

export interface UpstreamOptions extends Forwarding, Pick<ConnectionOptions, 'tls' | 'proxy'> {
  authorization: Authorization;
  price?: Price | undefined;
}

export function createHttpUpstream(options: UpstreamOptions): Upstream {
  const { tls, proxy, price, authorization } = options;
  const client = createHttpClient({ tls, proxy, authorization });

  async function send(
    from: ProxyRequest,
    body: string | undefined,
  ): Promise<ProxyReply & { body: string; url: URL }> {
    const route = routeOf(from);
    if (!route) throw notServed(from);
    const { url, ...outgoing } = await outgoingOf(from, route, body, options);
    try {
      const reply = await client.send({ ...outgoing, url: url.href });
      const type = header(reply.headers, 'content-type') ?? 'application/json';
      const errorType = header(reply.headers, 'x-amzn-errortype');
      const headers = { ...NO_RETRY, ...(errorType && { 'x-amzn-errortype': errorType }) };
      const relayed = { url, status: reply.status, type, headers, body: await reply.body.text() };
      if (isOk(reply)) return relayed;
      if (isContentFilter(relayed.body)) throw new Rejection(relayed, undefined);
      const failure = statusFailure(url, reply.status, reply.headers, relayed.body);
      const recoverable =
        from.method === 'GET' || (REQUEST_FAULTS.includes(reply.status) && failure.kind !== 'quota');
      throw recoverable ? new Rejection(relayed, ofUpstream(failure)) : failure;
    } catch (error) {
      throw error instanceof Rejection ? error : ofUpstream(error);
    }
  }

  function complete(
    api: ServedApi,
    request: ServedRequest,
    from: ProxyRequest,
    written: JsonObject,
  ): ReturnType<Upstream['complete']> {
    const body = JSON.stringify(written);
    return metered({ body, price: price ?? listPrice(String(request.rest.model)) }, async (billed) => {
      const { url, body: text } = await send(from, body);
      try {
        const reply = parseJsonReply(text, url) as JsonObject;
        const completion = readReply(api, reply, request);
        billed(text, completion.usage);
        return { reply, completion };
      } catch (error) {
        throw ofUpstream(error);
      }
    });
  }

  return {
    async complete(api, request, from) {
      const written = api.writeRequest(request);
      try {
        return await complete(api, request, from, written);
      } catch (error) {
        const repaired = error instanceof Rejection && error.failure && api.repair?.(written, error.message);
        if (!repaired) throw error;
        return complete(api, request, withHeaders(from, repaired.headers), repaired.body);
      }
    },
    forward: async (from) => send(from, textOf(from) || undefined),
    close: () => client.close(),
  };
}
