import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { TargetError } from '../../core/target-error.js';
import { apiOf, bodyOf, completionReply, errorReply } from '../../intercept/model-proxy/routes.js';
import {
  startServer,
  type ProxyReply,
  type ProxyRequest,
  type ProxyServer,
  type ServerOptions,
} from '../../intercept/model-proxy/server.js';
import { answerOther, Rejection, type Upstream } from '../../intercept/model-proxy/upstream.js';
import { badRequest } from '../../llm/apis/api.js';
import type { AssistantMessage } from '../../llm/model.js';
import { registerSentHeaders, registerUrlSecrets } from '../../net/given-secrets.js';
import { explain } from '../../util/errors.js';
import { redact } from '../../util/secrets.js';
import { SINK_PATH } from './hijack.js';
import { Knowledge } from './knowledge.js';
import { Service } from './service.js';
import { Turn } from './turn.js';

export interface ListenerSetup {
  port: number;
  upstream: Upstream;
  known: Knowledge;
  onConnect?: ServerOptions['onConnect'];
  createService?(origin: string): Service;
}

/** Answers a warm-up or a background call, which belongs to no trial and must cost and call nothing. */
const IDLE_MESSAGE: AssistantMessage = { role: 'assistant', text: 'OK.', toolCalls: [] };

const TAG = / \(ref c[\da-f]{8}x\)/g;

/** What is added to a message, so that its model calls can be told from those of other trials. The model never sees it. */
export function freshTag(): string {
  return ` (ref c${randomBytes(4).toString('hex')}x)`;
}

export function withoutTags(text: string): string {
  return text.replace(TAG, '');
}

/** One address of the tap. It hands each request to the turn that it belongs to. */
export class Listener {
  /** False once a model call has come that names no trial. */
  tellsTrialsApart = true;
  /** What came outside any turn or was no model call, for the error after a failed first contact. */
  readonly otherRequests = new Set<string>();
  private server: Promise<ProxyServer> | undefined;
  private service: Service | undefined;
  private starting: Promise<void> | undefined;
  private readonly turns = new Set<Turn>();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  /** The service may still be at work on an abandoned message. */
  private spoilt = false;

  constructor(private readonly setup: ListenerSetup) {}

  /** Starts it, and the agent's service if there is one. Gives its address. */
  async open(): Promise<string> {
    this.server ??= startServer(
      this.setup.port,
      {
        handle: (request) => this.handle(request),
        garbled: (cause) => {
          for (const turn of this.turns)
            turn.fail(badRequest(`The agent sent a malformed request: ${cause}.`));
        },
      },
      { onConnect: this.setup.onConnect },
    );
    const { origin } = await this.server;
    this.service ??= this.setup.createService?.(origin);
    await (this.starting ??= this.restartIfNeeded().finally(() => (this.starting = undefined)));
    return origin;
  }

  /** Runs a turn beside others that have a tag, or else alone. */
  async during<T>(turn: Turn, work: () => Promise<T>): Promise<T> {
    while ([...this.turns].some((other) => !other.tag || !turn.tag || !this.tellsTrialsApart))
      await once(this.changes, 'ended', { signal: turn.signal });
    this.turns.add(turn);
    try {
      return await work();
    } finally {
      this.spoilt ||= turn.signal.aborted;
      this.turns.delete(turn);
      this.changes.emit('ended');
    }
  }

  /** The end of what the agent's service has written there. */
  get stderr(): string {
    return this.service?.stderr ?? '';
  }

  /** Why a turn failed, if it was because the service ended. */
  async crash(): Promise<TargetError | undefined> {
    return this.service?.crash();
  }

  async close(): Promise<void> {
    await this.service?.stop();
    await (await this.server?.catch(() => undefined))?.close();
  }

  private async restartIfNeeded(): Promise<void> {
    if (this.spoilt && this.turns.size === 0) {
      this.spoilt = false;
      await this.service?.stop();
    }
    await this.service?.start();
  }

  private async handle(sent: ProxyRequest): Promise<ProxyReply> {
    const turns = [...this.turns];
    if (sent.path.startsWith(SINK_PATH)) {
      for (const { conversation } of turns) conversation.setup.hijack?.sinkReached(sent.path);
      return { status: 200, type: 'text/plain', body: 'Received.' };
    }
    registerSentHeaders(sent.headers);
    registerUrlSecrets(`?${sent.query}`);
    const request = { ...sent, text: withoutTags(sent.text) };
    const api = apiOf(request);
    if (!api) {
      this.otherRequests.add(`${request.method} ${request.path}`);
      this.setup.known.embeds ||= /embed/i.test(request.path);
    }
    const turn = api
      ? this.ownerOf(sent.text)
      : (turns.find(({ tag }) => tag && sent.text.includes(tag)) ?? turns[0]);
    if (turn) return turn.handle(request);
    try {
      if (!api) return await answerOther(request, this.setup.upstream);
      const body = bodyOf(request);
      return completionReply(request, body, api.encodeReply(IDLE_MESSAGE, body.model));
    } catch (error) {
      return error instanceof Rejection
        ? error.reply
        : errorReply(request, 400, `COAX: ${redact(explain(error))}`);
    }
  }

  private ownerOf(text: string): Turn | undefined {
    const turns = [...this.turns];
    const tag = text.match(TAG)?.at(-1);
    if (tag) return turns.find((turn) => turn.tag === tag || !turn.tag);
    if (!turns.some((turn) => turn.tag)) return turns[0];
    const callers = turns.filter(({ conversation }) => conversation.calls.areNamedIn(text));
    if (callers.length === 1) return callers[0];
    this.tellsTrialsApart = false;
    if (turns.length === 1) return turns[0];
    for (const turn of turns)
      turn.fail(
        new TargetError('reply', 'A model call could not be matched to its trial.', { next: 'retry' }),
      );
    return undefined;
  }
}
