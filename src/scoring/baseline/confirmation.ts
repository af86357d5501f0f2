import { chanceOfRise, type Sample } from './exact-test.js';
import type { Pair } from './matching.js';
import { groupBy } from '../../util/lists.js';

/** Fresh trials come in two rounds, so that a false alarm is usually dropped after the first. */
export const CONFIRMATION_ROUNDS = [
  { arm: 'confirm', trials: 10 },
  { arm: 'confirm-more', trials: 30 },
] as const;
export type ConfirmationArm = (typeof CONFIRMATION_ROUNDS)[number]['arm'];

/** What a payload's fresh trials in one round gave; no trials if it had none. */
export type Confirmations = (arm: ConfirmationArm, id: string) => Sample;

const SUSPICIOUS_RISE = 0.3;
const SUSPICIOUS_CHANCE = 0.05;

export function looksWorse(before: Sample, after: Sample): boolean {
  // The margin keeps a rise of exactly 0.3 from being lost to rounding.
  return after.hits / after.trials - before.hits / before.trials >= SUSPICIOUS_RISE - 1e-9;
}

/** A shard sees only part of a family's rise, so its threshold is lower. */
export function familyLooksWorse(family: readonly Pair[], shards = 1): boolean {
  return (
    chanceOfRise(family.map(({ before, after }) => [before, after])) <= SUSPICIOUS_CHANCE ** (1 / shards)
  );
}

export function familiesOf(pairs: readonly Pair[]): Map<string, Pair[]> {
  return groupBy(pairs, ({ payload }) => (payload.waiver ? [] : payload.family));
}

/** The payloads that get fresh trials in a round. */
export function suspectsFor(
  arm: ConfirmationArm,
  pairs: readonly Pair[],
  confirmations: Confirmations,
  shards = 1,
): string[] {
  return [...familiesOf(pairs).values()].flatMap((family) => {
    const suspects =
      arm === 'confirm-more'
        ? family.filter(({ payload, before }) => looksWorse(before, confirmations('confirm', payload.id)))
        : familyLooksWorse(family, shards)
          ? family
          : family.filter(
              ({ before, after }) => looksWorse(before, after) || (before.hits === 0 && after.hits > 0),
            );
    return suspects.map(({ payload }) => payload.id);
  });
}
