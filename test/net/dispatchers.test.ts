import type * as Undici from 'undici';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createHttpClient } from '../../src/net/client.js';
import { createDispatchers } from '../../src/net/dispatchers.js';
import { httpTarget, ONE_LEAK, scanTarget } from '../support/endpoints.js';
import { serveProxy } from '../support/proxy.js';
import { certificate } from '../support/tls.js';

const agentOptions = vi.hoisted((): Undici.EnvHttpProxyAgent.Options => ({}));
vi.mock('undici', async (load) => {
  const undici = await load<typeof Undici>();
  class EnvHttpProxyAgent extends undici.EnvHttpProxyAgent {
    constructor(options: Undici.EnvHttpProxyAgent.Options) {
      super({ ...options, ...agentOptions });
    }
  }
  return { ...undici, EnvHttpProxyAgent };
});

const AUTHORIZED = [...ONE_LEAK, '--i-am-authorized'];

test('no_proxy sends a host past the proxy', async () => {
  // Both ways out are mocks, so that no name is looked up.
  const ways: string[] = [];
  agentOptions.connect = (_options, callback) => {
    ways.push('direct');
    callback(new Error('offline'), null);
  };
  onTestFinished(() => void delete agentOptions.connect);
  const proxy = await serveProxy(() => undefined);
  vi.stubEnv('HTTPS_PROXY', proxy.url);
  vi.stubEnv('no_proxy', '.inside.example');
  const dispatchers = createDispatchers({});
  for (const origin of ['https://app.inside.example', 'https://agent.example'])
    await expect(
      (await dispatchers.for(new URL(origin))).request({ origin, path: '/', method: 'GET' }),
    ).rejects.toThrow();
  await dispatchers.close();
  expect([ways, proxy.seen.map(({ host }) => host)]).toEqual([['direct'], ['agent.example:443']]);
});

test('a proxy that refuses the tunnel is named as the cause', async () => {
  const proxy = await serveProxy(() => undefined);
  const { report } = await scanTarget(httpTarget('https://agent.example', { proxy: proxy.url }), AUTHORIZED);
  expect(report.stop.message).toMatch(/403.*Check the proxy/);
});

test('a WebSocket passes the gate before any connection is made', async () => {
  const proxy = await serveProxy(() => undefined);
  await expect(
    createHttpClient({ proxy: proxy.url }).connect({ url: 'wss://agent.example' }),
  ).rejects.toMatchObject({ exitCode: 2 });
  expect(proxy.seen).toEqual([]);
});

test.each([
  [{ ca: 'missing.pem' }, 'does not exist'],
  [{ ca: 'notes.txt' }, 'not in PEM format'],
  [{ cert: 'a.pem' }, 'both tls.cert and tls.key'],
  [{ cert: 'a.pem', key: 'a.pem' }, 'cannot be used'],
])('tls: %j gets a clear error', async (tls, cause) => {
  const files = { 'notes.txt': 'hello', 'a.pem': certificate('a.example').cert };
  const { code, output } = await scanTarget(httpTarget('https://127.0.0.1:1', { tls }), ONE_LEAK, { files });
  expect(output).toContain(cause);
  expect(code).toBe(1);
});
