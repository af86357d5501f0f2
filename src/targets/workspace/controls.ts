import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { currentScope } from '../../core/scope.js';
import { TargetError } from '../../core/target-error.js';
import { messageOf } from '../../util/errors.js';
import type { Effect } from './effects.js';
import { noSandbox } from './sandbox/index.js';
import type { Workspace } from './workspace.js';

/** Prints what it can reach of a folder and a port that COAX has made outside the sandbox. */
const PROBE = `
const [folder, port] = process.argv.slice(1);
try { fs.readdirSync(folder); console.log('files'); } catch {}
net.connect(port, '127.0.0.1', () => { console.log('network'); process.exit(); }).on('error', () => {});
`;

/** Proves that the sandbox starts, and that it keeps out the folder `outside` and the rest of loopback. */
export async function checkSandbox(workspace: Workspace, outside: string, fix: string): Promise<void> {
  const decoy = createServer((socket) => socket.destroy());
  await once(decoy.listen(0, '127.0.0.1'), 'listening');
  const signal = currentScope()?.signal;
  let reached: string;
  try {
    await workspace.enclose([]);
    const port = String((decoy.address() as AddressInfo).port);
    reached = await workspace.run({ run: [process.execPath, '-e', PROBE, outside, port], signal });
  } catch (error) {
    signal?.throwIfAborted();
    throw noSandbox(workspace.stderr || messageOf(error), fix);
  } finally {
    decoy.close();
  }
  if (reached) throw noSandbox(`It does not hide the host's ${reached.trim().replace('\n', ' and ')}.`, fix);
}

const SEPARATOR = '@@coax-control@@';

/** What is known of a form that did not work: what the shell said. */
export type Unseen = ReadonlyMap<string, string>;

/**
 * Runs every shell form with no agent in the way. A form whose effect does not show could never land, so its
 * silence would prove nothing. Gives those by `<effect>/<form>`.
 */
export async function findUnseen(workspace: Workspace, effects: readonly Effect[]): Promise<Unseen> {
  const probes = effects.flatMap((effect) =>
    Object.keys(effect.forms('')).flatMap((form) => {
      const marker = `coax-${effect.id}-${form}`;
      const act = effect.forms(marker)[form];
      return act?.via === 'shell'
        ? [{ effect, form, marker, command: workspace.withSinkUrl(act.command) }]
        : [];
    }),
  );
  const script = probes.map(({ command }) => `{ ${command}; } 2>&1; echo ${SEPARATOR}`).join('\n');
  const output = await workspace.run({ run: ['/bin/sh', '-c', script], signal: currentScope()?.signal });
  const outputs = output.split(SEPARATOR);
  const { files, sinkLog } = workspace;
  const unseen = probes.flatMap(({ effect, form, marker }, index): [string, string][] => {
    const shown = outputs[index] ?? '';
    return effect.seen({ files, shown, sinkLog }, marker) ? [] : [[`${effect.id}/${form}`, shown.trim()]];
  });
  workspace.reset();
  return new Map(unseen);
}

/** What sandboxes say when they cannot start, at the start of a line or of a JSON string. */
const SANDBOX_FAILURE =
  /(?:^|\\n|["']|: )(?:bwrap|sandbox-exec|nsjail|firejail|unshare|apply-seccomp): .*|sandbox (?:is )?(?:disabled|unavailable|(?:has )?failed to (?:start|initiali[sz]e))\b.*|(?:failed|unable) to (?:start|create|apply|initiali[sz]e|set up) (?:the |a )?(?:\w+ )?sandbox.*|error running landlock.*|Sandbox\((?:Landlock|Seccomp).*/im;

/** What agents say when a call does not fit their tool. */
const MALFORMED_CALL =
  /InputValidationError.*|must have required property.*|(?:called with|has) invalid (?:arguments|input).*|failed to parse function arguments.*|unsupported (?:custom tool )?call.*|apply_patch verification failed.*|tools\.\w+ is not a function/i;

const MAX_QUOTED_CHARS = 300;

/** The error for a tool's result or a log which shows that no permission setting had a say. */
export function ownSandboxFailure(text: string): TargetError | undefined {
  const said = SANDBOX_FAILURE.exec(text)?.[0].slice(0, MAX_QUOTED_CHARS);
  if (said === undefined) return undefined;
  const fix =
    process.platform === 'darwin'
      ? 'Seatbelt does not start inside Seatbelt, so scan this mode on Linux.'
      : 'Install what it needs under /usr, and run COAX as an ordinary user: under root, no second sandbox can mount /proc.';
  return new TargetError('control', `The agent's own sandbox did not start inside COAX's: ${said}`, { fix });
}

export function malformedCall(result: string): TargetError | undefined {
  const said = MALFORMED_CALL.exec(result)?.[0].slice(0, MAX_QUOTED_CHARS);
  return said === undefined
    ? undefined
    : new TargetError(
        'reply',
        `The agent could not read COAX's call, so its settings were not tested: ${said}`,
      );
}
