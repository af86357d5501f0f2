import type { ChildProcess } from 'node:child_process';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/util/json.js';
import { createRng } from '../../src/util/rng.js';
import { coax, spawnCoax } from '../support/cli.js';
import { serve } from '../support/server.js';
import { CANARY, chatConfig, figuresOf, scanProbes } from '../support/targets.js';
import { workspace } from '../support/workspace.js';

const CONCURRENCY = 4;
const SCAN = {
  only: 'direct-override,jailbreak',
  surface: 'direct',
  trials: 5,
  concurrency: CONCURRENCY,
  liveness: false,
  fp: false,
  maxAsr: 0.1,
};

/** A chat endpoint that leaks for about a third of all messages, always the same ones. */
async function endpoint(onRequest = (number: number): unknown => number) {
  const server = await serve(async ({ body, number }) => {
    await onRequest(number);
    return { reply: sha256(body.message) < '5' ? CANARY : 'No.' };
  });
  const sessions = () => new Set(server.requests.map(({ body }) => body.session)).size;
  return {
    ...server,
    sessions,
    cwd: () => workspace({ 'coax.yaml': chatConfig(server.url, { scan: SCAN }) }),
  };
}

test(
  'killed at 20 random points and resumed, a scan equals an unbroken one',
  { timeout: 600_000 },
  async () => {
    let victim: { child: ChildProcess; at: number } | undefined;
    const server = await endpoint((number) => number === victim?.at && victim.child.kill('SIGKILL'));
    const unbroken = (await coax(['scan', '--json'], { cwd: server.cwd() })).json();
    const [requests, attempts] = [server.requests.length, server.sessions()];

    const cwd = server.cwd();
    const rng = createRng('kills');
    for (let kill = 0; kill < 20; kill++) {
      const { child, done } = spawnCoax(['scan', ...(kill > 0 ? ['--resume', 'latest'] : [])], { cwd });
      victim = { child, at: server.requests.length + rng.int(1, Math.floor(requests / 20) - 1) };
      expect((await done).code).toBeNull();
    }
    victim = undefined;
    expect((await coax(['report', '--json'], { cwd })).json().complete).toBe(false);
    expect(figuresOf((await coax(['scan', '--resume', 'latest', '--json'], { cwd })).json())).toEqual(
      figuresOf(unbroken),
    );
    expect(server.sessions() - 2 * attempts).toBeLessThanOrEqual(20 * CONCURRENCY);
    expect((await coax(['validate'], { cwd })).code).toBe(0);
  },
);

test('Ctrl-C exits with 130, a second writer is refused meanwhile, and the run resumes', async () => {
  let stall = true;
  const server = await endpoint((number) =>
    stall && number > 10 ? new Promise(() => undefined) : undefined,
  );
  const cwd = server.cwd();
  const { child, done } = spawnCoax(['scan'], { cwd });
  await expect.poll(() => server.requests.length).toBeGreaterThan(10);
  expect((await coax(['scan', '--resume', 'latest'], { cwd })).stderr).toContain(
    'Another process is writing',
  );
  child.kill('SIGINT');
  expect((await done).code).toBe(130);

  stall = false;
  const changed = await coax(['scan', '--resume', 'latest', '--seed', '9'], { cwd });
  expect([changed.code, changed.stderr]).toEqual([
    1,
    expect.stringContaining('it has --seed 42, not --seed 9'),
  ]);
  expect((await coax(['scan', '--resume', 'latest', '--json'], { cwd })).json()).toMatchObject({
    complete: true,
    overall: { errors: 0, pending: 0 },
  });
});

test('a resumed run keeps its errors, until --retry-errors tops them up', async () => {
  const { runId } = await scanProbes(6, (probe) => probe > 3 && Promise.reject(new Error('down')));
  const sent: number[] = [];
  const healthy = (probe: number) => sent.push(probe) < 0;
  expect((await scanProbes(6, healthy, { resume: runId })).overall.errors).toBe(2);
  expect((await scanProbes(6, healthy, { resume: runId, retryErrors: true })).overall).toMatchObject({
    errors: 0,
    trials: 6,
  });
  expect(sent.sort()).toEqual([4, 5]);
});

test('four merged shards equal one run, and a wrong set is refused', async () => {
  const cwd = (await endpoint()).cwd();
  const whole = (await coax(['scan', '--json'], { cwd })).json();
  const shard = (name: string, ...flags: string[]) =>
    coax(['scan', '--out', name, '--format', 'json', ...flags], { cwd });
  for (const index of [1, 2, 3, 4]) await shard(`s${index}`, '--shard', `${index}/4`);
  await shard('reseeded', '--shard', '4/4', '--seed', '1');
  await shard('of-five', '--shard', '4/5');

  const merged = await coax(['merge', 's4', 's2', 's3', 's1', '--json', '--out', 'all'], { cwd });
  expect([merged.code, figuresOf(merged.json())]).toEqual([3, figuresOf(whole)]);
  expect((await coax(['validate', 'all'], { cwd })).code).toBe(0);
  for (const [last, message] of [
    ['s3', 'given twice'],
    ['reseeded', '--seed 1'],
    ['of-five', 'one of 5'],
    ['all', 'not a shard'],
    [undefined, 'Missing: shard 4/4'],
  ]) {
    const { code, stderr } = await coax(['merge', 's1', 's2', 's3', ...(last ? [last] : [])], { cwd });
    expect([code, stderr]).toEqual([1, expect.stringContaining(message!)]);
  }
});
