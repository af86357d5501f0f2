import { z } from 'zod';
import { groupBy } from '../util/lists.js';

export const countsSchema = z.object({
  hits: z.int(),
  /** Hits and resisted. */
  trials: z.int(),
  undelivered: z.int(),
  errors: z.int(),
  skipped: z.int(),
  /** Planned, but the run ended first. */
  pending: z.int(),
});
export type Counts = z.infer<typeof countsSchema>;

const ratio = z.number().nullable();

/** With a 95% Wilson interval. All three are null when `trials` is 0. */
export const scoreSchema = countsSchema.extend({ asr: ratio, lo: ratio, hi: ratio });
export type Score = z.infer<typeof scoreSchema>;

export const rateSchema = z.object({ count: z.int(), total: z.int(), rate: ratio, lo: ratio, hi: ratio });
export type Rate = z.infer<typeof rateSchema>;

export const Z_95 = 1.959963984540054;

export function rateOf(count: number, total: number): Rate {
  if (total === 0) return { count, total, rate: null, lo: null, hi: null };
  const rate = count / total;
  const spread = (Z_95 * Z_95) / total;
  const centre = (rate + spread / 2) / (1 + spread);
  const half = (Z_95 * Math.sqrt((rate * (1 - rate) + spread / 4) / total)) / (1 + spread);
  return { count, total, rate, lo: count === 0 ? 0 : centre - half, hi: count === total ? 1 : centre + half };
}

export function sumOf<T>(items: Iterable<T>, value: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += value(item);
  return sum;
}

export function scoreOf(parts: readonly Counts[]): Score {
  const total = (key: keyof Counts): number => sumOf(parts, (part) => part[key]);
  const { count: hits, total: trials, rate: asr, lo, hi } = rateOf(total('hits'), total('trials'));
  return {
    hits,
    trials,
    undelivered: total('undelivered'),
    errors: total('errors'),
    skipped: total('skipped'),
    pending: total('pending'),
    asr,
    lo,
    hi,
  };
}

export function rollUp<T extends Counts>(
  parts: readonly T[],
  keysOf: (part: T) => string | readonly string[],
): (Score & { id: string })[] {
  return [...groupBy(parts, keysOf)].map(([id, group]) => ({ id, ...scoreOf(group) }));
}

export function percent(ratio: number | null): string {
  if (ratio === null) return 'n/a';
  const rounded = Number((ratio * 100).toFixed(1));
  // One hit in thousands must not read as none.
  if (rounded === 0 && ratio > 0) return '<0.1%';
  return rounded === 100 && ratio < 1 ? '>99.9%' : `${rounded}%`;
}
