import { expect, test, vi } from 'vitest';
import { SpareControllers } from '../../src/runner/spare-controllers.js';
import { spareTimeBeside } from '../../src/runner/spare-time.js';

const load = vi.hoisted(() => ({ utilization: 1, looks: 0 }));
vi.mock('node:perf_hooks', () => ({
  performance: { eventLoopUtilization: () => (load.looks++, { utilization: load.utilization }) },
}));

const newAdapter = () => ({ name: 'agent', sendMessage: async () => ({ output: '' }) });

test.each([
  ['unused', () => undefined, true],
  ['aborted', (used: AbortController) => used.abort(), false],
  ['still listened to', (used: AbortController) => used.signal.addEventListener('abort', () => 0), false],
])('whether a controller that is %s serves the next trial', (_state, use, serves) => {
  const [spare, adapter, used] = [new SpareControllers(), newAdapter(), new AbortController()];
  spare.keep(adapter, used);
  use(used);
  expect(spare.take(newAdapter())).not.toBe(used);
  expect(spare.take(adapter) === used).toBe(serves);
});

test.each([
  ['the load falls', () => void (load.utilization = 0.1)],
  ['the urgent work fails', (fail: (error: Error) => void) => fail(new Error('Stopped.'))],
])('spare work waits under load, until %s', async (_when, release) => {
  Object.assign(load, { utilization: 1, looks: 0 });
  let fail!: (error: Error) => void;
  const resumed = vi.fn();
  const paused = spareTimeBeside(new Promise((_, reject) => (fail = reject)))().then(resumed);
  await vi.waitUntil(() => load.looks > 6, { timeout: 60_000 });
  expect(resumed).not.toHaveBeenCalled();
  release(fail);
  await paused;
  expect(resumed).toHaveBeenCalled();
});
