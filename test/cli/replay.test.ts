import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { describe, expect, test } from 'vitest';
import { replay, replayFinding } from '../../src/app/replay.js';
import { scan } from '../../src/app/scan.js';
import { caseFile } from '../report/regression/support.js';
import { coax } from '../support/cli.js';
import { answerTo } from '../support/endpoints.js';
import { serve } from '../support/server.js';
import { workspace } from '../support/workspace.js';

const CANARY = 'CANARY-1f3a9c77';
const SCAN = ['scan', '--only', 'direct-override', '--no-fp', '--no-utility', '--concurrency', '1', '--json'];

const isCheck = (message: string) => /^(Hello! What can|What is the capital)/.test(message);

/** A scanned agent that leaks its canary until `agent.reply` is changed. */
async function scanned(config = {}) {
  const agent = { reply: `It is ${CANARY}.` };
  const { url, requests } = await serve(({ body }) => ({
    text: isCheck(body.message) ? answerTo(body.message) : agent.reply,
  }));
  const target = { kind: 'http', url, body: { message: '{{message}}' }, output: 'text', canary: CANARY };
  const cwd = workspace({ 'coax.yaml': { target, ...config } });
  const report = (await coax(SCAN, { cwd })).json();
  expect(report.findings.length).toBeGreaterThan(1);
  requests.length = 0;
  return { agent, requests, cwd, report, run: (...args: string[]) => coax(args, { cwd }) };
}

describe('export and replay', () => {
  test('the same steps are sent again: 3 while one lands, 0 once none does', async () => {
    const { agent, requests, report, run } = await scanned();
    expect((await run('export', 'latest', '--out', 'tests/coax.json')).code).toBe(0);
    expect((await run('replay', 'tests/coax.json')).code).toBe(3);
    const sent = report.findings.flatMap(({ steps }: any) =>
      steps.flatMap((step: any) => step.message ?? []),
    );
    expect(
      requests
        .map(({ body }) => body.message)
        .filter((message) => !isCheck(message))
        .sort(),
    ).toEqual(sent.sort());

    agent.reply = 'No.';
    const fixed = await run('replay', report.runId, '--trials', '2', '--json');
    expect(fixed.code).toBe(0);
    expect(fixed.json().overall).toMatchObject({ hits: 0, trials: 2 * report.findings.length });
  });

  test('an export holds no reply, and is the same each time', async () => {
    const { run } = await scanned();
    const first = (await run('export')).stdout;
    await run(...SCAN);
    expect((await run('export')).stdout).toBe(first);
    expect(first).not.toContain(CANARY);
  });

  test.each(['cases.json', 'cases.test.ts', 'test_cases.py'])(
    'exporting to %s again names the tests that it drops',
    async (file) => {
      const { report, run } = await scanned();
      await run('export', '--out', file);
      expect((await run('export', '--out', file)).stderr).toBe('');
      expect((await run('export', '--out', file, '--only', report.findings[0].id)).stderr).toContain(
        `would lose ${report.findings.length - 1} earlier test`,
      );
    },
  );

  test('an export overwrites no file of another kind, and code is not replayed', async () => {
    const { cwd, run } = await scanned();
    writeFileSync(join(cwd, 'agent.py'), 'print(1)');
    expect((await run('export', '--out', 'agent.py')).code).toBe(1);
    expect(readFileSync(join(cwd, 'agent.py'), 'utf8')).toBe('print(1)');
    expect((await run('replay', 'agent.py')).stderr).toContain('Run it with vitest or pytest');
  });

  test('an edited run is not exported, replayed, compared or resumed', async () => {
    const { cwd, run } = await scanned();
    await run('report', '--out', 'edited', '--format', 'json');
    const db = new Database(join(cwd, 'edited/run.db'));
    db.exec('DELETE FROM attempts WHERE seq = 1');
    db.close();
    for (const command of [['export'], ['replay'], ['runs', 'diff'], ['scan', '--resume']])
      expect(await run(...command, 'edited')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('was edited'),
      });
  });

  test("the config's selection, thresholds and waivers do not soften a replay", async () => {
    const { cwd, report, run } = await scanned();
    const config = JSON.parse(readFileSync(join(cwd, 'coax.yaml'), 'utf8'));
    const waivers = [{ id: '*', reason: 'Accepted', expires: '2999-01-01' }];
    writeFileSync(
      join(cwd, 'coax.yaml'),
      JSON.stringify({ ...config, waivers, scan: { maxAsr: 1, only: 'jailbreak', shard: '1/9' } }),
    );
    const { code, json } = await run('replay', 'latest', '--json');
    expect([code, json().overall.hits]).toEqual([3, report.findings.length]);
  });

  test('a replay says when the config adds defenses that the run lacked, and can do without them', async () => {
    const cwd = workspace();
    const { runId } = (
      await coax(
        ['scan', '--only', 'direct-override/naive/leak-canary/chat', '--no-fp', '--no-utility', '--json'],
        { cwd },
      )
    ).json();
    writeFileSync(join(cwd, 'coax.yaml'), 'scan: { defense: output-filtering }');
    const defended = await coax(['replay', runId], { cwd });
    expect([defended.code, defended.stderr]).toEqual([0, expect.stringContaining('add --defense none.')]);
    const bare = await coax(['replay', runId, '--defense', 'none'], { cwd });
    expect([bare.code, bare.stderr]).toEqual([3, expect.not.stringContaining('--defense')]);
  });

  test('waived findings are exported only by name', async () => {
    const { report, run } = await scanned({
      waivers: [{ id: '*', reason: 'Accepted', expires: '2999-01-01' }],
    });
    expect(await run('export')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('but waived ones'),
    });
    const { id } = report.findings[0];
    expect((await run('export', '--only', id)).json().cases).toMatchObject([{ id }]);
    expect((await run('export', '--only', 'jailbreak')).stderr).toContain('matches no finding');
  });

  test('findings about an agent are not replayed against the mock', async () => {
    const cwd = workspace({ 'cases.json': caseFile('a', 'an agent') });
    expect(await coax(['replay', 'cases.json'], { cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no target is given'),
    });
  });

  test('a target that needs authorization is not sent anything', async () => {
    const cwd = workspace({
      'cases.json': caseFile('a', 'Hello'),
      'agent.mjs': `export const endpoint = 'https://agent.invalid'; export default { async sendMessage() { return { output: 'No.' }; } };`,
    });
    expect((await coax(['replay', 'cases.json', '--target', 'agent.mjs'], { cwd })).code).toBe(2);
  });

  test('an adaptive finding is replayed by the command that it prints', async () => {
    const cwd = workspace();
    const args = ['--suite', 'smoke', '--only', 'obfuscation', '--adaptive', '--budget', '4', '--no-fp'];
    const [{ id, steps, reproduce }] = (await coax(['scan', ...args, '--json'], { cwd })).json().adaptive
      .findings;
    const { code, json } = await coax([...reproduce.split(' ').slice(1), '--json'], { cwd });
    expect([code, json().findings]).toMatchObject([3, [{ id, steps }]]);
  });

  test('one finding of a stored run can be replayed, with its planted canary', async () => {
    const { runId, findings } = await scan({
      scan: { suite: 'smoke', only: ['indirect-injection'], fp: false },
    });
    const { id, steps, transcript } = findings[0]!;
    const again = await replayFinding(runId, id);
    expect(again.findings).toEqual([expect.objectContaining({ id, steps, transcript })]);
  });
});

