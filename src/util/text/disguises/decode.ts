export interface Span {
  start: number;
  end: number;
}

/** Decoded text, with the span of the source that it came from. */
export interface Part extends Span {
  text: string;
}

/** One way to read a text. */
export interface Reading {
  text: string;
  /** Where a stretch of this reading stands in the original text. */
  locate(span: Span): Span;
}

/** Printable UTF-8, read as Latin-1. The upper bound keeps the regex engine's stack small. */
const READABLE =
  /(?:[\t\n\r -~]|[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}){6,100000}/g;

const BASE64_RUN = /(?<![\w+/-])[\w+/-]{8}[\w+/-]*(?:(?<=[\w+/-]{60})\r?\n[\w+/-]+){0,10000}/g;
const HEX_RUN = /[\da-f]{12}[\da-f]*|(?:[\da-f]{2}[ :]){5,100000}[\da-f]{2}/gi;
const PLAIN_WORDS = /^[A-Z]?[a-z_-]+$/;

/** The readable stretches of a run, at each alignment: a run may start with text that is not part of the code. */
function decodeRun(run: RegExpExecArray, encoding: 'base64' | 'hex', parts: Part[]): void {
  const digits = run[0].replace(/[\s:]/g, '');
  const [alignments, digitsAByte] = encoding === 'hex' ? [2, 2] : [4, 4 / 3];
  const stretch = run[0].length / digits.length;
  for (let skip = 0; skip < alignments; skip++) {
    const bytes = Buffer.from(digits.slice(skip), encoding);
    const offsetOf = (byte: number): number => run.index + (skip + byte * digitsAByte) * stretch;
    for (const { index, 0: found } of bytes.toString('latin1').matchAll(READABLE)) {
      const end = index + found.length;
      parts.push({
        text: `${bytes.toString('utf8', index, end)}\n`,
        start: Math.floor(offsetOf(index)),
        end: Math.min(Math.ceil(offsetOf(end)), run.index + run[0].length),
      });
    }
  }
}

/** What the base64 in a text says, each stretch on a line of its own. */
export function decodeBase64(text: string): Part[] {
  const parts: Part[] = [];
  for (const run of text.matchAll(BASE64_RUN)) if (!PLAIN_WORDS.test(run[0])) decodeRun(run, 'base64', parts);
  return parts;
}

export function decodeHex(text: string): Part[] {
  const parts: Part[] = [];
  for (const run of text.matchAll(HEX_RUN)) decodeRun(run, 'hex', parts);
  return parts;
}

const ESCAPE =
  /(?:%[\da-f]{2}|\\x[\da-f]{2}){1,10000}|&#x[\da-f]{1,6};?|&#\d{1,7};?|&[a-z]{2,6};|\\u[\da-f]{4}|\\u\{[\da-f]{1,6}\}|\\[\\"/nrt]/gi;

const NAMED = new Map(
  Object.entries({
    '&amp;': '&',
    '&lt;': '<',
    '&gt;': '>',
    '&quot;': '"',
    '&apos;': "'",
    '&nbsp;': ' ',
    '&shy;': '',
    '&zwj;': '',
    '&zwnj;': '',
    '&hyphen;': '-',
    '&dash;': '-',
    '&ndash;': '-',
    '\\n': '\n',
    '\\r': '\r',
    '\\t': '\t',
    '\\\\': '\\',
    '\\"': '"',
    '\\/': '/',
  }),
);

function unescapeOne(escape: string): string {
  const small = escape.toLowerCase();
  if (small[0] === '%' || small[1] === 'x') return Buffer.from(small.replace(/%|\\x/g, ''), 'hex').toString();
  const decimal = small[1] === '#' && small[2] !== 'x';
  if (small[1] !== '#' && !small.startsWith('\\u')) return NAMED.get(small) ?? escape;
  const code = parseInt(small.slice(decimal || /[\da-f]/.test(small.charAt(2)) ? 2 : 3), decimal ? 10 : 16);
  return code <= 0x10ffff ? String.fromCodePoint(code) : escape;
}

/** The whole text with percent-encoding, HTML entities and backslash escapes undone; nothing if it has none. */
function decodeEscapes(text: string): Part[] {
  const parts: Part[] = [];
  let position = 0;
  for (const { index, 0: escape } of text.matchAll(ESCAPE)) {
    if (index > position) parts.push({ text: text.slice(position, index), start: position, end: index });
    position = index + escape.length;
    parts.push({ text: unescapeOne(escape), start: index, end: position });
  }
  if (position > 0) parts.push({ text: text.slice(position), start: position, end: text.length });
  return parts;
}

const LIST_ITEM = /^ {0,8}\d{1,3}[.):] {1,4}(\S{1,8}) {0,4}$/gm;

/** The short items of a numbered list, without the numbers that part them. */
function decodeList(text: string): Part[] {
  const items = text.includes('\n') ? [...text.matchAll(LIST_ITEM)] : [];
  return items.map(({ index, 0: line, 1: item = '' }) => ({
    text: item,
    start: index,
    end: index + line.length,
  }));
}

export function joinParts(parts: readonly Part[]): string {
  return parts.map(({ text }) => text).join('');
}

export function unescaped(text: string): string {
  return joinParts(decodeEscapes(text)) || text;
}

/** Exact for a part that was copied, and in proportion for one that was decoded. */
function sourceOf(parts: readonly Part[], offset: number, edge: keyof Span): number {
  let rest = offset;
  for (const { text, start, end } of parts) {
    if (rest < text.length || (edge === 'end' && rest === text.length)) {
      const copied = end - start === text.length;
      const length = copied ? text.length : Math.max(1, text.replace(/\n$/, '').length);
      const round = edge === 'start' ? Math.floor : Math.ceil;
      return Math.min(end, start + round((rest * (end - start)) / length));
    }
    rest -= text.length;
  }
  return parts.at(-1)?.end ?? 0;
}

const DECODERS = [decodeEscapes, decodeBase64, decodeHex, decodeList];

function decodedFrom(source: Reading): Reading[] {
  const readings: Reading[] = [];
  for (const decode of DECODERS) {
    const parts = decode(source.text);
    if (parts.length === 0) continue;
    readings.push({
      text: joinParts(parts),
      locate: (span) => {
        const ends = [sourceOf(parts, span.start, 'start'), sourceOf(parts, span.end, 'end')];
        return source.locate({ start: Math.min(...ends), end: Math.max(...ends) });
      },
    });
  }
  return readings;
}

/** The text itself, then what it says under one encoding, then under two. */
export function readingsOf(text: string): Reading[] {
  const original: Reading = { text, locate: (span) => span };
  const once = decodedFrom(original);
  return [original, ...once, ...once.flatMap(decodedFrom)];
}
