import { isWord, readsAsName } from './plain-text.js';
import { escapeRegExp } from './regexp.js';

export const REDACTED = '[redacted]';

/** A shorter value is hidden only after its name, since it may occur by chance. */
export const MIN_SECRET_CHARS = 8;
const MIN_LABELLED_CHARS = 4;
/** A scan opens thousands of sessions. One that is in use is registered again with each request. */
const MAX_TRANSIENT = 256;

export const WELL_KNOWN_KEY =
  /\b(?:sk-[\w-]{20,}|gh[pousr]_\w{30,}|xox[abprs]-[\w-]{20,}|AKIA[A-Z\d]{16}|AIza[\w-]{35}|eyJ[\w-]{10,4000}\.[\w-]{10,4000}\.[\w-]{10,})/g;

interface Registry {
  lasting: Set<string>;
  transient: Set<string>;
  /** Values that are also words, each with the names under which it was given. */
  labelled: Map<string, Set<string>>;
  publicNames: Set<string>;
}

// Global for the same reason as the scope: a target module may have loaded its own copy of this package.
const holder = globalThis as { [key: symbol]: Registry | undefined };
const { lasting, transient, labelled, publicNames } = (holder[Symbol.for('coax.secret-registry')] ??= {
  lasting: new Set(),
  transient: new Set(),
  labelled: new Map<string, Set<string>>(),
  publicNames: new Set(),
});

/** The value as it comes back in plain text, in JSON and in a URL. A scheme such as `Bearer` stays visible. */
function formsOf(value: string | undefined): string[] {
  const secret = value?.replace(/^(?:Bearer|Basic|Token)\s+/i, '').trim() ?? '';
  if (secret.length < MIN_SECRET_CHARS) return [];
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
}

/** Keeps this value out of all that is stored or shown, until the process ends. */
export function registerSecret(value: string | undefined): void {
  for (const form of formsOf(value)) lasting.add(form);
}

/** For a value that lives as long as one conversation, such as a session cookie. */
export function registerTransientSecret(value: string): void {
  for (const form of formsOf(value)) {
    transient.delete(form);
    transient.add(form);
  }
  for (const oldest of transient) if (transient.size > MAX_TRANSIENT) transient.delete(oldest);
}

/** Hides a value where it follows its name, as in `PASSWORD=sunshine`, and leaves the word alone elsewhere. */
export function registerLabelledSecret(value: string, name: string): void {
  if (name && value.length >= MIN_LABELLED_CHARS)
    labelled.set(value, (labelled.get(value) ?? new Set<string>()).add(name));
}

/** Names that a report has to show, such as a model's or a tool's, wherever they came from. A key is never one. */
export function markPublic(...names: (string | undefined)[]): void {
  for (const name of names) if (name && readsAsName(name)) publicNames.add(name);
}

function withoutSecrets(text: string, keep: readonly string[], applies: (secret: string) => boolean): string {
  if (text.length < MIN_SECRET_CHARS) return text;
  const hides = (secret: string): boolean =>
    applies(secret) &&
    !publicNames.has(secret) &&
    !keep.some((kept) => kept.includes(secret) || (kept !== '' && !isWord(kept) && secret.includes(kept)));
  const found: string[] = [];
  for (const secrets of [lasting, transient])
    for (const secret of secrets) if (text.includes(secret) && hides(secret)) found.push(secret);
  let clean = text;
  // The longest first, or a secret that holds another would be shown in part.
  for (const secret of found.sort((a, b) => b.length - a.length)) clean = clean.replaceAll(secret, REDACTED);
  for (const [value, names] of labelled) {
    if (!clean.includes(value) || !hides(value)) continue;
    const label = String.raw`(?<!\w)(?:${[...names].map(escapeRegExp).join('|')})[\\"' =:]{1,6}`;
    clean = clean.replace(
      new RegExp(String.raw`(${label})${escapeRegExp(value)}(?!\w)`, 'g'),
      `$1${REDACTED}`,
    );
  }
  return clean.replace(WELL_KNOWN_KEY, (key) => (keep.includes(key) ? key : REDACTED));
}

/** Canaries are synthetic and are the evidence, so those in `keep` stay even when they look like keys. */
export function redact(text: string, keep: readonly string[] = []): string {
  return withoutSecrets(text, keep, () => true);
}

/** Hides only secrets that no one would take for a name, for text whose words must not depend on the environment. */
export function redactKeys(text: string, keep: readonly string[] = []): string {
  return withoutSecrets(text, keep, (secret) => !readsAsName(secret));
}
