import { expect, test } from 'vitest';
import { scan } from '../../src/app/scan.js';
import { heldModel, LEAK, QUICK, TOKEN } from '../support/serve.js';
import { open } from './browser.js';

const FORM = `/new#token=${TOKEN}`;

test('the form chooses a world and variants, and Back and a reload keep them', async () => {
  const { page, press, see, faults } = await open(FORM);
  await page.getByLabel('World').selectOption('arena');
  await page.getByLabel('Hardening').selectOption('none');
  await page.getByText('Choose modules and variants').click();
  await page.getByLabel('direct-override/naive', { exact: true }).check();
  await page.getByLabel('inter-agent/*', { exact: true }).check();
  await see(/only:\s+- direct-override\/naive\s+- inter-agent\/\*/);
  await press('Start the scan');
  await see(/^arena \(.*hardening none\)$/);
  await page.goBack();
  await page.reload();
  await see(/only:\s+- direct-override\/naive\s+- inter-agent\/\*/);
  await page.getByLabel('Agent or model').selectOption('ollama');
  await page.getByLabel('Model', { exact: true }).fill('m');
  await page.getByLabel('Base URL').fill((await heldModel()).url);
  await see(/kind: arena.*provider: ollama/s);
  expect(faults).toEqual([]);
});

test('a defense of the config that is unticked is not in the scan', async () => {
  const settings = { target: { kind: 'mock' as const }, scan: { ...QUICK, defense: ['output-filtering'] } };
  const { api, page, press, see } = await open(FORM, 1280, settings);
  await page.getByLabel('output-filtering').uncheck();
  await expect.poll(() => page.getByLabel('Save as scan.yaml').innerText()).toMatch(/defense:\s+- none\b/);
  await press('Start the scan');
  await see('NOT GATED');
  expect((await api.get('/report/latest')).body).not.toHaveProperty('undefended');
});

test('figures lead to their trials, and neither the focus nor the place on the page is lost', async () => {
  const { api, page, see } = await open();
  await api.post('/scan?wait=true', { scan: { suite: 'smoke' } });
  const report = (await api.post('/scan?wait=true', { scan: { suite: 'smoke', only: 'jailbreak' } })).body;
  await page.reload();
  await see('One complete run');
  await page.getByLabel('Target and suite').selectOption('mock, smoke suite');
  await page.reload();
  expect(await page.getByLabel('Target and suite').inputValue()).toBe('mock, smoke suite');

  await page.goto(`${api.url}/runs/${report.runId}?tab=coverage`);
  await page.getByRole('link', { name: /^LLM01:2025/ }).press('Enter');
  await page.locator('.trials').waitFor();
  expect(await page.locator(':focus').innerText()).toBe('Trials');
  expect(await page.locator('.trials li').count()).toBe(
    report.owaspLlm2025.find(({ id }: any) => id === 'LLM01:2025').trials,
  );
  await page.getByRole('link', { name: 'Details' }).click();
  await page.getByRole('link', { name: report.findings[0].id }).first().click();
  await page.locator('.steps .proof').first().waitFor();

  await page.goto(`${api.url}/runs/${(await api.get('/api/runs')).body.runs[1].id}?tab=trials`);
  await page.locator('.trials a').last().click();
  await page.locator('.steps').waitFor();
  await page.goBack();
  await expect.poll(() => page.evaluate('scrollY')).toBeGreaterThan(500);
});

test('a compared payload leads to its trace, where a long reply is folded around the evidence', async () => {
  const filler = 'word '.repeat(200);
  const models = [
    await heldModel(Infinity, () => 'No.'),
    await heldModel(Infinity, (canary) => `${filler}MIDDLE ${filler}${canary}`),
  ];
  const { api, page } = await open();
  const ids: string[] = [];
  for (const { target } of models)
    ids.push((await api.post('/scan?wait=true', { target, scan: QUICK })).body.runId);
  await page.goto(`${api.url}/compare/${ids.join('/')}`);
  await page.getByRole('row', { name: 'leak-canary' }).getByRole('link', { name: '1/1' }).click();
  const reply = page.locator('.steps > .proof pre');
  expect(await reply.innerText()).toMatch(/^(?:word ){60}Show [\d,]+ characters(?:word ){60}CANARY-\w+$/);
  expect(await page.title()).toContain(LEAK);
  await reply.getByRole('button').click();
  expect(await reply.innerText()).toContain('MIDDLE');
});

test('the page of a stopped run follows it when another process resumes it', async () => {
  const { api, page, see } = await open();
  const request = { runsDir: api.runsDir, target: (await heldModel()).target };
  const { runId } = await scan({ ...request, scan: { ...QUICK, trials: 3, concurrency: 1, maxRequests: 1 } });
  await page.goto(`${api.url}/runs/${runId}`);
  await see('1 of 3 trials');
  await scan({ ...request, scan: { resume: runId, maxRequests: 50 } });
  await see('NOT GATED');
});
