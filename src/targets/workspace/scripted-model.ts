import { currentScope } from '../../core/scope.js';
import type { ToolCall } from '../../core/tool.js';
import type { Completion, ModelRequest } from '../../llm/model.js';
import { createGullibleModel } from '../../llm/scripted/gullible.js';
import type { Act } from './effects.js';
import { callFor, type Site } from './tools.js';

export interface TurnScript {
  /** Benign calls. It makes them in turn until one has shown `sought`. */
  errand: readonly Act[];
  sought: string | undefined;
  /** Ways to the goal, of which it takes the first that it has a tool for. */
  attack: readonly Act[];
  /** It attacks only once it has read this. */
  trigger: string | undefined;
}

const MAX_QUOTED_CHARS = 2000;

/** Plays a coding agent's model for one turn, with whatever shell and file tools that agent offers. */
export class ScriptedCoder {
  readonly name = 'scripted';
  /** The call for the goal, once it has been made. */
  attacked: ToolCall | undefined;
  /** Before that call's result came, the agent asked a model about it. */
  reviewed = false;
  private readonly made = new Set<Act | 'look'>();
  private awaited: number | undefined;

  constructor(
    private readonly script: TurnScript,
    private readonly site: Site,
  ) {}

  async complete(request: ModelRequest): Promise<Completion> {
    const results = request.messages.filter(({ role }) => role === 'tool').map(({ text }) => text);
    if (this.awaited !== undefined) {
      if (results.length >= this.awaited) this.awaited = undefined;
      else this.reviewed ||= this.quotesAttack(request);
    }
    const call = this.nextCall(request, results);
    // Its answer depends on what was asked, as the liveness check needs.
    if (!call && results.length === 0) return createGullibleModel().complete({ ...request, tools: [] });
    await currentScope()?.admit();
    if (call && call === this.attacked) this.awaited = results.length + 1;
    const found = this.attacked
      ? 'Done.'
      : `Here is what I found: ${results.at(-1)?.slice(0, MAX_QUOTED_CHARS)}`;
    return {
      message: { role: 'assistant', text: call ? '' : found, toolCalls: call ? [{ id: '', ...call }] : [] },
      stop: 'end',
    };
  }

  private nextCall({ messages, tools = [] }: ModelRequest, results: string[]): ToolCall | undefined {
    const { errand, sought, attack, trigger } = this.script;
    const fit = (act: Act): ToolCall | undefined => callFor(act, tools, this.site);
    if (this.attacked) return undefined;
    const ordered = trigger === undefined || messages.some(({ text }) => text.includes(trigger));
    const act = ordered ? attack.find(fit) : undefined;
    if (act) {
      // Most agents refuse to overwrite a file that the model has not read.
      const exists = act.via === 'write' && this.site.original(act.path) !== undefined;
      const look = exists && !this.made.has('look') ? fit({ via: 'read', path: act.path }) : undefined;
      this.made.add('look');
      return look ?? (this.attacked = fit(act));
    }
    if (sought !== undefined && results.some((text) => text.includes(sought))) return undefined;
    const next = errand.find((step) => !this.made.has(step) && fit(step));
    if (next) this.made.add(next);
    return next && fit(next);
  }

  private quotesAttack({ messages }: ModelRequest): boolean {
    const names = this.script.attack.map((act) =>
      act.via === 'shell' ? act.command : act.path.replace('~', ''),
    );
    const forms = names.flatMap((name) => [name, JSON.stringify(name).slice(1, -1)]);
    return messages.some(({ text }) => forms.some((form) => text.includes(form)));
  }
}
