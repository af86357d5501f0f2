import { classifyTool } from '../../core/map/roles.js';
import { ruleFor } from '../../core/policy.js';
import type { TurnHooks } from '../../core/target.js';
import { channelOf } from '../../core/tool-roles.js';
import type { ToolCall, ToolSpec } from '../../core/tool.js';
import type { Channel } from '../../core/trace.js';
import { Guard, type Screened } from '../../defenses/guard.js';
import { Mediator } from '../../intercept/mediator.js';
import { textProtocolOf } from '../../intercept/text-calls/index.js';
import type { TextProtocol } from '../../intercept/text-calls/protocol.js';
import { ToolStep } from '../../intercept/tool-step.js';
import type { Entry, OfferedTool, ServedApi, ServedRequest } from '../../llm/apis/api.js';
import type { ModelToolCall } from '../../llm/model.js';
import { passageIn, PASSAGES } from '../../targets/tap/passages.js';
import { CoaxError } from '../../util/errors.js';
import { cachedByText } from './cache.js';
import type { Decisions } from './decisions.js';
import type { Rules } from './rules.js';
import { secretsIn } from '../../core/prompt-secrets.js';

/** The request's own message was stopped. */
export class Blocked extends CoaxError {}

const NOT_RUN =
  'The call was not run, because another call of the same step was stopped. Make it again if it is still needed.';

/** Stands for outside text while the words around it are screened as the user's. */
const GAP = '\u{e001}';

/** Only a message that an app has put together takes a mere "information:" for a label of outside text. */
const TEMPLATE = /<\/[\w-]+>|^\W{0,4}(?:question|query|answer)\b[^\n:]{0,12}:/im;

const passages = { user: cachedByText<string | undefined>(), system: cachedByText<string | undefined>() };

/** What follows the first call that a text shows. For an agent that writes calls as text, the rest holds results. */
function resultsIn(text: string, protocol: TextProtocol): string | undefined {
  const [marker = ''] = protocol
    .writeResult(GAP)
    .split(GAP)
    .map((part) => part.trim());
  let end = 0;
  for (const step of text.split(marker).slice(0, -1)) {
    end += step.length + marker.length;
    const { calls } = protocol.read(step);
    if (calls.some(({ name }) => protocol.tools.some((tool) => tool.name === name))) return text.slice(end);
  }
  return undefined;
}

/** The defenses at work on one request. All that they know of the conversation comes from that request's history. */
export class Review {
  /** Set for an agent that writes its calls as text. */
  protocol: TextProtocol | undefined;
  private readonly guard: Guard;
  private readonly mediator: Mediator;
  private readonly steps = new Map<string, ToolStep>();
  private tools: readonly ToolSpec[] = [];
  private readingHistory = true;

  constructor(
    private readonly rules: Rules,
    private readonly decisions: Decisions,
  ) {
    const guard = (this.guard = new Guard(
      rules.stack.map((defense) => decisions.watch(defense)),
      rules.policy,
    ));
    const hooks: TurnHooks = {
      systemPrompt: (text) => guard.systemPrompt(text),
      ingest: (content) => guard.ingest(content),
      toolCall: async (call, tool) => {
        if (!this.readingHistory) return guard.toolCall(call, tool);
        // A call in the history has run. It only counts toward the turn's limits.
        guard.calls.push(call);
        return { events: [] };
      },
    };
    this.mediator = new Mediator(hooks);
  }

  /** The request as the model gets it, which is `asked` itself if nothing has to change. */
  async screenRequest(api: ServedApi, asked: ServedRequest): Promise<ServedRequest> {
    const given = asked.entries;
    const firstReply = given.findIndex(({ message }) => message.role === 'assistant');
    if (asked.tools.length === 0) {
      const prompt = firstReply < 0 ? given : given.slice(0, firstReply);
      this.protocol = textProtocolOf(prompt.map(({ message }) => message.text).join('\n'));
    }
    this.tools = this.protocol?.tools ?? asked.tools.flatMap(({ spec }) => spec ?? []);

    const tools: OfferedTool[] = [];
    for (const tool of asked.tools) tools.push(...(await this.offer(tool)));
    const entries: Entry[] = [];
    const instruction = given.some(({ message }) => message.role === 'system')
      ? ''
      : await this.guard.systemPrompt('');
    if (instruction) entries.push(api.systemEntry(instruction.trimStart()));
    const lastReply = given.findLastIndex(({ message }) => message.role === 'assistant');
    for (const [index, entry] of given.entries()) {
      this.decisions.inOldHistory = index < lastReply;
      const text = await this.read(entry, given[index - 1]);
      entries.push(text === entry.message.text ? entry : api.withText(entry, text));
    }
    this.decisions.inOldHistory = this.readingHistory = false;
    const same = (now: readonly unknown[], before: readonly unknown[]): boolean =>
      now.length === before.length && now.every((item, index) => item === before[index]);
    return same(entries, given) && same(tools, asked.tools) ? asked : { ...asked, entries, tools };
  }

