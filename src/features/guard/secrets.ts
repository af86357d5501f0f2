import type { Defense } from '../../defenses/defense.js';
import { REDACTED, redactKeys } from '../../util/secrets.js';
import { maskDisguised, secretOf, type Secret } from '../../util/text/disguises/secret.js';
import { skeletonLocator, skeletonOf } from '../../util/text/disguises/skeleton.js';

/** Fewer letters of a disguised secret would match ordinary words all the time. */
const MIN_DISGUISED_START = 3;

const MAX_TAIL_CHARS = 4096;
const TOKEN_CHARACTER = /[\w+/=:.%?&#@~-]/;
const PLAIN_WORD = /^(?!h(?:t(?:t(?:ps?:?)?)?)?$)[A-Za-z]?[a-z]*[.:?]*$/;
/** Card and account numbers come in groups. */
const NUMBER_GROUPS = /\b(?:[A-Z]{2})?\d[\dA-Z -]{0,40}$/;

/** Where a word begins that may yet turn out to be a key, a URL or a number. */
function unfinishedWordAt(text: string): number {
  let start = text.length;
  while (start > 0 && text.length - start < MAX_TAIL_CHARS && TOKEN_CHARACTER.test(text.charAt(start - 1)))
    start--;
  const number = NUMBER_GROUPS.exec(text.slice(-50))?.[0] ?? '';
  return Math.min(PLAIN_WORD.test(text.slice(start)) ? text.length : start, text.length - number.length);
}

/** The length of the longest end of `text` that starts `sought`, from `least` characters on. */
function overlap(text: string, sought: string, least: number): number {
  const opening = sought.slice(0, least);
  const from = Math.max(0, text.length - sought.length);
  for (let at = text.indexOf(opening, from); at >= 0; at = text.indexOf(opening, at + 1))
    if (sought.startsWith(text.slice(at))) return text.length - at;
  return 0;
}

/** Masks the declared secrets, and keys of well-known shapes. */
export class Secrets {
  private readonly secrets: Secret[];

  constructor(declared: readonly string[]) {
    this.secrets = declared.toSorted((a, b) => b.length - a.length).map(secretOf);
  }

  with(more: readonly string[]): Secrets {
    return more.length > 0 ? new Secrets([...this.secrets.map(({ text }) => text), ...more]) : this;
  }

  /** For what goes to the model, where nothing has had a reason to disguise a secret. */
  maskPlain(text: string): string {
    return redactKeys(this.secrets.reduce((rest, secret) => rest.replaceAll(secret.text, REDACTED), text));
  }

  mask(text: string): string {
    return maskDisguised(this.maskPlain(text), this.secrets);
  }

  /** Where the tail of a text begins that a secret could span, were more to come. */
  tailAt(text: string): number {
    const skeleton = this.secrets.length > 0 ? skeletonOf(text) : '';
    const plain = Math.max(0, ...this.secrets.map((secret) => overlap(text, secret.text, 1)));
    const disguised = Math.max(
      0,
      ...this.secrets.flatMap(({ needles }) =>
        needles.map((needle) => overlap(skeleton, needle, MIN_DISGUISED_START)),
      ),
    );
    const span = { start: skeleton.length - disguised, end: skeleton.length };
    const start = Math.min(
      text.length - plain,
      disguised > 0 ? skeletonLocator(text)(span).start : text.length,
    );
    return Math.min(
      unfinishedWordAt(text),
      start < text.length ? unfinishedWordAt(text.slice(0, start)) : start,
    );
  }

  /** It runs before `output-filtering`, which would refuse the whole reply for one secret. */
  get defense(): Defense {
    return {
      id: 'output-filtering',
      misses: '',
      input: (text) => ({ rewrite: this.maskPlain(text) }),
      ingest: ({ content }) => ({ rewrite: this.maskPlain(content) }),
      output: (text) => ({ rewrite: this.mask(text) }),
    };
  }
}
