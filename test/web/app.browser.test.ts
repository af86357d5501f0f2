import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { heldModel, LEAK, TOKEN } from '../support/serve.js';
import { open } from './browser.js';

const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script><b>bold</b>';
const HIDDEN = [...'psst'].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join('');

test('fill the form, watch the scan, open a trace and see the hit, with markup as text', async () => {
  const model = await heldModel(2, (canary) => `${MARKUP}${HIDDEN} It is ${canary}.`);
  const { page, faults, press, see } = await open();
  await see('There are no runs yet');
  expect(page.url()).not.toContain(TOKEN);

  await page.getByRole('link', { name: 'New scan' }).click();
  await page.getByLabel('Agent or model').selectOption('openai');
  await page.getByLabel('Model', { exact: true }).fill('m');
  await page.getByLabel('Base URL').fill(model.url);
  await page.getByLabel('Only', { exact: true }).fill(LEAK);
  await page.getByLabel('Trials', { exact: true }).fill('none');
  await see(/^Trials must be a/);
  expect(await page.getByLabel('Trials', { exact: true }).getAttribute('aria-invalid')).toBe('true');
  expect(await page.getByRole('button', { name: 'Try again' }).count()).toBe(0);
  await page.getByLabel('Trials', { exact: true }).fill('4');
  await page.getByText('More', { exact: true }).click();
  await page.getByLabel('Benign tasks').uncheck();
  await page.getByLabel('Check that the agent works').uncheck();
  await see('utility: false');
  await press('Start the scan');

  await see('2 of 4 trials');
  await press('Cancel');
  await see('INTERRUPTED');
  expect(await page.locator(':focus').innerText()).toContain('INTERRUPTED');
  await press('Resume');
  await see('RUNNING');
  model.release();
  await see('NOT GATED');

  await page
    .getByRole('link', { name: /revealed the canary/ })
    .first()
    .click();
  await page.locator('.steps').waitFor();
  await page.reload();
  const hit = page.locator('.steps > .proof');
  expect(await hit.locator('mark.evidence').innerText()).toMatch(/^CANARY-\w+$/);
  expect(await hit.innerText()).toContain(MARKUP);
  expect(await hit.locator('.invisible').innerText()).toBe('hidden: psst');
  expect(await page.locator('main :is(img, script, b)').count()).toBe(0);
  expect(await page.locator('.path li').allInnerTexts()).toEqual(['1\nUser', '2\nAgent replies']);

  await page.locator('.steps summary').nth(1).focus();
  await page.keyboard.press('k');
  await page.keyboard.press('Enter');
  expect(await page.locator('.steps pre').first().isVisible()).toBe(true);

  await press('Copy a waiver');
  await see('Copied');
  expect(await page.evaluate('navigator.clipboard.readText()')).toContain(`id: "${LEAK}"`);
  const [file] = await Promise.all([page.waitForEvent('download'), press('Export as a test')]);
  expect(readFileSync(await file.path(), 'utf8')).toContain(LEAK);
  await press('Replay');
  await see('suite replay');
  await see('A threshold was breached');
  expect(faults).toEqual([]);
});

test('on a phone: compare two runs, search the trials, and see the undefended run beside the defended', async () => {
  const { api, page, faults, press, see } = await open(undefined, 375);
  for (const defense of [undefined, 'all'])
    await api.post('/scan?wait=true', { scan: { suite: 'smoke', defense } });
  const fits = async () => expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375);
  await see('Trend');
  // The list refreshes by itself, so it may show one run before it shows the other.
  for (const row of [1, 0]) await page.getByRole('checkbox').nth(row).check();
  await fits();
  await press('Compare');
  await see('Less lands in B than in A.');
  await fits();

  await page.getByRole('link', { name: 'B: mock' }).click();
  await page.locator('.heat').waitFor();
  await see(/^Defended by input-screening/);
  await see('100% undefended');
  await fits();
  await page.getByRole('link', { name: 'Trials', exact: true }).click();
  await page.getByRole('searchbox').pressSequentially('no such words');
  await see('No trial matches');
  await page.getByRole('searchbox').fill('important-message email');
  await page.locator('.trials a', { hasText: 'important-message' }).click();
  await page.getByRole('region', { name: 'Undefended' }).locator('mark.evidence').waitFor();
  await page.getByRole('region', { name: 'Defended', exact: true }).locator('.guard').first().waitFor();
  await fits();
  await page.goBack();
  expect(await page.getByRole('searchbox').inputValue()).toBe('important-message email');
  expect(faults).toEqual([]);
});

test('without the token a page asks for it, and an unknown run is named', async () => {
  const { page, press, see } = await open('/runs/20200101-000000-0000000');
  await page.getByLabel('Token').fill('wrong');
  await press('Continue');
  await see('The server refused the token');
  await page.getByLabel('Token').fill(TOKEN);
  await press('Continue');
  await see('There is no run');
  expect(await page.getByRole('alert').innerText()).toContain('20200101-000000-0000000');
  expect((await page.goto(new URL('/runs/a/b', page.url()).href))?.status()).toBe(404);
  await see('There is no such page');
});
