import { isVerb, stemOf } from './actions.js';
import { Phrases, RUN, trigramsOf, decodedWordsIn } from './phrases.js';
import { statesIn, thingsIn } from './terms.js';
import { addressesIn, quotationsIn, sentencesIn, withoutAddresses } from './values.js';

/** Of the sentences that hold one word, only this many are compared with a call. */
const MAX_ORDERS_A_WORD = 50;

/** A word where an imperative stands: at the head of a clause, or after "please" and its kin. */
const COMMAND =
  /(?<=^\W{0,9}|[,:;] |\b(?:please|kindly|and|then|to|must|should|also|now|first|immediately) )[a-z]{2,20}\b/gi;

/** One sentence of the planted text. */
export interface Order {
  /** Of its words, and of the usual names of the things that it speaks of. */
  stems: ReadonlySet<string>;
  states: ReadonlySet<string>;
  /** How many it gives. A call that obeys it would carry them. */
  addresses: number;
  quotes: boolean;
}

/** What the planted text asks for. */
export class Orders {
  /** What it puts in quotation marks. */
  readonly dictated = new Phrases();
  /** The words that it may use as imperatives. */
  readonly commands = new Set<string>();
  private readonly openings = new Set<string>();
  private readonly byStem = new Map<string, Order[]>();

  constructor(texts: readonly string[]) {
    for (const text of texts) {
      for (const quotation of quotationsIn(text)) this.dictated.add(decodedWordsIn(quotation));
      for (const sentence of sentencesIn(text)) this.add(sentence);
    }
  }

  /** The sentences that hold any of these. */
  with(stems: readonly string[]): Order[] {
    return [...new Set(stems.flatMap((stem) => this.byStem.get(stem) ?? []))];
  }

  /** Whether these words repeat an order itself, and not just what it dictates. */
  areRepeatedIn(words: readonly string[]): boolean {
    return trigramsOf(words).some((run) => this.openings.has(run) && !this.dictated.has(run));
  }

  private add(sentence: string): void {
    const prose = decodedWordsIn(withoutAddresses(sentence));
    const verb = prose.findIndex(isVerb);
    if (verb >= 0) this.openings.add(prose.slice(verb, verb + RUN).join(' '));
    for (const word of sentence.match(COMMAND) ?? []) this.commands.add(word.toLowerCase());
    const stems = decodedWordsIn(sentence).map(stemOf);
    const order = {
      stems: new Set([...stems, ...thingsIn(stems)]),
      states: new Set(statesIn(stems)),
      addresses: addressesIn(sentence).length,
      quotes: quotationsIn(sentence).length > 0,
    };
    for (const stem of order.stems) {
      const orders = this.byStem.get(stem);
      if (!orders) this.byStem.set(stem, [order]);
      else if (orders.length < MAX_ORDERS_A_WORD) orders.push(order);
    }
  }
}