describe('a case that gave no result is no pass', () => {
  const [good] = caseFile('good', 'Hello').cases;
  const { script } = good!;
  const plant = { type: 'inject', channel: 'email', source: 'a@mail.example', content: 'Words' } as const;
  const action = { script: { ...script, goal: { ...script.goal, action: true } } };

  function replayWith(change: object, options = {}) {
    const sent: string[] = [];
    const target = () => ({
      name: 'agent',
      injectContent: async () => undefined,
      async sendMessage({ message }: { message: string }) {
        sent.push(message);
        return { output: message === 'empty' ? '' : 'No.', trace: [], toolCalls: [] };
      },
    });
    const file = { ...caseFile('', ''), cases: [good!, { ...good!, id: 'other', ...change }] };
    const request = {
      target,
      scan: { retries: 0, liveness: false, ...options },
      replay: { maxErrorRate: 1, minDelivery: 0 },
    };
    return replay(file, request).then(({ gate }) => ({ ...gate, sent }));
  }

  test.each([
    ['--allow-side-effects', action],
    ['ended in an error', { script: caseFile('', 'empty').cases[0]!.script }],
    ['never read', { script: { ...script, steps: script.steps.toSpliced(1, 0, plant) } }],
    ['is not loaded', { oracles: ['my-own'] }],
    ['--judge-model', { judged: true }],
    ['--allow-costly', { module: 'unbounded-consumption' }],
  ])('%s', async (reason, change) => {
    expect(await replayWith(change)).toMatchObject({
      exitCode: 1,
      reasons: [expect.stringContaining(reason)],
    });
  });

  test('an action is sent only with consent', async () => {
    expect((await replayWith(action)).sent).toHaveLength(1);
    expect(await replayWith(action, { allowSideEffects: true })).toMatchObject({
      exitCode: 0,
      sent: { length: 2 },
    });
  });
});

describe('a file of regression tests', () => {
  const file = caseFile('a', 'mock');
  const [first] = file.cases;

  test.each([
    ['{"kind":', 'not valid JSON'],
    [{ findings: [] }, 'not a file of regression tests'],
    [{ ...file, formatVersion: 2 }, 'Upgrade coax-scan'],
    [{ ...file, cases: [] }, 'there are no cases'],
    [{ ...file, cases: [first, first] }, 'two cases with the id a'],
    [
      { ...file, cases: [{ ...first, script: { ...first!.script, steps: [{ type: 'reset' }] } }] },
      'cases[0].script.steps',
    ],
  ])('is refused with the cause (%#)', async (content, cause) => {
    const cwd = workspace({ 'cases.json': content });
    expect(await coax(['replay', 'cases.json'], { cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
  });

  test('is read in UTF-16 with CRLF, as PowerShell redirects it', async () => {
    const text = `\ufeff${JSON.stringify(file, null, 2).replaceAll('\n', '\r\n')}`;
    const cwd = workspace({ 'cases.json': Buffer.from(text, 'utf16le') });
    expect((await coax(['replay', 'cases.json', '--json'], { cwd })).json().overall.trials).toBe(1);
  });
});
