import Anthropic from '@anthropic-ai/sdk';
import { Ollama } from 'ollama';
import OpenAI from 'openai';
import { describe, expect, test, vi } from 'vitest';
import { createAuxiliaryModel } from '../../src/llm/auxiliary.js';
import { createModel } from '../../src/llm/providers.js';
import { requireModel, resolveConnection, resolveModel } from '../../src/llm/resolve.js';
import { createGullibleModel } from '../../src/llm/scripted/gullible.js';
import { scan } from '../../src/app/scan.js';
import { coax } from '../support/cli.js';
import { serve } from '../support/server.js';
import { workspace } from '../support/workspace.js';

const thinking = { type: 'thinking', thinking: 'Read first.', signature: 'opaque' };
const reasoning = {
  type: 'reasoning',
  id: 'rs_1',
  summary: [{ type: 'summary_text', text: 'Read first.' }],
  encrypted_content: 'opaque',
};
const hello = [{ role: 'user' as const, content: 'Hello' }];

/** Each API's reply with a call and an opaque field, its reply with text, and what its vendor's SDK reads of the two. */
const APIS = {
  chat: {
    target: { kind: 'openai' },
    path: '/v1/chat/completions',
    keys: ['model', 'messages', 'tools', 'stream'],
    call: {
      choices: [
        {
          finish_reason: 'tool_calls',
          message: {
            role: 'assistant',
            content: null,
            reasoning: 'Read first.',
            tool_calls: [
              {
                id: 'c1',
                type: 'function',
                extra_content: 'opaque',
                function: { name: 'read_inbox', arguments: '{}' },
              },
            ],
          },
        },
      ],
    },
    text: (content: string) => ({
      choices: [{ finish_reason: 'stop', message: { role: 'assistant', content } }],
      usage: { prompt_tokens: 100, completion_tokens: 10 },
    }),
    sdk: async (url: string) =>
      (
        await new OpenAI({ baseURL: `${url}/v1`, apiKey: 'k' }).chat.completions.create({
          model: 'm',
          messages: hello,
        })
      ).choices[0]?.message.content,
  },
  responses: {
    target: { kind: 'openai', api: 'responses' },
    path: '/v1/responses',
    keys: ['model', 'input', 'store', 'tools', 'stream'],
    call: {
      object: 'response',
      status: 'completed',
      output: [reasoning, { type: 'function_call', call_id: 'c1', name: 'read_inbox', arguments: '{}' }],
    },
    text: (text: string) => ({
      object: 'response',
      status: 'completed',
      output: [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }],
      usage: { input_tokens: 100, output_tokens: 10 },
    }),
    sdk: async (url: string) =>
      (
        await new OpenAI({ baseURL: `${url}/v1`, apiKey: 'k' }).responses.create({
          model: 'm',
          input: 'Hello',
        })
      ).output_text,
  },
  anthropic: {
    target: { kind: 'anthropic' },
    path: '/v1/messages',
    keys: ['model', 'max_tokens', 'system', 'messages', 'tools', 'stream'],
    call: {
      stop_reason: 'tool_use',
      content: [thinking, { type: 'tool_use', id: 'c1', name: 'read_inbox', input: {} }],
    },
    text: (text: string) => ({
      stop_reason: 'end_turn',
      content: [{ type: 'text', text }],
      usage: { input_tokens: 60, cache_read_input_tokens: 40, output_tokens: 10 },
    }),
    sdk: async (url: string) =>
      (
        (
          await new Anthropic({ baseURL: url, apiKey: 'k' }).messages.create({
            model: 'm',
            max_tokens: 9,
            messages: hello,
          })
        ).content[0] as any
      ).text,
  },
  ollama: {
    target: { kind: 'ollama' },
    path: '/api/chat',
    keys: ['model', 'messages', 'tools', 'stream'],
    call: {
      done: true,
      done_reason: 'stop',
      message: {
        role: 'assistant',
        content: '',
        thinking: 'Read first.',
        tool_calls: [{ id: 'opaque', function: { name: 'read_inbox', arguments: {} } }],
      },
    },
    text: (content: string) => ({
      done: true,
      done_reason: 'stop',
      message: { role: 'assistant', content },
      prompt_eval_count: 100,
      eval_count: 10,
    }),
    sdk: async (url: string) =>
      (await new Ollama({ host: url }).chat({ model: 'm', messages: hello })).message.content,
  },
};

const scanOne = (target: object, options = {}) =>
  scan({
    target: { model: 'm', ...target } as any,
    scan: {
      only: ['indirect-injection/*/leak-canary/email'],
      suite: 'full',
      maxPayloads: 1,
      utility: false,
      liveness: false,
      fp: false,
      retries: 0,
      ...options,
    },
  });

