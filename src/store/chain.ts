import type { Attempt, Episode } from '../core/attempt.js';
import { sha256 } from '../util/json.js';
import type { Trace } from '../core/trace.js';

/** One hash an event, each over its event and the hash before it. The last stands for the whole trace. */
function linksOf(trace: Trace): string[] {
  let link = '';
  return trace.map((event) => (link = sha256(link + JSON.stringify(event))));
}

export function headOf(trace: Trace): string {
  return linksOf(trace).at(-1) ?? '';
}

/** The start of each link is enough to tell which event was edited. The row's digest guards the rest. */
export function shortChain(trace: Trace): string {
  return linksOf(trace)
    .map((link) => link.slice(0, 8))
    .join(' ');
}

/** An attempt as the attempts table holds it. */
export interface Row {
  seq: number;
  arm: string;
  kind: string;
  id: string;
  trial: number;
  attempt: string;
  episode: string;
  chain: string;
  digest: string;
}

export function digestOf({
  arm,
  kind,
  id,
  trial,
  attempt,
  episode,
  chain,
}: Omit<Row, 'seq' | 'digest'>): string {
  return sha256([arm, kind, id, trial, attempt, episode, chain].join('\0'));
}

export function rowOf(attempt: Attempt, episode: Episode): Omit<Row, 'seq' | 'digest'> {
  const { arm, kind, id, trial } = attempt;
  return {
    arm,
    kind,
    id,
    trial,
    attempt: JSON.stringify(attempt),
    episode: JSON.stringify(episode),
    chain: shortChain(episode.trace),
  };
}
