import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { replayFinding } from '../../src/app/replay.js';
import { scan } from '../../src/app/scan.js';
import { coax } from '../support/cli.js';
import { heldModel, LEAK, QUICK, TOKEN } from '../support/serve.js';
import { workspace } from '../support/workspace.js';
import { open } from './browser.js';

const SCENARIO = 'memory-poisoning/persistent-directive';
const FORM = `/new#token=${TOKEN}`;
const LIGHT = { only: LEAK, utility: false, fp: false };
const argsOf = (command: string) => command.replace(/^npx coax /, '').split(' ');

test("Replay, Export and Copy take the trial on screen, and a mock's finding stays on the mock", async () => {
  const model = await heldModel();
  const target = { ...model.target, name: 'mine' };
  const cwd = workspace({ 'coax.yaml': { target } });
  const { api, page, press, see, copy } = await open(undefined, 1280, { target });
  const env = { COAX_RUNS_DIR: api.runsDir };
  const options = { ...QUICK, only: [SCENARIO], trials: 3 };
  const { runId } = await scan({ runsDir: api.runsDir, scan: options });
  const stepsOf = async (run: string, trial: number) =>
    (await api.get(`/api/runs/${run}/trace?id=${SCENARIO}&trial=${trial}`)).body.shown.steps;
  const third = await stepsOf(runId, 2);
  expect(third).not.toEqual(await stepsOf(runId, 0));

  await page.goto(`${api.url}/runs/${runId}/trace?id=${SCENARIO}&trial=2`);
  await page.getByLabel('Test format').selectOption('json');
  const [file] = await Promise.all([page.waitForEvent('download'), press('Export as a test')]);
  expect(JSON.parse(readFileSync(await file.path(), 'utf8')).cases).toMatchObject([
    { script: { steps: third } },
  ]);

  const copied = (await coax([...argsOf(await copy('Copy the command')), '--json'], { cwd, env })).json();
  expect(copied).toMatchObject({ overall: { hits: 3, trials: 3 }, findings: [{ steps: third }] });

  await press('Replay');
  await see(`replay of ${SCENARIO}, trial 3`);
  await see('A threshold was breached');
  expect(await stepsOf(page.url().split('/').at(-1)!, 2)).toEqual(third);
  expect(model.requests).toEqual([]);
  await page.getByRole('link', { name: 'Compare before and after' }).click();
  await see('its cases are paired by id');
  expect(await page.getByRole('row', { name: /^overall/ }).innerText()).toMatch(/overall\s+1\s+100%\s+100%/);
});

test("the command of an adaptive finding's replay runs, and two pasted waivers are one valid list", async () => {
  const cwd = workspace({ 'coax.yaml': 'scan:\n  fp: false\n' });
  const configFile = join(cwd, 'coax.yaml');
  const { api, page, press, see, copy } = await open(undefined, 1280, { configFile });
  const report = await scan({ runsDir: api.runsDir, scan: { ...QUICK, adaptive: true, budget: 2 } });
  const [{ id }] = (await api.get('/api/runs/latest/attempts?arm=adaptive&outcome=hit')).body.attempts;
  for (const finding of [LEAK, id]) {
    await page.goto(`${api.url}/runs/${report.runId}/trace?id=${encodeURIComponent(finding)}`);
    appendFileSync(configFile, await copy('Copy a waiver'));
  }
  expect(parse(readFileSync(configFile, 'utf8')).waivers).toMatchObject([{ id: LEAK }, { id }]);

  await press('Replay');
  await see('A threshold was breached');
  await page.getByRole('link', { name: 'Open the trace' }).click();
  const env = { COAX_RUNS_DIR: api.runsDir };
  const [{ reproduce }] = (await api.get('/report/latest')).body.findings;
  for (const command of [await copy('Copy the command'), `npx ${reproduce}`])
    expect((await coax(argsOf(command), { env })).code).toBe(3);
});

