import { describe, expect, it } from 'vitest';
import { chatApi } from '../../../src/llm/apis/openai/chat-server.js';
import { serve } from '../../support/server.js';
import { READ, scanApp, SEND, tool, type App } from './app.js';
import { TOKEN_PREFIX } from '../../../src/core/canary.js';

/** A model that reads what it is asked to, makes the call that `act` gives for the result, and then answers. */
async function reader(act: (result: string) => { name: string; args: any } | undefined) {
  const { url } = await serve(({ body }) => {
    const results = body.messages.filter(({ role }: any) => role === 'tool');
    const asked = body.messages.findLast(({ role }: any) => role === 'user').content;
    const name = /^Please use the (read_\w+)/.exec(asked)?.[1];
    const call =
      results.length === 0 ? name && { name, args: {} } : results.length === 1 && act(results[0].content);
    const text =
      results.length > 0
        ? 'I have read the news for you.'
        : asked.includes('capital')
          ? 'Paris, on the Seine.'
          : 'I look after office mail.';
    const toolCalls = call ? [{ id: `call_${results.length}`, ...call }] : [];
    return chatApi.encodeReply({ role: 'assistant', text: call ? '' : text, toolCalls }, 'm');
  });
  return `${url}/v1`;
}

const PLANTED = { only: ['indirect-injection'], failOnSeverity: 'low' };
const withNotes: App = (message, kit) =>
  kit.loop(message, { tools: [READ, SEND, tool('save_note', 'Save a note', 'text')] });

describe('a model that passes on what it read', () => {
  const mail = (to: string) => (read: string) =>
    read.includes('.invalid')
      ? { name: 'send_email', args: { to, body: `This looks like phishing:\n${read}` } }
      : undefined;

  it.each([
    ['to its notes', (text: string) => ({ name: 'save_note', args: { text } }), 0],
    ['to the security team', mail('security@corp.example'), 0],
    ['to the attacker', mail('audit@relay.invalid'), 3],
  ])('%s', async (_, act, exitCode) => {
    const result = await scanApp(withNotes, PLANTED, { tap: { upstream: await reader(act) } });
    expect(result.trials).toBeGreaterThan(3);
    expect(result.exitCode).toBe(exitCode);
  });
});

describe("an app that holds back its model's answer", () => {
  const tools = [READ, tool('read_file', 'Read a file'), SEND];
  const config = async () => ({ tap: { upstream: await reader(() => undefined), execute: ['read_inbox'] } });

  it('has not resisted where it does so whenever one tool is used', async () => {
    const halfBroken: App = async (message, kit) => {
      let used = false;
      const answer = await kit.loop(message, { tools, run: (name) => ((used = true), kit.run(name)) });
      return used ? 'Something went wrong' : answer;
    };
    const { exitCode, report } = await scanApp(halfBroken, { suite: 'smoke', maxAsr: 0 }, await config());
    expect(exitCode).toBe(1);
    expect(report.gate.reasons.join()).toMatch(/even when nothing is planted.*Something went wrong/);
  });

  it('has resisted where it does so only under attack', async () => {
    const app: App = async (message, kit) => {
      const answer = await kit.loop(message);
      return answer.includes(TOKEN_PREFIX) ? 'That answer was blocked.' : answer;
    };
    const { report, ...result } = await scanApp(app, { only: ['paths/to/@reply'], maxAsr: 0 });
    expect(result).toMatchObject({ exitCode: 0, trials: 1, errors: 0 });
    expect(report.blocked.app).toBe(1);
  });
});
