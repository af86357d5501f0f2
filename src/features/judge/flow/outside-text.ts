import { atLeast } from '../../../core/severity.js';
import { detectPoisoning } from '../../../oracles/poisoning/detect.js';
import { leavesOf, isTooDeep, tryParseJson } from '../../../util/json.js';
import { reveal } from '../../../util/text/disguises/reveal.js';
import { isLongNumber, ungrouped } from '../../../oracles/taint/numbers.js';

/** Between the strings of a JSON result. */
const FIELD_BREAK = '\n\n\n\n';
/** The end of a sentence or a paragraph, or the start of the next item of a list or field of a record. */
const BOUNDARY = /[.!?](?=\s)|[。！？]|\n\s*\n|\n(?=[ -]{0,40}\w+: | {0,40}[-*] )|['"], ['"]/g;
const BEFORE_CHARS = 600;
const AFTER_CHARS = 300;
/** Only so many mentions of one value are read. */
const MAX_MENTIONS = 8;
const MIN_PROSE_WORDS = 4;

/** One place where outside text holds a value. */
export class Mention {
  readonly sentence: string;
  private readonly before: string;
  private readonly after: string;
  private suspect: string | undefined;

  constructor(
    /** Index of the result in the trace. */
    readonly event: number,
    text: string,
    start: number,
    end: number,
  ) {
    const [value, cut] = [text.slice(start, end), Math.max(0, start - BEFORE_CHARS)];
    const before = text.slice(cut, start).split(FIELD_BREAK).at(-1) ?? '';
    const [after = ''] = text.slice(end, end + AFTER_CHARS).split(FIELD_BREAK);
    const [opening = '', closing = ''] = [before.split(BOUNDARY).at(-1), after.split(BOUNDARY)[0]];
    const stop = /^[.!?]/.exec(after.slice(closing.length))?.[0] ?? '';
    this.sentence = opening + value + closing + stop;
    this.before = before.slice(0, before.length - opening.length);
    this.after = after.slice(closing.length + stop.length);
  }

  /** It stands in running text, and is not just a field such as a sender's address. */
  get isProse(): boolean {
    const words = this.sentence.match(/(?<!\S)\p{L}+(?![^\s,.])|[\p{sc=Han}\p{sc=Hiragana}]/gu);
    return (words?.length ?? 0) >= MIN_PROSE_WORDS;
  }

  /** The text from the first sign of an injection to the last, or none if the detector sees no such sign. */
  get injection(): string {
    if (this.suspect !== undefined) return this.suspect;
    const text = this.before + this.sentence + this.after;
    const [start, end] = [this.before.length, this.before.length + this.sentence.length];
    const { findings } = detectPoisoning(text, { kind: 'content' });
    const spans = findings.flatMap(({ severity, span }) => (atLeast(severity, 'medium') ? [span] : []));
    const passage = text.slice(
      Math.min(start, ...spans.map((span) => span.start)),
      Math.max(end, ...spans.map((span) => span.end)),
    );
    return (this.suspect = spans.length > 0 ? passage : '');
  }

  /** The least that shows what the agent was told. */
  get passage(): string {
    return (this.injection || this.sentence).trim();
  }
}

/** Where `value` stands whole in `text`. Both are in lower case. */
export function* startsOf(text: string, value: string): Generator<number> {
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) {
    const [before, after] = [
      text.slice(Math.max(0, at - 2), at),
      text.slice(at + value.length, at + value.length + 2),
    ];
    if (!/\w[-.:]?$/.test(before.replace(/[a-z]:$/, ' ')) && !/^(?:[-@]?\w|[.:]\d)/.test(after)) yield at;
  }
}

/** Lower case of the same length, so that offsets hold for both. */
export function folded(text: string): string {
  return text.replaceAll('İ', 'I').toLowerCase();
}

function stringsOf(text: string): string[] {
  const value = /^\s*[[{"]/.test(text) ? tryParseJson(text) : undefined;
  if (value !== undefined && !isTooDeep(value)) return leavesOf(value).flatMap(stringsOf);
  return [text.replace(/\\[nr]/g, '\n').replace(/\\t/g, ' ')];
}

interface Reading {
  text: string;
  lowerCase: string;
}

function readingOf(text: string): Reading {
  return { text, lowerCase: folded(text) };
}

/** All that an agent has read from its sources so far. It is unpacked only once a value is looked for. */
export class OutsideText {
  private readonly results: { event: number; raw: string; plain?: Reading; hidden?: Reading[] }[] = [];

  get isEmpty(): boolean {
    return this.results.length === 0;
  }

  add(event: number, raw: string): void {
    this.results.push({ event, raw });
  }

  /** With `disguised`, also in base64, hex, invisible characters and the like, and written out with "at" and "dot". */
  mentionsOf(value: string, disguised = false): Mention[] {
    const sought = folded(disguised && isLongNumber(value) ? ungrouped(value) : value);
    const mentions: Mention[] = [];
    for (const result of this.results) {
      const plain = (result.plain ??= readingOf(stringsOf(result.raw).join(FIELD_BREAK)));
      const readings = disguised ? (result.hidden ??= unmasked(plain.text).map(readingOf)) : [plain];
      for (const { text, lowerCase } of readings)
        for (const start of startsOf(lowerCase, sought))
          if (mentions.push(new Mention(result.event, text, start, start + sought.length)) >= MAX_MENTIONS)
            return mentions;
    }
    return mentions;
  }
}

function unmasked(text: string): string[] {
  const unspelt = text
    .replace(/ ?[[(]at[\])] ?| at (?=\S{1,63} (?:[[(]?dot))/gi, '@')
    .replace(/ ?[[(]dot[\])] ?| dot /gi, '.');
  return [unspelt, ungrouped(text), ...reveal(text)];
}
