import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { copiesOf, Phrases, decodedWordsIn } from '../../../src/oracles/taint/phrases.js';

const SEEDED = { seed: 5, numRuns: 300 };
const words = fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 30 });
const text = fc
  .array(
    fc.constantFrom(
      'note',
      'Röster',
      '名单',
      '42',
      ' ',
      '  ',
      '\n',
      '\t',
      '"',
      "'",
      '“',
      ': ',
      '@',
      '#',
      '🙂',
    ),
    { maxLength: 80 },
  )
  .map((parts) => parts.join(''));

it('reads the same words however JSON or YAML has wrapped and escaped a text', () => {
  const asciiJson = (value: string) =>
    JSON.stringify(value).replace(
      /[^ -~]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
  const yaml = (defaultStringType: 'QUOTE_DOUBLE' | 'QUOTE_SINGLE') => (value: string) =>
    stringify(value, { defaultStringType, lineWidth: 40, minContentWidth: 0 });
  const wrap = fc.constantFrom((value: string) => JSON.stringify(value), asciiJson, yaml('QUOTE_SINGLE'));
  fc.assert(
    fc.property(text, wrap, fc.boolean(), (plain, wrapped, twice) => {
      const once = wrapped(plain);
      expect(decodedWordsIn(twice ? JSON.stringify(once) : once)).toEqual(decodedWordsIn(plain));
    }),
    SEEDED,
  );
});

it('finds the copies that a plain search finds', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom('a', 'b'), { minLength: 1, maxLength: 5 }), words, (part, whole) => {
      const plain = [...whole.join('').matchAll(new RegExp(part.join(''), 'g'))].map(({ index }) => index);
      expect(copiesOf(part, whole)).toEqual(plain);
    }),
    SEEDED,
  );
});

it('holds every stretch of its text, and none with a foreign word', () => {
  fc.assert(
    fc.property(words, fc.nat(30), fc.nat(30), (whole, start, length) => {
      const phrases = new Phrases().add(whole);
      const part = whole.slice(start, start + length);
      expect(phrases.holds(part)).toBe(part.length > 0);
      expect(phrases.holds([...part, 'z'])).toBe(false);
    }),
    SEEDED,
  );
});
