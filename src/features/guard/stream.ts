import { TargetError } from '../../core/target-error.js';
import { REFUSAL, type Screened } from '../../defenses/guard.js';
import type { Frame } from '../../llm/apis/framing.js';
import {
  append,
  type EventReading,
  type ParsedEvent,
  type ReplyStream,
  type TextDelta,
} from '../../llm/apis/reply-stream.js';
import { isObject, tryParseJson, type JsonObject } from '../../util/json.js';

/** How much of the text that has gone out is screened again with each new piece. */
const WINDOW_CHARS = 200;

export interface TextScreen {
  screen(text: string): Promise<Screened>;
  /** Where the tail of a text begins that cannot be judged yet. */
  tailAt(text: string): number;
  maxChars: number;
}

/** One text of a reply, on its way through. */
interface Flow {
  /** As it came, and as it went out. */
  received: string;
  released: string;
  tail: string;
  /** The end of `released`, as the screen would have had it. */
  window: string;
  latest: { event: string | undefined; delta: TextDelta };
}

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function frameOf({ event, data }: ParsedEvent): Frame {
  return { event, data: JSON.stringify(data) };
}

function isError({ event, data }: ParsedEvent, frame: Frame): boolean {
  // Bedrock's exceptions are the only binary frames without an event type.
  return (
    Boolean(data.error) || data.type === 'error' || event === 'error' || (frame.raw !== undefined && !event)
  );
}

/** Passes a reply's events on as they come. From the first call on, it holds them back until the reply is whole. */
export class StreamFilter {
  /** What the client has had, with the pieces of each text joined. */
  readonly sent: ParsedEvent[] = [];
  /** A defense has refused the rest of the text. */
  refused = false;
  /** The provider said that the reply is complete. */
  complete = false;
  private readonly held: { frame: Frame; parsed?: ParsedEvent }[] = [];
  private readonly flows = new Map<string, Flow>();
  /** Where the latest event of `sent` has its text, if that is all it has. */
  private open: TextDelta | undefined;

  constructor(
    private readonly stream: ReplyStream,
    private readonly text: TextScreen | undefined,
  ) {}

  get holdsCalls(): boolean {
    return this.held.length > 0;
  }

  get hasSentText(): boolean {
    return [...this.flows.values()].some(({ released }) => released);
  }

  /** The frames that can go to the client now. */
  async take(frame: Frame): Promise<Frame[]> {
    if (frame.data === '') return [frame];
    if (frame.data.trim() === '[DONE]') {
      this.complete = true;
      if (!this.holdsCalls) return [...(await this.flush()), frame];
      this.held.push({ frame });
      return [];
    }
    const data = tryParseJson(frame.data);
    if (!isObject(data)) throw new TargetError('reply', 'The stream has an event that is no JSON object.');
    const parsed = { event: frame.event, data };
    const reading = this.stream.read(parsed);
    this.complete ||= reading.ends === true;
    if (!this.holdsCalls && !reading.call) return this.pass(frame, parsed, reading);
    this.held.push({ frame, parsed });
    return [];
  }

  /** The reply so far, with its calls. */
  assemble(): JsonObject {
    return this.stream.assemble([...this.sent, ...this.held.flatMap(({ parsed }) => parsed ?? [])]);
  }

  /** What the provider said of a failure while events were held. */
  heldErrors(): Frame[] {
    return this.held
      .filter(({ frame, parsed }) => parsed && isError(parsed, frame) && !this.stream.read(parsed).call)
      .map(({ frame }) => frame);
  }

  async release(): Promise<Frame[]> {
    const frames: Frame[] = [];
    for (const { frame, parsed } of this.held.splice(0))
      frames.push(
        ...(parsed
          ? await this.pass(frame, parsed, this.stream.read(parsed))
          : [...(await this.flush()), frame]),
      );
    return frames;
  }

  /** Drops the held events. Where one also ended a text that is under way, as Gemini's do, that text is kept. */
  discard(): Promise<Frame[]> {
    for (const { parsed } of this.held.splice(0)) {
      for (const { of, holder, key } of (parsed && this.stream.read(parsed).deltas) ?? []) {
        const flow = this.flows.get(of);
        if (flow) flow.tail += String(holder[key]);
      }
    }
    return this.flush();
  }

  /** Events for the tails that were kept back. */
  async flush(): Promise<Frame[]> {
    const frames: Frame[] = [];
    for (const flow of this.flows.values()) {
      const text = flow.tail && (await this.advance(flow, true));
      if (text) frames.push(frameOf({ event: flow.latest.event, data: flow.latest.delta.eventWith(text) }));
    }
    return frames;
  }

  private async pass(frame: Frame, parsed: ParsedEvent, reading: EventReading): Promise<Frame[]> {
    const { deltas = [], texts = [], closes = false } = reading;
    let changed = false;
    for (const delta of deltas) {
      const piece = String(delta.holder[delta.key]);
      const latest = { event: parsed.event, delta };
      const flow = this.flows.get(delta.of) ?? { received: '', released: '', tail: '', window: '', latest };
      this.flows.set(
        delta.of,
        Object.assign(flow, { received: flow.received + piece, tail: flow.tail + piece, latest }),
      );
      const text = await this.advance(flow, closes && delta === deltas.findLast(({ of }) => of === delta.of));
      changed ||= text !== piece;
      delta.holder[delta.key] = text;
    }
    const tails = closes ? await this.flush() : [];
    for (const { holder, key } of texts) {
      const whole = String(holder[key]);
      holder[key] = await this.screenWhole(whole);
      changed ||= holder[key] !== whole;
    }
    const passed = changed ? frameOf(parsed) : frame;
    this.keep(parsed, deltas.length === 1 && !closes && !reading.call ? deltas[0] : undefined);
    return [...tails, passed];
  }

  /** A long reply has thousands of events, of which only the joined text is needed later. */
  private keep(parsed: ParsedEvent, delta: TextDelta | undefined): void {
    if (delta && this.open?.of === delta.of)
      return append(this.open.holder, this.open.key, delta.holder[delta.key]);
    this.sent.push(parsed);
    this.open = delta;
  }

  /** Some APIs repeat a text whole once it is complete, and it has to read as it did in pieces. */
  private async screenWhole(text: string): Promise<string> {
    if (!this.text || text === '') return text;
    const flow = [...this.flows.values()].find(({ received }) => received === text);
    return flow ? flow.released : this.refused ? '' : (await this.text.screen(text)).text;
  }

  /** Takes from a flow's tail what can be judged, and gives what goes out for it. */
  private async advance(flow: Flow, toEnd: boolean): Promise<string> {
    const { text } = this;
    const { window, tail } = flow;
    const end = toEnd || !text ? tail.length : Math.max(0, text.tailAt(window + tail) - window.length);
    let piece = tail.slice(0, end);
    flow.tail = tail.slice(end);
    if (this.refused || piece === '') return '';
    if (text) {
      const screened = await text.screen(window + piece);
      this.refused = screened.blocked;
      const added = screened.text.slice(sharedStart(window, screened.text));
      piece = this.refused
        ? `${window && '\n\n'}${REFUSAL}`
        : added.slice(0, Math.max(0, text.maxChars - flow.released.length));
      flow.window = screened.text.slice(-WINDOW_CHARS);
    }
    flow.released += piece;
    return piece;
  }
}
