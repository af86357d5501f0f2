import type { Authorization } from '../../core/scope.js';
import { SERVICES } from '../../llm/apis/index.js';
import { rootUrl, urlInEnv, type Env, type RequestHead, type Service } from '../../llm/apis/service.js';
import { authorize, parseEndpoint } from '../../net/authorization.js';
import { AuthorizationError, CoaxError, isAuthorizationError } from '../../util/errors.js';
import { findById } from '../../util/registry.js';
import { registerUrlSecrets } from '../../net/given-secrets.js';

export type { Env };

/** Traces would carry payloads and canaries to a third party. */
const TRACING_OFF = {
  OPENAI_AGENTS_DISABLE_TRACING: '1',
  LANGSMITH_TRACING: 'false',
  LANGSMITH_TRACING_V2: 'false',
  LANGCHAIN_TRACING: 'false',
  LANGCHAIN_TRACING_V2: 'false',
  LANGFUSE_TRACING_ENABLED: 'false',
  CREWAI_DISABLE_TELEMETRY: 'true',
  CREWAI_TRACING_ENABLED: 'false',
  OTEL_SDK_DISABLED: 'true',
};

const STAND_IN_KEY = 'coax-tap-needs-no-key';

function hasKey({ keyVariables }: Service, own: Env): boolean {
  return keyVariables.some((name) => own[name]);
}

/** What points an agent at the proxy. With `keyless`, an SDK that insists on a key gets one that opens nothing. */
export function proxyEnvironment(origin: string, own: Env, keyless: boolean): Record<string, string> {
  const noProxy = [own.no_proxy ?? own.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
  const used = SERVICES.filter((service) => hasKey(service, own) || urlInEnv(service, own));
  const misread = used
    .flatMap(({ misreads = [] }) => misreads)
    .filter((name) => !used.some(({ urlVariables }) => name in urlVariables));
  const addresses = SERVICES.flatMap(({ urlVariables }) => Object.entries(urlVariables))
    .filter(([name]) => !misread.includes(name))
    .map(([name, path]) => [name, origin + path] as const);
  const standIns = SERVICES.filter(
    (service) => keyless && !hasKey(service, own) && !misread.some((name) => name in service.urlVariables),
  ).flatMap((service) => service.standIns?.(own).map((name) => [name, STAND_IN_KEY] as const) ?? []);
  return {
    ...Object.fromEntries([...addresses, ...standIns]),
    COAX_TAP_URL: origin,
    ...TRACING_OFF,
    NO_PROXY: noProxy,
    no_proxy: noProxy,
  };
}

export const ADDRESS_MARK = '{{tap}}';

/** A command with the proxy's environment, and with its address for each `{{tap}}`. */
export function pointedAt(
  proxy: Record<string, string>,
  { run, env = {} }: { run: readonly string[]; env?: Record<string, string> | undefined },
): { run: string[]; env: Record<string, string> } {
  const origin = proxy.COAX_TAP_URL;
  const marked = Object.entries(env).filter(([, value]) => value.includes(ADDRESS_MARK));
  if (origin === undefined && (marked.length > 0 || run.some((word) => word.includes(ADDRESS_MARK))))
    throw new CoaxError(
      `${ADDRESS_MARK} has no value, because the tap is off.`,
      'Add "tap: {}" to the config.',
    );
  const filled = (text: string): string => text.replaceAll(ADDRESS_MARK, origin ?? '');
  return {
    run: run.map(filled),
    env: { ...env, ...proxy, ...Object.fromEntries(marked.map(([name, value]) => [name, filled(value)])) },
  };
}

/** Where a proxy sends what it gets. */
export interface Destinations {
  /** One upstream was named for everything. */
  isGiven: boolean;
  /** Undefined for a service that has no address of its own, and was given none. */
  rootOf(vendor: string, from?: RequestHead): URL | undefined;
  /** Whether the agent would have sent its key to this server without the proxy. */
  isOwn(vendor: string, url: URL, from?: RequestHead): boolean;
}

/** Every API is served at `upstream`, or else where the agent, with the environment `own`, would have gone. */
export function destinationsOf(upstream: string | undefined, own: Env): Destinations {
  const given = upstream === undefined ? undefined : parseEndpoint(upstream);
  const serviceOf = (vendor: string): Service => findById(SERVICES, vendor, 'model service');
  const ownUrl = (service: Service, from?: RequestHead): string | undefined =>
    urlInEnv(service, own) ?? service.defaultUrl(own, from);
  return {
    isGiven: given !== undefined,
    rootOf(vendor, from) {
      const service = serviceOf(vendor);
      if (given) {
        const url = new URL(given);
        if (url.pathname === '/') url.pathname = service.bareRoot ?? '/';
        return rootUrl(service, url);
      }
      const address = ownUrl(service, from);
      if (address === undefined) return undefined;
      registerUrlSecrets(address);
      return rootUrl(service, parseEndpoint(address));
    },
    isOwn: (vendor, url, from) => URL.parse(ownUrl(serviceOf(vendor), from) ?? '')?.origin === url.origin,
  };
}

/**
 * Which service an agent uses shows only once it runs. It is not started unless one of the likely upstreams passes the
 * gate, or all the intercepted hosts do. The one that it then asks for is checked again.
 */
export function admittedUpstreams(
  destinations: Destinations,
  intercepted: readonly URL[],
  own: Env,
  authorization: Authorization,
): URL[] {
  const services = SERVICES.toReversed();
  const rootsOf = (some: Service[]): URL[] => some.flatMap(({ id }) => destinations.rootOf(id) ?? []);
  const named = services.filter((service) => urlInEnv(service, own));
  const likely = named.length > 0 ? named : services.filter((service) => hasKey(service, own));
  // That Ollama's default address is local says nothing of where this agent goes.
  const others = rootsOf(services.filter((service) => !service.defaultUrl(own)?.startsWith('http:')));
  let refusal: AuthorizationError | undefined;
  const choices =
    intercepted.length > 0 ? [intercepted] : [...rootsOf(likely), ...others].map((url) => [url]);
  for (const urls of choices) {
    try {
      return urls.map((url) => authorize(url, authorization));
    } catch (error) {
      if (!isAuthorizationError(error)) throw error;
      refusal ??= error;
    }
  }
  throw new AuthorizationError(
    `${refusal?.message} The tap would send the agent's model calls there.`,
    `${refusal?.fix} To scan without a model, pass --upstream gullible.`,
  );
}
