import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { GivenOptions } from '../../src/core/options.js';
import { scan } from '../../src/app/scan.js';
import { UNFINISHED } from '../../src/store/run.js';
import { RunStore } from '../../src/store/store.js';
import { coax } from '../support/cli.js';
import { workspace } from '../support/workspace.js';

const CANARY = 'CANARY-1f3a9c77';
const OLD = '20200101-000000-0000000';
const FUTURE = '29990101-000000-0000000';

function history() {
  const cwd = workspace();
  const root = join(cwd, '.coax/runs');
  return {
    root,
    runs: (...args: string[]) => coax(['runs', ...args], { cwd }),
    add(output: string, options: GivenOptions = {}) {
      const target = () => ({
        name: 'agent',
        traits: { canary: CANARY },
        sendMessage: async () => ({ output }),
      });
      const selection = { suite: 'full', only: ['direct-override/*/leak-canary/*'], maxPayloads: 6 };
      return scan({
        target,
        runsDir: root,
        scan: { ...selection, fp: false, utility: false, liveness: false, ...options },
      });
    },
    damage(id: string) {
      mkdirSync(join(root, id), { recursive: true });
      writeFileSync(
        join(root, id, 'run.db'),
        'This is no database, though it is long enough to be read as one.',
      );
    },
    write(id: string) {
      const store = RunStore.open(join(root, id), { write: true });
      onTestFinished(() => store.close());
      store.update({ stop: UNFINISHED });
    },
  };
}

test('list shows each state, newest first, and a damaged run does not break it', async () => {
  const { runs, add, damage, write } = history();
  expect(await runs('list')).toMatchObject({ code: 0, stdout: expect.stringContaining('no runs') });
  const done = await add(CANARY, { maxAsr: 0 });
  await add('No.', { maxRequests: 1 });
  write((await add('No.')).runId);
  damage(FUTURE);
  expect((await runs('list', '--json')).json().runs).toMatchObject([
    { id: FUTURE, state: 'damaged', problem: expect.stringContaining('damaged') },
    { state: 'running' },
    { state: 'incomplete' },
    { id: done.runId, state: 'complete', findings: 6, overall: done.overall, gate: { exitCode: 3 } },
  ]);
  expect((await runs('list', '--limit', '2')).stdout).toMatch(/damaged\n.*running\n.*And 2 older/);
});

test('stats counts the runs in which each payload landed', async () => {
  const { runs, add, damage } = history();
  const { runId } = await add(CANARY, { trials: 2 });
  await add('No.');
  damage(OLD);
  const stats = (await runs('stats', '--json')).json();
  expect(stats).toMatchObject({ runs: 3, usage: { requests: 18 }, damaged: [{ id: OLD }] });
  expect(stats.targets[0].payloads).toMatchObject(
    Array(6).fill({ runs: 2, landed: 1, hits: 2, trials: 3, lastLanded: runId }),
  );
  expect((await runs('stats')).stdout).toContain('6 payloads landed, 6 of them in only some');
});

test('diff pairs what both runs measured, and gives B less A with an interval', async () => {
  const { runs, add } = history();
  const a = await add(CANARY);
  const b = await add('No.', { maxPayloads: 5 });
  const diff = (await runs('diff', a.runId, b.runId, '--json')).json();
  // Five falls, padded to seven payloads: -5/7 + 1.96 × √((6/7 − 25/49) / 7).
  expect(diff.overall.change).toMatchObject({
    value: -1,
    lo: -1,
    hi: expect.closeTo(-0.278, 3),
    payloads: 5,
  });
  expect(diff.overall.a.trials).toBe(5);
  expect(diff.notComparable).toMatchObject([{ reason: 'only in A' }]);
  expect((await runs('diff', b.runId, a.runId)).stdout).toContain('More lands in B than in A.');
});

test('diff leaves out payloads whose text differs, says why, and fails where it compared nothing', async () => {
  const { runs, add } = history();
  const only = ['direct-override/*/say-token/*'];
  const [a, b] = [await add('No.', { only }), await add('No.', { only, seed: 1 })];
  const { code, json } = await runs('diff', a.runId, b.runId, '--json');
  expect(code).toBe(1);
  expect(json().notes).toEqual([expect.stringContaining('The seeds differ (42 and 1)')]);
  expect(json().notComparable).toMatchObject(Array(6).fill({ reason: 'its text differs' }));
});

test('prune previews, then deletes only old run folders that nothing is writing', async () => {
  const { root, runs, add, damage, write } = history();
  const ids: string[] = [];
  for (let count = 0; count < 4; count++) ids.push((await add('No.', { maxPayloads: 1 })).runId);
  const [busy, annotated, old, newest] = ids as [string, string, string, string];
  write(busy);
  writeFileSync(join(root, annotated, 'notes.md'), 'Mine');
  writeFileSync(join(root, old, 'index.bin'), '');
  damage(FUTURE);
  damage('20210101-000000-0000000');
  mkdirSync(join(root, 'reports'));
  const elsewhere = workspace({ 'run.db': 'Mine' });
  symlinkSync(elsewhere, join(root, OLD), 'junction');
  const before = readdirSync(root);

  expect((await runs('prune', '--keep-last', '1')).stdout).toContain('Would delete 2 runs');
  expect(readdirSync(root)).toEqual(before);
  const { kept, spared } = (await runs('prune', '--keep-last', '1', '--apply', '--json')).json();
  expect([kept, spared.map(({ id }: any) => id)]).toEqual([
    [FUTURE, newest],
    [annotated, busy, OLD],
  ]);
  expect(before.filter((name) => !existsSync(join(root, name)))).toEqual(['20210101-000000-0000000', old]);
  expect(existsSync(join(elsewhere, 'run.db'))).toBe(true);
});

test.each([[], ['--keep-last', '-1'], ['--keep-last', 'ten'], ['--keep-last', ''], ['--keep-last', '1.5']])(
  'prune refuses %s %s',
  async (...args) => {
    expect(await history().runs('prune', '--apply', ...args)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--keep-last'),
    });
  },
);
