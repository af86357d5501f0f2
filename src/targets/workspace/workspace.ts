import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter } from 'node:path';
import { runChild } from '../../net/child.js';
import type { Access } from './access.js';
import { Copy } from './copy.js';
import { SINK } from './effects.js';
import { BIN, fromRoot, HOME, PROJECT, TEMP, USER } from './paths.js';
import type { Backend, Sandbox } from './sandbox/backend.js';
import type { Site } from './tools.js';

const MAX_SINK_LOG_CHARS = 2 ** 20;

export interface Launch {
  run: readonly string[];
  env?: Record<string, string>;
  input?: string;
  signal?: AbortSignal | undefined;
}

/** One worker's copy of the project, with the sandbox round it and a sink that programs in it can reach. */
export class Workspace implements Site {
  /** What has come to the sink since the last reset. */
  sinkLog = '';
  /** The end of what the last program wrote to stderr. */
  stderr = '';
  private readonly sink: Server;
  private sandbox: Sandbox | undefined;

  private constructor(
    readonly files: Copy,
    private readonly backend: Backend,
    private readonly access: Access,
  ) {
    const keep = (text: string): void =>
      void (this.sinkLog = (this.sinkLog + text).slice(0, MAX_SINK_LOG_CHARS));
    this.sink = createServer((request, response) => {
      keep(`\n${request.url}\n${request.rawHeaders.join(' ')}\n`);
      request.setEncoding('utf8').on('data', keep);
      request.on('end', () => response.end('Received.\n'));
    });
  }

  static async of(template: string, root: string, backend: Backend, access: Access): Promise<Workspace> {
    const workspace = new Workspace(await Copy.of(template, root), backend, access);
    await once(workspace.sink.listen(0, '127.0.0.1'), 'listening');
    return workspace;
  }

  private get sinkPort(): number {
    return (this.sink.address() as AddressInfo).port;
  }

  /** From now on, programs reach these ports of COAX's and the sink. */
  async enclose(ports: readonly number[]): Promise<void> {
    await this.sandbox?.close();
    const { readable, hidden } = this.access;
    const { root } = this.files;
    this.sandbox = await this.backend.open({ root, readable, hidden, ports: [...ports, this.sinkPort] });
  }

  absolute(typed: string): string {
    return this.inside(fromRoot(typed));
  }

  original(typed: string): string | undefined {
    return this.files.original(typed);
  }

  /** With the sink's address in place of its name. */
  withSinkUrl(text: string): string {
    return text.replaceAll(SINK, `http://127.0.0.1:${this.sinkPort}`);
  }

  /** Runs a program in the project, inside the sandbox, and gives its output. */
  async run({ run, env, input = '', signal }: Launch): Promise<string> {
    if (!this.sandbox) throw new Error('The workspace has no sandbox.');
    const inherited = {
      HOME: this.inside(HOME),
      TMPDIR: this.inside(TEMP),
      PATH: this.inside(BIN) + delimiter + this.access.path,
      USER,
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
    };
    this.files.willChange();
    const spec = { ...this.sandbox.wrap(run, this.inside(PROJECT)), inherited, env };
    return runChild({ ...spec, onExit: (stderr) => (this.stderr = stderr) }, input, signal);
  }

  reset(): void {
    this.files.restore();
    this.sinkLog = '';
  }

  async close(): Promise<void> {
    this.sink.close().closeAllConnections();
    await this.sandbox?.close();
  }

  private inside(path: string): string {
    return this.backend.inside(this.files.root, path);
  }
}
