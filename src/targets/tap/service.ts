import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { currentScope } from '../../core/scope.js';
import { TargetError } from '../../core/target-error.js';
import { startChild, type Child, type ChildSpec } from '../../net/child.js';
import { CoaxError } from '../../util/errors.js';

const POLL_MS = 50;
/** A dying process closes its sockets a moment before its exit is reported. */
const EXIT_LAG_MS = 200;

function accepts(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port });
    socket.once('error', () => resolve(false));
    socket.once('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}

async function isListening({ hostname, port, protocol }: URL): Promise<boolean> {
  const number = Number(port || (['https:', 'wss:'].includes(protocol) ? 443 : 80));
  const hosts = hostname.includes('localhost') ? ['127.0.0.1', '::1'] : [hostname.replace(/^\[|\]$/g, '')];
  return (await Promise.all(hosts.map((host) => accepts(host, number)))).includes(true);
}

/** The HTTP agent that `tap.start` launches. `url` is local. */
export class Service {
  private child: Child | undefined;

  constructor(
    private readonly spec: ChildSpec,
    private readonly url: URL,
  ) {}

  get stderr(): string {
    return this.child?.stderrTail ?? '';
  }

  /** Starts it unless it runs, and waits until it listens. */
  async start(): Promise<void> {
    if (this.child && !this.child.exit) return;
    if (await isListening(this.url)) {
      throw new CoaxError(
        `Something already listens at ${this.url.host}. It was not started through the tap, so its tools would really run.`,
        'Stop it, or move the target to a free port.',
      );
    }
    const child = (this.child = await startChild(this.spec));
    child.stdout.resume();
    const what = `did not listen at ${this.url.host}, the target's address`;
    await child.waitingFor(what, currentScope()?.signal, () => this.listening(child));
  }

  private async listening(child: Child): Promise<void> {
    while (!(await isListening(this.url))) {
      if (child.exit) {
        await child.exited;
        const message = `tap.start ended before it listened at ${this.url.host}: ${child.crash().message}`;
        throw new TargetError('crash', message, { misconfigured: true });
      }
      await sleep(POLL_MS, undefined, { signal: currentScope()?.signal });
    }
  }

  /** Why a turn failed, if it was because the process ended. */
  async crash(): Promise<TargetError | undefined> {
    const { child } = this;
    await Promise.race([child?.exited, sleep(EXIT_LAG_MS)]);
    if (!child?.exit) return undefined;
    await child.exited;
    return child.crash();
  }

  async stop(): Promise<void> {
    await this.child?.close();
  }
}
