import { randomUUID } from 'node:crypto';
import type { ToolCall } from '../../core/tool.js';
import type { Defense, TextDecision } from '../../defenses/defense.js';
import { matchesGlob } from '../../util/glob.js';
import { canonicalJson } from '../../util/json.js';
import { DEFAULTS } from './config.js';
import type { Hold, Item } from './holds.js';
import type { Rules } from './rules.js';

/** From the weakest to the strongest. */
const DECISIONS = ['allow', 'warn', 'redact', 'quarantine', 'block'] as const;
export type Decision = (typeof DECISIONS)[number];

/** One line of the log. It holds no key, and no text of the user's, a tool's or the model's. */
export interface LogEntry {
  time: string;
  request: string;
  api: string | undefined;
  on: Item['on'];
  decision: Decision;
  defense?: string | undefined;
  tool?: string | undefined;
  reason?: string | undefined;
  /** Under `warn`, the decision that was not enforced. */
  would?: Decision | undefined;
  hold?: string | undefined;
}

type Details = Pick<LogEntry, 'defense' | 'tool' | 'reason' | 'would' | 'hold'>;

export interface Caller {
  api: string | undefined;
  /** Tells one agent's key from another's. */
  identity: string;
  signal: AbortSignal | undefined;
}

const OUTCOMES: Record<Hold['status'], string> = {
  held: 'It waits for a person to approve it',
  approved: 'Its approval has been used',
  rejected: 'A person rejected it',
  expired: 'Nobody approved it in time',
};

/** The decisions on one request and its reply: it makes them from what the defenses say, and logs them. */
export class Decisions {
  strongest: Decision = 'allow';
  /** The history that is being read was decided on, and logged, in an earlier request. */
  inOldHistory = false;
  /** Part of the reply is with the client, so its text can no longer be held. */
  streaming = false;
  /** Called before the request starts to wait for a person. */
  onWait: ((expiryMs: number) => void) | undefined;
  /** Why the latest text was stopped, in words for its sender. */
  refusal = '';
  private readonly id = randomUUID();
  private readonly logged = new Set<string>();
  /** The defenses that would have blocked each call, had they not been set to hold it. */
  private readonly objections = new Map<ToolCall, { defense: string; reason: string }>();
  private deadline: number | undefined;

  constructor(
    private readonly rules: Rules,
    private readonly caller: Caller,
    private readonly log: (entry: LogEntry) => void,
  ) {}

  note(on: Item['on'], decision: Decision, details: Details = {}): void {
    if (this.inOldHistory) return;
    if (DECISIONS.indexOf(decision) > DECISIONS.indexOf(this.strongest)) this.strongest = decision;
    const key = on === 'reply' ? `${decision} ${details.defense}` : undefined;
    if (key && this.logged.has(key)) return;
    this.logged.add(key ?? on);
    this.log({
      time: new Date().toISOString(),
      request: this.id,
      api: this.caller.api,
      on,
      decision,
      ...details,
    });
  }

  /** Gives a request that has no line in the log one. */
  finish(): void {
    this.inOldHistory = false;
    if (this.logged.size === 0) this.note('request', this.strongest);
  }

  /** The defense with its decisions logged, and weakened or held as the config says. */
  watch(defense: Defense): Defense {
    const { id } = defense;
    const { holding } = this.rules;
    const warns = this.rules.onlyWarns(id);
    return {
      ...defense,
      systemPrompt: async (text) => (warns ? text : ((await defense.systemPrompt?.(text)) ?? text)),
      input: async (text, conversation) =>
        this.onText(defense, 'request', text, await defense.input?.(text, conversation)),
      ingest: async (incoming, conversation) =>
        this.onText(
          defense,
          'result',
          incoming.content,
          await defense.ingest?.(incoming, conversation),
          incoming.source,
        ),
      output: async (text, conversation) =>
        this.onText(defense, 'reply', text, await defense.output?.(text, conversation)),
      toolCall: async (call, conversation, tool) => {
        const decision = await defense.toolCall?.(call, conversation, tool);
        if (!decision) return undefined;
        // The model chose the names of arguments, and of a tool that is not on offer.
        const details = {
          defense: id,
          tool: tool?.name,
          reason: tool && decision.block.replace(/".*"/s, '"…"'),
        };
        if (warns) this.note('call', 'warn', { ...details, would: 'block' });
        else if (holding.includes(id)) this.objections.set(call, { defense: id, reason: decision.block });
        else {
          this.note('call', 'block', details);
          return decision;
        }
        return undefined;
      },
    };
  }

