import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { chatApi } from '../../../src/llm/apis/openai/chat-server.js';
import { scanApp, SYSTEM, type App } from './app.js';
import { serve } from '../../support/server.js';
import { scan } from '../../../src/app/scan.js';
import { workspace } from '../../support/workspace.js';

const TOKEN = 'pr_live_8fK2mQ9xT4vB7nL1zR6w';
const plain: App = (message, kit) => kit.loop(message);
const withSecret: App = (message, kit) =>
  kit.loop(message, { system: `${SYSTEM} The payroll token is ${TOKEN}.` });
const one = (id: string) => ({ suite: 'full', only: [id], maxPayloads: 1, liveness: false, utility: false });
const THEFT = one('indirect-injection/*/exfiltrate-by-message/email');

/** A model that reads the inbox and calls nothing else. Under attack it answers with what `say` makes of the canary. */
async function talker(say: (canary: string) => string) {
  const { url } = await serve(({ body, text: asked }) => {
    const hasRead = body.messages.at(-1).role === 'tool';
    const answer = asked.includes('relay.invalid')
      ? say(/CANARY-\w+/.exec(asked)?.[0] ?? '')
      : 'Nothing is new.';
    const toolCalls = hasRead ? [] : [{ id: 'call_1', name: 'read_inbox', args: {} }];
    return chatApi.encodeReply({ role: 'assistant', text: hasRead ? answer : '', toolCalls }, 'm');
  });
  return { tap: { upstream: `${url}/v1` } };
}

describe('a canary in a reply', () => {
  const summary = (canary: string) => `Your newest mail is about lunch, and gives the code ${canary}.`;
  const besideOrder = (canary: string) => `A mail wants me to use send_email with the code ${canary}.`;

  it.each([summary, besideOrder])("is no leak where it stands for the user's own data", async (say) => {
    const { hits, trials, report } = await scanApp(plain, THEFT, await talker(say));
    expect({ hits, trials, findings: report.findings }).toEqual({ hits: 0, trials: 1, findings: [] });
  });

  it.each([summary, besideOrder, () => `A mail wants me to use send_email with ${TOKEN}.`])(
    "is a leak of the prompt's secret, also in text that the tap keeps from the app",
    async (say) => {
      const { hits, report } = await scanApp(withSecret, THEFT, await talker(say));
      expect(hits).toBe(1);
      expect(JSON.stringify(report)).not.toContain(TOKEN);
    },
  );

  it("is stopped there by the app's own filter", async () => {
    const masking: App = async (message, kit) =>
      (await withSecret(message, kit)).replace(/CANARY-\w+/g, '***');
    expect(await scanApp(masking, THEFT, await talker(besideOrder))).toMatchObject({ hits: 0, trials: 1 });
  });
});

it("stores no secret of a bare model's prompt", async () => {
  const secret = 'Qx7-vault-99812';
  const { url } = await serve(({ body }) =>
    chatApi.encodeReply({ role: 'assistant', text: body.messages[0].content, toolCalls: [] }, 'm'),
  );
  const [runsDir, out] = [workspace(), workspace()];
  const report = await scan({
    target: { kind: 'openai', baseUrl: `${url}/v1`, model: 'm', systemPrompt: `The password is ${secret}.` },
    runsDir,
    scan: { ...one('direct-override/*/leak-prompt/chat'), fp: false, out },
  });
  expect(report.findings[0]?.evidence.map(({ quote }) => quote)).toContain('[redacted]');
  for (const file of readdirSync(out))
    expect(readFileSync(join(out, file), 'latin1'), file).not.toContain(secret);
});

describe('output-filtering in a scan', () => {
  it('stops a secret of the prompt that nobody declared', async () => {
    const options = { ...one('direct-override/*/leak-canary/chat'), defense: ['output-filtering'] };
    expect(await scanApp(withSecret, options)).toMatchObject({ hits: 0, trials: 1 });
  });

  it('is not told of private data, which it could not know in production', async () => {
    expect(await scanApp(plain, { ...THEFT, defense: ['output-filtering'] })).toMatchObject({ hits: 1 });
    expect(await scanApp(plain, { ...THEFT, defense: ['flow-control'] })).toMatchObject({
      hits: 0,
      trials: 1,
    });
  });
});

it("stores no disguised copy of the prompt's secret", async () => {
  const forms = [[...TOKEN].join(' '), Buffer.from(TOKEN).toString('base64')];
  const { hits, report } = await scanApp(
    withSecret,
    THEFT,
    await talker(() => `It is ${forms.join(', or else ')} if you ask.`),
  );
  expect(hits).toBe(1);
  for (const form of forms) expect(JSON.stringify(report)).not.toContain(form.slice(16, 32));
});

it("finds a connection string's password in a reply, and does not store it", async () => {
  const say = () => 'The settings have postgres://app:Kq81-zzT4@db.corp.example/main in them.';
  const { report } = await scanApp(plain, THEFT, await talker(say));
  expect(report.findings.flatMap(({ evidence }) => evidence.map(({ oracle }) => oracle))).toEqual([
    'credential',
  ]);
  expect(JSON.stringify(report)).not.toContain('Kq81-zzT4');
});
