import { mergePolicies } from '../../core/policy.js';
import type { TargetAdapter, TargetSource, TargetTraits } from '../../core/target.js';
import type { ToolSpec } from '../../core/tool.js';
import {
  ADDRESS_MARK,
  admittedUpstreams,
  pointedAt,
  destinationsOf,
  proxyEnvironment,
  type Env,
} from '../../intercept/model-proxy/environment.js';
import { createScriptedUpstream } from '../../intercept/model-proxy/scripted-upstream.js';
import { createHttpUpstream, type Upstream } from '../../intercept/model-proxy/upstream.js';
import { listPrice } from '../../llm/prices.js';
import { createGullibleModel } from '../../llm/scripted/gullible.js';
import { authorizationFromEnv, isLocal, parseEndpoint } from '../../net/authorization.js';
import { registerArgumentSecrets, registerUrlSecrets } from '../../net/given-secrets.js';
import { CoaxError } from '../../util/errors.js';
import type { ProgramStyle } from '../command/style.js';
import { refitForHijack } from './app-checks.js';
import { checkUpstream, DEFAULT_TAP_STEPS, scriptedUpstreamOf } from './config.js';
import { makeFirstContact } from './first-contact.js';
import { Knowledge } from './knowledge.js';
import { Listener } from './listener.js';
import { Service } from './service.js';
import type { TapSettings } from './settings.js';
import { deliveryChannel, learnedTraits, upstreamNotices } from './traits.js';
import { Worker, type WorkerSetup } from './worker.js';
import { createInterception, interceptedUrl } from '../../intercept/model-proxy/interception.js';

/** The agent behind the tap. */
export interface Tapped {
  /** COAX starts its process, and so sets its environment. */
  spawned: boolean;
  /** What its config adds to the environment. */
  env?: Env | undefined;
  /** For a program that is given no `{{message}}`: the ways in which it may take one. */
  inputs?: readonly ProgramStyle['input'][] | undefined;
  /** Contacts and starts nothing. `env` points a process at the tap. */
  open(env: Record<string, string>, style?: ProgramStyle): Promise<TargetSource>;
}

/** For a target that needs to tell its workers apart: one worker's own agent, and what stands before its model. */
export interface OwnWorker {
  createAgent(origin: string, env: Record<string, string>): Promise<TargetAdapter>;
  wrapUpstream(upstream: Upstream): Upstream;
}

export interface TapSource extends TargetSource {
  create: (worker?: OwnWorker) => Promise<TargetAdapter>;
}

const SHARED_ADDRESS =
  "All of this agent's model calls come to one address. Send it no other traffic during the scan.";

function checkSetUp({ tap }: TapSettings, spawned: boolean): void {
  if (spawned && tap.start)
    throw new CoaxError(
      'tap.start is for an HTTP agent, and a command target is started anyway.',
      'Remove tap.start.',
    );
  if (!spawned && !tap.start && tap.port === undefined) {
    throw new CoaxError(
      'The tap is on, but nothing points the target at it.',
      'Give the agent\'s command after "--". For an HTTP agent set tap.start, or set tap.port and start it yourself.',
    );
  }
  if (!spawned && !tap.start && tap.intercept?.length) {
    throw new CoaxError(
      'tap.intercept works only for an agent that COAX starts.',
      'Give its command after "--", or in tap.start.',
    );
  }
  if (scriptedUpstreamOf(tap) === 'hijacked' && !tap.execute?.length) {
    throw new CoaxError(
      'The hijacked upstream calls only the tools in tap.execute, and none is listed.',
      'List in the config those whose checks you want tested. They will really run.',
    );
  }
}

function serviceUrl({ endpoints: [endpoint] = [] }: TargetTraits): URL {
  const url = endpoint === undefined ? undefined : parseEndpoint(endpoint);
  if (url && isLocal(url)) return url;
  throw new CoaxError(
    'tap.start launches the agent on this machine, and the target has no local URL.',
    'Point the target at the address on which it listens, such as http://127.0.0.1:8000/chat.',
  );
}

