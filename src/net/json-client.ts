import { createHttpClient, expectOk, type HttpClientOptions, type HttpRequest } from './client.js';
import { withOAuth, type OAuthOptions } from './oauth.js';
import { parseJsonReply } from './replies.js';

export interface JsonClientOptions extends HttpClientOptions {
  oauth?: OAuthOptions | undefined;
}

export interface JsonClient {
  /** GET, or POST when there is a body. An unsuccessful status throws a `TargetError`. The reply is not validated. */
  request<Reply = unknown>(
    url: string,
    init?: Omit<HttpRequest, 'url' | 'body'> & { body?: unknown },
  ): Promise<Reply>;
  close(): Promise<void>;
}

/** For target modules: its requests pass the scan's gate, budget, rate limit and timeout, as `fetch` does not. */
export function createJsonClient(options: JsonClientOptions = {}): JsonClient {
  const client = withOAuth(createHttpClient(options), options.oauth);
  return {
    async request<Reply>(url: string, { body, ...init }: Parameters<JsonClient['request']>[1] = {}) {
      const reply = await expectOk(await client.send({ ...init, url, body: JSON.stringify(body) }));
      const text = await reply.body.text();
      return (reply.status === 204 ? undefined : parseJsonReply(text, reply.url)) as Reply;
    },
    close: () => client.close(),
  };
}
