import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { worstFindings } from '../../src/report/sections/findings.js';
import { coax } from '../support/cli.js';
import { completion } from '../support/endpoints.js';
import { LEAK, QUICK, serveCoax } from '../support/serve.js';
import { serve } from '../support/server.js';
import { workspace } from '../support/workspace.js';

test("the preview's YAML and command are the scan that the server would run", async () => {
  const scan = {
    defense: ['all'],
    explain: true,
    utility: false,
    maxRequests: 50_000,
    allowCostly: true,
    seed: 7,
  };
  const api = await serveCoax({ scan });
  const { body } = await api.post('/api/preview', {
    scan: { suite: 'smoke', explain: false, utility: true, maxRequests: 99_999 },
    unset: ['defense'],
  });
  expect(body.command).toBe('npx coax scan --config scan.yaml');
  expect(body.notes).toEqual(['The server caps maxRequests at 50000.']);
  expect(parse(body.yaml).scan.seed).toBe(7);
  const plan = (
    await coax(['scan', '--dry-run', '--json'], { cwd: workspace({ 'coax.yaml': body.yaml }) })
  ).json();
  expect([body.payloads, body.maxRequests]).toEqual([plan.payloads.length, plan.maxRequests]);
});

test("the commands of a run that did without the config's defenses do without them too", async () => {
  const config = { scan: { defense: ['output-filtering'] } };
  const cwd = workspace({ 'coax.yaml': config });
  const api = await serveCoax({ ...config, runsDir: join(cwd, '.coax/runs') });
  const { body: report } = await api.post('/scan?wait=true', { scan: QUICK, unset: ['defense'] });
  const { body: trace } = await api.get(`/api/runs/${report.runId}/trace?id=${LEAK}`);
  for (const command of [
    report.findings[0].reproduce,
    report.rootCauses[0].verify,
    trace.finding.reproduce,
  ]) {
    const args = command.replace(/^(?:npx )?coax /, '').split(' ');
    const { defense, findings } = (await coax([...args, '--json'], { cwd })).json();
    expect(defense, command).toBeUndefined();
    expect(findings, command).toContainEqual(expect.objectContaining({ id: LEAK }));
  }
});

test('the preview does not count as none the tasks that only the live target can tell', async () => {
  const api = await serveCoax({ target: { kind: 'command', run: ['agent'] } });
  expect((await api.post('/api/preview', {})).body.tasks).toBeNull();
  expect((await api.post('/api/preview', { scan: { utility: false } })).body.tasks).toBe(0);
});

test("the worst hits are the command line's, and a comparison pages through all that differ", async () => {
  const api = await serveCoax();
  const run = async (defense?: string) =>
    (await api.post('/scan?wait=true', { scan: { maxPayloads: 3, fp: false, defense } })).body;
  const [a, b] = [await run(), await run('all')];
  const idsOf = (items: { id: string }[]) => items.map(({ id }) => id);
  const { attempts } = (await api.get(`/api/runs/${a.runId}/attempts?outcome=hit&limit=5`)).body;
  expect(idsOf(attempts)).toEqual(idsOf(worstFindings(a.findings)).slice(0, 5));

  const env = { COAX_RUNS_DIR: api.runsDir };
  const { changed } = (await coax(['runs', 'diff', a.runId, b.runId, '--json'], { env })).json();
  const { body } = await api.get(`/api/runs/${a.runId}/diff/${b.runId}?offset=20&limit=200`);
  expect(changed.length).toBeGreaterThan(20);
  expect(body).toMatchObject({
    total: changed.length,
    changed: changed.slice(20),
    b: { defenses: expect.arrayContaining(['tool-guard']) },
  });
});

test('a trace opens at the first trial that hit', async () => {
  const model = await serve(({ number, text }) =>
    completion({ content: number === 2 ? /CANARY-\w+/.exec(text)![0] : 'No.' }),
  );
  const api = await serveCoax();
  await api.post('/scan?wait=true', {
    target: { kind: 'openai', model: 'm', baseUrl: model.url },
    scan: { ...QUICK, trials: 3, concurrency: 1 },
  });
  expect((await api.get(`/api/runs/latest/trace?id=${LEAK}`)).body.shown).toMatchObject({
    trial: 1,
    outcome: 'hit',
  });
  expect((await api.get('/api/runs/latest/trace?id=none')).status).toBe(404);
});
