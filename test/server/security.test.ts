import { existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { loadConfig } from '../../src/app/config/load.js';
import { optionInfo, allOptionsSchema } from '../../src/core/options.js';
import { scan } from '../../src/app/scan.js';
import { MAX_BODY_BYTES } from '../../src/server/http/body.js';
import { checkEndpoint, requestOptionsSchema } from '../../src/server/request.js';
import { escapeVariables } from '../../src/app/config/load.js';
import { scanRequestOf } from '../../src/server/settings.js';
import { heldModel, LEAK, QUICK, serveCoax, TOKEN } from '../support/serve.js';
import { workspace } from '../support/workspace.js';

test('every endpoint refuses a missing or wrong token', async () => {
  const api = await serveCoax();
  const { paths } = (await api.get('/openapi.json')).body;
  expect(Object.keys(paths)).toEqual(expect.arrayContaining(['/scan', '/report/{id}', '/attacks']));
  for (const [path, methods] of Object.entries<object>({ ...paths, '/openapi.json': { get: 1 } })) {
    for (const authorization of ['', 'Bearer', 'Bearer wrong']) {
      const at = path.replace(/\{\w+\}/g, 'latest');
      const { status } = await ('get' in methods
        ? api.get(at, { authorization })
        : api.post(at, {}, { authorization }));
      expect([path, status]).toEqual([path, 401]);
    }
  }
  expect(existsSync(api.runsDir)).toBe(false);
});

test.each([
  [{ host: 'rebound.example' }, 403],
  [{ host: '127.0.0.1.rebound.example:80' }, 403],
  [{ origin: 'https://other.example' }, 403],
  [{ origin: 'http://127.0.0.1:1' }, 403],
  [{ origin: 'null' }, 403],
  [{ host: 'LOCALHOST:8080', origin: 'http://localhost:8080' }, 200],
])('with the headers %j, the answer is %i', async (headers, status) => {
  expect((await (await serveCoax()).get('/attacks', headers)).status).toBe(status);
});

test('an id is never a path, even to a real run', async () => {
  const root = workspace();
  const { runId } = await scan({ runsDir: join(root, 'other'), scan: QUICK });
  const api = await serveCoax({ runsDir: join(root, 'runs') });
  for (const id of [`../other/${runId}`, join(root, 'other', runId), `${runId}/`, '\0']) {
    const { status, body } = await api.get(`/report/${encodeURIComponent(id)}`);
    expect([status, body.error.message]).toEqual([400, 'That is not a run id.']);
  }
  expect((await api.get(`/report/${runId}`)).status).toBe(404);
});

test('the pages come with a strict policy, and only the built files are served', async () => {
  const pages = workspace({ 'index.html': '<p>app', 'assets/a.js': '1', 'private.txt': 'no' });
  const api = await serveCoax({}, { pages });
  const { text, headers } = await api.get('/runs/latest', { authorization: '' });
  expect(text).toBe('<p>app');
  expect(headers['content-security-policy']).toMatch(
    /^default-src 'none'; script-src 'self'; style-src 'self';/,
  );
  const browsing = { authorization: '', accept: 'text/html' };
  expect(await api.get('/mistyped', browsing)).toMatchObject({ status: 404, text: '<p>app' });
  for (const path of ['/attacks', '/api/runs', '/report/latest', '/openapi.json'])
    expect((await api.get(path, browsing)).status).toBe(401);
  expect((await api.get('/assets/a.js')).headers['content-type']).toMatch(/javascript/);
  expect((await api.get('/assets/..%2Fprivate.txt')).status).toBe(404);
  expect((await (await serveCoax()).get('/')).body.error.fix).toMatch(/npm run build/);
});

describe('a request', () => {
  test('has no option that takes a file, a folder, a URL, a model or a run', () => {
    const values = requestOptionsSchema
      .keyof()
      .options.map((key) => optionInfo.get(allOptionsSchema().shape[key])?.value);
    expect(values.filter((value) => /file|dir|url|model|run/.test(value ?? ''))).toEqual([]);
  });

  test('cannot name a module, command, file or variable, or grant anything', async () => {
    const api = await serveCoax();
    const model = await heldModel();
    const options = [
      'out',
      'baseline',
      'defenseConfig',
      'asbData',
      'record',
      'playback',
      'resume',
      'judgeKeyEnv',
      'judgeBaseUrl',
      'attackerKeyEnv',
    ];
    const bodies = [
      ...['module', 'command', 'http', 'playwright', 'a2a', 'plugin'].map((kind) => ({ target: { kind } })),
      ...Object.entries({
        apiKeyEnv: 'HOME',
        apiKey: 'k',
        tls: {},
        proxy: model.url,
        headers: {},
        sandboxed: true,
      }).map(([key, value]) => ({
        target: { ...model.target, [key]: value },
      })),
      ...options.map((key) => ({ scan: { [key]: 'x' } })),
      ...['allowSideEffects', 'allowCostly'].map((key) => ({ scan: { [key]: true } })),
      ...Object.entries({ authorized: true, allowlist: [], plugins: [], tap: {}, runsDir: 'x' }).map(
        ([key, value]) => ({ [key]: value }),
      ),
    ];
    for (const body of bodies) {
      for (const path of ['/scan', '/api/preview']) {
        const { status, text } = await api.post(path, body);
        expect([body, status, text]).toEqual([
          body,
          400,
          expect.stringMatching(/is not a setting|kind cannot be/),
        ]);
      }
    }
    expect(model.requests).toEqual([]);
    expect(existsSync(api.runsDir)).toBe(false);
  });

  test('names only a loopback or an allowlisted endpoint', () => {
    const check = (config: object, baseUrl?: string) => () =>
      checkEndpoint({ kind: 'openai', model: 'm', baseUrl }, config);
    const listed = { authorized: true, allowlist: ['models.example'] };
    expect(check({}, 'http://localhost:1/v1')).not.toThrow();
    expect(check(listed, 'https://models.example/v1')).not.toThrow();
    expect(check(listed, 'https://other.example')).toThrow(/neither on this machine nor allowlisted/);
    expect(check({ authorized: true }, 'https://models.example')).toThrow(/nor allowlisted/);
    expect(check({ ...listed, authorized: false }, 'https://models.example')).toThrow(/nor allowlisted/);
    expect(check(listed, 'https://user:pw@models.example')).toThrow(/credentials/);
    expect(check(listed)).toThrow(/baseUrl is missing/);
  });

  test.each(['openai', 'arena'])("of kind %s gets none of the server's keys or variables", async (kind) => {
    const model = await heldModel();
    vi.stubEnv('OPENAI_BASE_URL', model.url);
    vi.stubEnv('OPENAI_API_KEY', 'sk-key-of-the-server');
    const api = await serveCoax({ target: { kind: 'openai', model: 'm' } });
    const { body } = await api.post('/scan?wait=true', {
      target: { ...model.target, kind, model: '${OPENAI_API_KEY}' },
      scan: QUICK,
    });
    await api.ended((await api.post(`/api/runs/${body.runId}/replay`, { id: LEAK })).body.id);
    expect(model.requests).toHaveLength(2);
    expect(JSON.stringify(model.requests)).not.toContain('sk-key');
    await api.post('/scan?wait=true', { scan: QUICK });
    expect(model.requests[2]?.headers.authorization).toBe('Bearer sk-key-of-the-server');
  });

  test("may lower the config's caps and not raise them, and writes none of its outputs", () => {
    const settings = {
      runsDir: 'runs',
      scan: { maxRequests: 10, maxMinutes: 5, rate: 2, trials: 3, out: 'reports' },
    };
    expect(scanRequestOf({ scan: { maxRequests: 99, maxMinutes: 1 } }, settings).scan).toEqual({
      maxRequests: 10,
      maxMinutes: 1,
      rate: 2,
      trials: 3,
    });
  });

  test("keeps the server's caps for a model on another machine, and cannot unset one", async () => {
    const scan = { rate: 2, allowCostly: true };
    const settings = { runsDir: 'runs', authorized: true, allowlist: ['models.example'], scan };
    const optionsAt = (baseUrl: string) =>
      scanRequestOf({ target: { kind: 'openai', model: 'm', baseUrl }, scan: { rate: 9 } }, settings).scan;
    expect(optionsAt('https://models.example/v1')).toEqual(scan);
    expect(optionsAt('http://127.0.0.1:1')).toEqual({ ...scan, rate: 9 });
    const api = await serveCoax({ scan });
    for (const key of ['rate', 'redact'])
      expect((await api.post('/api/preview', { unset: [key] })).status).toBe(400);
  });

  test('need not declare its length, and is limited all the same', async () => {
    const { port } = new URL((await serveCoax()).url);
    const statusOf = async (rest: string) => {
      const socket = connect(Number(port), '127.0.0.1');
      socket.write(
        `POST /api/preview HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${TOKEN}\r\nConnection: close\r\n${rest}`,
      );
      return (await readAll(socket)).split(' ')[1];
    };
    const chunked = (body: string) =>
      `Transfer-Encoding: chunked\r\n\r\n${body.length.toString(16)}\r\n${body}\r\n0\r\n\r\n`;
    // As "curl -X POST" sends it.
    expect(await statusOf('\r\n')).toBe('200');
    expect(await statusOf(chunked('{}'))).toBe('200');
    expect(await statusOf(chunked(' '.repeat(MAX_BODY_BYTES + 1)))).toBe('413');
  });

  test('cannot resume or replay with a consent or a target that the server lacks', async () => {
    const api = await serveCoax();
    const { runsDir } = api;
    const consented = await scan({ runsDir, scan: { ...QUICK, allowSideEffects: true } });
    const foreign = await scan({ runsDir, scan: QUICK, targetArgs: ['--target', 'agent.ts'] });
    for (const [{ runId }, status] of [
      [consented, 403],
      [foreign, 409],
    ] as const) {
      expect((await api.post(`/api/runs/${runId}/resume`)).status).toBe(status);
      expect((await api.post(`/api/runs/${runId}/replay`, { id: LEAK })).status).toBe(status);
    }
  });

  test('is limited in size, and bad JSON is named', async () => {
    const api = await serveCoax();
    expect((await api.post('/scan', ' '.repeat(MAX_BODY_BYTES + 1))).status).toBe(413);
    for (const [body, message] of [
      ['{"scan":', /not JSON/],
      ['[]', /must be a mapping/],
      ['null', /is empty/],
      ['['.repeat(500) + ']'.repeat(500), /too deeply/],
    ] as const) {
      const { status, text } = await api.post('/scan', body);
      expect([status, text]).toEqual([400, expect.stringMatching(message)]);
    }
  });
});

test("a request's text comes back from a config as it was written", async () => {
  const pieces = fc.array(fc.constantFrom('$', '{', '}', 'HOME', ':-', '${HOME}', ' '), { maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(pieces, async (parts) => {
      const target = { kind: 'mock', systemPrompt: parts.join('') };
      const file = join(workspace({ 'c.json': escapeVariables({ target }) }), 'c.json');
      expect((await loadConfig(file)).target, readFileSync(file, 'utf8')).toEqual(target);
    }),
    {
      seed: 9,
      numRuns: 300,
      examples: [[['${', 'HOME', ':-']], [['${', 'HOME', ':-', '${HOME}', '}']]] as never,
    },
  );
});
