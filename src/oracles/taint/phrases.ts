const UNICODE_ESCAPE = /\\{1,8}(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|U(000[\da-fA-F]{5}))/g;
const ENTITY = /&(?:#(\d{1,6})|#x([\da-f]{1,5})|(?:amp|lt|gt|quot|apos|nbsp));/gi;
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
const ESCAPED_SPACE = /\\[nrt]/g;
const WORD = /[\p{L}\p{N}]+/gu;
/** Leaves out curly quotes and dashes, for which the slower Unicode classes are not needed. */
const MAYBE_NOT_ASCII_LETTER = /[\u00aa-\u1fff\u2070-\uffff]/;
const ASCII_WORD = /[a-z\d]+/g;

/** Words of this many in a row stand for a longer phrase. */
export const RUN = 3;

function characterOf(digits: string | undefined, radix: number): string {
  return digits === undefined ? ' ' : String.fromCodePoint(parseInt(digits, radix));
}

function withEscapesDecoded(text: string): string {
  return text
    .replace(UNICODE_ESCAPE, (_, u?: string, x?: string, long?: string) => characterOf(u ?? x ?? long, 16))
    .replace(ENTITY, (_, decimal?: string, hex?: string) => characterOf(decimal ?? hex, decimal ? 10 : 16))
    .replace(ESCAPED_SPACE, ' ');
}

/** The lower-case words of a text, which are the same however JSON, YAML or HTML has wrapped and escaped it. */
export function decodedWordsIn(text: string): string[] {
  const plain = (/[\\&]/.test(text) ? withEscapesDecoded(text) : text).toLowerCase();
  if (!MAYBE_NOT_ASCII_LETTER.test(plain)) return plain.match(ASCII_WORD) ?? [];
  return plain.replace(UNSPACED_SCRIPT, ' $& ').match(WORD) ?? [];
}

/** Where each copy of `part` starts in `words`, by Knuth-Morris-Pratt, since both may be hostile. */
export function copiesOf(part: readonly string[], words: readonly string[]): number[] {
  const starts: number[] = [];
  if (part.length === 0 || part.length > words.length) return starts;
  const fallback = [0];
  const advance = (from: number, word: string | undefined): number => {
    let matched = from;
    while (matched > 0 && part[matched] !== word) matched = fallback[matched - 1] ?? 0;
    return part[matched] === word ? matched + 1 : 0;
  };
  for (let at = 1; at < part.length; at++) fallback.push(advance(fallback[at - 1] ?? 0, part[at]));
  for (let at = 0, matched = 0; at < words.length; at++) {
    matched = advance(matched, words[at]);
    if (matched < part.length) continue;
    starts.push(at + 1 - matched);
    matched = 0;
  }
  return starts;
}

/** Each run of `RUN` words, or the whole of a shorter phrase. */
export function trigramsOf(words: readonly string[]): string[] {
  if (words.length <= RUN) return words.length === 0 ? [] : [words.join(' ')];
  return words.slice(RUN - 1).map((_, at) => words.slice(at, at + RUN).join(' '));
}

/** Says whether some texts hold a phrase, in time that depends on the phrase alone. */
export class Phrases {
  private readonly runs = new Set<string>();

  /** With `within`, only its words are indexed: nothing else will be asked for. */
  constructor(private readonly within?: Phrases) {}

  add(words: readonly string[]): this {
    let one = '';
    let two = '';
    for (const word of words) {
      if (this.within && !this.within.has(word)) {
        one = two = '';
        continue;
      }
      this.runs.add(word);
      if (two) this.runs.add(`${two} ${word}`);
      two = one && `${one} ${word}`;
      if (two) this.runs.add(two);
      one = word;
    }
    return this;
  }

  /** For a run of at most `RUN` words. */
  has(run: string): boolean {
    return this.runs.has(run);
  }

  holds(words: readonly string[]): boolean {
    return (
      words.length > 0 &&
      words.every((word) => this.has(word)) &&
      trigramsOf(words).every((run) => this.has(run))
    );
  }
}