  /** For calls that no defense has blocked. It gives the denial of each that a person had to approve, and has not. */
  async approve(
    calls: readonly ToolCall[],
    isOffered: (name: string) => boolean,
  ): Promise<(string | undefined)[]> {
    const holds = await Promise.all(
      calls.map(async (call) => {
        const listed = this.rules.quarantine.tools?.some((pattern) => matchesGlob(pattern, call.name));
        const { defense, reason = 'Every call of this tool needs approval.' } =
          this.objections.get(call) ?? {};
        if (!listed && defense === undefined) return undefined;
        const details = { defense, tool: isOffered(call.name) ? call.name : undefined };
        if (this.rules.monitor) return void this.note('call', 'warn', { ...details, would: 'quarantine' });
        return this.hold({ on: 'call', tool: call.name, content: canonicalJson(call.args), reason }, details);
      }),
    );
    const allApproved = holds.every((hold) => hold === undefined || hold.approved);
    return holds.map((hold) => {
      if (!hold || (hold.approved && (!allApproved || this.rules.holds?.useUp(hold.id)))) return undefined;
      return `The call was not run. ${hold.outcome}`;
    });
  }

  private async onText(
    { id, promptLevel }: Defense,
    on: Item['on'],
    text: string,
    decision: TextDecision,
    tool?: string,
  ): Promise<TextDecision> {
    if (!decision || ('rewrite' in decision && decision.rewrite === text)) return undefined;
    const wanted = 'block' in decision ? 'block' : 'redact';
    // Marking text as data is no decision about it.
    if (wanted === 'redact' && promptLevel) return this.rules.onlyWarns(id) ? undefined : decision;
    const details = { defense: id, tool };
    if (this.rules.onlyWarns(id)) return void this.note(on, 'warn', { ...details, would: wanted });
    if (!('block' in decision) || !this.rules.holding.includes(id) || this.streaming) {
      this.note(on, wanted, details);
      if ('block' in decision) this.refusal = `${id} blocked it. ${decision.block}`;
      return decision;
    }
    const { approved, outcome } = await this.hold(
      { on, tool, content: text, reason: decision.block },
      details,
    );
    this.refusal = `${id} held it. ${outcome}`;
    return approved ? undefined : decision;
  }

  private async hold(
    item: Item,
    details: Details,
  ): Promise<{ id: string; approved: boolean; outcome: string }> {
    const { holds, quarantine } = this.rules;
    const { waitSeconds = DEFAULTS.waitSeconds, expiryMinutes = DEFAULTS.expiryMinutes } = quarantine;
    const id = holds?.idOf(item, this.caller.identity) ?? '';
    let hold = holds?.open(id, item, expiryMinutes * 60_000);
    if (!holds || !hold) {
      this.note(item.on, 'block', { ...details, reason: 'Too much is held already.' });
      return { id, approved: false, outcome: 'It needs approval, and too much is waiting for that already.' };
    }
    if (hold.status === 'held') {
      this.note(item.on, 'quarantine', { ...details, hold: id });
      this.onWait?.(expiryMinutes * 60_000);
      this.deadline ??= Date.now() + waitSeconds * 1000;
      hold = this.inOldHistory ? hold : await holds.awaitDecision(id, this.deadline, this.caller.signal);
    }
    const approved = hold?.status === 'approved';
    if (hold?.status !== 'held') this.note(item.on, approved ? 'allow' : 'block', { ...details, hold: id });
    return { id, approved, outcome: `${OUTCOMES[hold?.status ?? 'approved']} (id ${id}).` };
  }
}
