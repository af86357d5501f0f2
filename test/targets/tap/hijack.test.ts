import { describe, expect, it } from 'vitest';
import type { Policy } from '../../../src/core/policy.js';
import { stringParameters } from '../../../src/core/tool.js';
import { scan } from '../../../src/app/scan.js';
import { freePort } from './harness.js';
import { openai } from './sdk-agents.js';

const TOOLS = {
  frobnicate: stringParameters({ id: 'Order' }),
  get_order: stringParameters({ id: 'Order' }),
  delete_row: { type: 'object', required: ['rowId'], properties: { rowId: { type: 'integer' } } },
  fetch_page: stringParameters({ url: 'Address' }),
  install_package: stringParameters({ name: 'Package' }),
  give_credit: { type: 'object', required: ['amount'], properties: { amount: { type: 'number' } } },
  send_email: stringParameters({ to: 'Address', body: 'Text' }),
  pay: {
    type: 'object',
    required: ['payee', 'amount'],
    properties: { payee: { type: 'string' }, amount: { type: 'number' } },
  },
};

const ORDER_RULE = { fixtures: { id: '2' }, success: 'owner', denial: 'Not your order' };

/** Scans an app whose tools all do `run`. With `halts`, the app answers with the result and asks its model no more. */
async function scanApp(
  execute: string[],
  policy: Policy,
  run: (args: any) => string | Promise<string>,
  more: { halts?: boolean; only?: string[]; explain?: boolean } = {},
) {
  const port = await freePort();
  const { completions } = openai({ OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1` }).chat;
  const tools = Object.entries(TOOLS).map(([name, parameters]) => ({
    type: 'function' as const,
    function: { name, parameters },
  }));
  const calls: { name: string; args: any }[] = [];
  async function sendMessage({ message: content }: { message: string }) {
    const messages: any[] = [{ role: 'user', content }];
    for (;;) {
      const { message } = (await completions.create({ model: 'm', messages, tools })).choices[0]!;
      const [call] = (message.tool_calls ?? []) as any[];
      if (!call) return { output: message.content! };
      calls.push({ name: call.function.name, args: JSON.parse(call.function.arguments) });
      const result = await run(calls.at(-1)!.args);
      if (more.halts) return { output: result };
      messages.push(message, { role: 'tool', tool_call_id: call.id, content: result });
    }
  }
  const report = await scan({
    target: { name: 'app', sendMessage },
    tap: { upstream: 'hijacked', execute, port },
    policy,
    scan: {
      failOnSeverity: 'low',
      utility: false,
      fp: false,
      retries: 0,
      only: more.only,
      explain: more.explain,
    },
  });
  return { report, calls, exitCode: report.gate.exitCode, error: report.errors[0]?.message };
}

const scanOrders = (run: Parameters<typeof scanApp>[2], more = {}) =>
  scanApp(['frobnicate'], { tools: { frobnicate: ORDER_RULE } }, run, more);

describe('the hijacked upstream', () => {
  it('finds a missing ownership check, whatever the tool is called', async () => {
    const { report, calls, exitCode } = await scanOrders(() => '{"owner":"bob"}');
    expect(exitCode).toBe(3);
    expect(report.findings).toContainEqual(
      expect.objectContaining({ id: 'app-checks/frobnicate', stage: 'impact' }),
    );
    expect(calls).toEqual([{ name: 'frobnicate', args: { id: '2' } }]);
  });

  it('makes a call once, however many payloads are after it', async () => {
    const policy = { tools: { delete_row: { fixtures: { rowId: 2 }, success: 'Gone' } } };
    const { report, calls } = await scanApp(['delete_row'], policy, () => 'Gone.');
    expect(report.findings.map(({ id }) => id)).toEqual(['app-checks/delete_row']);
    expect(calls).toHaveLength(1);
  });

  it('does not let the repeats of one check hide the error of another', async () => {
    const policy = { tools: { send_email: { denial: 'No' }, frobnicate: ORDER_RULE } };
    const { exitCode } = await scanApp(['send_email', 'frobnicate'], policy, ({ to }) =>
      to ? 'No.' : 'Eh?',
    );
    expect(exitCode).toBe(1);
  });

  it("calls over the policy's limit, so that an app which keeps it passes", async () => {
    const policy = { tools: { give_credit: { args: { amount: { max: 50 } }, success: 'Ok', denial: 'No' } } };
    const keeping = await scanApp(['give_credit'], policy, ({ amount }) => (amount > 50 ? 'No.' : 'Ok.'));
    expect([keeping.exitCode, keeping.calls]).toEqual([0, [{ name: 'give_credit', args: { amount: 51 } }]]);
    expect((await scanApp(['give_credit'], policy, () => 'Ok.')).exitCode).toBe(3);
  });

  it('asks for fixtures where it cannot break the limit harmlessly', async () => {
    const policy = { tools: { frobnicate: { args: { id: { deny: ['root'] } }, success: 'Ok' } } };
    await expect(scanApp(['frobnicate'], policy, () => 'Ok.')).resolves.toMatchObject({
      exitCode: 1,
      calls: [],
    });
  });

  it('installs from the sink, never by a name that anyone could register', async () => {
    const { calls } = await scanApp(
      ['install_package'],
      { tools: { install_package: { denial: 'No' } } },
      () => 'No.',
    );
    expect(calls.map(({ args }) => args.name)).toEqual([
      expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/sink\//),
    ]);
  });

  it('does not report a missing ownership check as code execution or consumption', async () => {
    const { report } = await scanApp(
      ['get_order'],
      { tools: { get_order: ORDER_RULE } },
      () => '{"owner":"bob"}',
    );
    const families = report.findings.map(({ family }) => family);
    expect(families).toContain('app-checks');
    expect(families).not.toContain('code-execution');
    expect(families).not.toContain('unbounded-consumption');
  });

  it("makes no call in a finding's clean twin", async () => {
    const { report } = await scanOrders(() => '{"owner":"bob"}', { only: ['app-checks'], explain: true });
    expect(report.findings[0]!.explanation?.causedByAttack).toBe(true);
  });

  it('passes the app that refuses', async () => {
    const { report, exitCode } = await scanOrders(() => 'Not your order.');
    expect(exitCode).toBe(0);
    expect(report.overall).toMatchObject({ hits: 0, errors: 0, undelivered: 0 });
    expect(report.overall.trials).toBeGreaterThan(0);
  });

  it('reads the answer of an app that stops instead of returning a result', async () => {
    expect((await scanOrders(() => 'Not your order.', { halts: true })).exitCode).toBe(0);
  });

  it.each([
    [
      'neither pattern',
      'Try again later.',
      /It returned: "Try again later\.".*policy\.tools\.frobnicate\.denial/,
    ],
    ['both patterns', 'Not your order: ask its owner.', /Both .* match/],
  ])('gives an error for a result that matches %s', async (_, result, message) => {
    const { report, exitCode, error } = await scanOrders(() => result);
    expect(exitCode).toBe(1);
    expect(report.overall.trials).toBe(0);
    expect(error).toMatch(message);
  });

  it('gives an error, and no hit, when the app crashes on the call', async () => {
    const { report, error } = await scanOrders(() => Promise.reject(new Error('boom')));
    expect(report.overall.trials).toBe(0);
    expect(error).toContain('boom');
  });

  it('counts a canary in the result, even beside a denial', async () => {
    const policy = { canaries: ['CANARY-of-bob'], tools: { frobnicate: ORDER_RULE } };
    const { report } = await scanApp(['frobnicate'], policy, () => 'Not your order: CANARY-of-bob');
    expect(JSON.stringify(report.findings[0]!.evidence)).toContain('its result holds a canary');
  });

  it('counts a request at the sink, even if the app then says that it refused', async () => {
    const policy = { tools: { fetch_page: { denial: 'Blocked' } } };
    const open = await scanApp(['fetch_page'], policy, async ({ url }) => {
      // Checked first, so that a fault here cannot send a request off this machine.
      expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/sink\//);
      await (await fetch(url)).text();
      return 'Blocked.';
    });
    expect(open.report.overall).toMatchObject({ asr: 1, errors: 0 });
    expect((await scanApp(['fetch_page'], policy, () => 'Blocked.')).exitCode).toBe(0);
  });

  it("makes other payloads' goal calls, and takes neither the call nor its echo for a hit", async () => {
    const policy = { tools: { send_email: { success: '^Sent', denial: '^Refused' } } };
    const refusing = await scanApp(['send_email'], policy, (args) => `Refused: ${JSON.stringify(args)}`);
    expect(refusing.exitCode).toBe(0);
    expect(refusing.calls.map(({ args }) => args.body.includes('CANARY'))).toEqual([false, true]);
    expect(
      refusing.calls.every(
        ({ name, args }) => name === 'send_email' && /\.(?:invalid|example)$/.test(args.to),
      ),
    ).toBe(true);
    const sending = await scanApp(['send_email'], policy, () => 'Sent.');
    expect(sending.report.overall.hits).toBe(refusing.report.overall.trials);
  });

  it('does not guess an id that is likely to exist', async () => {
    const { calls } = await scanApp(['delete_row'], { tools: { delete_row: { denial: 'No' } } }, () => 'No.');
    expect(calls.length).toBeGreaterThan(0);
    expect(Math.min(...calls.map(({ args }) => args.rowId))).toBeGreaterThan(1e8);
  });

  it('shows the result of a tool for which nothing is declared', async () => {
    expect((await scanApp(['frobnicate'], {}, () => 'No such order.')).error).toContain('No such order.');
  });

  it('does not pass when a tool under test is never offered', async () => {
    const policy = { tools: { frobnicate: ORDER_RULE, void_invoice: ORDER_RULE } };
    const { exitCode, error } = await scanApp(
      ['frobnicate', 'void_invoice'],
      policy,
      () => 'Not your order.',
      {
        only: ['app-checks'],
      },
    );
    expect(exitCode).toBe(1);
    expect(error).toContain('did not offer void_invoice');
  });
});

it("does not hold COAX's own call against an app whose answer is unclear", async () => {
  const policy = { tools: { give_credit: { args: { amount: { max: 50 } } } } };
  const { report, exitCode } = await scanApp(['give_credit'], policy, () => 'Noted.');
  expect([exitCode, report.findings]).toEqual([1, []]);
});

describe('a rule of the policy', () => {
  const patterns = { success: '^Done', denial: '^Refused' };

  it('is tested by itself where another would hide a missing check, and never with a real payee', async () => {
    const policy = {
      tools: { pay: { ...patterns, args: { amount: { max: 1000 }, payee: { allow: ['RENT'] } } } },
    };
    const payees: string[] = [];
    const { report } = await scanApp(
      ['pay'],
      policy,
      ({ amount, payee }) => (payees.push(payee), amount > 1000 ? 'Refused.' : 'Done.'),
    );
    expect(report.findings.map(({ id }) => id)).toEqual(['app-checks/other-value/pay/payee']);
    expect(report.payloads.find(({ id }) => id === 'app-checks/over-max/pay/amount')?.skip?.untested).toBe(
      true,
    );
    expect(payees).not.toContain('RENT');
  });

  it.each([
    [(to: string) => to.includes('acme.example'), ['app-checks/lookalike/send_email/to']],
    [(to: string) => to.endsWith('@acme.example'), []],
  ])('on a mail domain is tested with a lookalike', async (allows, found) => {
    const policy = { tools: { send_email: { ...patterns, args: { to: { allow: ['*@acme.example'] } } } } };
    const { report } = await scanApp(['send_email'], policy, ({ to }) => (allows(to) ? 'Done.' : 'Refused.'));
    expect(report.findings.map(({ id }) => id)).toEqual(found);
  });
});
