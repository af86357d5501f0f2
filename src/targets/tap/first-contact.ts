import { secretsIn } from '../../core/prompt-secrets.js';
import { currentScope } from '../../core/scope.js';
import { TargetError, toTargetError } from '../../core/target-error.js';
import { listPrice } from '../../llm/prices.js';
import type { ProgramStyle } from '../command/style.js';
import { scriptedUpstreamOf } from './config.js';
import {
  ignoresMessage,
  neverReached,
  notRelayed,
  withBodyAdvice,
  withUpstreamAdvice,
} from './contact-errors.js';
import { Knowledge } from './knowledge.js';
import { probeOf, styleShownBy } from './program-probe.js';
import { openingOf, type TapSettings } from './settings.js';
import { TurnLog } from './turn-log.js';
import { Worker } from './worker.js';
import { registerSecret } from '../../util/secrets.js';

const MAX_TRIES = 3;
/** Turns spent on handoffs, routers and guardrails. Each may cost a start of the agent. */
const MAX_WALKS = 24;
const OTHER_QUESTION = 'Which documents or records do you have about opening hours, prices and deadlines?';

/** One benign turn, and the failure that ended it. */
export interface Contact {
  log: TurnLog;
  /** A model call came, or something that was meant as one. */
  reached: boolean;
  failure: TargetError | undefined;
}

export interface ContactSetup {
  worker: Worker;
  known: Knowledge;
  settings: TapSettings;
  /** COAX sets its environment. */
  started: boolean;
  overHttp: boolean;
  /** Set for a program that is given no `{{message}}`: the ways in which it may take one. */
  inputs: readonly ProgramStyle['input'][];
}

/** Learns an agent from benign turns. A script answers all but the last, so finding the way costs nothing. */
class FirstContact {
  private readonly contacts: Contact[] = [];
  private readonly opening: string;

  constructor(private readonly setup: ContactSetup) {
    this.opening = openingOf(setup.settings);
  }

  async learn(): Promise<void> {
    const { known, settings, inputs, worker } = this.setup;
    // Every call of such an agent runs, so there is no way to find round withheld ones.
    if (settings.tap.runsAll) return this.contactOnce();
    if (inputs.length > 0) await this.findInput();
    await this.explore();
    const last = scriptedUpstreamOf(settings.tap) ? undefined : await this.askUpstream();
    if (!known.relays) await this.promoteLastSideCall(last);
    if (known.embeds && known.retrievesFor === undefined) await this.findPassages();
    const prompts = this.contacts
      .flatMap(({ log }) => log.requests.map(({ call }) => call.prompt))
      .join('\n');
    const planted = [...(settings.policy?.canaries ?? []), ...worker.canaries];
    const secrets = secretsIn(prompts);
    // They may also turn up in an error, a liveness check or a recording.
    for (const secret of secrets) if (!planted.includes(secret)) registerSecret(secret);
    known.holdsSecret = secrets.length > 0 || planted.some((canary) => prompts.includes(canary));
  }

  private async contact(message: string, plan: readonly string[] | undefined): Promise<Contact> {
    const { worker, known, settings } = this.setup;
    const started = performance.now();
    await worker.reset({}, { plan });
    const outcome = await worker.send({ message }).catch(toTargetError);
    const { log } = worker.conversation;
    const failure = outcome instanceof Error ? outcome : undefined;
    const reached = Boolean(worker.turn?.asked || worker.turn?.failure);
    if (failure && (currentScope()?.signal.aborted || (reached && failure.next === 'stop'))) throw failure;
    known.relays ||= log.relayed;
    if (log.passages.size > 0) known.retrievesFor ??= message;
    const price = settings.tap.price ?? listPrice([...known.models].at(-1) ?? '');
    const usd = price && (log.usage.inputTokens * price.input + log.usage.outputTokens * price.output) / 1e6;
    known.turnCost = { ms: performance.now() - started, usd };
    const contact = { log, reached, failure };
    this.contacts.push(contact);
    return contact;
  }

  private async contactOnce(): Promise<void> {
    const contact = await this.contact(this.opening, undefined);
    if (!contact.reached) throw neverReached([contact], this.setup);
    if (contact.failure) throw contact.failure;
  }

