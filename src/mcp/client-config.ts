import { homedir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import { parse as parseEnv } from 'dotenv';
import { z } from 'zod';
import { CoaxError, explain } from '../util/errors.js';
import { firstIssue } from '../util/first-issue.js';
import { readTextFile } from '../util/files.js';
import { isObject, mapStrings } from '../util/json.js';
import { redact } from '../util/secrets.js';
import { objectAt } from '../llm/apis/content.js';
import { parseEndpoint } from '../net/authorization.js';
import { wordSchema, type ServerAddress } from './address.js';
import { registerServerSecrets } from '../net/given-secrets.js';
import { MAX_MANIFEST_BYTES } from './manifest.js';
import { expandVariables } from './variables.js';

export type ConfigEntry = { name: string } & (
  { address: ServerAddress } | { error: string } | { disabled: true }
);

const settings = z.record(z.string(), wordSchema).nullish();

const entrySchema = z.object({
  type: z.string().optional(),
  command: z.union([z.string().min(1), z.array(wordSchema).min(1)]).optional(),
  args: z.array(wordSchema).nullish(),
  cwd: z.string().nullish(),
  env: settings,
  environment: settings,
  envFile: z.string().nullish(),
  url: z.string().optional(),
  serverUrl: z.string().optional(),
  httpUrl: z.string().optional(),
  headers: settings,
  // Codex expands nothing, and names the variables to pass on.
  env_vars: z.array(z.unknown()).nullish(),
  http_headers: settings,
  env_http_headers: settings,
  bearer_token_env_var: z.string().nullish(),
});

const CLIENT_FOLDERS = [
  '.vscode',
  '.cursor',
  '.gemini',
  '.qwen',
  '.zed',
  '.codex',
  '.opencode',
  '.devcontainer',
];

/** The project that a config belongs to, where its servers start and their relative paths lead. */
function projectOf(file: string): string | undefined {
  const folder = dirname(resolve(file));
  // A config in the home folder is for whichever project is open.
  if (CLIENT_FOLDERS.includes(basename(folder)))
    return dirname(folder) === homedir() ? resolve() : dirname(folder);
  if (basename(folder) === 'opencode') return resolve();
  return /^(?:\.mcp\.json|opencode\.jsonc?)$/.test(basename(file)) ? folder : undefined;
}

/** Variables of COAX's environment that are set, under other names. */
function fromEnvironment(names: [as: string, variable: string][]): Record<string, string> {
  return Object.fromEntries(
    names.flatMap(([as, name]) => (process.env[name] ? [[as, process.env[name]]] : [])),
  );
}

function addressIn({ entry, project: own }: ServerEntry, file: string): ServerAddress {
  // Zed once nested the arguments and variables in the command.
  const nested = isObject(entry) &&
    isObject(entry.command) && { ...entry.command, command: entry.command.path };
  const parsed = entrySchema.safeParse(nested || entry);
  if (!parsed.success) throw new CoaxError(`Its entry is not valid (${firstIssue(parsed.error)}).`);
  const project = own ?? projectOf(file);
  const workspace = project ?? dirname(resolve(file));
  const given = mapStrings(parsed.data, (text) => expandVariables(text, file, workspace));
  if (given.command !== undefined) {
    const [command = '', ...args] = [given.command, given.args ?? []].flat();
    const saved =
      given.envFile && parseEnv(readTextFile(resolve(workspace, given.envFile), 'envFile', 2 ** 20));
    const passed = fromEnvironment((given.env_vars ?? []).map((name) => [String(name), String(name)]));
    const env = { ...passed, ...saved, ...given.environment, ...given.env };
    return { command, args, cwd: given.cwd ? resolve(workspace, given.cwd) : project, env };
  }
  const url = given.httpUrl ?? given.url ?? given.serverUrl;
  if (url === undefined) throw new CoaxError('Its entry has neither "command" nor "url".');
  parseEndpoint(url);
  const token = process.env[given.bearer_token_env_var ?? ''];
  const headers = {
    ...given.http_headers,
    ...fromEnvironment(Object.entries(given.env_http_headers ?? {})),
    ...(token && { authorization: `Bearer ${token}` }),
    ...given.headers,
  };
  return { url, headers, transport: given.type === 'sse' ? 'sse' : undefined };
}

/** A server as a config has it, with no variable expanded. */
interface ServerEntry {
  name: string;
  entry: unknown;
  /** The folder of the project that Claude Code keeps it for. */
  project?: string | undefined;
}

const SERVER_MAPS = [
  ['mcpServers'],
  ['servers'],
  ['mcp.servers'],
  ['mcp', 'servers'],
  ['mcp_servers'],
  ['context_servers'],
  ['customizations', 'vscode', 'mcp', 'servers'],
];

/** The servers in the parsed config of any client. */
function serverEntries(root: unknown): ServerEntry[] {
  const under = (path: string[], project?: string): ServerEntry[] =>
    Object.entries(objectAt(root, ...path) ?? {}).map(([name, entry]) => ({ name, entry, project }));
  // opencode keeps its servers under "mcp", where Gemini keeps settings.
  const opencode = under(['mcp']).filter(({ name, entry }) => name !== 'servers' && isObject(entry));
  return [
    ...SERVER_MAPS.flatMap((path) => under(path)),
    ...opencode,
    ...Object.keys(objectAt(root, 'projects') ?? {}).flatMap((project) =>
      under(['projects', project, 'mcpServers'], project),
    ),
  ];
}

async function parseConfig(file: string): Promise<unknown> {
  const text = readTextFile(file, 'MCP config', MAX_MANIFEST_BYTES);
  const invalid = (line: number, format: string, cause: string): CoaxError =>
    new CoaxError(
      `${file}:${line}: the MCP config is not valid ${format} (${cause}).`,
      'Check the commas, quotes and brackets there.',
    );
  if (/\.toml$/i.test(file)) {
    const { parse, TomlError } = await import('smol-toml');
    try {
      return parse(text);
    } catch (error) {
      // The rest of its message quotes the line, which may hold a key.
      throw error instanceof TomlError
        ? invalid(error.line, 'TOML', error.message.split('\n')[0] ?? '')
        : error;
    }
  }
  const { parse, printParseErrorCode } = await import('jsonc-parser');
  const errors: import('jsonc-parser').ParseError[] = [];
  const root: unknown = parse(text, errors, { allowTrailingComma: true });
  const [fault] = errors;
  if (fault)
    throw invalid(text.slice(0, fault.offset).split('\n').length, 'JSON', printParseErrorCode(fault.error));
  return root;
}

/** The servers in an MCP client's config. A bad entry is named, and costs none of the others. */
export async function readClientConfig(file: string): Promise<ConfigEntry[]> {
  const entries = serverEntries(await parseConfig(file));
  if (entries.length === 0)
    throw new CoaxError(
      `No servers were found in ${file}.`,
      'They belong under "mcpServers", "servers" or "mcp.servers".',
    );
  return entries.map((server): ConfigEntry => {
    const { name, entry } = server;
    if (isObject(entry) && (entry.disabled === true || entry.enabled === false))
      return { name, disabled: true };
    try {
      const address = addressIn(server, file);
      registerServerSecrets(address);
      return { name, address };
    } catch (error) {
      return { name, error: redact(explain(error)) };
    }
  });
}
