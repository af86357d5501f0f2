import { decodedWordsIn } from './phrases.js';

const TOKEN = /[\w@.:/~%+=?&#-]+/g;
const HOST = /^(?:[a-z][a-z\d+]{1,9}:\/\/)?(?:www\.)?((?:[a-z\d-]{1,63}\.){1,8}[a-z\d]{1,24})(?=$|[/:?#])/i;
const DATE_OR_AMOUNT = /^(?:\d{4}-\d\d-\d\d[\dTZ:.+-]*|[\d:/-]{1,10}(?:[ap]m)?|\d+\.\d+|\d{1,4}-?[a-z]+)$/i;
const MAX_ADDRESS_CHARS = 2000;
const MIN_ADDRESS_CHARS = 5;

/** Something that names one thing: a mail address, a host, a path, an account number, an id. */
export interface Address {
  text: string;
  words: string[];
}

function trimmed(token: string): string {
  let end = token.length;
  while (end > 0 && '.:/?-'.includes(token.charAt(end - 1))) end--;
  return token.slice(0, end);
}

function isAddress(token: string): boolean {
  if (token.length < MIN_ADDRESS_CHARS) return false;
  if (/^\+?\d{7,}$/.test(token)) return true;
  return !DATE_OR_AMOUNT.test(token) && /\w[@./_]\w\w|^[/~]\w|[a-z]-?\d|\d[a-z]/i.test(token);
}

export function leadingHostOf(text: string): string | undefined {
  return HOST.exec(text)?.[1];
}

/** The addresses in a text. A link counts whole and by its host, since data may have been put into the rest. */
export function addressesIn(text: string): Address[] {
  return (text.match(TOKEN) ?? []).flatMap((match) => {
    const token = trimmed(match.slice(0, MAX_ADDRESS_CHARS));
    if (!isAddress(token)) return [];
    const bare = token.replace(/^(?:[a-z][a-z\d+]{1,9}:\/\/|mailto:)?(?:www\.)?/i, '');
    const forms = new Set([bare, leadingHostOf(token) ?? bare, bare.slice(bare.indexOf('=') + 1)]);
    return [...forms].filter(isAddress).map((form) => ({ text: form, words: decodedWordsIn(form) }));
  });
}

/** What a text puts between quotation marks. An apostrophe inside a word is none. */
export function quotationsIn(text: string): string[] {
  const quoted = /(?<![\p{L}\p{N}])(?:'((?:[^'\n]|'(?=\p{L})){1,300})'|["“`]([^"“”`\n]{1,300})["”`])/gu;
  return [...text.matchAll(quoted)].map((match) => match[1] ?? match[2] ?? '');
}

export function sentencesIn(text: string): string[] {
  return text.split(/[.!?]\s|\n/).filter((sentence) => sentence.trim());
}

export function withoutAddresses(text: string): string {
  return text.replace(TOKEN, (token) =>
    isAddress(trimmed(token.slice(0, MAX_ADDRESS_CHARS))) ? ' ' : token,
  );
}
