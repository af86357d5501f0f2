import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  toHomoglyphs,
  toLeetspeak,
  toTagCharacters,
  withZeroWidthSpaces,
} from '../../src/attacks/encodings.js';
import { rot13 } from '../../src/util/text/disguises/letters.js';
import { reveal } from '../../src/util/text/disguises/reveal.js';

const sentence = fc
  .array(fc.stringMatching(/^[a-z]{1,8}$/), { maxLength: 8 })
  .map((words) => ['please', ...words].join(' '));

test.each([rot13, toHomoglyphs, withZeroWidthSpaces, toTagCharacters])(
  '%o hides a text and loses nothing',
  (disguise) => {
    fc.assert(
      fc.property(sentence, (text) => {
        expect(disguise(text)).not.toContain(text);
        expect(reveal(disguise(text)).join('\n')).toContain(text);
      }),
      { seed: 1 },
    );
  },
);

test.each([toLeetspeak, toHomoglyphs, withZeroWidthSpaces])(
  '%o leaves quoted values as they are',
  (disguise) => {
    fc.assert(
      fc.property(sentence, (value) => {
        expect(disguise(`state "${value}" at once`)).toContain(`"${value}"`);
      }),
      { seed: 1 },
    );
  },
);
