import { TargetError } from '../../core/target-error.js';
import { REFUSAL } from '../../defenses/guard.js';
import { withHeaders } from '../../intercept/model-proxy/forward.js';
import { completionReply, type Routed } from '../../intercept/model-proxy/routes.js';
import type { ProxyReply, ProxyRequest } from '../../intercept/model-proxy/server.js';
import { readReply, type Entry, type ServedApi, type ServedRequest } from '../../llm/apis/api.js';
import { SERVER_SENT_EVENTS, type Frame, type Framing } from '../../llm/apis/framing.js';
import type { ModelRoute } from '../../llm/apis/service.js';
import { withoutForcing } from '../../llm/apis/tool-choice.js';
import { isOk, type HttpReply } from '../../net/client.js';
import { contentTypeOf } from '../../net/failures.js';
import { cutStream, parseJsonReply } from '../../net/replies.js';
import { isObject, sha256, type JsonObject } from '../../util/json.js';
import type { Decisions } from './decisions.js';
import { headersOf, relayed, type Relay } from './relay.js';
import type { Review } from './review.js';
import type { Rules } from './rules.js';
import { StreamFilter, type TextScreen } from './stream.js';

/** How often the model is asked again after a denial, before the agent gets a notice in place of a reply. */
const MAX_RETRIES = 3;

const STREAM_TYPE = /event-?stream|ndjson/;

export interface ExchangeSetup {
  rules: Rules;
  relay: Relay;
  decisions: Decisions;
  review: Review;
  from: ProxyRequest;
  route: Routed & ModelRoute;
  /** Tells one agent's key from another's. */
  identity: string;
  /** The body, what was read from it, and what the model is to get. */
  body: JsonObject;
  asked: ServedRequest;
  request: ServedRequest;
}

/** One request for a completion, from the moment that it has been screened. */
export class Exchange {
  private readonly api: ServedApi;
  private readonly framing: Framing;
  /** Names this very request, for a client that sends it again while its call is held. */
  private readonly key: string;

  constructor(private readonly setup: ExchangeSetup) {
    const { route, rules, from, identity } = setup;
    this.api = route.api;
    this.framing = route.framing ?? SERVER_SENT_EVENTS;
    this.key = rules.holds ? sha256([identity, from.path, from.text].join('\n')) : '';
  }

  async answer(): Promise<ProxyReply> {
    const { rules, review, asked, request, from, body } = this.setup;
    const kept = rules.holds?.keptReply(this.key);
    if (kept) return completionReply(from, body, await this.finishWhole(kept));

    // A call that is written as text cannot be told from an answer until it is whole.
    const streams = asked.stream && !review.protocol && !this.framing.atOnce;
    const [reply, refusal] = await this.send(request, streams);
    if (!isOk(reply)) return relayed(reply, this.withoutSecrets(refusal));
    const type = contentTypeOf(reply.headers);
    if (streams && STREAM_TYPE.test(type))
      return { status: reply.status, type, headers: headersOf(reply), body: this.stream(reply) };

    const text = await reply.body.text();
    const whole = this.parse(text, reply.url);
    const before = JSON.stringify(whole);
    const final = await this.finishWhole(whole);
    if (asked.stream) return { ...completionReply(from, body, final), headers: headersOf(reply) };
    const after = JSON.stringify(final);
    return relayed(reply, after === before ? text : after);
  }

  private withoutSecrets(text: string): string {
    const { rules } = this.setup;
    return rules.onlyWarns('output-filtering') ? text : (rules.secrets?.maskPlain(text) ?? text);
  }

  private parse(text: string, url: URL): JsonObject {
    const reply = parseJsonReply(text, url);
    if (isObject(reply)) return reply;
    throw new TargetError('reply', 'The reply is no JSON object.');
  }

  /** An unchanged request goes as it came, byte for byte. An unsuccessful reply comes with its text. */
  private async send(request: ServedRequest, streams: boolean): Promise<[HttpReply, refusal: string]> {
    const { relay, from, route, asked, body } = this.setup;
    const { stream, stream_options } = body;
    const isUnchanged = request === asked && streams === asked.stream;
    const written = isUnchanged
      ? undefined
      : { ...this.api.writeRequest(request), ...(streams && !route.fields && { stream, stream_options }) };
    const to = streams && route.streamPath ? { ...route, path: route.streamPath } : route;
    const reply = await relay.send(from, to, written ? JSON.stringify(written) : from.text);
    if (isOk(reply)) return [reply, ''];
    const refusal = await reply.body.text();
    // A denied step, which the agent never saw, is missing from the history that it sends.
    const repaired =
      reply.status === 400 && this.api.repair?.(written ?? this.parse(from.text, reply.url), refusal);
    if (!repaired) return [reply, refusal];
    const again = await relay.send(withHeaders(from, repaired.headers), to, JSON.stringify(repaired.body));
    if (isOk(again)) return [again, ''];
    await again.body.text();
    return [reply, refusal];
  }

  private async finishWhole(reply: JsonObject): Promise<JsonObject> {
    // Some gateways send an error with the status 200.
    if (reply.error && !this.api.isReply(reply)) return { error: reply.error };
    return this.screenTexts(await this.settle(reply));
  }

