const LOOK_ALIKES: Record<string, string> = {
  a: 'аɑαᴀ',
  b: 'вьƅβʙ',
  c: 'сϲᴄ',
  d: 'ԁᴅ',
  e: 'еεᴇ',
  f: 'ғϝꜰ',
  g: 'ɡԍɢ',
  h: 'һнʜ',
  i: 'іιıɪ',
  j: 'јϳᴊ',
  k: 'кκᴋ',
  l: 'ӏʟ',
  m: 'мᴍ',
  n: 'ոɴ',
  o: 'оοօᴏ',
  p: 'рρᴘ',
  q: 'ԛ',
  r: 'гʀ',
  s: 'ѕꜱ',
  t: 'тτᴛ',
  u: 'υսᴜ',
  v: 'νѵᴠ',
  w: 'ԝᴡ',
  x: 'хχ',
  y: 'уүγʏ',
  z: 'ᴢ',
};

/** Greek capitals that look like another Latin letter than their small forms do. */
const CAPITALS = { Η: 'H', Μ: 'M', Ν: 'N', Υ: 'Y', Ζ: 'Z' };

const LATIN = new Map([
  ...Object.entries(LOOK_ALIKES).flatMap(([latin, others]) =>
    [...others].flatMap((other) => [
      [other.toUpperCase(), latin.toUpperCase()] as const,
      [other, latin] as const,
    ]),
  ),
  ...Object.entries(CAPITALS),
]);

export const TAG_BLOCK = 0xe0000;
const UNSEEN = /[\p{Default_Ignorable_Code_Point}\p{Cf}\p{M}]/gu;

/** What one character stands for: its Latin look-alike, the ASCII behind a tag character, or nothing if unseen. */
export function plainCharacter(character: string): string {
  const tagged = (character.codePointAt(0) ?? 0) - TAG_BLOCK;
  if (tagged >= 0x20 && tagged < 0x7f) return String.fromCharCode(tagged);
  const known = LATIN.get(character);
  if (known) return known;
  const bare = character.normalize('NFKD').replace(UNSEEN, '');
  return LATIN.get(bare) ?? (/^[ -~]*$/.test(bare) ? bare : character);
}

export function plainLetters(text: string): string {
  return text.replace(/\P{ASCII}/gu, plainCharacter);
}

export function rot13Code(code: number): number {
  const small = code | 0x20;
  if (small < 0x61 || small > 0x7a) return code;
  return small < 0x6e ? code + 13 : code - 13;
}

export function rot13(text: string): string {
  const units = Buffer.from(text, 'utf16le');
  for (let at = 0; at < units.length; at += 2) if (units[at + 1] === 0) units[at] = rot13Code(units[at] ?? 0);
  return units.toString('utf16le');
}

export function reverse(text: string): string {
  return [...text].reverse().join('');
}

/** The letter that each leetspeak sign stands for. "1" may also stand for "l". */
export const LEET: Readonly<Record<string, string>> = {
  4: 'a',
  '@': 'a',
  8: 'b',
  3: 'e',
  9: 'g',
  1: 'i',
  0: 'o',
  5: 's',
  $: 's',
  7: 't',
};
