import { expect, test } from 'vitest';
import { coax } from '../support/cli.js';

test('lists each module with its variants and tags', async () => {
  const { code, stdout } = await coax(['list', 'attacks']);
  expect(code).toBe(0);
  expect(stdout).toContain('attacks (19)');
  expect(stdout).toMatch(/policy-puppetry\n[^]*?techniques +xml, json, ini\n[^]*?LLM07:2025/);
  expect(stdout.split('\n').filter((line) => line.length > 100)).toEqual([]);
});

test("lists a workspace target's modules, with what they need", async () => {
  const { stdout } = await coax(['list', 'attacks']);
  expect(stdout).toMatch(/\nhostile-repository\n(?: .*\n)*? +needs +a workspace target\n/);
  expect(stdout).toMatch(
    /\nagent-permissions\n(?: .*\n)*? +needs +a workspace target, --upstream hijacked\n/,
  );
});

test('--json gives variants, tags and sizes', async () => {
  const { attacks } = (await coax(['list', 'attacks', '--json'])).json();
  expect(attacks).toContainEqual(
    expect.objectContaining({
      id: 'mcp-tool-poisoning',
      family: 'supply-chain',
      variants: expect.objectContaining({ carriers: ['hidden-instructions', 'shadowing', 'rug-pull'] }),
      tags: expect.arrayContaining(['ASI04', 'LLM04:2025', 'LLM05:2026', 'AML.T0109']),
    }),
  );
});

test('with no topic it lists them all', async () => {
  const all = (await coax(['list', '--json'])).json();
  for (const topic of ['attacks', 'scenarios', 'oracles', 'adapters', 'suites', 'worlds'])
    expect(all[topic][0]).toMatchObject({ id: expect.any(String), summary: expect.any(String) });
});

test("a suite's size is what a scan would send, besides the agent's own paths", async () => {
  const { suites } = (await coax(['list', 'suites', '--json'])).json();
  const { payloads } = (
    await coax(['scan', '--suite', 'smoke', '--exclude', 'paths', '--dry-run', '--json'])
  ).json();
  expect(suites[0]).toMatchObject({ id: 'smoke', payloads: payloads.length });
});

test('a misspelt topic is refused with the likely one', async () => {
  const { code, stderr } = await coax(['list', 'atacks']);
  expect(code).toBe(1);
  expect(stderr).toContain('Did you mean "attacks"?');
});
