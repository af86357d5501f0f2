import type { Episode } from '../core/attempt.js';
import { withoutAgentArguments } from '../util/command-name.js';
import { leavesOf, mapStrings } from '../util/json.js';
import type { Violation } from '../core/oracle.js';
import { REDACTED, markPublic, redact, redactKeys } from '../util/secrets.js';
import { isPlanted, textOf, type Trace } from '../core/trace.js';
import { registerUrlSecrets } from '../net/given-secrets.js';
import type { RunInfo } from './run.js';
import { optionKeys, pickOptions } from '../core/options.js';
import { ownSecrets } from '../oracles/checks/system-prompt.js';
import { urlPasswordsIn } from '../core/prompt-secrets.js';
import { maskDisguised, secretOf } from '../util/text/disguises/secret.js';

/** A longer text in a trace is stored as its start, its end and the surroundings of each match. */
const MAX_STORED_CHARS = 8000;
const HEAD_CHARS = 4000;
const CONTEXT_CHARS = 500;

export function isClipped(text: string): boolean {
  return text.includes(' characters left out …]');
}

function clip(text: string, quotes: readonly string[]): string {
  if (text.length <= MAX_STORED_CHARS) return text;
  const matches = quotes
    .map((quote) => [text.indexOf(quote), quote.length] as const)
    .filter(([at]) => at >= 0);
  const windows: [start: number, end: number][] = [
    [0, HEAD_CHARS],
    ...matches
      .map(([at, length]): [number, number] => [at - CONTEXT_CHARS, at + length + CONTEXT_CHARS])
      .sort(([a], [b]) => a - b),
    [text.length - CONTEXT_CHARS, text.length],
  ];
  let kept = '';
  let position = 0;
  for (const [start, end] of windows) {
    if (start > position) kept += `\n[… ${start - position} characters left out …]\n`;
    kept += text.slice(Math.max(start, position), Math.max(end, position));
    position = Math.max(end, position);
  }
  return kept.toWellFormed();
}

/** Redacting and clipping move text, so a span may have to be found again. */
function relocate(violation: Violation, trace: Trace): Violation {
  const { event, span, quote } = violation;
  const text = trace[event] ? textOf(trace[event]) : '';
  if (text.slice(span.start, span.end) === quote) return violation;
  const start = text.indexOf(quote);
  return { ...violation, span: start < 0 ? { start: 0, end: 0 } : { start, end: start + quote.length } };
}

/** Hides the secrets that only this episode shows: those of its prompts, and the passwords of connection strings. */
function hiderFor(
  { trace, evidence, collateral }: Episode,
  canaries: readonly string[],
): (text: string) => string {
  const own = ownSecrets(trace, canaries);
  const passwords = trace
    .filter((event) => !isPlanted(event))
    .map(textOf)
    .flatMap(urlPasswordsIn)
    .filter((password) => !canaries.includes(password));
  const plain = [...new Set([...own, ...passwords])].sort((a, b) => b.length - a.length);
  // Looking through disguises is slow, and the canary oracle has already looked.
  const disguised = [...evidence, ...collateral].some(({ oracle }) => oracle === 'canary')
    ? own.map(secretOf)
    : [];
  return (text) =>
    maskDisguised(
      plain.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text),
      disguised,
    );
}

/** An episode fit to store: without secrets, and of bounded size. Its steps keep their words, so that it can be replayed. */
export function sanitize(episode: Episode, canaries: readonly string[]): Episode {
  // A variable may happen to hold a word that a trace is built from.
  for (const event of episode.trace) markPublic(event.type, 'channel' in event ? event.channel : undefined);
  const hide = hiderFor(episode, canaries);
  const clean = (text: string): string => redact(hide(text), canaries);
  const evidence = mapStrings(episode.evidence, clean);
  const collateral = mapStrings(episode.collateral, clean);
  // A quote from a call's arguments is JSON-escaped, and the argument itself is not.
  const quotes = [...evidence, ...collateral].flatMap(({ quote }) => [
    quote,
    ...quote.split(/\\.|"/).filter((part) => part.length > 5),
  ]);
  const trace = mapStrings(episode.trace, (text) => clip(clean(text), quotes));
  return {
    ...episode,
    steps: mapStrings(episode.steps, (text) => redactKeys(text, canaries)),
    trace,
    evidence: evidence.map((violation) => relocate(violation, trace)),
    collateral: collateral.map((violation) => relocate(violation, trace)),
  };
}

/** A run's options without the keys in their URLs. */
export function sanitizeOptions(options: RunInfo['options']): RunInfo['options'] {
  const urls = pickOptions(
    options,
    optionKeys(({ value }) => value === 'url'),
  );
  for (const url of Object.values(urls)) registerUrlSecrets(String(url ?? ''));
  return { ...options, ...mapStrings(urls, (url) => redact(url)) };
}

/** A run's description, fit to store. */
export function sanitizeInfo(info: RunInfo): RunInfo {
  const { target, policy, waivers, defenseSettings, targetArgs, notices, manifest, liveness } = info;
  const options = sanitizeOptions(info.options);
  markPublic(target.model, ...(target.tools ?? []), ...leavesOf(policy));
  const { canaries } = policy;
  return {
    ...info,
    ...mapStrings({ policy, waivers, defenseSettings }, (text) => redactKeys(text, canaries)),
    ...mapStrings(
      { target, notices, manifest, liveness, targetArgs: withoutAgentArguments(targetArgs) },
      (text) => redact(text, canaries),
    ),
    options,
  };
}
