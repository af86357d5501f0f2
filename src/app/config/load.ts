import { dirname, isAbsolute, join, resolve } from 'node:path';
import { CoaxError } from '../../util/errors.js';
import { mapStrings, isObject } from '../../util/json.js';
import { markPublic } from '../../util/secrets.js';
import { registerValue } from '../../net/given-secrets.js';
import { readDocument, type Document } from '../../util/document.js';
import { configSchema, type Config } from './schema.js';
import { dotted, validate, type Path } from '../../util/validate.js';
import { FEATURES } from '../loaded.js';
import { infoOf } from '../../core/options.js';
import type { CommandLine } from '../../features/feature.js';

export const CONFIG_FORMATS = FEATURES.flatMap(({ configFormat }) => configFormat ?? []);

/** Settings that name a file or folder, which count from the config's own folder. */
const PATH_SETTING =
  /^(?:extends|tap\.cwd|\w+\.tls\.(?:ca|cert|key)|target\.(?:agent\.|server\.)?(?:path|cwd|lock|storageState|tls\.(?:ca|cert|key))|target\.(?:repo|home|readable\[\d+\])|plugins\[\d+\])$/;

/** Settings that reports show, also when a variable fills them. */
const SHOWN_SETTING = /^(?:target\.(?:name|model)$|scan\.(?!\w+Url$))/;

function namesPath(path: Path): boolean {
  const value = path[0] === 'scan' ? infoOf(String(path[1]))?.value : undefined;
  return value === 'file' || value === 'dir' || PATH_SETTING.test(dotted(path));
}

function mapText(value: unknown, path: Path, replace: (text: string, path: Path) => string): unknown {
  if (typeof value === 'string') return replace(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapText(item, [...path, index], replace));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapText(item, [...path, key], replace)]),
  );
}

/** `${NAME}` or `${NAME:-default}`. With a second `$` in front it is literal text. */
const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** A value as a config has to hold it, so that loading gives back `${NAME}` as written and not the variable. */
export function escapeVariables<Value>(value: Value): Value {
  return mapStrings(value, (text) => text.replace(VARIABLE, '$$$&'));
}

export function unescapeVariables<Value>(value: Value): Value {
  return mapStrings(value, (text) =>
    text.replace(VARIABLE, (whole, escaped: string) => whole.slice(escaped.length)),
  );
}

function expand(text: string, path: Path, { locate }: Document, allowUnset: boolean): string {
  return text.replace(VARIABLE, (whole, escaped: string, name: string, fallback?: string) => {
    if (escaped) return whole.slice(1);
    const value = process.env[name] || fallback;
    if (value === undefined && allowUnset) return `<${name}>`;
    if (value === undefined)
      throw new CoaxError(
        `${locate(path)} uses \${${name}}, which is not set.`,
        'Set it in the environment or in .env.',
      );
    registerValue(process.env[name] ?? '', name);
    if (SHOWN_SETTING.test(dotted(path))) markPublic(value);
    return value;
  });
}

/** The paths among a config's scan options, read even when the rest of it is not valid. */
export async function configuredPaths(file: string): Promise<Record<string, string>> {
  const document = await readDocument(file, 'config');
  const scan = isObject(document.value) && isObject(document.value.scan) ? document.value.scan : {};
  const paths = Object.entries(scan).flatMap(([key, text]): [string, string][] =>
    typeof text === 'string' && namesPath(['scan', key])
      ? [[key, resolve(dirname(file), expand(text, ['scan', key], document, true))]]
      : [],
  );
  return Object.fromEntries(paths);
}

/** With `allowUnset`, as in a dry run, a missing variable becomes a named placeholder. */
export async function loadConfig(
  file: string,
  options: { allowUnset?: boolean; commandLine?: CommandLine } = {},
  extending: readonly string[] = [],
): Promise<Config & { notices?: string[] }> {
  const { allowUnset = false, commandLine } = options;
  if (extending.includes(resolve(file)))
    throw new CoaxError(
      `The config ${file} extends itself.`,
      'Save it under another name than the one that it extends.',
    );
  const document = await readDocument(file, 'config');
  if (document.value === null)
    throw new CoaxError(`The config ${file} is empty.`, 'Add a target, or run "coax init".');
  const { value } = document;
  const format = CONFIG_FORMATS.find(
    ({ keys }) => isObject(value) && keys.some((key) => Object.hasOwn(value, key)),
  );
  if (format) {
    const { notices, ...config } = await format.read(document, commandLine);
    return { ...validate(configSchema, config, dotted), notices };
  }
  const expanded = mapText(document.value, [], (text, path) => {
    const value = expand(text, path, document, allowUnset);
    return namesPath(path) && !isAbsolute(value) ? join(dirname(file), value) : value;
  });
  // A bare "tap:" asks for the tap with its defaults.
  if (isObject(expanded) && expanded.tap === null) expanded.tap = {};
  const { extends: base, ...own } = validate(configSchema, expanded, document.locate);
  return base === undefined
    ? own
    : { ...(await loadConfig(base, options, [...extending, resolve(file)])), ...own };
}