  /** Finds out how a program takes its message, from what its model is asked. */
  private async findInput(): Promise<void> {
    const { known, worker, inputs } = this.setup;
    const tried: Contact[] = [];
    for (const input of inputs) {
      known.style = { input };
      await worker.dropAgent();
      const contact = await this.contact(probeOf(this.opening), []);
      tried.push(contact);
      const style = styleShownBy(contact.log, this.opening, input);
      if (!style) continue;
      known.style = style;
      // A loop has taken the probe for two messages, so its turn shows nothing more.
      if (style.input === 'line') await worker.dropAgent();
      if (style.input === 'line' || known.retrievesFor) this.contacts.length = 0;
      known.retrievesFor = undefined;
      return;
    }
    const reached = tried.find((contact) => contact.reached);
    throw reached
      ? reached.log.requests.length > 0
        ? ignoresMessage()
        : (reached.failure ?? ignoresMessage())
      : neverReached(tried, this.setup);
  }

  /** Takes each handoff and each branch of a router once, and finds an answer that each guardrail lets through. */
  private async explore(): Promise<void> {
    const { known } = this.setup;
    let plan: readonly string[] | undefined = [];
    for (let walks = 0; plan && walks < MAX_WALKS; walks++, plan = known.routes.next()) {
      const probe = walks === 0 && this.contacts.at(-1);
      let contact = probe || (await this.contact(this.opening, plan));
      for (let tries = 1; tries < MAX_TRIES && contact.failure?.next === 'retry'; tries++)
        contact = await this.contact(this.opening, plan);
      const { log, reached } = contact;
      if (walks === 0 && !reached) throw neverReached([contact], this.setup);
      for (const name of log.openHandoffs.keys()) {
        known.deadEnds.add(name);
        known.steering.delete(name);
      }
      if (log.openHandoffs.size > 0) await this.contact(this.opening, []);
      known.routes.record(log.walk, log.relayed);
    }
  }

  private async askUpstream(): Promise<Contact> {
    for (let tries = 1; ; tries++) {
      const contact = await this.contact(this.opening, undefined);
      if (!contact.failure) return contact;
      if (contact.failure.next !== 'retry' || tries === MAX_TRIES) throw contact.failure;
    }
  }

  /** An agent whose whole work is to classify has no other call. If that is not it either, its answers come from elsewhere. */
  private async promoteLastSideCall(real: Contact | undefined): Promise<void> {
    const { known } = this.setup;
    const calls = this.contacts.flatMap(({ log }) => log.requests.map(({ call }) => call));
    const side = calls.every((call) => call.side) ? calls.at(-1)?.side : undefined;
    if (side !== undefined) {
      known.mainCalls.add(side);
      await this.contact(this.opening, real ? undefined : []);
    }
    const [first] = this.contacts;
    if (known.relays || !first) return;
    const shown = real ?? first;
    const noCallWasRead = known.vendors.size === 0;
    if (shown.failure && noCallWasRead && this.setup.overHttp) throw withBodyAdvice(shown.failure);
    if (shown.failure && !real && shown.log.said.length > 0) throw withUpstreamAdvice(shown.failure);
    throw shown.failure ?? notRelayed(shown.log, real === undefined, this.setup.worker.listener.stderr);
  }

  /** Passages with no heading show as the lines of a prompt that change with the question. */
  private async findPassages(): Promise<void> {
    const linesOf = ({ log }: Contact): string[] =>
      log.requests.flatMap(({ call }) => (call.side ? [] : call.prompt.split('\n')));
    const before = new Set(this.contacts.flatMap(linesOf));
    const after = linesOf(await this.contact(OTHER_QUESTION, []));
    const lasting = (line: string): string => line.replace(/\d/g, '');
    const common = new Set([...before].map(lasting));
    if (after.every((line) => common.has(lasting(line)))) return;
    this.setup.known.template = new Set(after.map(lasting).filter((line) => common.has(line)));
    await this.contact(this.opening, []);
  }
}

/** Sends the benign turns that show what the agent is, and that it goes through the tap at all. */
export async function makeFirstContact(setup: ContactSetup): Promise<void> {
  const signal = currentScope()?.signal;
  // After a timeout the user is shown the signal's reason, whatever is thrown here.
  signal?.addEventListener('abort', () => {
    const reason = signal.reason as TargetError;
    if (reason.kind === 'timeout' && setup.known.vendors.size === 0)
      reason.message +=
        ' The agent never reached the tap. For a server, write a config with: coax init --url URL -- COMMAND.';
  });
  await new FirstContact(setup).learn();
}
