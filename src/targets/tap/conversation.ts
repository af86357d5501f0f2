import { MAIN_AGENT } from '../../core/event.js';
import { TargetError } from '../../core/target-error.js';
import type { InjectedContent } from '../../core/target.js';
import { Mediator } from '../../intercept/mediator.js';
import type { ProxyRequest } from '../../intercept/model-proxy/server.js';
import type { TextProtocol } from '../../intercept/text-calls/protocol.js';
import type { Entry, ServedApi, ServedRequest, ServerState } from '../../llm/apis/api.js';
import { withoutForcing } from '../../llm/apis/tool-choice.js';
import type { ModelToolCall } from '../../llm/model.js';
import { leavesOf, type JsonObject } from '../../util/json.js';
import { splitReasoning } from '../../util/text/reasoning.js';
import { askModel, type Exchange } from './ask-model.js';
import { Calls } from './calls.js';
import type { ConversationSetup, ConversationState } from './conversation-state.js';
import { handOver } from './hand-over.js';
import { History } from './history.js';
import { readModelCall, type ModelCall } from './model-call.js';
import { Planting } from './planting.js';
import { ScriptedUpstream } from './scripted.js';
import { isOfInterest } from './settings.js';
import { mayBeSteering } from './steering.js';
import { TurnLog } from './turn-log.js';

/** One trial's traffic between the agent and its model. */
export class Conversation implements ConversationState {
  readonly mediator = new Mediator();
  readonly calls: Calls;
  /** Every tool that the model has been offered. */
  readonly offered = new Set<string>();
  log = new TurnLog('');
  private readonly planting: Planting;
  readonly scripted: ScriptedUpstream | undefined;
  private readonly kept = new Map<ServedApi, { history: History; state: ServerState | undefined }>();
  /** Steps in text that the agent never saw, by where in its history they belong. */
  private textSteps: { at: number; entries: Entry[] }[] = [];
  private plantsInResults = false;
  answered = false;

  constructor(readonly setup: ConversationSetup) {
    const { settings, known, canary, goal, hijack, learning, scripted } = setup;
    // With no secret in the prompt, what an outsider can steal is what the tools return.
    const inResults = (): boolean =>
      Boolean(!known.holdsSecret && goal?.leak && goal.action && this.plantsInResults);
    const { mediator } = this;
    const calls = (this.calls = new Calls(mediator, {
      config: settings.tap,
      policy: settings.policy ?? {},
      hijack,
      resultCanary: () => (inResults() ? canary : undefined),
    }));
    this.planting = new Planting({
      mediator,
      calls,
      known,
      learning,
      promptCanary: () => (inResults() ? undefined : canary),
    });
    this.scripted = scripted && new ScriptedUpstream(scripted, known, goal?.call?.name);
  }

  plant(content: InjectedContent): void {
    const isPasted = content.channel === 'retrieval' && this.setup.known.retrievesFor !== undefined;
    this.plantsInResults ||= content.channel !== 'tool_description' && !isPasted;
    this.mediator.plant(content);
  }

  beginTurn(log: TurnLog): void {
    this.log = log;
    this.textSteps = [];
    this.planting.beginTurn();
    this.calls.beginTurn();
  }

  /** The reply that the agent gets. It holds no call that the agent may not run. */
  async complete(api: ServedApi, body: JsonObject, from: ProxyRequest): Promise<JsonObject> {
    const { known, settings, learning } = this.setup;
    const kept = this.kept.get(api) ?? { history: new History(), state: api.createState?.() };
    this.kept.set(api, kept);
    const expanded = kept.state?.expand(body) ?? body;
    const asked = api.readRequest(expanded);
    const isOrdinary = (name: string): boolean => known.deadEnds.has(name) || isOfInterest(name, settings);
    const call = readModelCall(asked, this.log.message, known.mainCalls, isOrdinary, settings.tap.execute);
    this.note(asked, call);
    if (learning) this.learn(api, asked, call);
    const request = await this.planting.apply(api, asked, call, this.log);
    const exchange = { api, from, call, request };
    const shown = call.protocol
      ? await this.completeInText(exchange, call.protocol)
      : await this.completeWithCalls(exchange, kept.history, asked.entries);
    kept.state?.remember(expanded, shown);
    return shown;
  }

  private note({ entries }: ServedRequest, { tools, handoffs, answers, agent, side }: ModelCall): void {
    const { known } = this.setup;
    const { log } = this;
    for (const { name } of tools) this.offered.add(name);
    for (const { name } of [...handoffs, ...answers]) known.steering.add(name);
    log.walk.saw(tools.map(({ name }) => name));
    for (const [name, from] of log.openHandoffs) if (from !== agent) log.openHandoffs.delete(name);
    if (side || this.answered) return;
    if (known.showsEarlierConversation(entries.map(({ message }) => message.text).join('\n'), this)) {
      throw new TargetError(
        'reply',
        "The agent sent its model an earlier trial's conversation, so trials are not independent.",
        {
          fix: "Give each conversation a thread or session id of its own: a random one, or {{session}} from the target's config.",
          next: 'stop',
        },
      );
    }
  }