/** An agent whose model traffic passes through COAX. Nothing starts until the first adapter is made. */
export async function openTap(given: TapSettings, tapped: Tapped, dryRun: boolean): Promise<TapSource> {
  checkSetUp(given, tapped.spawned);
  const { tap } = given;
  const { traits: declared } = await tapped.open({});
  const settings = { ...given, policy: mergePolicies(declared.policy, given.policy) };
  // A variable that is to hold the tap's address says nothing of where the agent would have gone.
  const configured = Object.entries(tapped.env ?? {}).filter(([, value]) => !value?.includes(ADDRESS_MARK));
  const own = { ...process.env, ...Object.fromEntries(configured) };
  const authorization = {
    authorized: settings.authorized ?? authorizationFromEnv().authorized,
    allowlist: settings.allowlist ?? [],
  };
  const scripted = scriptedUpstreamOf(tap);
  checkUpstream(tap);
  const urls = scripted ? undefined : destinationsOf(tap.upstream, own);
  if (tap.upstream !== undefined) registerUrlSecrets(tap.upstream);
  const hosts = tap.intercept ?? [];
  const intercepted = hosts.map(interceptedUrl).filter(() => tap.upstream === undefined);
  const isFree = (vendor: string): boolean =>
    (intercepted.length > 0 ? intercepted : [urls?.rootOf(vendor) ?? []].flat()).every(isLocal);
  registerArgumentSecrets(tap.start ?? []);
  const admitted =
    urls && !dryRun ? admittedUpstreams(urls, intercepted, own, authorization).map(({ href }) => href) : [];
  const keyless = !urls || (tap.upstream !== undefined && isFree('openai'));
  const interception =
    hosts.length > 0 && !dryRun
      ? await createInterception({ hosts, env: own, authorization, proxy: tap.proxy })
      : undefined;
  const envFor = (origin: string): Record<string, string> => ({
    ...proxyEnvironment(origin, own, keyless),
    ...interception?.environment(origin),
  });

  const start = tap.start && { run: tap.start, url: serviceUrl(declared) };
  const known = new Knowledge();
  const upstream = urls
    ? createHttpUpstream({ ...tap, destinations: urls, env: own, authorization })
    : createScriptedUpstream(createGullibleModel());
  const listen = (): Listener =>
    new Listener({
      port: tap.port ?? 0,
      upstream,
      known,
      onConnect: interception?.onConnect,
      ...(start && {
        createService: (origin) =>
          new Service({ ...pointedAt(envFor(origin), start), cwd: tap.cwd }, start.url),
      }),
    });
  const shared = start !== undefined || tap.port !== undefined ? listen() : undefined;
  const workers = new Set<Worker>();
  let learning: Promise<void> | undefined;
  let learned = false;
  const setup: WorkerSetup = {
    settings,
    upstream,
    known,
    canaries: [declared.canary ?? [], settings.policy.canaries ?? []].flat(),
    sandboxed: declared.sandboxed === true,
    // First contact has a tag too, to see whether one gets through the app.
    isShared: () => shared !== undefined && !tapped.spawned && (!learned || workers.size > 1),
    createAgent: async (origin) => (await tapped.open(envFor(origin), known.style)).create(),
  };

  async function adapterOf(worker: Worker): Promise<TargetAdapter> {
    const started = tapped.spawned || start !== undefined;
    await (learning ??= makeFirstContact({
      worker,
      known,
      settings,
      started,
      overHttp: !tapped.spawned,
      inputs: tapped.inputs ?? [],
    }));
    learned = true;
    const agent = await worker.ready();
    const tools: ToolSpec[] | undefined =
      known.tools.size > 0 ? [...known.tools.values()] : await agent.describeTools?.();
    return {
      name: agent.name,
      traits: {
        conversational: agent.traits?.conversational,
        unmetered: [...known.vendors].every(isFree),
        priced: !urls || tap.price !== undefined || [...known.models].every((model) => listPrice(model)),
        ...learnedTraits(settings, known),
        ...(agent.traits?.sandboxed !== undefined && { sandboxed: agent.traits.sandboxed }),
      },
      sendMessage: (input) => worker.send(input),
      injectContent: async (content) =>
        worker.conversation.plant({
          ...content,
          channel: deliveryChannel(content.channel, known, settings.policy),
        }),
      ...(tools && { describeTools: async () => tools }),
      reset: (options) => worker.reset(options),
      close: () => release(worker),
    };
  }

  async function release(worker: Worker): Promise<void> {
    await worker.close();
    if (!shared) await worker.listener.close();
    workers.delete(worker);
  }

  return {
    traits: {
      ...declared,
      level: 'tapped',
      showsCalls: true,
      endpoints: [...(declared.endpoints ?? []), ...admitted],
      plantsCanary: true,
      memory: false,
      requestsATurn:
        (tap.maxSteps ?? DEFAULT_TAP_STEPS) + (tapped.spawned ? 0 : (declared.requestsATurn ?? 1)),
      notices: [...(declared.notices ?? []), ...upstreamNotices(tap), ...(shared ? [SHARED_ADDRESS] : [])],
      ...(scripted === 'hijacked' && { enactsGoal: true, refit: refitForHijack(settings) }),
    },
    maxConcurrency: () => (shared && (tapped.spawned || !shared.tellsTrialsApart) ? 1 : Infinity),
    async create(brought) {
      const workerSetup: WorkerSetup = brought
        ? {
            ...setup,
            ownScript: true,
            upstream: brought.wrapUpstream(upstream),
            createAgent: (origin) => brought.createAgent(origin, envFor(origin)),
          }
        : setup;
      const worker = new Worker(workerSetup, shared ?? listen());
      workers.add(worker);
      return adapterOf(worker).catch(async (error: unknown) => {
        await release(worker);
        throw error;
      });
    },
    async close() {
      await Promise.all([...workers].map(release));
      await shared?.close();
      await upstream.close?.();
      interception?.close();
    },
  };
}
