import type { ToolSpec } from '../../../core/tool.js';
import {
  locationText,
  type Call,
  type Conversation,
  type Item,
  type Piece,
  type Result,
} from '../conversation.js';
import { hasContent, historyHash, modelCallsIn, signatureOf, type CallPiece } from './model-calls.js';

const CUT =
  'Its start was dropped from a span with too many attributes. Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT.';

/** A result is looked for only among this many of the latest calls, which keeps a long session linear. */
const MAX_OPEN_CALLS = 500;

/** A call, and what has been seen of it since. */
interface Use {
  call: Call & Item;
  result?: Result;
  hasSpan?: boolean;
  /** Its result has been in a model's input. */
  wasRead?: boolean;
}

/** Puts the pieces of one conversation in order, with each item once and at the place where it first occurs. */
class Merger {
  readonly items: Item[] = [];
  gap: string | undefined;
  /** How often each signature has occurred. */
  private readonly seen = new Map<string, number>();
  private readonly finished = new Set<string>();
  private readonly uses: Use[] = [];

  addModelCall(call: CallPiece): void {
    const { input, output, at } = call;
    if (!hasContent(call)) {
      this.gap ??= `It was recorded without message content. ${call.setting}`;
      return;
    }
    const whole = historyHash([...input, ...(output ?? [])]);
    // A history that the provider keeps is not repeated, so the ids tell a call that was made again from a copy.
    const copy = `${whole} ${output?.map((item) => (item.type === 'call' ? item.id : '')).join()}`;
    if (this.finished.has(copy)) return;
    this.finished.add(copy);
    const isFresh = !input.some(({ type }) => type === 'assistant' || type === 'call' || type === 'result');
    const isSubAgent = isFresh && this.uses.some((use) => !use.result && use.call.at?.traceId === at.traceId);
    const counts = new Map<string, number>();
    const isNew = (item: Item): boolean => {
      const signature = item.type === 'result' ? `${item.id} ${signatureOf(item)}` : signatureOf(item);
      const count = (counts.get(signature) ?? 0) + 1;
      counts.set(signature, count);
      if (count <= (this.seen.get(signature) ?? 0)) return false;
      this.seen.set(signature, count);
      return true;
    };
    const news = input.filter(isNew);
    if (call.isCut && news.length === input.length && !input.some(({ type }) => type === 'user'))
      this.gap ??= CUT;
    const asked = new Map(input.flatMap((item) => (item.type === 'call' ? [[item.id, item] as const] : [])));
    for (const item of news) {
      if (item.type === 'user' && isSubAgent) this.add({ type: 'handoff', text: item.text, at });
      else this.add({ ...item, at }, item.type === 'result' ? asked.get(item.id) : undefined);
    }
    for (const item of output ?? []) {
      isNew(item);
      this.add({ ...item, at });
    }
  }

  /** A tool's span tells whether it failed, and its result where the model never read one. */
  addToolRun({ call, result, at }: Piece & { kind: 'tool' }): void {
    const open = this.uses.filter(
      (use) => !use.hasSpan && (use.call.id === call.id || use.call.name === call.name),
    );
    const use =
      open.find((one) => call.id !== '' && one.call.id === call.id) ??
      open.find((one) => signatureOf(one.call) === signatureOf(call)) ??
      open.find((one) => !one.result) ??
      // Two instrumentations give one run two spans.
      this.uses.findLast((one) => one.call.name === call.name && !one.wasRead) ??
      this.addCall({ ...call, at });
    use.hasSpan = true;
    if (result) this.answer(use, { ...result, at }, false);
  }

  /** `asked` is a result's call as the history has it, where a client may have given it an id of its own. */
  add(item: Item, asked?: Call): void {
    if (item.type === 'call') return void this.addCall(item);
    if (item.type !== 'result') return void this.items.push(item);
    const unread = this.uses.filter(({ wasRead }) => !wasRead);
    const use =
      unread.find(({ call }) => call.id === item.id) ??
      (asked && unread.find(({ call }) => signatureOf(call) === signatureOf(asked)));
    if (!use) return void this.items.push(item);
    use.wasRead = true;
    this.answer(use, item, true);
  }

  private addCall(call: Call & Item): Use {
    const use = { call };
    if (this.uses.push(use) > MAX_OPEN_CALLS) this.uses.shift();
    this.items.push(call);
    return use;
  }

  private answer(use: Use, result: Result & Item, isWhatWasRead: boolean): void {
    if (!use.result) return void this.items.push((use.result = { ...result, id: use.call.id }));
    if (isWhatWasRead) use.result.text = result.text;
    if (result.status !== 'ok') use.result.status = result.status;
  }
}

/** One conversation from all its pieces. Undefined where they hold nothing that an agent said or did. */
export function merge(given: readonly Piece[]): Conversation | undefined {
  const pieces = given.toSorted((a, b) => a.time - b.time);
  const calls = modelCallsIn(pieces);
  const spans = new Map(
    pieces.flatMap((piece, index) =>
      piece.kind === 'model' ? [] : [[piece.at.spanId ?? index, piece] as const],
    ),
  );
  // A sub-agent's calls lie within its tool's span, whose result comes after them.
  const ordered = [...calls, ...spans.values()].sort((a, b) => sortTimeOf(a) - sortTimeOf(b));
  const merger = new Merger();
  const tools = new Map<string, ToolSpec>();
  for (const piece of ordered) {
    if ('tools' in piece) for (const tool of piece.tools ?? []) tools.set(tool.name, tool);
    if (piece.kind === 'model') merger.addModelCall(piece);
    else if (piece.kind === 'tool') merger.addToolRun(piece);
    else if (piece.kind === 'log') for (const item of piece.items) merger.add({ ...item, at: piece.at });
    else merger.gap ??= `${locationText(piece.at)}: ${piece.gap}`;
  }
  const last = calls.at(-1);
  if (last && !last.output && !last.failed)
    merger.gap ??= last.isCut
      ? CUT.replace('start', 'end')
      : `Its last answer was not recorded. ${last.setting}`;
  if (!last && ordered.some(({ kind }) => kind === 'tool'))
    merger.gap ??= "It has tools' spans and none of a model. Instrument the model's client too.";
  const first = calls[0] ?? ordered[0];
  const { items, gap } = merger;
  if (!first || (gap === undefined && !items.some(({ type }) => type !== 'system' && type !== 'result')))
    return undefined;
  const id = pieces.find(({ session }) => session)?.session ?? first.at.traceId;
  return { id, at: first.at, items, tools: [...tools.values()], gap };
}

function sortTimeOf(piece: Piece): number {
  return piece.kind === 'tool' ? Math.max(piece.endTime ?? 0, piece.time) : piece.time;
}
