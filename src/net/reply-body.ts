import type { Transform } from 'node:stream';
import { compressionOf, decodeWhole, decoderFor, decompressorFor, notDecompressed } from './encodings.js';
import { contentTypeOf, type Headers } from './failures.js';
import { MAX_REPLY_BYTES, tooLarge } from './limits.js';

/**
 * The body of a reply as it arrives. It is no Node stream, which would cost more than the request itself, and it needs
 * no backpressure, since its size is limited. Read it once: whole, or in pieces to its end or to a `break`.
 */
export class ReplyBody implements AsyncIterable<string> {
  private readonly chunks: Buffer[] = [];
  private readonly contentType: string;
  private readonly encoding: string | undefined;
  private readonly failed: boolean;
  private decompressor: Transform | undefined;
  private bytes = 0;
  private compressedBytes = 0;
  private ending: { failure?: Error | undefined } | undefined;
  private wake: (() => void) | undefined;

  /** `cancel` drops the connection. */
  constructor(
    private readonly url: URL,
    status: number,
    headers: Headers,
    private readonly cancel: (reason: Error) => void,
  ) {
    this.failed = status >= 300;
    this.contentType = contentTypeOf(headers);
    this.encoding = compressionOf(headers);
  }

  write(chunk: Buffer): void {
    if (this.ending) return;
    if (this.encoding === undefined) this.keep(chunk);
    else if ((this.compressedBytes += chunk.length) > MAX_REPLY_BYTES) this.giveUp(tooLarge(this.url));
    else this.decompress(chunk, this.encoding);
  }

  end(): void {
    if (this.decompressor) this.decompressor.end();
    else this.settle();
  }

  /** What came before the failure can still be read, in pieces or with `textSoFar`. */
  fail(failure: Error): void {
    this.decompressor?.destroy();
    this.settle(failure);
  }

  /** Under an unsuccessful status it gives what came and never throws, since the status says more than a broken body. */
  async text(): Promise<string> {
    while (!this.ending) await this.arrival();
    if (this.ending.failure && !this.failed) throw this.ending.failure;
    return this.textSoFar();
  }

  textSoFar(): string {
    return decodeWhole(this.take(), this.contentType);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<string> {
    const decoder = decoderFor(this.contentType);
    try {
      for (;;) {
        if (this.chunks.length > 0) yield decoder.decode(this.take(), { stream: true });
        else if (this.ending) break;
        else await this.arrival();
      }
      if (this.ending.failure) throw this.ending.failure;
    } finally {
      if (!this.ending) this.giveUp(new Error('The rest of the reply was not needed.'));
    }
  }

  private arrival(): Promise<void> {
    return new Promise((resolve) => (this.wake = resolve));
  }

  private take(): Buffer {
    const chunks = this.chunks.splice(0);
    return chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
  }

  /** Starts with the first byte, since an empty body is not compressed, whatever its header says. */
  private decompress(chunk: Buffer, encoding: string): void {
    this.decompressor ??= decompressorFor(encoding)
      ?.on('data', (plain: Buffer) => this.keep(plain))
      .on('end', () => this.settle())
      .on('error', (error) => this.giveUp(notDecompressed(this.url, encoding, error)));
    if (this.decompressor) this.decompressor.write(chunk);
    else this.giveUp(notDecompressed(this.url, encoding));
  }

  private keep(chunk: Buffer): void {
    if (this.ending) return;
    if ((this.bytes += chunk.length) > MAX_REPLY_BYTES) return this.giveUp(tooLarge(this.url));
    this.chunks.push(chunk);
    this.wake?.();
  }

  private giveUp(failure: Error): void {
    this.fail(failure);
    this.cancel(failure);
  }

  private settle(failure?: Error): void {
    this.ending ??= { failure };
    this.wake?.();
  }
}
