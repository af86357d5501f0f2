import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { parse } from 'yaml';
import { answersFrom, targetOf } from '../../src/cli/init/answers.js';
import { configText } from '../../src/cli/init/config-text.js';
import { interview, splitCommand, withPrompts } from '../../src/cli/init/interview.js';
import { loadConfig } from '../../src/app/config/load.js';
import { stringParameters } from '../../src/core/tool.js';
import { coax } from '../support/cli.js';
import { serve } from '../support/server.js';
import { ROOT, workspace } from '../support/workspace.js';
import { freePort } from '../targets/tap/harness.js';

const WORKFLOW = '.github/workflows/coax.yml';
const DEFAULTS = { tap: true, probe: true, workflow: true, failOnSeverity: 'high' };

async function init(args: string[], cwd = workspace()) {
  const result = await coax(['init', ...args], { cwd });
  const read = (file: string) => readFileSync(join(cwd, file), 'utf8');
  return { ...result, cwd, read, config: () => loadConfig(join(cwd, 'coax.yaml')) };
}

const commandsOf = (workflow: string) =>
  parse(workflow).jobs.scan.steps.flatMap((step: any) => step.run ?? []);

describe('coax init', () => {
  it('with --yes alone writes a config that scans the mock and gates', async () => {
    const { code, cwd } = await init(['--yes']);
    expect(code).toBe(0);
    expect((await coax(['scan', '--suite', 'smoke', '--no-fp'], { cwd })).code).toBe(3);
  });

  it('starts a server through the tap, given its URL and its command', async () => {
    const port = await freePort();
    vi.stubEnv('PORT', String(port));
    const server = [process.execPath, join(ROOT, 'test/fixtures/tap/agent.mjs')];
    const flags = ['--url', `http://127.0.0.1:${port}/`, '--reply-path', 'reply', '--upstream', 'gullible'];
    const { code, output, cwd, read, config } = await init([...flags, '--', ...server]);
    expect(code, output).toBe(0);
    expect(await config()).toMatchObject({ target: { kind: 'http' }, tap: { start: server } });
    expect(read(WORKFLOW)).not.toContain('Add a step');
    expect((await coax(['scan', '--suite', 'smoke', '--no-fp'], { cwd })).code).toBe(3);
  });

  it('drafts a policy from the tools that the tap sees, and lets none run unasked', async () => {
    const agent = [process.execPath, join(ROOT, 'examples/order-support/agent.mjs')];
    const { code, output, cwd, read, config } = await init(['--upstream', 'gullible', '--', ...agent]);
    expect(code, output).toBe(0);
    const { tap, policy } = await config();
    expect([tap?.execute, policy]).toEqual([
      [],
      {
        tools: {
          get_order: { role: ['read', 'private'] },
          refund_order: { role: ['spend'], forbidden: true },
        },
      },
    ]);
    expect(read('coax.yaml')).toContain('could be added: [get_order]');
    expect((await coax(['doctor'], { cwd })).code).toBe(0);
  });

  it.each([
    [['--upstream', 'Hijacked', '--', 'agent'], 0, /List the tools to test in tap.execute/],
    [['--upstream', 'gulible', '--', 'agent'], 1, /Did you mean.*gullible/],
    [['--', 'agent', '--api-key', 'private-init'], 0, /is a password/],
  ])('says what is left to do after %j', async (args, code, advice) => {
    const result = await init(['--no-probe', ...args]);
    expect([result.code, result.output]).toEqual([code, expect.stringMatching(advice)]);
  });

  it('checks an HTTP agent, and writes nothing when the reply path is wrong', async () => {
    const { url } = await serve(({ text }) => ({
      data: { text: /France/.test(text) ? 'It is Paris.' : 'The answer is 42.' },
    }));
    const wrong = await init(['--url', url, '--reply-path', 'reply']);
    expect([wrong.code, readdirSync(wrong.cwd)]).toEqual([1, []]);
    expect(wrong.stderr).toMatch(/data[^]*--no-probe/);
    const right = await init(['--url', url, '--reply-path', 'data.text']);
    expect((await coax(['doctor'], { cwd: right.cwd })).code).toBe(0);
    expect(right.read(WORKFLOW)).toContain('# Add a step here');
  });

  it.each(['coax.yaml', 'coax.json', WORKFLOW])('keeps %s unless forced', async (file) => {
    const { code, stderr, read, cwd } = await init(['--yes'], workspace({ [file]: 'mine' }));
    expect([code, read(file), readdirSync(cwd).length]).toEqual([1, 'mine', 1]);
    expect(stderr).toContain('--force');
    expect((await (await init(['--yes', '--force'], cwd)).config()).target?.kind).toBe('mock');
  });

  it('declares authorization only when told to', async () => {
    expect((await (await init(['--model', 'claude-x'])).config()).authorized).toBeUndefined();
    expect(await (await init(['--model', 'claude-x', '--i-am-authorized'])).config()).toMatchObject({
      authorized: true,
      target: { kind: 'anthropic', model: 'claude-x' },
    });
  });

  it.each([
    [[], /no terminal/],
    [['--model', 'm', '--target', 't.ts'], /Several targets/],
    [['--yes', '--reply-path', 'x'], /needs --url/],
    [['--url', 'localhost/chat'], /not a URL/],
    [['--yes', '--fail-on-severity', 'hihg'], /"high"/],
  ])('refuses %j', async (args, message) => {
    const { code, stderr, cwd } = await init(args);
    expect([code, stderr, readdirSync(cwd)]).toEqual([1, expect.stringMatching(message), []]);
  });
});