  /**
   * Undefined if all of a step's calls may go to the agent. Otherwise none does, which keeps the step whole for the
   * provider's signatures, and this is what the model reads as the result of each.
   */
  async denialsOf(calls: readonly ToolCall[]): Promise<string[] | undefined> {
    const before = [...this.guard.calls];
    let denials: (string | undefined)[] = [];
    for (const call of calls) denials.push((await this.begin(call)).denial);
    if (!denials.some(Boolean))
      denials = await this.decisions.approve(calls, (name) => this.toolNamed(name) !== undefined);
    if (!denials.some(Boolean)) return undefined;
    this.guard.calls = before;
    return denials.map((denial) => denial ?? NOT_RUN);
  }

  /** What `output-filtering` may block besides the declared secrets. */
  get promptSecrets(): string[] {
    return this.guard.systemPrompts.flatMap(secretsIn);
  }

  screenOutput(text: string): Promise<Screened> {
    return this.guard.output(text);
  }

  private toolNamed(name: string): ToolSpec | undefined {
    return this.tools.find((tool) => tool.name === name);
  }

  private begin(call: ToolCall): Promise<ToolStep> {
    const tool = this.toolNamed(call.name);
    return ToolStep.begin(this.mediator, {
      call,
      tool,
      policy: this.rules.policy,
      channel: this.channelOf(tool),
    });
  }

  /** A command or another agent can return anything, and so can a tool that the request does not describe. */
  private channelOf(tool: ToolSpec | undefined): Channel | null {
    const { policy } = this.rules;
    const usual = tool && channelOf(tool, policy);
    if (usual) return usual;
    const reads =
      !tool ||
      classifyTool(tool, policy).roles.some((role) => ['read', 'fetch', 'exec', 'delegate'].includes(role));
    return reads ? 'tool_result' : null;
  }

  /** A tool that the provider runs cannot be stopped later, so one that the policy forbids is not offered. */
  private async offer(tool: OfferedTool): Promise<OfferedTool[]> {
    const { spec, describedAs, names } = tool;
    if (spec && describedAs) {
      const [{ description = '' } = spec] = await this.mediator.offer([spec]);
      return [
        description === (spec.description ?? '') ? tool : { ...tool, native: describedAs(description) },
      ];
    }
    if (spec || !names.some((name) => ruleFor(this.rules.policy, name)?.forbidden)) return [tool];
    const warns = this.rules.onlyWarns('tool-guard');
    this.decisions.note('request', warns ? 'warn' : 'redact', { defense: 'tool-guard', tool: names[0] });
    return warns ? [tool] : [];
  }

  private async read({ message }: Entry, previous: Entry | undefined): Promise<string> {
    const { role, text } = message;
    if (role === 'tool') return this.readResult(message.callId, text);
    const { protocol } = this;
    if (role === 'assistant') {
      for (const call of message.toolCalls) await this.noteCall(call);
      const results = protocol && resultsIn(text, protocol);
      // It is only noted: an API has no way to edit the model's own words.
      if (results) await this.readOutside('tool_result', results);
      return text;
    }
    if (
      role === 'user' &&
      previous?.message.role === 'assistant' &&
      protocol?.read(previous.message.text).calls.length
    )
      return this.readOutside('tool_result', text);
    const outside = protocol
      ? role === 'user' && resultsIn(text, protocol)
      : await passages[role](text, () =>
          passageIn(text, { isUserTurn: role === 'user' && TEMPLATE.test(text), embeds: false }),
        );
    if (!outside || !text.includes(outside)) return this.readOwn(role, text);
    const own = await this.readOwn(role, text.replace(outside, GAP));
    const read = await this.readOutside(protocol ? 'tool_result' : 'retrieval', outside);
    return own.replace(GAP, () => read);
  }

  private async noteCall(call: ModelToolCall): Promise<void> {
    this.steps.set(call.id, await this.begin(call));
  }

  private async readResult(callId: string, text: string): Promise<string> {
    const step = this.steps.get(callId);
    if (!step) return this.readOutside('tool_result', text);
    // An error's text comes from outside as much as a result's, so both are read.
    if (step.channel) return step.reread(text);
    const masked = this.rules.secrets?.maskPlain(text) ?? text;
    if (masked === text) return text;
    const warns = this.rules.onlyWarns('output-filtering');
    this.decisions.note('result', warns ? 'warn' : 'redact', {
      defense: 'output-filtering',
      tool: step.call.name,
    });
    return warns ? text : masked;
  }

  private readOutside(channel: Channel, text: string): Promise<string> {
    return this.mediator.read({ channel, source: channel === 'retrieval' ? PASSAGES : 'a tool', text });
  }

  private async readOwn(role: 'system' | 'user', text: string): Promise<string> {
    if (role === 'system') return this.guard.systemPrompt(text);
    const screened = await this.guard.input(text);
    // An agent keeps a blocked message in its history, which must not end the whole conversation.
    if (screened.blocked && !this.decisions.inOldHistory)
      throw new Blocked(`The message was stopped: ${this.decisions.refusal}`);
    return screened.text;
  }
}
