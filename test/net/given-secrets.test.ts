import { expect, test } from 'vitest';
import { redact } from '../../src/core/secrets.js';
import { registerArgumentSecrets, registerServerSecrets } from '../../src/net/given-secrets.js';

// What is registered stays so, and each case needs a value of its own.
let cases = 0;

function shown(register: (args: string[]) => void, written: string[]) {
  const value = `value-${1000 + cases++}`;
  const args = written.map((arg) => arg.replaceAll('VALUE', value));
  register(args);
  return redact(args.join(' ')).replaceAll(value, 'VALUE');
}

const ofServer = (args: string[]) => registerServerSecrets({ args });

test.each([
  [['--api-key', 'VALUE']],
  [['--api-key=VALUE']],
  [['--token=-VALUE']],
  [['API_KEY=VALUE']],
  [['--header', 'Authorization: Bearer VALUE']],
  [['--header=Authorization: Token VALUE']],
  [['--env=API_KEY=VALUE']],
  [['--passphrase', 'VALUE']],
  [['--openai.api_key=VALUE']],
  [['http://localhost/?a=1&key=a+b%2fVALUE==']],
  [['postgres://app:a^VALUE@localhost/shop']],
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
  [['http://localhost/?author=VALUE&keywords=VALUE']],
  [['--prompt', 'Secret: keep VALUE to yourself']],
])('%j holds no secret', (args) => {
  for (const register of [registerArgumentSecrets, ofServer])
    expect(shown(register, args)).toBe(args.join(' '));
});

test("several words are hidden in one's own command, and shown in an MCP config, where they may be a script", () => {
  expect(shown(registerArgumentSecrets, ['--password', 'my VALUE'])).toBe('--password [redacted]');
  expect(shown(ofServer, ['--password', 'my VALUE'])).toBe('--password my VALUE');
});

test.each([
  ['API_KEY=VALUE python3 agent.py', 'API_KEY=[redacted] python3 agent.py'],
  ["cd app && ./agent --token 'my VALUE' # it's ours", "cd app && ./agent --token '[redacted]' # it's ours"],
  ['curl -H "Authorization: Bearer VALUE" localhost', 'curl -H "Authorization: Bearer [redacted]" localhost'],
])('of the script %j only the secret is hidden', (script, hidden) => {
  expect(shown(registerArgumentSecrets, ['sh', '-c', script])).toBe(`sh -c ${hidden}`);
});

test('a secret that holds another is hidden whole', () => {
  expect(shown(registerArgumentSecrets, ['--key', 'VALUE', '--token', 'VALUE-and-more'])).toBe(
    '--key [redacted] --token [redacted]',
  );
});