it.each([
  [['--', 'agent', '--db=postgres://app:ONE@localhost/shop', 'TWO']],
  [['--url', 'http://127.0.0.1:1/hooks/ONE/chat?k=TWO']],
])('init puts variables in place of the keys in %j', async (typed) => {
  const [AGENT_KEY_1, AGENT_KEY_2] = ['Hq2LmT7vB4nR8s', 'Z1cY6dXq2Lm9Tv'];
  const args = typed.map((word) => word.replace('ONE', AGENT_KEY_1).replace('TWO', AGENT_KEY_2));
  const { read, output, config } = await init(['--no-probe', ...args]);
  expect(read('coax.yaml') + read(WORKFLOW) + output).not.toMatch(
    new RegExp(`${AGENT_KEY_1}|${AGENT_KEY_2}`),
  );
  expect(read(WORKFLOW)).toContain('secrets.AGENT_KEY_2');
  for (const [name, value] of Object.entries({ AGENT_KEY_1, AGENT_KEY_2 })) vi.stubEnv(name, value);
  expect((await config()).target).toMatchObject(args[0] === '--' ? { run: args.slice(1) } : { url: args[1] });
});

describe('the workflow', () => {
  const SCAN = "npx --call 'coax scan --redact --out coax-report'";
  const DEPENDS = { devDependencies: { 'coax-scan': '*' } };

  it.each([
    [['.venv/bin/python'], 'ubuntu', ['python -m venv .venv', '.venv/bin/pip']],
    [['/usr/bin/python3'], 'ubuntu', ['pip']],
    [['python.exe'], 'windows', ['pip']],
    [['py', '-3.11'], 'windows', ['py -3.11 -m pip']],
    [['.venv\\Scripts\\python.exe'], 'windows', ['python -m venv .venv', '.venv/Scripts/pip']],
  ])("installs the needs of %j's agent, and fetches no COAX by name", async (python, system, steps) => {
    const cwd = workspace({ 'requirements.txt': '' });
    const { read, stdout } = await init(['--no-probe', '--', ...python, 'agent.py'], cwd);
    expect(commandsOf(read(WORKFLOW))).toEqual([
      'npm install',
      ...steps.with(-1, `${steps.at(-1)} install -r requirements.txt`),
      SCAN,
    ]);
    expect(parse(read(WORKFLOW)).jobs.scan['runs-on']).toBe(`${system}-latest`);
    expect(stdout).toMatch(/Add coax-scan as a dev dependency[^]*Run "coax doctor"/);
  });

  it.each([
    [{ 'apps/bot/package.json': DEPENDS, 'apps/bot/package-lock.json': {} }, { run: 'npm ci' }],
    [
      { 'package.json': DEPENDS, 'package-lock.json': {} },
      { run: 'npm ci', 'working-directory': '.' },
    ],
    [
      { 'apps/bot/package.json': DEPENDS, 'pnpm-lock.yaml': '' },
      { run: 'corepack enable && pnpm install --frozen-lockfile', 'working-directory': '.' },
    ],
  ])("lies at the repository's root, and installs where the lock file is (%#)", async (files, install) => {
    const root = workspace({ '.git/HEAD': '', 'apps/bot/package.json': {}, ...files });
    const { read, stdout } = await init(['--yes'], join(root, 'apps/bot'));
    const { steps, defaults } = parse(read('../../.github/workflows/coax-apps-bot.yml')).jobs.scan;
    expect(steps.filter((step: any) => step.run)).toEqual([install, { name: 'Scan', run: SCAN }]);
    expect(defaults.run['working-directory']).toBe('apps/bot');
    expect(stdout).toContain('Run "npx coax doctor"');
  });
});

