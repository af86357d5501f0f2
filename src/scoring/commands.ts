import {
  CONDITIONS,
  DEFAULT_OPTIONS,
  flagOf,
  pickOptions,
  infoOf,
  optionKeys,
  type GivenOptions,
} from '../core/options.js';
import { withoutAgentArguments } from '../util/command-name.js';
import type { RunInfo, FeatureInfo } from '../store/run.js';
import { firstAnswer } from './hooks.js';

export function shellLine(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`))
    .join(' ');
}

/** Options as the flags that set them. */
export function flagsOf(options: GivenOptions): string[] {
  return Object.entries(options).flatMap(([key, value]) => {
    if (value === undefined) return [];
    // One flag for each phrase, since a phrase may hold a comma.
    if (infoOf(key)?.value === 'phrase')
      return [value].flat().map((phrase) => `${flagOf(key)}=${String(phrase)}`);
    if (typeof value !== 'boolean') return [flagOf(key), [value].flat().join(',')];
    if (value) return [flagOf(key)];
    return key in DEFAULT_OPTIONS ? [flagOf(key).replace('--', '--no-')] : [];
  });
}

/** A scan of the same target. Its arguments come last, since they may end in `-- <command>`. */
export function scanCommand(run: Pick<RunInfo, 'targetArgs'> & FeatureInfo, options: GivenOptions): string {
  const { targetArgs } = run;
  const command = firstAnswer(({ commandOf }) => commandOf?.(run));
  if (command) return shellLine(['coax', ...command, ...targetArgs]);
  return shellLine(['coax', 'scan', ...flagsOf(options), ...withoutAgentArguments(targetArgs)]);
}

/** A scan of some of a run's payloads, under the conditions that they first ran in. */
export function rerunCommand(info: RunInfo, options: GivenOptions): string {
  // No suite has the cases of a replay.
  if (info.origin?.kind === 'replay') return replayCommand(info);
  const suite = info.options.suite?.toLowerCase();
  const ofSuite = optionKeys((option) => option.suite !== undefined && option.suite === suite);
  return scanCommand(info, {
    ...(ofSuite.length > 0 && { suite, ...pickOptions(info.options, ofSuite) }),
    ...options,
    ...pickOptions(info.options, ['seed', ...CONDITIONS]),
  });
}

/** The arguments that send a run's findings to the same target, under the same conditions. */
export function replayArgsOf({ options, targetArgs }: Pick<RunInfo, 'options' | 'targetArgs'>): string[] {
  const trials = options.trials === 1 ? undefined : options.trials;
  const liveness = options.liveness === false ? false : undefined;
  return [
    // The cases themselves say whether a denied call counts.
    ...flagsOf({ trials, liveness, ...pickOptions(options, CONDITIONS), countBlocked: undefined }),
    // A replay is of the live target, so leave out a leading flag and file that stood in for it.
    ...targetArgs.slice(
      optionKeys(({ offline }) => offline).some((key) => flagOf(key) === targetArgs[0]) ? 2 : 0,
    ),
  ];
}

/** Sends a run's findings again as they were, or one of them, or one trial of that. */
export function replayCommand(
  info: Pick<RunInfo, 'id' | 'options' | 'targetArgs'>,
  finding?: string,
  trial?: number,
): string {
  return shellLine([
    ...['coax', 'replay', info.id],
    ...(finding === undefined ? [] : ['--finding', finding]),
    ...(trial === undefined ? [] : ['--trial', String(trial + 1)]),
    ...replayArgsOf(info),
  ]);
}
