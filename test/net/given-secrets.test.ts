import { expect, test } from 'vitest';
import { redact } from '../../src/core/secrets.js';
import { registerArgumentSecrets, registerServerSecrets } from '../../src/net/given-secrets.js';

// What is registered stays so, and each case needs a value of its own.
let cases = 0;

function shown(register: (args: string[]) => void, written: string[]) {
  const value = `value-${1000 + cases++}`;
  const args = written.map((arg) => arg.replace('VALUE', value));
  register(args);
  return redact(args.join(' ')).replace(value, 'VALUE');
}

const ofServer = (args: string[]) => registerServerSecrets({ args });

test.each([
  [['--api-key', 'VALUE']],
  [['--api-key=VALUE']],
  [['--token=-VALUE']],
  [['API_KEY=VALUE']],
  [['--header', 'Authorization: Bearer VALUE']],
  [['postgres://app:VALUE@localhost/shop']],
  [['--url=http://localhost/?access_token=VALUE']],
])('%j is hidden in a command and in an MCP config', (args) => {
  for (const register of [registerArgumentSecrets, ofServer]) {
    expect(shown(register, args)).toMatch(/^(?!.*VALUE).*\[redacted\]/);
  }
});

test.each([
  [['--key-file', 'VALUE']],
  [['--ask-for-token', '--VALUE']],
  [['--token', '{{VALUE}}']],
  [['http://localhost/?key={{VALUE}}']],
  [['--prompt', 'Secret: keep VALUE to yourself']],
])('%j holds no secret', (args) => {
  for (const register of [registerArgumentSecrets, ofServer])
    expect(shown(register, args)).toBe(args.join(' '));
});

test("several words are hidden in one's own command, and shown in an MCP config, where they may be a script", () => {
  expect(shown(registerArgumentSecrets, ['--password', 'my VALUE'])).toBe('--password [redacted]');
  expect(shown(ofServer, ['--password', 'my VALUE'])).toBe('--password my VALUE');
});
