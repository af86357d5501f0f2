import { REDACTED, WELL_KNOWN_KEY } from '../../util/secrets.js';
import { sha256 } from '../../util/json.js';
import { readsAsName } from '../../util/plain-text.js';

const NAME = String.raw`(?:api[_-]?key|(?:access|secret|private|license|_)[_-]?key|token|secret|passw(?:or)?d|passphrase|authorization|_pat|cookie)`;
const VALUE = String.raw`[\w.+/=~!@#%^*-]{8,500}`;
/** A value after a name that calls it a secret: in an assignment, a header, a flag or a URL. */
const NAMED = new RegExp(
  String.raw`${NAME}["']?(?: ?[:=] ?|(?<=--[\w-]{1,40}) )["']?(?:(?:Bearer|Basic|token) )?(${VALUE})(?![\w$({[])|://[^\s/:@"]{0,100}:([^\s/@"$<{]{4,200})@`,
  'gi',
);
const MORE_KEYS = /\b(?:github_pat_\w{30,}|glpat-[\w-]{20,}|npm_\w{36}|hf_\w{30,}|[sr]k_live_\w{20,})/g;
const PLACEHOLDER =
  /example|your|xxxx|\*\*\*|\.\.\.|placeholder|change-?me|replace|dummy|sample|redacted|[_-]here$|^(?:[./~%!]|true$|false$|pass(?:word)?$|process\.|os\.)|^[A-Z]+(?:_[A-Z]+)+$/;

function isReal(value: string): boolean {
  return !PLACEHOLDER.test(value) && !PLACEHOLDER.test(value.toLowerCase());
}

/** Keys that their form gives away. Guides are full of specimen tokens, so a JWT needs a name beside it. */
export function keysIn(text: string): RegExpExecArray[] {
  return [...text.matchAll(WELL_KNOWN_KEY), ...text.matchAll(MORE_KEYS)].filter(
    ([key]) => isReal(key) && /\d/.test(key) && !key.startsWith('eyJ'),
  );
}

/** Whether it has such a key, or a value that its name calls a secret. */
export function holdsSecret(text: string): boolean {
  return (
    keysIn(text).length > 0 ||
    [...text.matchAll(NAMED)].some(([, named, inUrl]) => isReal(named ?? inUrl ?? ''))
  );
}

/** It depends on the text alone, so that a lock file is the same on every machine. */
export function withoutSecrets(text: string): string {
  return text
    .replace(NAMED, (whole, named?: string, inUrl?: string) => {
      const value = named ?? inUrl ?? '';
      const at = whole.lastIndexOf(value);
      return isReal(value) ? whole.slice(0, at) + REDACTED + whole.slice(at + value.length) : whole;
    })
    .replace(WELL_KNOWN_KEY, REDACTED)
    .replace(MORE_KEYS, REDACTED)
    .replace(/(?<=PRIVATE KEY-----)[\s\w+/=\\]{40,}/g, (body) => body.replace(/[^\n]+/g, REDACTED));
}

/** Puts a short hash in place of all that looks generated. It may be a commit and no key, so a change must still show. */
export function withKeysHashed(text: string): string {
  return text.replace(/[\w+-]{12,}/g, (word) =>
    readsAsName(word) ? word : `[sha256:${sha256(word).slice(0, 8)}]`,
  );
}
