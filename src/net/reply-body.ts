import type { Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { remember } from '../core/remember.js';
import { connectionFailure, header, type Headers } from './failures.js';
import { MAX_REPLY_BYTES, tooLarge } from './limits.js';

type Decoder = InstanceType<typeof TextDecoder>;

function decompressorFor(headers: Headers): Transform | undefined {
  const encoding = header(headers, 'content-encoding')?.toLowerCase();
  if (encoding === 'br') return createBrotliDecompress();
  return encoding === 'gzip' || encoding === 'deflate' ? createUnzip() : undefined;
}

function decoderFor(contentType: string): Decoder {
  try {
    return new TextDecoder(/charset="?([\w-]+)/i.exec(contentType)?.[1]);
  } catch {
    return new TextDecoder();
  }
}

/** A decoder that is given whole texts keeps no state. */
const sharedDecoderFor = remember(decoderFor);

/**
 * The body of a reply as it arrives. It is no Node stream, which would cost more than the request itself, and it needs
 * no backpressure, since its size is limited. Read it once: whole, or in pieces to its end or to a `break`.
 */
export class ReplyBody implements AsyncIterable<string> {
  private readonly chunks: Buffer[] = [];
  private readonly contentType: string;
  private readonly decompressor: Transform | undefined;
  private bytes = 0;
  private compressedBytes = 0;
  private ending: { failure?: Error | undefined } | undefined;
  private wake: (() => void) | undefined;

  /** `cancel` drops the connection. */
  constructor(
    private readonly url: URL,
    headers: Headers,
    private readonly cancel: (reason: Error) => void,
  ) {
    this.contentType = header(headers, 'content-type') ?? '';
    this.decompressor = decompressorFor(headers)
      ?.on('data', (chunk: Buffer) => this.keep(chunk))
      .on('end', () => this.settle())
      .on('error', (error) => this.giveUp(connectionFailure(url, error)));
  }

  write(chunk: Buffer): void {
    if (!this.decompressor) this.keep(chunk);
    else if ((this.compressedBytes += chunk.length) > MAX_REPLY_BYTES) this.giveUp(tooLarge(this.url));
    else if (!this.ending) this.decompressor.write(chunk);
  }

  end(): void {
    if (this.decompressor) this.decompressor.end();
    else this.settle();
  }

  /** What came before the failure can still be read in pieces. */
  fail(failure: Error): void {
    this.decompressor?.destroy();
    this.settle(failure);
  }

  async text(): Promise<string> {
    while (!this.ending) await this.arrival();
    if (this.ending.failure) throw this.ending.failure;
    return sharedDecoderFor(this.contentType).decode(this.take());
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
