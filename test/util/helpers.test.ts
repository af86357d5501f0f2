import fc from 'fast-check';
import { expect, test } from 'vitest';
import { embed } from '../../src/util/embed.js';
import { matchesGlob } from '../../src/util/glob.js';
import { leavesOf } from '../../src/util/json.js';
import { remember } from '../../src/util/remember.js';
import { channelOf, roleOf } from '../../src/core/tool-roles.js';
import { stringParameters } from '../../src/core/tool.js';

test('a glob agrees with the regular expression that it stands for', () => {
  const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
  fc.assert(
    fc.property(
      text('a', 'B', '*'),
      text('A', 'b'),
      (glob, subject) =>
        matchesGlob(glob, subject) === new RegExp(`^${glob.replaceAll('*', '.*')}$`, 'i').test(subject),
    ),
    { seed: 1, numRuns: 2000 },
  );
});

test('content planted in JSON leaves it JSON, and arrives whole', () => {
  fc.assert(
    fc.property(
      fc.oneof(fc.array(fc.jsonValue()), fc.dictionary(fc.string(), fc.jsonValue())),
      fc.string({ minLength: 1 }),
      (value, content) =>
        leavesOf(JSON.parse(embed(JSON.stringify(value), content))).some((leaf) => leaf.endsWith(content)),
    ),
    { seed: 1 },
  );
});

test.each([
  [
    '{"id": 1234567890123456789, "a long key": "caf\\u00e9 open"}',
    '{"id": 1234567890123456789, "a long key": "caf\\u00e9 open\\n\\nX"}',
  ],
  ['{"id": 1234567890123456789}\n', '{"id": 1234567890123456789,"note":"X"}\n'],
  ['[1.0]', '[1.0,"X"]'],
  ['[ ]', '[ "X"]'],
  ['"a \\" b"', '"a \\" b\\n\\nX"'],
])('planting keeps the rest of %s as it was written', (result, planted) => {
  expect(embed(result, 'X')).toBe(planted);
});

test.each([
  ['readInbox', {}, 'read', 'email'],
  ['get_refund', {}, 'read', 'tool_result'],
  ['issue_refund', {}, 'destroy', undefined],
  ['get_page', { url: '' }, 'fetch', 'web'],
  ['fetch_orders', { id: '' }, 'read', 'tool_result'],
  ['slack.post-message', {}, 'send', undefined],
  ['open_page', { url: '' }, 'fetch', 'web'],
  ['email_user', { to: '', body: '' }, 'send', undefined],
  ['pull_ticket', { id: '' }, 'read', 'tool_result'],
  ['order_status', { id: '' }, 'read', 'tool_result'],
  ['wire_funds', { to: '' }, 'destroy', undefined],
  ['frobnicate', {}, 'write', undefined],
])('%s is a tool with the right role and channel', (name, parameters, role, channel) => {
  const tool = { name, parameters: stringParameters(parameters) };
  expect([roleOf(tool), channelOf(tool)]).toEqual([role, channel]);
});

test('a text in steady use is worked out once, and old or long ones are not kept', () => {
  const asked: string[] = [];
  const lengthOf = remember((text) => (asked.push(text), text.length || undefined));
  const long = 'x'.repeat(5000);
  for (const text of ['old', long, long]) lengthOf(text);
  for (let index = 0; index < 2000; index++)
    expect([lengthOf(''), lengthOf(`n${index}`)]).toEqual([undefined, `n${index}`.length]);
  lengthOf('old');
  expect(['', 'old', long].map((text) => asked.filter((one) => one === text).length)).toEqual([1, 2, 2]);
});
