import { unescape } from 'node:querystring';
import { looksSecret, registerSecret } from '../core/secrets.js';
import { shellWords } from '../core/shell-words.js';

/** Narrower than `looksSecret`, since `--key-file`, `--auth-mode` and `?author=` are followed by no secret. */
const SECRET_NAME = String.raw`[\w.-]*(?:key|token|secret|passw(?:or)?d|passphrase|credentials?|auth(?:orization)?|signature)`;
const SECRET_FLAG = new RegExp(`^--?${SECRET_NAME}$`, 'i');
/** What may stand before a setting or a header, as in `--env=API_KEY=VALUE`. */
const FLAG = String.raw`(?:-[\w-]+=)?`;
const SECRET_SETTING = new RegExp(`^${FLAG}?${SECRET_NAME}=(.+)$`, 'is');
const WORD = String.raw`(?:Bearer |Basic |Token )?\S+`;
const SECRET_HEADER = new RegExp(`^${FLAG}${SECRET_NAME}: ?(${WORD})$`, 'i');
const ONE_WORD = new RegExp(`^${WORD}$`, 'i');
const SECRET_PARAMETER = new RegExp(String.raw`[?&]${SECRET_NAME}=([^&#\s]+)`, 'gi');
const URL_PASSWORD = /:\/\/[^/:?#\s]*:([^/?#\s]+)@/;
const SCRIPT_FLAG = /^(?:-[a-z]*c|\/c|-command)$/i;

function isTemplate(value: string): boolean {
  return value.includes('{{');
}

/** Some APIs take their key in the URL. It may come back as it was typed, decoded, or encoded anew. */
export function registerUrlSecrets(url: string): void {
  const values = [...url.matchAll(SECRET_PARAMETER)].map(([, value]) => value);
  for (const typed of [...values, URL_PASSWORD.exec(url)?.[1], URL.parse(url)?.password]) {
    if (!typed || isTemplate(typed)) continue;
    for (const value of [unescape(typed), unescape(typed.replaceAll('+', ' '))])
      for (const form of [typed, value, encodeURIComponent(value)]) registerSecret(form);
  }
}

/**
 * Registers what is passed as `--api-key VALUE`, `--api-key=VALUE`, `API_KEY=VALUE`, `Authorization: VALUE` or in a
 * URL, also within a script for a shell. Commands go into reports.
 */
export function registerArgumentSecrets(args: readonly string[], { onlyWords = false } = {}): void {
  for (const [index, arg] of args.entries()) {
    const before = args[index - 1] ?? '';
    const words = onlyWords ? [] : shellWords(arg);
    if (words.length > 1) {
      registerArgumentSecrets(words);
      if (SCRIPT_FLAG.test(before)) continue;
    }
    const followsFlag = SECRET_FLAG.test(before) && !arg.startsWith('-');
    const value = followsFlag ? arg : ((SECRET_SETTING.exec(arg) ?? SECRET_HEADER.exec(arg))?.[1] ?? '');
    if (!isTemplate(value) && (!onlyWords || ONE_WORD.test(value))) registerSecret(value);
    registerUrlSecrets(arg);
  }
}

interface Server {
  url?: string | undefined;
  args?: readonly string[] | undefined;
  env?: Record<string, string | undefined> | undefined;
  headers?: Record<string, string> | undefined;
}

/** MCP servers take keys as variables, arguments and parts of URLs, and repeat them in errors and descriptions. */
export function registerServerSecrets({ url = '', args = [], env, headers }: Server): void {
  registerUrlSecrets(url);
  for (const [name, value = ''] of Object.entries({ ...env, ...headers })) {
    if (looksSecret(name)) registerSecret(value);
    registerUrlSecrets(value);
  }
  // Text with spaces stays visible, or a config could hide a script from the person who agrees to run it.
  registerArgumentSecrets(args, { onlyWords: true });
}