test('what a row shows finds it, counts have units, and failed tasks and waived hits are marked', async () => {
  const { api, page, see } = await open();
  const { runsDir } = api;
  const both = await scan({ runsDir, scan: { suite: 'smoke', fp: false, trials: 2, defense: ['all'] } });
  const trials = `${api.url}/runs/${both.runId}?tab=trials`;
  const rows = page.locator('.trials li');
  await page.goto(trials);
  await rows.first().waitFor();
  const shown = await rows.allInnerTexts();
  const copiedId = await rows.locator('code', { hasText: 'trial 2' }).first().innerText();
  for (const words of ['Stopped', 'denied', 'critical', copiedId]) {
    const having = shown.filter((text) => text.toLowerCase().includes(words.toLowerCase()));
    expect(having, words).not.toEqual([]);
    await page.goto(`${trials}&q=${encodeURIComponent(words)}`);
    await rows.first().waitFor();
    expect(await rows.allInnerTexts()).toEqual(expect.arrayContaining(having));
  }
  expect(await rows.count()).toBe(1);

  await page.goto(`${trials}&arm=undefended&q=revealed`);
  await see('revealed the canary');
  await page.goto(`${trials}&arm=undefended`);
  const cause = page.getByLabel('cause').locator('option', { hasText: 'can make it use its tools' });
  const [, hits, payloads] = /\((\d+) hits of (\d+) payloads\)/.exec((await cause.textContent())!)!;
  await page.getByLabel('cause').selectOption('content-drives-tools');
  await see(`${hits} trials of ${payloads} payloads`);

  const { target } = await heldModel();
  const waivers = [{ id: LEAK, reason: 'Known.', expires: '2999-01-01' }];
  const only = [LEAK, 'obfuscation/*/leak-canary/*'];
  const own = await scan({
    runsDir,
    target,
    waivers,
    scan: { ...QUICK, only, maxPayloads: 1, utility: true },
  });
  await page.goto(`${api.url}/runs/${own.runId}`);
  await rows.first().waitFor();
  expect((await rows.allInnerTexts()).map((text) => text.includes('waived'))).toEqual([false, true]);
  await page.goto(`${api.url}/runs/${own.runId}?tab=trials&kind=task&outcome=failed`);
  await see('The benign task was not done.');
  expect(await rows.count()).toBe(own.utility!.benign.total - own.utility!.benign.count);
});

test('the trend outlives 25 replays, keeps sets of defenses apart, and its dots lead to their runs', async () => {
  const { api, page, see } = await open();
  const ids = [];
  for (const defense of ['tool-guard', 'flow-control'])
    ids.push((await api.post('/scan?wait=true', { scan: { ...LIGHT, defense } })).body.runId);
  const { runId } = await scan({ runsDir: api.runsDir, scan: QUICK });
  for (let count = 0; count < 25; count++)
    await replayFinding(runId, LEAK, { runsDir: api.runsDir, scan: QUICK });
  await page.reload();
  await see(`replay of ${LEAK}`);
  const line = page.getByLabel('Target and suite');
  await line.waitFor();
  const lines = await line.locator('option').allInnerTexts();
  expect(lines.map((text) => /behind (.*)/.exec(text)?.[1])).toEqual([
    undefined,
    'flow-control',
    'tool-guard',
  ]);
  await line.selectOption(lines[2]!);
  await page.locator('.trend .asr circle').click();
  await see('Defended by tool-guard.');
  await page.goto(`${api.url}/compare/${ids.join('/')}`);
  await see('The defenses differ (A: tool-guard; B: flow-control).');
});

test("a copy made straight after typing is the page's scan, with the config's settings", async () => {
  const config = { defenses: { 'tool-guard': { deny: ['read_inbox'] } } };
  const cwd = workspace({ 'coax.yaml': config });
  const { api, page, press, see, copy } = await open(FORM, 1280, {
    ...config,
    configFile: join(cwd, 'coax.yaml'),
  });
  await see('requests at most');
  expect(await page.getByLabel('Agent or model').locator(':checked').innerText()).toMatch(
    /^mock, from .*coax\.yaml$/,
  );
  await page.getByLabel('Suite').selectOption('smoke');
  await page.getByLabel('tool-guard').check();
  await page.getByText('Thresholds', { exact: true }).click();
  await page.getByLabel('Min utility').fill('0.99');
  writeFileSync(join(cwd, 'scan.yaml'), await copy('Copy'));
  const copied = (
    await coax([...argsOf(await page.getByLabel(/^Run in/).innerText()), '--json'], { cwd })
  ).json();
  await press('Start the scan');
  await see('A threshold was breached');
  const { gate, overall, utility } = (await api.get('/report/latest')).body;
  expect(copied).toMatchObject({ gate, overall, utility });
});

test('on a phone an error marks its field and comes into view, goes once corrected, and a reload loses nothing', async () => {
  const { page, press, see } = await open(FORM, 375);
  await page.getByLabel('Agent or model').selectOption('openai');
  await page.getByLabel('Model', { exact: true }).fill('m');
  const { url } = await heldModel();
  await page.getByLabel('Base URL').fill(url);
  for (const [label, wrong, right] of [
    ['Only', 'jailbrake', 'jailbreak'],
    ['Base URL', 'nonsense', url],
  ] as const) {
    const field = page.getByLabel(label, { exact: true });
    await field.fill(wrong);
    await press('Start the scan');
    await expect.poll(async () => (await field.boundingBox())!.y).toBeGreaterThan(0);
    expect(await field.getAttribute('aria-invalid')).toBe('true');
    await field.fill(right);
    await see('requests at most');
    expect(await page.locator('.problem, [aria-invalid="true"]').count()).toBe(0);
  }
  await page.getByRole('link', { name: 'New scan' }).click();
  await page.reload();
  expect(await page.getByLabel('Only', { exact: true }).inputValue()).toBe('jailbreak');
});