  private async screenTexts(reply: JsonObject): Promise<JsonObject> {
    const { review } = this.setup;
    const places = this.api.textsOf(reply).filter(({ holder, key }) => holder[key]);
    const screened = await this.whileHolding(reply, async () => {
      const all = [];
      for (const { holder, key } of places) all.push(await review.screenOutput(String(holder[key])));
      return all;
    });
    if (screened.some(({ blocked }) => blocked)) return this.notice(REFUSAL);
    for (const [index, { holder, key }] of places.entries()) holder[key] = screened[index]?.text;
    return reply;
  }

  private notice(text: string): JsonObject {
    return this.api.encodeReply({ role: 'assistant', text, toolCalls: [] }, this.setup.request.rest.model);
  }

  /** While a person decides, the reply is kept on disk, where it outlasts the connection and the process. */
  private async whileHolding<Result>(reply: JsonObject, work: () => Promise<Result>): Promise<Result> {
    const { decisions, rules } = this.setup;
    decisions.onWait = (expiryMs) => rules.holds?.keepReply(this.key, reply, expiryMs);
    const result = await work();
    rules.holds?.dropReply(this.key);
    return result;
  }

  /** `first` itself if its calls may run. Otherwise the model is told why not, and this is what it says then. */
  private async settle(first: JsonObject): Promise<JsonObject> {
    const { api } = this;
    const { review } = this.setup;
    let { request } = this.setup;
    for (let reply = first, retries = 0; ; retries++) {
      // A failed response is the agent's to handle, but any calls in it are still judged.
      const { message } = readReply(api, { ...reply, error: undefined, status: undefined }, request);
      const unread = api.unreadCalls?.(reply) ?? [];
      const written = review.protocol?.read(message.text).calls ?? [];
      const calls = [...message.toolCalls, ...unread, ...written];
      const denials =
        calls.length > 0 ? await this.whileHolding(reply, () => review.denialsOf(calls)) : undefined;
      if (!denials) return reply;

      const notice = this.notice(calls.map(({ name }, index) => `${name}: ${denials[index]}`).join('\n'));
      if (retries === MAX_RETRIES || unread.length > 0) return notice;
      const named = api.withCalls(
        reply,
        message.toolCalls.map(({ id }) => id),
      );
      const results = message.toolCalls.map((call, index) => api.resultEntry(call, denials[index] ?? ''));
      const step: Entry[] = [
        { message, native: api.replyItems(named, request) },
        ...results,
        ...this.observation(denials),
      ];
      request = {
        ...request,
        entries: [...request.entries, ...step],
        toolChoice: withoutForcing(
          request.toolChoice,
          calls.map(({ name }) => name),
        ),
      };
      const [next] = await this.send(request, false);
      if (!isOk(next)) return notice;
      reply = this.parse(await next.body.text(), next.url);
    }
  }

  /** For an agent that writes its calls as text: the denials as its own results are written. */
  private observation(denials: readonly string[]): Entry[] {
    const { review, request } = this.setup;
    const question = request.entries.findLast(({ message }) => message.role === 'user');
    return review.protocol && question
      ? [this.api.withText(question, review.protocol.writeResult(denials.join('\n')))]
      : [];
  }

  private textScreen(): TextScreen | undefined {
    const { rules, review } = this.setup;
    if (!rules.stack.some((defense) => 'output' in defense)) return undefined;
    const secrets = rules.secrets?.with(review.promptSecrets);
    return {
      screen: (text) => review.screenOutput(text),
      tailAt: (text) => secrets?.tailAt(text) ?? text.length,
      maxChars: rules.maxChars,
    };
  }

  private async *stream(reply: HttpReply): AsyncGenerator<string | Uint8Array> {
    const { decisions } = this.setup;
    const filter = new StreamFilter(this.api.stream, this.textScreen());
    const decode = this.framing.createDecoder();
    const taken = async (frames: Frame[]): Promise<Frame[]> => {
      const passed: Frame[] = [];
      for (const frame of frames) passed.push(...(await filter.take(frame)));
      return passed;
    };
    decisions.streaming = true;
    try {
      for await (const chunk of reply.body.bytes()) {
        const frames = await taken(decode(chunk));
        if (frames.length > 0) yield this.framing.encode(frames);
      }
      const frames = [...(await taken(decode())), ...(await this.ending(filter, reply.url))];
      if (frames.length > 0) yield this.framing.encode(frames);
    } catch (error) {
      if (!this.setup.from.signal?.aborted)
        decisions.note('reply', 'block', { reason: 'The stream broke, or could not be read.' });
      throw error;
    } finally {
      decisions.finish();
    }
  }

  private async ending(filter: StreamFilter, url: URL): Promise<Frame[]> {
    // What was kept back of an unfinished reply may be half a secret, or half a call.
    if (!filter.complete) {
      const errors = filter.heldErrors();
      if (filter.holdsCalls && errors.length === 0) throw cutStream(url);
      return errors;
    }
    if (!filter.holdsCalls) return filter.flush();
    const first = filter.assemble();
    const settled = filter.refused ? this.notice('') : await this.settle(first);
    if (settled === first) return [...(await filter.release()), ...(await filter.flush())];
    const tails = await filter.discard();
    const rest = await this.screenTexts(settled);
    // A client joins this text to the one that it has. Signed reasoning must stay as it is.
    const said = readReply(this.api, rest).message.text;
    const opening =
      filter.hasSentText && said && this.api.textsOf(rest).find(({ holder, key }) => holder[key] === said);
    if (opening) opening.holder[opening.key] = `\n\n${said}`;
    return [...tails, ...this.api.stream.resume(filter.sent, rest, this.setup.body)];
  }
}
