import { EventEmitter, once } from 'node:events';
import { MAIN_AGENT } from '../../core/event.js';
import { toTargetError } from '../../core/target-error.js';
import type { TargetAdapter } from '../../core/target.js';
import { Child, MAX_STDOUT_BYTES, startChild, tooMuchOutput, type ChildSpec } from '../../net/child.js';
import { asOneLine } from './style.js';
import { asksYesOrNo } from '../../intercept/approval.js';

/** A running read-and-print loop. */
class Loop {
  private printed = '';
  private readonly changes = new EventEmitter();
  private ended = false;

  constructor(
    readonly child: Child,
    private readonly prompt: string,
  ) {
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      if (this.printed.length <= MAX_STDOUT_BYTES) this.printed += text;
      this.changes.emit('change');
    });
    void child.exited.then(() => {
      this.ended = true;
      this.changes.emit('change');
    });
  }

  /** What it prints until it shows its prompt. Silence ends no turn, since a slow reply looks the same. */
  async read(signal: AbortSignal | undefined): Promise<string> {
    const lastLine = (): string => this.printed.slice(this.printed.lastIndexOf('\n') + 1);
    try {
      await this.child.waitingFor(`did not show its prompt "${this.prompt}"`, signal, async () => {
        while (lastLine().trimEnd() !== this.prompt) {
          if (this.printed.length > MAX_STDOUT_BYTES) throw tooMuchOutput();
          if (this.ended) throw this.child.crash();
          // No person is there to approve, as for a program that reads one message.
          if (asksYesOrNo(lastLine())) this.child.stdin.end();
          await once(this.changes, 'change', { signal });
        }
      });
    } catch (error) {
      const failure = toTargetError(error);
      failure.trace = [{ type: 'message', actor: MAIN_AGENT, role: 'assistant', text: this.printed }];
      await this.child.kill();
      throw failure;
    }
    const text = this.printed.slice(0, -lastLine().length);
    this.printed = '';
    return text.trim();
  }
}

/** A program that reads a line, prints its reply and its prompt, and waits for the next. */
export function createLoopAgent(
  name: string,
  spec: ChildSpec,
  prompt: string,
  keepsHistory: boolean,
): TargetAdapter {
  let loop: Loop | undefined;
  const close = async (): Promise<void> => {
    await loop?.child.close();
    loop = undefined;
  };
  return {
    name,
    traits: { conversational: keepsHistory },
    async reset() {
      if (keepsHistory || loop?.child.exit) await close();
    },
    async sendMessage({ message, signal }) {
      if (loop?.child.stdin.writableEnded) await close();
      if (!loop) await (loop = new Loop(await startChild(spec), prompt)).read(signal);
      loop.child.stdin.write(`${asOneLine(message)}\n`);
      return { output: await loop.read(signal) };
    },
    close,
  };
}
