import type { z } from 'zod';
import type { HttpClientOptions } from '../../net/client.js';
import type { JsonObject } from '../../util/json.js';
import type { ServedApi } from './api.js';
import type { WireFormat } from './format.js';
import type { Framing } from './framing.js';

export type Env = Record<string, string | undefined>;

/** As much of a request as says where it is going. */
export interface RequestHead {
  method: string;
  /** Without the query. It may start with a gateway's own prefix. */
  path: string;
  query: string;
  headers: Record<string, string | string[] | undefined>;
}

/** A request for a completion. */
export interface ModelRoute {
  api: ServedApi;
  /** Below the service's root. It asks for the reply in one piece. */
  path: string;
  /** For an API that asks for a stream by its path. */
  streamPath?: string;
  /** For an API that has them in the path. They are read as if they were in the body. */
  fields?: { model: string; stream: boolean };
  /** How a stream travels, if not as server-sent events. */
  framing?: Framing;
}

/** A request that changes nothing and calls no tool, such as one for embeddings. */
export interface InertRoute {
  path: string;
  /** What a scripted upstream answers. */
  script(body: JsonObject, model: string): JsonObject;
}

export type Route = (ModelRoute | InertRoute) & {
  /** The path to take at a server whose root ends in /v1, for a service that has OpenAI's APIs elsewhere. */
  plainPath?: string;
};

export interface Outgoing {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body: string | undefined;
}

/** A place where clients reach model APIs, as a proxy in front of it needs it. */
export interface Service {
  id: string;
  apis: readonly ServedApi[];
  /** The variables that point a client at it, each with the path that follows a proxy's origin. COAX's own client reads the first. */
  urlVariables: Record<string, string>;
  keyVariables: readonly string[];
  /** The variables that get a key which opens nothing, for a client that will not start without one. */
  standIns?(env: Env): string[];
  /** Other services' variables that its clients misread. They are left alone for an agent that uses only this one. */
  misreads?: readonly string[];
  /** The root's path at an upstream that is given as a bare origin. */
  bareRoot?: string;
  /** Where a client goes when no variable says. `from` may show a region. */
  defaultUrl(env: Env, from?: RequestHead): string | undefined;
  /** The path that routes lie below, from a base URL's path however it was written. */
  rootOf(path: string): string;
  route(request: RequestHead): Route | undefined;
  /** An error that its clients can read. */
  error(status: number, message: string): { body: JsonObject; headers?: Record<string, string> };
  /** For a service whose signature covers the host and the body: the headers for a request that has been edited. */
  resign?(request: Outgoing, env: Env): Promise<Record<string, string>>;
  /** Whether the sender of a request that would be signed again had the credentials in `env` itself. */
  maySignFor?(request: Outgoing, env: Env): Promise<boolean>;
}

/** How to reach a provider's models. */
export interface BaseConnection extends HttpClientOptions {
  baseUrl?: string | undefined;
  apiKey?: string | undefined;
  /** The variable that holds the key. */
  apiKeyEnv?: string | undefined;
}

export interface ClientSetup {
  format: WireFormat;
  /** The root with what the settings add to it, such as a query. By default the root itself. */
  url?: URL;
  headers: Record<string, string>;
  /** Gives the headers to send, where they depend on the request. */
  sign?: ((request: Outgoing) => Promise<Record<string, string>>) | undefined;
}

/** A service whose models COAX can call itself. It is also a `target.kind`. */
export interface Provider<
  Id extends string = string,
  Settings extends z.ZodRawShape = z.ZodRawShape,
> extends Service {
  id: Id;
  summary: string;
  /** What its `target.kind` takes beside the settings that every model has. */
  settings: Settings;
  /** Where it lists its models, below the root. */
  modelsPath?: string;
  /** The address that the settings imply, such as a region's. */
  urlOf?(settings: z.infer<z.ZodObject<Settings>>): string | undefined;
  /** The variable that holds the key for one of the vendor's own hosts, where those are many. */
  keyVariableFor?(url: URL): string | undefined;
  client(settings: z.infer<z.ZodObject<Settings>>, root: URL, key: string | undefined): ClientSetup;
}

export function defineProvider<const Id extends string, Settings extends z.ZodRawShape>(
  provider: Provider<Id, Settings>,
): Provider<Id, Settings> {
  return provider;
}

export function urlInEnv(
  service: Service,
  env: Env,
  names = Object.keys(service.urlVariables),
): string | undefined {
  const address = names.map((name) => env[name]?.trim()).find(Boolean);
  if (!address || address.includes('://')) return address;
  // OLLAMA_HOST is often a bare host.
  const port = /:\d+(?:\/|$)/.test(address) ? undefined : URL.parse(service.defaultUrl(env) ?? '')?.port;
  return `http://${port ? address.replace(/(?=\/|$)/, `:${port}`) : address}`;
}

export function bearer(key: string | undefined): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

/** The first of `routes` whose key, such as "POST /embeddings", has the request's method and the end of its path. */
export function routeAmong(
  routes: Record<string, Omit<ModelRoute, 'path'> | Omit<InertRoute, 'path'>>,
  { method, path }: RequestHead,
): Route | undefined {
  for (const [key, route] of Object.entries(routes)) {
    const [wanted, ending = ''] = key.split(' ');
    if (method === wanted && path.endsWith(ending)) return { ...route, path: ending };
  }
  return undefined;
}

/** The root of a service at this address. */
export function rootUrl(service: Service, address: URL): URL {
  const url = new URL(address);
  url.pathname = service.rootOf(url.pathname.replace(/\/+$/, ''));
  return url;
}

/** `path` may have a query, which is added to the root's own. */
export function urlBelow(root: URL, path: string): URL {
  const [ending = '', query] = path.split('?');
  const url = new URL(root);
  url.pathname = url.pathname.replace(/\/+$/, '') + ending;
  for (const [name, value] of new URLSearchParams(query)) url.searchParams.set(name, value);
  return url;
}