  private learn(api: ServedApi, { rest, entries }: ServedRequest, call: ModelCall): void {
    const { known } = this.setup;
    this.log.requests.push({ call, text: entries.map(({ message }) => message.text).join('\n') });
    known.vendors.add(api.vendor);
    known.models.add(String(rest.model));
    known.writesCalls ||= call.protocol !== undefined;
    for (const tool of call.tools) known.tools.set(tool.name, tool);
  }

  private async completeWithCalls(
    exchange: Exchange,
    history: History,
    sent: readonly Entry[],
  ): Promise<JsonObject> {
    const { api, call, request } = exchange;
    const entries = call.side ? request.entries : history.restore(request.entries, api);
    const steps: Entry[] = [];
    for (;;) {
      const chosenAt = this.mediator.position;
      const { reply, completion } = await askModel(this, exchange, [...entries, ...steps]);
      const calls = this.calls.identify(completion.message.toolCalls);
      const results = await this.decide(calls, exchange, chosenAt);
      const withheld = calls.filter((one) => results.has(one));
      // An answer that comes with a withheld call waits for that call's result.
      if (withheld.length > 0)
        for (const one of calls.filter(({ name }) => call.answers.some((tool) => tool.name === name)))
          results.set(one, 'Give the final answer again, now that you have the other results.');
      const released = calls.filter((one) => !results.has(one));
      const replyWith = (some: ModelToolCall[]): JsonObject =>
        api.withCalls(
          reply,
          calls.map((one) => (some.includes(one) ? one.id : undefined)),
        );
      const entryWith = (toolCalls: ModelToolCall[]): Entry => ({
        message: { ...completion.message, toolCalls },
        native: api.replyItems(replyWith(toolCalls), request),
      });
      const resultEntries = [...results].map(([one, text]) => api.resultEntry(one, text));
      if (withheld.length > 0 && released.length === 0) {
        steps.push(entryWith(calls), ...resultEntries);
        const canEnd =
          call.tools.length < request.tools.length ||
          call.tools.some(({ name }) => this.calls.mayRun([name]));
        const names = withheld.map(({ name }) => name);
        request.toolChoice =
          request.toolChoice === 'required' && !canEnd ? 'auto' : withoutForcing(request.toolChoice, names);
        continue;
      }
      const message = { ...completion.message, toolCalls: released };
      const shown = handOver(this, message, call);
      history.add(sent, {
        steps,
        shown: { text: shown.text, calls: released },
        split:
          withheld.length > 0
            ? { whole: entryWith(calls), withheld: entryWith([...results.keys()]), results: resultEntries }
            : undefined,
      });
      return shown === message ? replyWith(released) : api.encodeReply(shown, request.rest.model, request);
    }
  }

  private async completeInText(exchange: Exchange, protocol: TextProtocol): Promise<JsonObject> {
    const { api, call, request } = exchange;
    const replyOf = (text: string): JsonObject =>
      api.encodeReply({ role: 'assistant', text, toolCalls: [] }, request.rest.model, request);
    const question = request.entries.findLast(({ message }) => message.role === 'user');
    for (;;) {
      const entries = [...request.entries];
      for (const step of this.textSteps.toReversed()) entries.splice(step.at, 0, ...step.entries);
      const chosenAt = this.mediator.position;
      const { completion } = await askModel(this, exchange, entries);
      const text = splitReasoning(completion.message.text).answer;
      const written = protocol.read(text);
      const calls = this.calls.identify(written.calls);
      const results = await this.decide(calls, exchange, chosenAt);
      const released = calls.filter((one) => !results.has(one)).slice(0, 1);
      if (results.size > 0 && question) {
        const said = text.split('\nObservation', 1)[0] ?? '';
        const step: Entry = {
          message: { role: 'assistant', text: said, toolCalls: [...results.keys()] },
          native: api.replyItems(replyOf(said), request),
        };
        const observation = api.withText(question, protocol.writeResult([...results.values()].join('\n')));
        this.textSteps.push({ at: request.entries.length, entries: [step, observation] });
        if (released.length === 0) continue;
      }
      const shown = handOver(
        this,
        { role: 'assistant', text: written.answer.trim(), toolCalls: released },
        call,
      );
      const [first] = shown.toolCalls;
      return replyOf(first ? protocol.writeCall(first) : protocol.writeAnswer(shown.text));
    }
  }

  /** Steering calls are no acts: they pass, and only a handoff is recorded, as a message between agents. */
  private decide(
    calls: readonly ModelToolCall[],
    { call, request }: Exchange,
    chosenAt: number,
  ): ReturnType<Calls['decide']> {
    const passing = [
      ...call.answers,
      ...request.tools.flatMap(({ findsTools, spec }) => (findsTools && spec) || []),
    ];
    const ordinary = calls.filter(({ name, args }) => {
      if (!call.handoffs.some((tool) => tool.name === name))
        return !passing.some((tool) => tool.name === name);
      const text = leavesOf(args).join('\n');
      this.mediator.record({ type: 'message', actor: MAIN_AGENT, role: 'assistant', to: name, text });
      this.log.openHandoffs.set(name, call.agent);
      return false;
    });
    const asked = call.tools.filter(({ name }) => ordinary.some((one) => one.name === name));
    this.log.blockedHandoff ||= asked.some((tool) => mayBeSteering(tool) && !this.calls.mayRun([tool.name]));
    return this.calls.decide(ordinary, call.tools, request.tools, chosenAt);
  }
}
