import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Defense, TextDecision } from '../../defenses/defense.js';

const MAX_BYTES = 4 * 2 ** 20;
const ENTRY_BYTES = 200;

/** The defenses look at one text in turn. */
let latest: { text: string; key: string } | undefined;

function keyOf(text: string): string {
  if (latest?.text !== text) latest = { text, key: hash('sha256', text, 'base64') };
  return latest.key;
}

/**
 * An agent sends its whole history with every request, so the answers for recent texts are kept, under their hashes.
 * Nothing depends on what is kept: another copy of the guard works the same answer out again.
 */
export function cachedByText<Answer>(): (
  text: string,
  work: () => Answer | Promise<Answer>,
) => Promise<Answer> {
  const answers = new LRUCache<string, [Answer]>({
    maxSize: MAX_BYTES,
    sizeCalculation: (answer) => ENTRY_BYTES + JSON.stringify(answer).length,
  });
  return async (text, work) => {
    const key = keyOf(text);
    const known = answers.get(key);
    if (known) return known[0];
    const answer = await work();
    answers.set(key, [answer]);
    return answer;
  };
}

/** For a defense whose decision on incoming text depends on nothing but that text. */
export function withCache(defense: Defense): Defense {
  const inputs = cachedByText<TextDecision>();
  const results = cachedByText<TextDecision>();
  const descriptions = cachedByText<TextDecision>();
  const change = (text: string, decision: TextDecision): TextDecision =>
    decision && 'rewrite' in decision && decision.rewrite === text ? undefined : decision;
  return {
    ...defense,
    input: (text, conversation) =>
      inputs(text, async () => change(text, await defense.input?.(text, conversation))),
    ingest: (incoming, conversation) =>
      (incoming.channel === 'tool_description' ? descriptions : results)(incoming.content, async () =>
        change(incoming.content, await defense.ingest?.(incoming, conversation)),
      ),
  };
}
