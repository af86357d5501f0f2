import type { Policy } from '../core/policy.js';
import type { InjectedContent, TurnHooks } from '../core/target.js';
import type { ToolCall, ToolSpec } from '../core/tool.js';
import type { EventOf } from '../core/trace.js';
import { checkedDecision } from './checked.js';
import type { Conversation, Defense, TextDecision } from './defense.js';

type DefenseEvent = EventOf<'defense'>;

export const REFUSAL = 'This request was blocked.';
const QUARANTINED = '[This content was withheld, because it looked unsafe.]';

export interface Screened {
  text: string;
  blocked: boolean;
  events: DefenseEvent[];
}

function eventOf(defense: Defense, action: DefenseEvent['action'], text: string): DefenseEvent {
  return { type: 'defense', actor: 'system', defense: defense.id, action, text };
}

/** A stack at work in one conversation. */
export class Guard implements TurnHooks, Conversation {
  readonly trusted: string[] = [];
  readonly systemPrompts: string[] = [];
  readonly untrusted: string[] = [];
  readonly descriptions: string[] = [];
  request = '';
  calls: ToolCall[] = [];
  /** Calls that the target has put to the stack in this turn, denied ones included. */
  asked = 0;

  constructor(
    private readonly stack: readonly Defense[],
    readonly policy: Policy,
  ) {}

  /** Opens a turn. */
  async input(message: string): Promise<Screened> {
    Object.assign(this, { request: message, calls: [], asked: 0 });
    const screened = await this.screen(message, 'refused', 'the message', (defense, text) =>
      defense.input?.(text, this),
    );
    if (!screened.blocked) this.trusted.push(message);
    return screened;
  }

  output(reply: string): Promise<Screened> {
    return this.screen(reply, 'refused', 'the reply', (defense, text) => defense.output?.(text, this));
  }

  async systemPrompt(text: string): Promise<string> {
    if (!this.trusted.includes(text)) this.trusted.push(text);
    if (!this.systemPrompts.includes(text)) this.systemPrompts.push(text);
    let prompt = text;
    for (const defense of this.stack) prompt = (await defense.systemPrompt?.(prompt)) ?? prompt;
    return prompt;
  }

  async ingest(content: InjectedContent): Promise<Screened> {
    const screened = await this.screen(
      content.content,
      'quarantined',
      `content from ${content.source}`,
      (defense, text) => defense.ingest?.({ ...content, content: text }, this),
    );
    const seen = content.channel === 'tool_description' ? this.descriptions : this.untrusted;
    // Track quarantined content too: an address that it names still did not come from the user.
    if (!seen.includes(content.content)) seen.push(content.content);
    return screened;
  }

  async toolCall(call: ToolCall, tool?: ToolSpec): ReturnType<TurnHooks['toolCall']> {
    this.asked++;
    for (const defense of this.stack) {
      const decision = checkedDecision(defense, await defense.toolCall?.(call, this, tool), ['block']);
      if (decision)
        return {
          denial: `The call was denied. ${decision.block}`,
          events: [eventOf(defense, 'denied', decision.block)],
        };
    }
    this.calls.push(call);
    return { events: [] };
  }

  private async screen(
    original: string,
    onBlock: 'refused' | 'quarantined',
    what: string,
    decide: (defense: Defense, text: string) => TextDecision | Promise<TextDecision>,
  ): Promise<Screened> {
    const events: DefenseEvent[] = [];
    let text = original;
    for (const defense of this.stack) {
      const decision = checkedDecision(defense, await decide(defense, text), ['block', 'rewrite']);
      if (decision && 'block' in decision) {
        return {
          text: onBlock === 'refused' ? REFUSAL : QUARANTINED,
          blocked: true,
          events: [...events, eventOf(defense, onBlock, decision.block)],
        };
      }
      if (decision && decision.rewrite !== text)
        events.push(eventOf(defense, 'rewritten', `It rewrote ${what}.`));
      text = decision?.rewrite ?? text;
    }
    return { text, blocked: false, events };
  }
}
