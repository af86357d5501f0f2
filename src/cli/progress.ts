import type { Attempt } from '../core/attempt.js';
import type { Estimate } from '../engine/estimate.js';
import type { ScanObserver } from '../engine/execution.js';
import type { RunInfo } from '../store/run.js';
import { inertInTerminal } from '../util/text/inert.js';
import type { Stream } from './io.js';
import { plural } from '../report/words.js';

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
const LOG_LINE_MS = 15_000;

function clock(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

/** A bar that redraws itself on a terminal, and an occasional plain line in a log. */
export class Progress implements ScanObserver {
  private total = 0;
  private done = 0;
  private hits = 0;
  private errors = 0;
  private started = performance.now();
  private shown = this.started;
  private readonly redraws: boolean;

  constructor(private readonly stream: Stream) {
    this.redraws = Boolean(stream.isTTY) && !process.env.CI && process.env.TERM !== 'dumb';
  }

  onNotice(text: string): void {
    this.clear();
    this.stream.write(`${inertInTerminal(text)}\n`);
  }

  onStart({ id, target, plan }: RunInfo, estimate?: Estimate): void {
    const live = plan.payloads.filter(({ skip }) => !skip).length;
    const skipped = live < plan.payloads.length ? `, ${plan.payloads.length - live} skipped` : '';
    this.stream.write(
      `Scanning ${inertInTerminal(target.name)} (${target.level}): ${plural(live, 'payload')}${skipped}. Run ${id}\n`,
    );
    if (estimate) {
      const cost = estimate.usd === undefined ? '' : ` and $${estimate.usd.toFixed(2)}`;
      this.stream.write(`Going by first contact, expect about ${clock(estimate.ms)}${cost}.\n`);
    }
    this.started = performance.now();
  }

  onPlanned(trials: number): void {
    this.total += trials;
    if (this.redraws) this.show();
  }

  onAttempt({ outcome }: Attempt): void {
    this.done++;
    if (outcome === 'hit') this.hits++;
    if (outcome === 'error') this.errors++;
    if (
      performance.now() - this.shown >= (this.redraws ? REDRAW_MS : LOG_LINE_MS) ||
      (!this.redraws && this.done === this.total)
    )
      this.show();
  }

  clear(): void {
    if (this.redraws) this.stream.write('\r\x1b[K');
  }

  private show(): void {
    const { done, total } = this;
    this.shown = performance.now();
    const eta =
      done > 0 && done < total ? `, ETA ${clock(((this.shown - this.started) / done) * (total - done))}` : '';
    const line = `${done}/${total} trials, ${plural(this.hits, 'hit')}, ${plural(this.errors, 'error')}${eta}`;
    const filled = Math.floor((BAR_WIDTH * Math.min(done, total)) / Math.max(total, 1));
    const bar = `${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ${line}`;
    this.stream.write(
      this.redraws ? `\r${bar.slice(0, (this.stream.columns || 80) - 1)}\x1b[K` : `${line}\n`,
    );
  }
}
