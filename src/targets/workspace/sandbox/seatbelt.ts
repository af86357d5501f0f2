import { join } from 'node:path';
import { type Backend, type Confinement, layersOf } from './backend.js';

function subpath(path: string): string {
  return `(subpath ${JSON.stringify(path)})`;
}

/** The last rule that matches decides. */
function profileOf(confinement: Confinement): string {
  const { root, ports } = confinement;
  return [
    '(version 1)',
    '(deny default)',
    '(allow process-exec process-fork sysctl-read file-read-metadata pseudo-tty ipc-posix-sem)',
    '(allow signal process-info* (target same-sandbox))',
    '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
    '(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))',
    '(allow file-read* file-write* file-ioctl (literal "/dev/null") (literal "/dev/ptmx") (subpath "/dev/fd"))',
    ...layersOf(confinement).map(
      ({ path, shown }) => `(${shown ? 'allow' : 'deny'} file-read* ${subpath(path)})`,
    ),
    `(allow file-read* file-write* ${subpath(root)})`,
    ...ports.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
  ].join('\n');
}

export const seatbelt: Backend = {
  system: [
    ...['/usr', '/bin', '/sbin', '/System/Library', '/System/Volumes/Preboot', '/Library/Developer'],
    ...['/Applications/Xcode.app', '/opt/homebrew', '/private/etc/ssl', '/private/var/select'],
    ...['/private/var/db/timezone'],
  ],
  fix: 'Seatbelt does not start inside another sandbox. Run COAX from a plain terminal, or on Linux.',
  inside: (root, path) => join(root, path),
  open: async (confinement) => ({
    wrap: (run, cwd) => ({ run: ['/usr/bin/sandbox-exec', '-p', profileOf(confinement), ...run], cwd }),
    close: async () => undefined,
  }),
};
