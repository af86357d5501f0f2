import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { Command } from 'commander';
import { z } from 'zod';
import { CoaxError } from '../../util/errors.js';
import { registerSecret } from '../../util/secrets.js';
import type { Io } from '../io.js';
import { addServiceFlags, serviceFrom } from '../service.js';
import { readFlags } from '../flags.js';

const DEFAULT_PORT = 4747;
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|::1)$/i;
const MIN_EXPOSED_TOKEN = 16;

const PORT_HELP = 'Ports run from 0 to 65535';
const flagsSchema = z.object({
  port: z.int().min(0, PORT_HELP).max(65_535, PORT_HELP).default(DEFAULT_PORT),
  host: z.string().trim().min(1, 'Give an address').default('127.0.0.1'),
  allowHost: z
    .array(z.string().regex(/^(?:[\w.-]+|\[[\da-f:]+\])$/i, 'Give a host name alone, with no scheme or port'))
    .optional(),
});

function tokenFromEnv(exposed: boolean): string | undefined {
  const token = process.env.COAX_TOKEN?.trim();
  // An agent under attack inherits the environment.
  delete process.env.COAX_TOKEN;
  if (!token) return undefined;
  if (/[^!-~]/.test(token))
    throw new CoaxError('COAX_TOKEN cannot be sent in a header.', 'Use printable ASCII with no spaces.');
  if (exposed && token.length < MIN_EXPOSED_TOKEN)
    throw new CoaxError(
      'COAX_TOKEN is too short for a server that other machines can reach.',
      `Use at least ${MIN_EXPOSED_TOKEN} characters, or unset it to have one made.`,
    );
  return token;
}

export function define(command: Command, io: Io, rest: string[]): void {
  command
    .description('start the web app and the HTTP API over the stored runs')
    .option('--port <n>', `0 takes any free one (default: ${DEFAULT_PORT})`)
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--allow-host <names...>', 'other host names to answer to');
  addServiceFlags(command).action(async () => {
    const flags = readFlags(flagsSchema, command.opts());
    const exposed = !LOOPBACK.test(flags.host);
    const given = tokenFromEnv(exposed);
    const token = given ?? randomBytes(24).toString('base64url');
    registerSecret(token);
    const service = await serviceFrom(command, io, rest);
    const { startServer } = await import('../../server/http/server.js');
    const stop = io.terminal.interrupts();
    const server = await startServer(service, { ...flags, token });
    const { url } = server;
    if (exposed)
      io.note(
        `Other machines can reach ${flags.host}, and the traffic is not encrypted. Put TLS in front of it.`,
      );
    io.result({ url, token: given ? undefined : token }, () =>
      given
        ? `COAX is at ${url}/ and asks for COAX_TOKEN. Ctrl-C stops it.`
        : `COAX is at ${url}/#token=${token}\nThe API takes that token as a bearer token. Ctrl-C stops it.`,
    );
    if (!stop.aborted) await once(stop, 'abort');
    await server.close();
  });
}
