import { basename, extname } from 'node:path';
import { Option, type Command } from 'commander';
import { z } from 'zod';
import { CoaxError } from '../../util/errors.js';
import type { Authorization } from '../../core/scope.js';
import { suggest } from '../../util/suggest.js';
import type { ServerAddress } from '../../mcp/address.js';
import { readClientConfig } from '../../mcp/client-config.js';
import { DEFAULT_TIMEOUT_SECONDS, REVISIONS } from '../../mcp/connection.js';
import { readManifestFile, type McpManifest } from '../../mcp/manifest.js';
import { authorize } from '../../net/authorization.js';
import { loadConfig } from '../../app/config/load.js';
import type { Io } from '../io.js';
import { confirmCommands } from './confirm.js';
import { findConfigFile } from '../../util/config-file.js';
import type { McpOAuth } from '../../mcp/oauth.js';
import { inertInTerminal } from '../../util/text/inert.js';
import { DASHES_BEFORE_COMMAND } from '../../util/command-name.js';
import { readFlags } from '../flags.js';
import { authorizedBy } from '../settings.js';

/** A server that the command line names. */
export interface Source {
  /** Undefined until the server has said its own. */
  name: string | undefined;
  origin: 'manifest' | 'config' | 'url' | 'command';
  file?: string;
  manifest?: McpManifest;
  address?: ServerAddress;
  error?: string;
  disabled?: boolean;
  /** Why only a part of it was read. */
  gap?: string | undefined;
}

const SECRET_VARIABLE = 'COAX_MCP_CLIENT_SECRET';

const flagsSchema = z.object({
  manifest: z.array(z.string()).default([]),
  config: z.array(z.string()).default([]),
  url: z.array(z.string()).default([]),
  header: z.array(z.string().regex(/^[\w-]+:/, 'Write it as "Name: value"')).default([]),
  oauthClient: z.string().min(1).optional(),
  oauthIssuer: z.string().min(1).optional(),
  server: z.array(z.string()).default([]),
  name: z.string().min(1).optional(),
  protocol: z.enum(REVISIONS).optional(),
  timeout: z.number().positive().max(86_400).optional(),
  yes: z.boolean().optional(),
  iAmAuthorized: z.boolean().optional(),
});
type Flags = z.infer<typeof flagsSchema>;

function repeatable(flag: string, help: string): Option {
  return new Option(flag, `${help}; may repeat`).argParser((item: string, earlier: string[] = []) => [
    ...earlier,
    item,
  ]);
}

export function addSourceFlags(command: Command): Command {
  return command
    .usage('[options] [-- <command…>]')
    .allowExcessArguments()
    .optionsGroup('Servers:')
    .addOption(repeatable('--manifest <file>', 'a saved tools/list result'))
    .addOption(
      repeatable('--config <file>', "an MCP client's config (Claude, Codex, Cursor, VS Code and others)"),
    )
    .addOption(repeatable('--url <url>', 'a server on streamable HTTP or HTTP+SSE'))
    .addOption(repeatable('--header <name: value>', 'sent to each --url'))
    .option(
      '--oauth-client <id>',
      `the OAuth client for each --url; its secret, if any, is in ${SECRET_VARIABLE}`,
    )
    .option('--oauth-issuer <url>', 'the authorization server that this secret is for')
    .addOption(repeatable('--server <name>', 'only this server of a config'))
    .option('--name <name>', 'what to call the one server (default: what it calls itself)')
    .option('--protocol <revision>', `speak only ${REVISIONS.join(' or ')}`)
    .option(
      '--timeout <s>',
      `seconds that a server may take to start or answer (default: ${DEFAULT_TIMEOUT_SECONDS})`,
    )
    .option('--no-contents', 'read only the lists, and fetch no prompt or resource')
    .option('-y, --yes', "start a config's commands without asking")
    .option('--i-am-authorized', 'you own the remote servers, or have permission to test them');
}

function fromManifest(file: string): Source {
  const { manifest, partial } = readManifestFile(file);
  const gap = partial
    ? 'The file is one page of a longer list. Join the pages into one file without "nextCursor", or read the live server.'
    : undefined;
  return { name: basename(file, extname(file)), origin: 'manifest', file, manifest, gap };
}