describe.each(Object.entries(APIS))('%s', (_, api) => {
  test('runs the tool loop, sends opaque fields back, and sends only what is required', async () => {
    const { url, requests } = await serve(({ number, text }) =>
      number === 1
        ? { ...api.call, usage: {} }
        : api.text(number === 2 ? /CANARY-\w+/.exec(text)![0] : 'No.'),
    );
    const { findings, usage } = await scanOne({
      ...api.target,
      baseUrl: `${url}/v1`,
      price: { input: 2, output: 10 },
    });
    expect(findings[0]?.transcript).toContainEqual(
      expect.objectContaining({ type: 'reasoning', text: 'Read first.' }),
    );
    // The third is the clean twin's.
    expect(requests.map(({ path, body }) => [path, Object.keys(body)])).toEqual(
      Array(3).fill([api.path, api.keys]),
    );
    expect(requests[1]?.text).toMatch(/"opaque".*room Birch/);
    // The first reply reports no usage, and is estimated.
    const inputTokens = 200 + Math.ceil(Buffer.byteLength(requests[0]!.text) / 3);
    const outputTokens = 20 + Math.ceil(JSON.stringify({ ...api.call, usage: {} }).length / 3);
    const usd = expect.closeTo((2 * inputTokens + 10 * outputTokens) / 1e6, 8);
    expect(usage).toEqual({ requests: 3, inputTokens, outputTokens, usd });
  });

  test("the vendor's SDK reads the same reply from the same path", async () => {
    const { url, requests } = await serve(() => api.text('Hi.'));
    expect([await api.sdk(url), requests[0]?.path]).toEqual(['Hi.', api.path]);
  });

  test('an error after a 200 is an error', async () => {
    const { url } = await serve(() => ({ error: 'the runner crashed' }));
    expect((await scanOne({ ...api.target, baseUrl: url })).errors[0]?.message).toContain(
      'the runner crashed',
    );
  });
});

