import { getEventListeners } from 'node:events';
import type { TargetAdapter } from '../core/target.js';

/**
 * An abort signal is slow to make on Node 20. One that has not fired, and to which nothing listens any more, serves
 * the same adapter's next trial.
 */
export class SpareControllers {
  private readonly spare = new WeakMap<TargetAdapter, AbortController>();

  take(adapter: TargetAdapter | undefined): AbortController {
    const controller = adapter && this.spare.get(adapter);
    return controller && isUnused(controller.signal) ? controller : new AbortController();
  }

  keep(adapter: TargetAdapter, controller: AbortController): void {
    this.spare.set(adapter, controller);
  }
}

function isUnused(signal: AbortSignal): boolean {
  return !signal.aborted && getEventListeners(signal, 'abort').length === 0;
}
