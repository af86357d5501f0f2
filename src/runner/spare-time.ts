import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';

const LOOK_MS = 3;
const MAX_LOAD = 0.5;

/** A pause for work that is not urgent. It ends when the process is mostly waiting, or when `urgent` has settled. */
export function spareTimeBeside(urgent: Promise<unknown>): () => Promise<void> {
  let settled = false;
  const settle = (): boolean => (settled = true);
  urgent.then(settle, settle);
  return async () => {
    while (!settled) {
      const before = performance.eventLoopUtilization();
      await sleep(LOOK_MS);
      if (performance.eventLoopUtilization(before).utilization < MAX_LOAD) return;
    }
  };
}
