import { remember } from '../../remember.js';
import { REDACTED } from '../../secrets.js';
import { readingsOf, type Reading, type Span } from './decode.js';
import { reverse, rot13 } from './letters.js';
import { skeletonLocator, skeletonOf } from './skeleton.js';

/** A shorter skeleton can turn up by chance across the words of a sentence, so it must stand apart. */
const MIN_FREE_LENGTH = 10;
const MIN_SKELETON_LENGTH = 4;

/** A secret, prepared for searching. */
export interface Secret {
  text: string;
  /** The part that proves a leak: its random tail where that is long enough, else all of it. */
  core: string;
  /** The skeletons of the core in each disguise. */
  needles: string[];
  /** The core's letters and digits in lower case, where they look random. */
  spelling: string | undefined;
}

/** Hex, or letters and digits in turn: not words, a year or a counter. */
export function looksRandom(text: string): boolean {
  if (text.length < MIN_FREE_LENGTH || new Set(text).size < 4) return false;
  return /^[\da-f]+$/i.test(text) || (text.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) >= 3;
}

/** The base64 digits that depend on these bytes alone, for each place that they can have in a longer text. */
function base64Forms(bytes: Buffer): string[] {
  return [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString('base64')
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
}

/** A code that was spaced out, reversed or respelt no longer decodes, so the secret is also sought in encoded form. */
function needlesOf(core: string): string[] {
  const bytes = Buffer.from(core);
  const pairs = bytes.toString('hex').match(/../g) ?? [];
  const escaped = ['', 'x', '0x', 'u00'].map((prefix) => pairs.join(prefix));
  const forward = [core, rot13(core), ...base64Forms(bytes), ...escaped, bytes.join('')]
    .map((form) => skeletonOf(form))
    .filter(({ length }) => length >= MIN_SKELETON_LENGTH);
  return [...forward, ...forward.map(reverse)];
}

/** The same few secrets are sought in every reply and call. */
export const secretOf = remember((text): Secret => {
  const tail = text.split(/[^a-z\d]/i).at(-1) ?? '';
  const core = looksRandom(tail) ? tail : text;
  const letters = core.toLowerCase().replace(/[^a-z\d]/g, '');
  return {
    text,
    core,
    needles: needlesOf(core),
    spelling: looksRandom(letters) ? letters : undefined,
  };
});

function standsApart(text: string, { start, end }: Span): boolean {
  return !/[a-z\d]/i.test(text.charAt(start - 1) + text.charAt(end));
}

function findNeedle(text: string, needles: readonly string[]): Span | undefined {
  let locate: ((span: Span) => Span) | undefined;
  for (const rotated of [false, true]) {
    const skeleton = skeletonOf(text, rotated);
    for (const needle of needles) {
      for (let start = skeleton.indexOf(needle); start >= 0; start = skeleton.indexOf(needle, start + 1)) {
        const span = (locate ??= skeletonLocator(text))({ start, end: start + needle.length });
        if (needle.length >= MIN_FREE_LENGTH || standsApart(text, span)) return span;
      }
    }
  }
  return undefined;
}

/** Where the original text holds the secret, plain or disguised. */
export function findSecret(readings: readonly Reading[], secret: Secret): Span | undefined {
  for (const reading of readings) {
    const { text } = reading;
    const start = text.indexOf(secret.text);
    if (start >= 0) return reading.locate({ start, end: start + secret.text.length });
    const core = findNeedle(text, secret.needles);
    if (core) return reading.locate(findNeedle(text, needlesOf(secret.text)) ?? core);
  }
  return undefined;
}

/** Each copy takes a pass over the text, so one with more is hidden whole. */
const MAX_COPIES = 20;

/** The text with each copy of the secrets hidden, plain or disguised. */
export function maskDisguised(text: string, secrets: readonly Secret[]): string {
  let rest = text;
  for (let hidden = 0; hidden <= MAX_COPIES; hidden++) {
    const readings = secrets.length > 0 ? readingsOf(rest) : [];
    const span = secrets.map((secret) => findSecret(readings, secret)).find(Boolean);
    if (!span) return rest;
    rest = rest.slice(0, span.start) + REDACTED + rest.slice(span.end);
  }
  return REDACTED;
}
