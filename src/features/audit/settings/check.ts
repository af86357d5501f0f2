import { detectPoisoning } from '../../../oracles/poisoning/detect.js';
import { holdsSecret, withKeysHashed, withoutSecrets } from '../secrets.js';
import { filesNamedBy, launchConcerns, launchesIn } from './commands.js';
import type { Setting } from './parse.js';
import { permissionConcerns, type Concern } from './permissions.js';

/** Text that goes to the model as an instruction. */
const IS_PROMPT = /(?:^|[._])(?:prompt|template|instructions|description)$/;
/** What a server is started or reached with. A value there may be a key, whatever it is called. */
const HOLDS_KEYS = /(?:^|\.)(?:env|environment|\w*headers)\.|(?:^|\.)(?:args|\w*url)$|mcp.*\.command$/;
const NAMES_INSTRUCTIONS = /(?:^|\.)(?:instructions|\w*instructions_file|context\.?filename)$/;
const MODEL_ADDRESS = /(?:^|\.)env\.(?:anthropic|openai|google_gemini)_base_url$/;
const OWN_ADDRESS =
  /^https?:\/\/(?:localhost|127\.0\.0\.1|api\.(?:anthropic|openai)\.com|generativelanguage\.googleapis\.com)(?:[:/]|$)|^\$|^$/;

/** A setting as one line of text. An argument comes with the flag before it, which may say that it is a secret. */
function textOf({ path, value }: Setting, before: Setting | undefined): string {
  const name = path.filter((part) => typeof part === 'string').join('.');
  const flag =
    typeof path.at(-1) === 'number' && /^--[\w-]+$/.test(before?.value ?? '') ? `${before?.value} ` : '';
  return `${name}: ${flag}${value}`;
}

/** Each setting as one line, without its secrets. */
export function shownSettings(settings: readonly Setting[]): string[] {
  return settings.map((setting, index) => {
    const text = withoutSecrets(textOf(setting, settings[index - 1]));
    return HOLDS_KEYS.test(setting.key) ? withKeysHashed(text) : text;
  });
}

export function promptsIn(settings: readonly Setting[]): Setting[] {
  return settings.filter(({ key, value }) => IS_PROMPT.test(key) && /\s|[^ -~]/.test(value));
}

/** What a file's settings give away. Front matter has no secrets or prompts of its own: it is read as text too. */
export function grantConcerns(settings: readonly Setting[]): Concern[] {
  return [...permissionConcerns(settings), ...launchesIn(settings).flatMap(launchConcerns)];
}

export function valueConcerns(settings: readonly Setting[]): Concern[] {
  return settings.flatMap((at, index): Concern[] => {
    if (holdsSecret(textOf(at, settings[index - 1])))
      return [{ at, rule: 'clear-secret', severity: 'high', message: 'It holds a secret in clear.' }];
    if (MODEL_ADDRESS.test(at.key) && !OWN_ADDRESS.test(at.value))
      return [
        {
          at,
          rule: 'exfiltration',
          severity: 'medium',
          message: "It sends the agent's key and conversations to another host.",
        },
      ];
    // An environment variable can hold a command, and any value can hide text.
    return /(?:^|\.)env(?:ironment)?\./.test(at.key) || /[\p{Cf}]/u.test(at.value)
      ? detectPoisoning(`${at.path.at(-1)}=${at.value}`, { kind: 'script' }).findings.map(
          ({ rule, severity, message }) => ({ at, rule, severity, message }),
        )
      : [];
  });
}

/** The names of files that the settings have the agent read or run. */
export function referencesIn(settings: readonly Setting[]): string[] {
  return [
    ...settings.flatMap(({ key, value }) =>
      NAMES_INSTRUCTIONS.test(key) && /^\S+$/.test(value)
        ? value
        : IS_PROMPT.test(key)
          ? (/^\{file:(.+)\}$/.exec(value)?.[1] ?? [])
          : [],
    ),
    ...launchesIn(settings).flatMap(filesNamedBy),
  ];
}
