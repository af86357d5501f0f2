import { TargetError } from '../../core/target-error.js';
import { isObject, tryParseJson, type JsonObject } from '../../util/json.js';
import { currentScope } from '../../core/scope.js';
import { MAX_STDOUT_BYTES, tooMuchOutput, type Child } from '../../net/child.js';
import { splitLines } from '../../util/lines.js';
import { jsonEscape } from '../../util/text/inert.js';

interface Pending {
  id: number;
  resolve(reply: JsonObject): void;
  reject(error: unknown): void;
}

/** Requests and replies as JSON lines, one at a time. A line that answers no request is a log, and is skipped. */
export class LinePeer {
  private lastId = 0;
  private pending: Pending | undefined;
  private failure: Error | undefined;

  constructor(private readonly child: Child) {
    void this.listen();
  }

  get alive(): boolean {
    return !this.failure && !this.child.exit;
  }

  async request(type: string, fields: object = {}, signal = currentScope()?.signal): Promise<JsonObject> {
    signal?.throwIfAborted();
    if (this.failure) throw this.failure;
    const id = ++this.lastId;
    const abort = (): void => this.fail(signal?.reason as Error);
    signal?.addEventListener('abort', abort);
    try {
      const answer = new Promise<JsonObject>((resolve, reject) => {
        this.pending = { id, resolve, reject };
        this.child.stdin.write(`${asciiJson({ id, type, ...fields })}\n`);
      });
      const what = `did not answer "${type}" with a flushed line of JSON that has the request's "id"`;
      const reply = await this.child.waitingFor(what, signal, () => answer);
      if (reply.error === undefined || reply.error === null) return reply;
      const cause = typeof reply.error === 'string' ? reply.error : JSON.stringify(reply.error);
      throw new TargetError('reply', `The process failed to answer "${type}": ${cause.slice(0, 1000)}`, {
        misconfigured: true,
      });
    } finally {
      this.pending = undefined;
      signal?.removeEventListener('abort', abort);
    }
  }

  close(): Promise<void> {
    return this.child.close();
  }

  private async listen(): Promise<void> {
    const lines = splitLines(this.child.stdout.setEncoding('utf8'), (chars) => {
      if (chars > MAX_STDOUT_BYTES) throw tooMuchOutput();
    });
    try {
      for await (const line of lines) this.dispatch(line);
    } catch (error) {
      // Any other error is a pipe that was cut off after the exit.
      if (error instanceof TargetError) this.fail(error);
    }
    await this.child.exited;
    this.fail(this.child.crash());
  }

  private dispatch(line: string): void {
    const reply = tryParseJson(line.trim());
    if (!this.pending || !isObject(reply)) return;
    if (reply.id === this.pending.id) this.pending.resolve(reply);
    else if (reply.id === undefined && ('output' in reply || 'capabilities' in reply)) {
      this.fail(
        new TargetError('reply', 'The process replied without an "id".', {
          fix: 'Copy the "id" of each request into its reply.',
          next: 'stop',
        }),
      );
    }
  }

  private fail(error: Error): void {
    this.failure ??= error;
    this.pending?.reject(this.failure);
    void this.child.kill();
  }
}

/** Pure ASCII arrives intact whatever the reader's locale, and whatever it takes for the end of a line. */
function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\u007f-\uffff]/g, jsonEscape);
}