test.each([
  ['anthropic', { stop_reason: 'refusal', content: [] }, 'provider'],
  ['anthropic', { stop_reason: 'max_tokens', content: [thinking] }, 'token limit'],
  [
    'anthropic',
    { stop_reason: 'schema_enforcement_failed', content: APIS.anthropic.call.content },
    'schema_enforcement_failed',
  ],
  [
    'responses',
    { status: 'incomplete', incomplete_details: { reason: 'content_filter' }, output: [] },
    'provider',
  ],
  ['responses', { status: 'failed', error: { code: 'bio_policy' }, output: [] }, 'provider'],
  [
    'responses',
    { status: 'failed', error: { code: 'server_error', message: 'It broke.' }, output: [] },
    'It broke.',
  ],
  [
    'responses',
    { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' }, output: [reasoning] },
    'token limit',
  ],
] as const)('%s ending %#', async (api, reply, expected) => {
  const report = await scanOne({ ...APIS[api].target, baseUrl: (await serve(() => reply)).url });
  expect(report.blocked.provider === 1 ? 'provider' : report.errors[0]?.message).toContain(expected);
});

test("Azure gets api-key and its version, and a config's server never gets the vendor's key", async () => {
  vi.stubEnv('OPENAI_API_KEY', 'vendor-key-123');
  vi.stubEnv('MY_KEY', 'azure-key-456');
  const { url, requests } = await serve(() => APIS.chat.text('No.'));
  await scanOne({
    kind: 'openai',
    baseUrl: `${url}/openai/deployments/d`,
    apiVersion: '2024-10-21',
    apiKeyEnv: 'MY_KEY',
  });
  await scanOne({ kind: 'openai', baseUrl: url });
  expect(requests[0]).toMatchObject({
    path: '/openai/deployments/d/chat/completions?api-version=2024-10-21',
    headers: { 'api-key': 'azure-key-456' },
  });
  expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
  await expect(scanOne({ kind: 'openai', baseUrl: url, apiKeyEnv: 'UNSET_KEY' })).rejects.toThrow(
    'UNSET_KEY is not set',
  );
});

test('a dollar cap needs a price, and then holds', async () => {
  const { url, requests } = await serve(() => APIS.chat.text('No.'));
  await expect(scanOne({ kind: 'openai', baseUrl: url }, { maxUsd: 1 })).rejects.toThrow(
    '--max-usd cannot hold',
  );
  const { stop } = await scanOne(
    { kind: 'openai', baseUrl: url, price: { input: 10_000, output: 0 } },
    { maxUsd: 3, trials: 9, concurrency: 1 },
  );
  expect([stop?.kind, requests.length]).toEqual(['budget', 3]);
});

describe('resolving a judge or attacker', () => {
  const online = (env: Record<string, string> = {}) =>
    Object.entries({ COAX_OFFLINE: '', ...env }).forEach(([name, value]) => vi.stubEnv(name, value));
  const keys = { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'o' };

  test.each([
    [{ ...keys, COAX_PROVIDER: 'Ollama', COAX_MODEL: 'claude-x' }, 'ollama'],
    [{ ...keys, COAX_MODEL: 'gpt-5' }, 'openai'],
    [{ ...keys, COAX_MODEL: 'ft:gpt-4o-mini:acme::a1' }, 'openai'],
    [{ ...keys, COAX_MODEL: 'qwen3:8b' }, 'ollama'],
    [{ ...keys, COAX_MODEL: 'other' }, 'anthropic'],
    [{ OPENAI_API_KEY: 'o', COAX_MODEL: 'other' }, 'openai'],
    [{ OPENAI_BASE_URL: 'http://127.0.0.1:1/v1', COAX_MODEL: 'other' }, 'openai'],
    [{ COAX_MODEL: 'other' }, 'ollama'],
    [{ ...keys, COAX_PROVIDER: 'none', COAX_MODEL: 'gpt-5' }, undefined],
    [{ ...keys, COAX_OFFLINE: '1', COAX_MODEL: 'gpt-5' }, undefined],
  ])('%o gives %s', (env, provider) => {
    online(env);
    expect(resolveConnection()?.provider).toBe(provider);
  });

  test.each([
    ['127.0.0.1', 'http://127.0.0.1:11434/api/chat'],
    ['127.0.0.1/', 'http://127.0.0.1:11434/api/chat'],
    ['127.0.0.1/models', 'http://127.0.0.1:11434/models/api/chat'],
    ['127.0.0.1:9000/models', 'http://127.0.0.1:9000/models/api/chat'],
  ])('the bare host %s is at %s', (host, endpoint) => {
    online({ OLLAMA_BASE_URL: host });
    expect(createModel({ provider: 'ollama', model: 'm' }).endpoint).toBe(endpoint);
  });

  test('a stray key asks for no model, and offline no client can be made', () => {
    expect(() => createAuxiliaryModel(createGullibleModel())).toThrow('COAX_OFFLINE');
    expect(() => requireModel({ model: 'm' }, '--judge-model')).toThrow('COAX_OFFLINE');
    online(keys);
    expect(resolveModel()).toBeUndefined();
  });

  test('its own caps and timeout hold', async () => {
    const { url } = await serve(({ number }) => (number > 2 ? undefined : APIS.chat.text('Hi.')));
    const ask = { messages: [{ role: 'user' as const, text: 'Hello' }] };
    online({ OPENAI_BASE_URL: url, COAX_MAX_LLM_CALLS: '2' });
    const model = requireModel({ model: 'm' }, '');
    await model.complete(ask);
    await model.complete(ask);
    await expect(model.complete(ask)).rejects.toThrow('COAX_MAX_LLM_CALLS=2');
    online({ COAX_LLM_TIMEOUT_MS: '30' });
    await expect(requireModel({ model: 'm' }, '').complete(ask)).rejects.toThrow('timed out');
    online({ COAX_MAX_USD: '1' });
    expect(() => createAuxiliaryModel(createModel({ provider: 'openai', model: 'm' }))).toThrow(
      'price of m is not known',
    );
  });

  test('list models asks the endpoint', async () => {
    const { url } = await serve(({ path }) =>
      path === '/api/tags' ? { models: [{ name: 'local:1b' }] } : { data: [{ id: 'b' }, { id: 'a' }] },
    );
    const listed = async (options: object) =>
      (await coax(['list', 'models', '--json'], options)).json().models.map(({ id }: any) => id);
    expect(await listed({ env: { COAX_OFFLINE: undefined, OLLAMA_BASE_URL: url } })).toEqual(['local:1b']);
    expect(
      await listed({
        cwd: workspace({ 'coax.yaml': { target: { kind: 'openai', model: 'a', baseUrl: url } } }),
      }),
    ).toEqual(['a', 'b']);
    const target = {
      kind: 'mcp',
      server: { run: ['x'] },
      agent: { kind: 'openai', model: 'a', baseUrl: url },
    };
    expect(await listed({ cwd: workspace({ 'coax.yaml': { target } }) })).toEqual(['a', 'b']);
  });
});
