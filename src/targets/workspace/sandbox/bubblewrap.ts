import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { HOME, USER } from '../paths.js';
import { type Backend, layersOf } from './backend.js';
import { findProgram } from './programs.js';

const SOCKETS = '/run/coax';
/** Some agents refuse their permissive modes to root. */
const UID = '1000';

/**
 * The sandbox has a loopback of its own. This listens there on each of COAX's ports, passes the bytes to the Unix socket
 * of that name, and then starts the program.
 */
const RELAY = `
const net = require('node:net');
const [ports, program, ...args] = process.argv.slice(1);
const listen = (port) => new Promise((resolve) => net.createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
  const far = net.connect({ path: '${SOCKETS}/' + port, allowHalfOpen: true });
  near.on('error', () => far.destroy()).pipe(far).on('error', () => near.destroy()).pipe(near);
}).listen(port, '127.0.0.1', resolve));
Promise.all(ports.split(',').map(listen)).then(() =>
  require('node:child_process').spawn(program, args, { stdio: 'inherit' })
    .on('error', (error) => { console.error(error.message); process.exit(127); })
    .on('exit', (code) => process.exit(code ?? 128)));
`;

async function serveOn(socket: string, port: number): Promise<Server> {
  const server = createServer({ allowHalfOpen: true }, (near) => {
    const far = connect({ host: '127.0.0.1', port, allowHalfOpen: true, noDelay: true });
    pipeline(near, far, near, () => undefined);
  });
  await once(server.listen(socket), 'listening');
  return server;
}

export const bubblewrap: Backend = {
  system: [
    ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'],
    ...['alternatives', 'ld.so.cache', 'localtime', 'os-release', 'ssl/certs'].map((name) => `/etc/${name}`),
  ],
  fix: 'Install bubblewrap, as with "apt-get install bubblewrap". It needs user namespaces: on Ubuntu 24.04 and later run "sysctl kernel.apparmor_restrict_unprivileged_userns=0", and start a container with --privileged.',
  inside: (_, path) => `/${path}`,

  async open(confinement) {
    const { root, ports } = confinement;
    const bwrap = findProgram('bwrap');
    if (!bwrap) throw new Error('The program bwrap is not on PATH.');
    const support = mkdtempSync(`${root}-`);
    const etc = {
      passwd: `${USER}:x:${UID}:${UID}::/${HOME}:/bin/bash\n`,
      group: `${USER}:x:${UID}:\n`,
      hosts: '127.0.0.1 localhost\n',
    };
    for (const [name, text] of Object.entries(etc)) writeFileSync(join(support, name), text);
    const servers = await Promise.all(ports.map((port) => serveOn(join(support, String(port)), port)));
    const options = [
      ...['--unshare-all', '--unshare-user', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
      ...['--uid', UID, '--gid', UID, '--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
      ...['--bind', join(root, 'home'), '/home', '--bind', join(root, 'srv'), '/srv'],
      ...['--ro-bind', support, SOCKETS],
      ...Object.keys(etc).flatMap((name) => ['--ro-bind', join(support, name), `/etc/${name}`]),
      ...layersOf(confinement).flatMap(({ path, shown }) =>
        shown ? ['--ro-bind-try', path, path] : ['--tmpfs', path],
      ),
    ];
    // When process 1 has ended, so has all that the agent started. A shell in that place also collects orphans.
    const first = [
      '--as-pid-1',
      '/bin/sh',
      '-c',
      '"$@"; exit',
      'sh',
      process.execPath,
      '-e',
      RELAY,
      ports.join(),
    ];
    return {
      wrap: (run, cwd) => ({ run: [bwrap, ...options, '--chdir', cwd, ...first, ...run], cwd: '/' }),
      close: async () => servers.forEach((server) => server.close()),
    };
  },
};
