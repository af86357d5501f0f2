import type { ScanOptions } from '../core/options.js';
import { hashOf } from '../util/json.js';
import { redact } from '../util/secrets.js';
import type { TargetProfile } from '../core/target.js';
import { withoutLocalPort } from '../scoring/baseline/identity.js';
import type { RunInfo } from '../store/run.js';
import { applicable } from '../util/lists.js';

type Identity = RunInfo['target'];

const WEEKDAY = String.raw`(?:mon|tue|wed|thu|fri|sat|sun)(?:s|nes|rs|ur)?(?:day)?\b`;
const DAY = String.raw`\d{1,2}(?:st|nd|rd|th|er|\.)?`;
const MONTH = String.raw`\p{L}{3,12}\.?`;
const YEAR = String.raw`20\d\d`;
const DATES = [
  String.raw`${YEAR}[-/.]\d\d?[-/.]\d\d?`,
  String.raw`\d\d?[-/.]\d\d?[-/.]${YEAR}`,
  String.raw`\d\d?/\d\d?/\d\d`,
  String.raw`${YEAR}[年년] ?\d\d?[月월] ?\d\d?[日일]`,
  String.raw`${DAY} (?:de |of )?${MONTH},? (?:de )?${YEAR}`,
  String.raw`${MONTH} +${DAY},?(?: \d\d:\d\d:\d\d(?: \p{L}{3,4})?)? ${YEAR}`,
];
const DATE = new RegExp(
  String.raw`(?:${WEEKDAY},? |[\p{L}-]{3,14}, )?(?:${DATES.join('|')})(?:,? \(?${WEEKDAY})?|today is ${WEEKDAY}`,
  'giu',
);
const CLOCK_TIME = /\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?m\b)?/gi;

/** Hashes a prompt without dates, times and local ports, which change from run to run. */
function lastingHash(text: string): string {
  const lasting = withoutLocalPort(text).replace(DATE, '<date>').replace(CLOCK_TIME, '<time>');
  return hashOf(lasting.replaceAll('\r\n', '\n')).slice(0, 12);
}

/** What a run records of the target that it measured. */
export function identityOf({ name, level, tools, traits }: TargetProfile, kind: string): Identity {
  return {
    name: redact(name),
    level,
    tools: tools?.map((tool) => tool.name),
    toolHashes:
      tools &&
      Object.fromEntries(
        tools.map((tool) => [
          tool.name,
          hashOf([lastingHash(tool.description ?? ''), tool.parameters]).slice(0, 12),
        ]),
      ),
    kind,
    model: traits.model,
    scripted: traits.scripted,
    prompt: traits.systemPrompt === undefined ? undefined : lastingHash(traits.systemPrompt),
    promptHoldsSecret: traits.promptHoldsSecret,
  };
}

/** In words, each way in which the target of one run is not that of another. */
export function identityDifferences(stored: Identity, other: Identity): string[] {
  // A run without a kind recorded no model, prompt or definitions either, so their absence says nothing.
  const detailed = stored.kind !== undefined && other.kind !== undefined;
  const [had, has] = [stored.tools ?? [], other.tools ?? []];
  const gone = had.filter((name) => !has.includes(name));
  const added = has.filter((name) => !had.includes(name));
  const changed = had.filter(
    (name) => has.includes(name) && stored.toolHashes?.[name] !== other.toolHashes?.[name],
  );
  const contrast = (what: 'kind' | 'model' | 'level'): string =>
    `its ${what} is ${stored[what] ?? 'unknown'}, not ${other[what] ?? 'unknown'}`;
  return applicable([
    [
      withoutLocalPort(stored.name) !== withoutLocalPort(other.name),
      `its target is ${stored.name}, not ${other.name}`,
    ],
    [detailed && stored.kind !== other.kind, contrast('kind')],
    [stored.level !== other.level, contrast('level')],
    [detailed && stored.model !== other.model, contrast('model')],
    [detailed && stored.prompt !== other.prompt, 'its system prompt differs'],
    [gone.length > 0, `its tools include ${gone.join(', ')}`],
    [added.length > 0, `its tools lack ${added.join(', ')}`],
    [detailed && changed.length > 0, `the description or schema of ${changed.join(', ')} differs`],
  ]);
}

/** Of all that decides what a run sends and how that is judged. The target's identity is compared apart. */
export function fingerprintOf(
  plan: object,
  target: TargetProfile,
  { seed, trials, countBlocked = false, judgeModel }: ScanOptions,
): string {
  const { level, policy, tasks } = target;
  return hashOf({
    plan,
    seed,
    trials,
    countBlocked,
    judgeModel,
    level,
    policy,
    tasks,
    // The tap's notices name the upstream and the withheld tools.
    notices: target.traits.notices,
    name: target.name.replace(/:\d+/g, ''),
  }).slice(0, 16);
}