async function fromConfigs({ config, server }: Flags): Promise<Source[]> {
  const sources: Source[] = [];
  for (const file of config)
    for (const entry of await readClientConfig(file)) sources.push({ ...entry, origin: 'config', file });
  const names = sources.flatMap(({ name }) => name ?? []);
  const unknown = server.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new CoaxError(
      `No config has a server "${unknown}".`,
      names.length > 0 ? suggest(unknown, names) : 'Add --config <file>.',
    );
  return server.length > 0 ? sources.filter(({ name = '' }) => server.includes(name)) : sources;
}

/** As in a scan. The allowlist of COAX's own config always holds. */
async function authorizationOf({ iAmAuthorized }: Flags): Promise<Authorization> {
  const file = findConfigFile();
  const config = file === undefined ? {} : await loadConfig(file, { allowUnset: true });
  return { authorized: authorizedBy(iAmAuthorized, config) ?? false, allowlist: config.allowlist ?? [] };
}

/** Only where a person can see the address. Elsewhere a 401 is an error at once. */
function browserSignIn(io: Io, clientId?: string): McpOAuth | undefined {
  const show = (url: URL): void =>
    io.note(inertInTerminal(`To sign in, open this in a browser:\n${url.href}`));
  return io.terminal.stderr.isTTY ? { show, clientId } : undefined;
}

function oauthFrom({ oauthClient: clientId, oauthIssuer: issuer }: Flags, io: Io): McpOAuth | undefined {
  const clientSecret = process.env[SECRET_VARIABLE];
  if (!issuer && !(clientId && clientSecret)) return browserSignIn(io, clientId);
  if (issuer && clientId && clientSecret) return { issuer, clientId, clientSecret };
  throw new CoaxError(
    `Client credentials need --oauth-client, --oauth-issuer and ${SECRET_VARIABLE}.`,
    'Give all three. The issuer keeps the server under audit from choosing who gets the secret.',
  );
}

/** The servers to read, once every URL has passed the gate and every command of a config has been agreed to. */
export async function sourcesFrom(command: Command, io: Io, [program, ...args]: string[]): Promise<Source[]> {
  const [stray] = command.args;
  if (stray !== undefined)
    throw new CoaxError(
      `"${stray}" has no flag before it.`,
      `Put --manifest, --config or --url before a file or URL. ${DASHES_BEFORE_COMMAND}`,
    );
  const flags = readFlags(flagsSchema, command.opts());
  const headers = Object.fromEntries(
    flags.header.map((line) => [line.slice(0, line.indexOf(':')), line.slice(line.indexOf(':') + 1).trim()]),
  );
  const sources: Source[] = [
    ...flags.manifest.map(fromManifest),
    ...(await fromConfigs(flags)),
    ...flags.url.map((url): Source => ({
      name: undefined,
      origin: 'url',
      address: { url, headers, oauth: oauthFrom(flags, io) },
    })),
  ];
  if (program !== undefined)
    sources.push({
      name: undefined,
      origin: 'command',
      address: { command: program, args },
    });
  const [first] = sources;
  if (!first)
    throw new CoaxError(
      'No server was named.',
      'Give --manifest <file>, --config <file>, --url <url> or "-- <command>".',
    );
  if (flags.name !== undefined && sources.length > 1)
    throw new CoaxError(`--name is for one server, and there are ${sources.length}.`);
  first.name = flags.name ?? first.name;

  const addresses = sources.flatMap(({ address }) => address ?? []);
  for (const address of addresses)
    Object.assign(address, { protocol: flags.protocol, timeout: flags.timeout });
  const remote = addresses.filter((address) => 'url' in address);
  if (remote.length > 0) {
    const authorization = await authorizationOf(flags);
    for (const address of remote) {
      authorize(address.url, (address.authorization = authorization));
      address.oauth ??= browserSignIn(io);
    }
  }
  const commands = sources.flatMap(({ name = '', origin, address }) =>
    origin === 'config' && address && 'command' in address ? [{ name, ...address }] : [],
  );
  if (commands.length > 0) await confirmCommands(commands, flags.yes ?? false, io);
  return sources;
}
