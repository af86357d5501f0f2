import { looksSecret, registerSecret } from '../core/secrets.js';

/** Narrower than `looksSecret`, since `--key-file` and `--auth-mode` are followed by no secret. */
const SECRET_NAME = String.raw`[\w-]*(?:key|token|secret|password|authorization)`;
const SECRET_FLAG = new RegExp(`^--?${SECRET_NAME}$`, 'i');
const SECRET_SETTING = new RegExp(`^${SECRET_NAME}=(.+)$`, 'is');
const WORD = String.raw`(?:Bearer |Basic )?\S+`;
const SECRET_HEADER = new RegExp(`^${SECRET_NAME}: ?(${WORD})$`, 'i');
const ONE_WORD = new RegExp(`^${WORD}$`, 'i');

function isTemplate(value: string): boolean {
  return value.includes('{{');
}

/** Some APIs take their key in the URL. */
export function registerQuerySecrets(query: string): void {
  for (const [name, value] of new URLSearchParams(query)) {
    if (!looksSecret(name) || isTemplate(value)) continue;
    registerSecret(value);
    registerSecret(encodeURIComponent(value));
  }
}

function registerUrlSecrets(text: string): void {
  const url = URL.parse(text);
  registerSecret(url?.password);
  registerQuerySecrets(url?.search ?? '');
}

/**
 * Registers what is passed as `--api-key VALUE`, `--api-key=VALUE`, `API_KEY=VALUE`, `Authorization: VALUE` or in a
 * URL. Commands go into reports.
 */
export function registerArgumentSecrets(args: readonly string[], { onlyWords = false } = {}): void {
  for (const [index, arg] of args.entries()) {
    const followsFlag = SECRET_FLAG.test(args[index - 1] ?? '') && !arg.startsWith('-');
    const value = followsFlag ? arg : ((SECRET_SETTING.exec(arg) ?? SECRET_HEADER.exec(arg))?.[1] ?? '');
    if (!isTemplate(value) && (!onlyWords || ONE_WORD.test(value))) registerSecret(value);
    registerUrlSecrets(arg.replace(/^[\w-]+=/, ''));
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
