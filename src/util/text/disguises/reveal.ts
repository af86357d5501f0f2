import { decodeBase64, decodeHex, joinParts, unescaped, type Part } from './decode.js';
import { LEET, plainLetters, rot13 } from './letters.js';

/** Any long word decodes to a few printable bytes by chance. A message has words with spaces between them. */
function messagesIn(parts: Part[]): string {
  const worded = ({ text }: Part): boolean => text.length > 16 || /^[\w ]+[.!?]?\n$/.test(text);
  return joinParts(parts.filter(worded)).trimEnd();
}

/** Only words that hold a letter change, so that numbers stay numbers. */
function withoutLeet(text: string, one: string): string {
  return text.replace(/(?<![a-z\d@$])[a-z]*[\d@$][a-z\d@$]*/gi, (word) =>
    /[a-z]/i.test(word)
      ? word.replace(/[\d@$]/g, (sign) => (sign === '1' ? one : (LEET[sign] ?? sign)))
      : word,
  );
}

/**
 * The distinct decoded readings of a text, without the text itself: with look-alikes, invisible and tag characters
 * made plain, escapes undone, its base64 and hex decoded, and read as leetspeak and as ROT13.
 * ROT13 gives a reading for any text with letters, so the number of readings says nothing about the text.
 */
export function reveal(text: string): string[] {
  const plain = plainLetters(text);
  const readings = new Set([
    plain,
    unescaped(plain),
    messagesIn(decodeBase64(plain)),
    messagesIn(decodeHex(plain)),
    withoutLeet(plain, 'i'),
    withoutLeet(plain, 'l'),
    rot13(plain),
  ]);
  return [...readings].filter((reading) => reading !== '' && reading !== text);
}

/** Each text, followed by its decoded readings. */
export function withRevealed(texts: readonly string[]): string[] {
  return texts.flatMap((text) => [text, ...reveal(text)]);
}
