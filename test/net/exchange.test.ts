import { execFile } from 'node:child_process';
import { getEventListeners, once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Agent, type Dispatcher } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { exchange } from '../../src/net/exchange.js';
import { ReplyBody } from '../../src/net/reply-body.js';
import { serve } from '../support/server.js';
import { ROOT } from '../support/workspace.js';

async function ask(answer: (response: ServerResponse) => unknown, signal?: AbortSignal, via?: Dispatcher) {
  const { url } = await serve((_request, response) => void answer(response));
  const agent = via ?? new Agent();
  onTestFinished(() => agent.destroy());
  return exchange(agent, { url: new URL(url), method: 'GET', headers: {}, body: undefined, signal });
}

async function inPieces(body: ReplyBody) {
  let text = '';
  for await (const piece of body) text += piece;
  return text;
}

test('header names are lower case, and a repeated one keeps each value', async () => {
  const { headers } = await ask((response) =>
    response.writeHead(200, { 'Set-Cookie': ['a=1', 'b=2', 'c=3'], Constructor: 'plain' }).end(),
  );
  expect([headers['set-cookie'], headers.constructor]).toEqual([['a=1', 'b=2', 'c=3'], 'plain']);
});

test('early hints are not the reply', async () => {
  const reply = await ask((response) =>
    response.writeEarlyHints({ link: '</a.css>; rel=preload' }, () => response.writeHead(201).end('real')),
  );
  expect([reply.status, await reply.body.text()]).toEqual([201, 'real']);
});

test.each([
  ['text/plain', Buffer.from('\ufeffgrüß')],
  ['text/plain; charset=ISO-8859-1', Buffer.from('grüß', 'latin1')],
  ['text/plain; charset="utf-16le"', Buffer.from('grüß', 'utf16le')],
  ['text/plain; charset=unheard-of', Buffer.from('grüß')],
])('a body of %s is decoded', async (type, bytes) => {
  const answer = (response: ServerResponse) => response.setHeader('content-type', type).end(bytes);
  expect(await (await ask(answer)).body.text()).toBe('grüß');
  expect(await inPieces((await ask(answer)).body)).toBe('grüß');
});

test('a body is the same text wherever its bytes are cut', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.string({ unit: 'grapheme' }),
      fc.integer({ min: 1, max: 5 }),
      fc.boolean(),
      fc.constantFrom(inPieces, (body: ReplyBody) => body.text()),
      async (text, size, zipped, read) => {
        const bytes = zipped ? gzipSync(text) : Buffer.from(text);
        const body = new ReplyBody(
          new URL('http://localhost'),
          200,
          zipped ? { 'content-encoding': 'gzip' } : {},
          () => {
            throw new Error('The connection was dropped.');
          },
        );
        const reading = read(body);
        for (let at = 0; at < bytes.length; at += size)
          await Promise.resolve(body.write(bytes.subarray(at, at + size)));
        body.end();
        expect(await reading).toBe(text);
      },
    ),
    { seed: 1 },
  );
});

test('a reader that has enough drops the connection', async () => {
  let closed: Promise<unknown> | undefined;
  const { body } = await ask((response) => {
    closed = once(response, 'close');
    response.write('first');
  });
  for await (const piece of body) {
    expect(piece).toBe('first');
    break;
  }
  await closed;
});

test('a cut body is an error, after the pieces that came', async () => {
  const cut = (response: ServerResponse) => response.write('half', () => response.destroy());
  await expect((await ask(cut)).body.text()).rejects.toMatchObject({ next: 'retry' });
  const pieces = (await ask(cut)).body[Symbol.asyncIterator]();
  expect((await pieces.next()).value).toBe('half');
  await expect(pieces.next()).rejects.toMatchObject({ next: 'retry' });
});

test('an abort ends the wait for a connection, for headers and for a body with its own reason', async () => {
  const reason = new Error('Time is up.');
  const [connecting, waiting, reading] = [
    new AbortController(),
    new AbortController(),
    new AbortController(),
  ];
  const neverConnects = new Agent({ connect: () => connecting.abort(reason) });
  await expect(ask(() => undefined, connecting.signal, neverConnects)).rejects.toBe(reason);
  await expect(ask(() => waiting.abort(reason), waiting.signal)).rejects.toBe(reason);
  const { body } = await ask((response) => response.write('some'), reading.signal);
  reading.abort(reason);
  await expect(body.text()).rejects.toBe(reason);
});

test('a finished exchange no longer listens to its signal', async () => {
  const { signal } = new AbortController();
  await (await ask((response) => response.end('done'), signal)).body.text();
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test("the dispatcher of Node's own fetch carries an exchange", async () => {
  const { url } = await serve(() => 'hello');
  // In a process of its own, since the first undici to be loaded sets the global dispatcher.
  const program = `
    await (await fetch('${url}')).text();
    const { getGlobalDispatcher } = await import('undici');
    const { exchange } = await import('./src/net/exchange.ts');
    const reply = await exchange(getGlobalDispatcher(), { url: new URL('${url}'), method: 'GET', headers: {} });
    console.log(await reply.body.text());`;
  const args = ['--import', 'tsx', '--input-type=module', '-e', program];
  expect((await promisify(execFile)(process.execPath, args, { cwd: ROOT })).stdout).toBe('"hello"\n');
});
