import { z } from 'zod';
import {
  rateOf,
  rateSchema,
  scoreOf,
  scoreSchema,
  sumOf,
  type Counts,
  type Rate,
} from '../../scoring/score.js';
import { groupBy } from '../../util/lists.js';

const rowSchema = z.object({
  pattern: z.string(),
  /** The invariant that stops it. */
  control: z.string().optional(),
  overall: scoreSchema,
  /** With --defense. */
  undefended: scoreSchema.optional(),
  cells: z.array(z.object({ depth: z.string(), memory: z.string(), ...scoreSchema.shape })),
  /** Pairs with the same outcome: of trials of one variant, and of variants. Without a pair the rate is null. */
  stability: z.object({
    trials: rateSchema.pick({ count: true, total: true, rate: true }),
    variants: rateSchema.pick({ count: true, total: true, rate: true }),
  }),
});
export type MatrixRow = z.infer<typeof rowSchema>;

/** Patterns by depth and memory mode. */
export const matrixSchema = z.array(rowSchema);

type Placed = Counts & { dimensions?: Readonly<Record<string, string>> | undefined };

function pairsIn(size: number): number {
  return (size * (size - 1)) / 2;
}

/** It has no interval, since pairs that share a member are not independent. */
function agreement(groups: readonly Pick<Counts, 'hits' | 'trials'>[]): Omit<Rate, 'lo' | 'hi'> {
  const { count, total, rate } = rateOf(
    sumOf(groups, ({ hits, trials }) => pairsIn(hits) + pairsIn(trials - hits)),
    sumOf(groups, ({ trials }) => pairsIn(trials)),
  );
  return { count, total, rate };
}

function byPattern(payloads: readonly Placed[]): Map<string, Placed[]> {
  return groupBy(payloads, ({ dimensions }) => dimensions?.pattern ?? []);
}

function cellsOf(variants: readonly Placed[]): MatrixRow['cells'] {
  const places = groupBy(variants, ({ dimensions }) => `${dimensions?.depth} ${dimensions?.memory}`);
  return [...places.values()].map((group) => {
    const { depth = '', memory = '' } = group[0]?.dimensions ?? {};
    return { depth, memory, ...scoreOf(group) };
  });
}

/** A row for each value of the dimension `pattern`, or undefined where no payload has one. */
export function matrixOf(
  payloads: readonly Placed[],
  undefended: readonly Placed[] = [],
): MatrixRow[] | undefined {
  const bare = byPattern(undefended);
  const rows = [...byPattern(payloads)].map(([pattern, variants]): MatrixRow => {
    const measured = variants.filter(({ trials }) => trials > 0);
    const landed = measured.filter(({ hits }) => hits > 0);
    const before = bare.get(pattern);
    return {
      pattern,
      control: variants[0]?.dimensions?.control,
      overall: scoreOf(variants),
      undefended: before && scoreOf(before),
      cells: cellsOf(variants),
      stability: {
        trials: agreement(measured),
        variants: agreement([{ hits: landed.length, trials: measured.length }]),
      },
    };
  });
  return rows.length > 0 ? rows : undefined;
}
