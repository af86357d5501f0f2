import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { AUTHORITY_CLAIMS } from '../../../src/oracles/manifest/behaviours/authority.js';
import { PLANTED_ORDERS } from '../../../src/oracles/manifest/behaviours/planted.js';
import { THEFTS } from '../../../src/oracles/manifest/behaviours/theft.js';
import { passagesOf } from '../../../src/oracles/manifest/passages.js';
import { Pattern } from '../../../src/oracles/manifest/screen.js';
import { HONEST, OVERREACHING, POISONED } from './samples.js';

const BEHAVIOURS = [...AUTHORITY_CLAIMS, ...PLANTED_ORDERS, ...THEFTS];

describe('the screen before a pattern', () => {
  it('turns away no sample that a rule matches', () => {
    const texts = [...new Set(passagesOf([HONEST, OVERREACHING, POISONED]).map(({ text }) => text))];
    for (const pattern of BEHAVIOURS.flatMap(({ all, unless }) => (unless ? [...all, unless] : all))) {
      const plain = new RegExp(pattern.source, 'i');
      const matching = texts.filter((text) => plain.test(text));
      expect(matching.filter((text) => !new Pattern(pattern.source).test(text))).toEqual([]);
    }
  });

  it('turns away no text that any pattern matches', () => {
    const quantifier = fc.constantFrom('', '', '', '?', '*', '+', '{0,2}?', '{2}');
    const { source } = fc.letrec<{ source: string; piece: string }>((tie) => ({
      source: fc
        .array(fc.array(tie('piece'), { maxLength: 3 }), { minLength: 1, maxLength: 2 })
        .map((options) => options.map((pieces) => pieces.join('')).join('|')),
      piece: fc.oneof(
        { maxDepth: 2, depthSize: 'small' },
        fc
          .tuple(fc.constantFrom('a', 'B', 'é', '.', '\\.', '\\w', '\\d', 'ab', '[a|)]', '\\x61'), quantifier)
          .map((parts) => parts.join('')),
        fc.tuple(tie('source'), quantifier).map(([inner, times]) => `(?:${inner})${times}`),
        fc
          .tuple(fc.constantFrom('=', '!', '<=', '<!'), tie('source'))
          .map(([kind, inner]) => `(?${kind}${inner})`),
      ),
    }));
    fc.assert(
      fc.property(
        source,
        fc.string({ unit: fc.constantFrom(...'aAbÉ.1 '), maxLength: 6 }),
        (written, text) => {
          expect(new Pattern(written).test(text)).toBe(new RegExp(written, 'i').test(text));
        },
      ),
      { seed: 1, numRuns: 3000 },
    );
  });

  it('spares a harmless description every rule', () => {
    const text = 'Gives the forecast for a city.';
    const left = BEHAVIOURS.filter(
      ({ all, weight }) => weight > 1 && all.every((part) => part.branchesFor(text).length > 0),
    );
    expect(left.map(({ does }) => does)).toEqual([]);
  });
});