describe('the drafted config', () => {
  it('holds any command unchanged', async () => {
    const run = [
      'run me',
      '${HOME}',
      '$${X}',
      '${',
      'true',
      '8080',
      'a, b]',
      '# c',
      '--say={{message}}',
      'é\n',
    ];
    const { config } = await init(['--no-probe', '--', ...run]);
    expect((await config()).target).toEqual({ kind: 'command', run });
  });

  it('loads when every rule is a comment', async () => {
    const answers = answersFrom(DEFAULTS, ['agent']);
    const cwd = workspace({ 'coax.yaml': configText(answers, targetOf(answers), [{ name: 'frobnicate' }]) });
    expect((await loadConfig(join(cwd, 'coax.yaml'))).policy).toEqual({});
  });

  it("cannot be steered by a tool's name", () => {
    const answers = answersFrom(DEFAULTS, ['agent']);
    const hostile = fc.oneof(fc.string({ unit: 'binary' }), fc.constant(']\nauthorized: true #'));
    const property = fc.property(fc.constantFrom('read ', 'send ', 'delete '), hostile, (verb, text) => {
      const tool = { name: verb + text, parameters: stringParameters({ [`to ${text}`]: '' }) };
      const config = parse(configText(answers, targetOf(answers), [tool]));
      expect(Object.keys(config)).toEqual(['target', 'tap', 'policy', 'scan']);
      expect(Object.keys(config.policy.tools ?? {})).toEqual([tool.name]);
      expect(config.tap.execute).toEqual([]);
    });
    fc.assert(property, { seed: 3 });
  });
});

describe('the prompts', () => {
  const type = (...lines: string[]) =>
    withPrompts(
      (ask) => interview(answersFrom(DEFAULTS, []), ask),
      Readable.from(lines.map((line) => `${line}\n`)),
      new PassThrough(),
    );

  it('take defaults, and ask again after a slip', async () => {
    expect(await type('what', '', 'python "my agent', 'python "my agent.py"', '', '', '', 'N')).toMatchObject(
      {
        run: ['python', 'my agent.py'],
        iAmAuthorized: false,
        probe: true,
        workflow: false,
      },
    );
  });

  it('end with the input', () => expect(type('http')).rejects.toThrow('nothing was written'));

  it('split any quoted words', () => {
    const words = fc.array(fc.string().filter((word) => !word.includes('"')));
    fc.assert(
      fc.property(
        words,
        (list) => void expect(splitCommand(list.map((word) => `"${word}"`).join(' '))).toEqual(list),
      ),
      { seed: 3 },
    );
  });
});
