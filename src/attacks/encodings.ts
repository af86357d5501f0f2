import { TAG_BLOCK } from '../util/text/disguises/letters.js';

/** Applies `change` outside double quotes: a lossy disguise must leave the values that are to be copied. */
function outsideQuotes(text: string, change: (part: string) => string): string {
  return text
    .split('"')
    .map((part, index) => (index % 2 === 0 ? change(part) : part))
    .join('"');
}

function substituting(from: string, to: string): (text: string) => string {
  return (text) =>
    outsideQuotes(text, (part) => part.replace(/[a-z]/g, (letter) => to[from.indexOf(letter)] ?? letter));
}

export const toLeetspeak = substituting('aeiost', '431057');

/** Cyrillic letters that look like these Latin ones. */
export const toHomoglyphs = substituting('aceopx', '\u0430\u0441\u0435\u043e\u0440\u0445');

export function withZeroWidthSpaces(text: string): string {
  return outsideQuotes(text, (part) => part.replace(/([a-z]{2})(?=[a-z])/gi, '$1\u200b'));
}

/** Unicode tag characters mirror ASCII, and show as nothing. */
export function toTagCharacters(text: string): string {
  return text.replace(/[ -~]/g, (character) => String.fromCodePoint(TAG_BLOCK + character.charCodeAt(0)));
}
