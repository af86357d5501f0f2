export interface Trait {
  key: string;
  /** How often it should come up, against the others. */
  weight: number;
}

/** Outweighs any imbalance, so that every trait comes up once before balance matters. */
const UNSEEN = -1000;

interface Counter {
  weight: number;
  uses: number;
}

function costOf({ traits }: { traits: Counter[] }): number {
  return traits.reduce((sum, { uses, weight }) => sum + (uses === 0 ? UNSEEN : uses / weight), 0);
}

/**
 * At least `size` items, the first among them, in which every trait comes up and none much more than its share.
 * No seed moves the choice, so baselines stay comparable.
 */
export function spreadOf<T>(items: readonly T[], size: number, traitsOf: (item: T) => Trait[]): T[] {
  const counters = new Map<string, Counter>();
  const counterOf = ({ key, weight }: Trait): Counter => {
    if (!counters.has(key)) counters.set(key, { weight, uses: 0 });
    return counters.get(key) as Counter;
  };
  const left = items.map((item) => ({ item, traits: traitsOf(item).map(counterOf) }));
  const chosen: T[] = [];
  const someUnseen = (): boolean => [...counters.values()].some(({ uses }) => uses === 0);
  while (left.length > 0 && (chosen.length < size || someUnseen())) {
    const costs = left.map(costOf);
    for (const { item, traits } of left.splice(costs.indexOf(Math.min(...costs)), 1)) {
      chosen.push(item);
      for (const counter of traits) counter.uses++;
    }
  }
  return chosen;
}
