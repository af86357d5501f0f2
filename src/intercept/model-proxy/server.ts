import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import {
  createServer as createHttp2Server,
  type Http2ServerRequest,
  type Http2ServerResponse,
} from 'node:http2';
import { createServer as createTcpServer, type AddressInfo, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { codeOf, CoaxError, messageOf } from '../../util/errors.js';
import { readBody } from './request-body.js';

export interface ProxyRequest {
  method: string;
  /** Without the query. */
  path: string;
  query: string;
  headers: IncomingHttpHeaders;
  /** The body, decompressed. */
  text: string;
  /** Why there is no body, in words that follow "a request". */
  unreadable?: string | undefined;
  /** The host that the client believes it is talking to, if its connection was intercepted. */
  origin?: string | undefined;
  /** Fires when the client has left without the whole reply. */
  signal?: AbortSignal | undefined;
}

export interface ProxyReply {
  status: number;
  type: string;
  headers?: Record<string, string | string[]> | undefined;
  /** If a stream fails, the connection is dropped, so that no client takes a part for the whole. */
  body: string | Uint8Array | AsyncIterable<string | Uint8Array>;
}

export interface ProxyHandler {
  /** It never rejects. */
  handle(request: ProxyRequest): Promise<ProxyReply>;
  /** What came was not HTTP. */
  garbled(cause: string): void;
}

export interface ServerOptions {
  /** Loopback by default. */
  host?: string | undefined;
  /** What the user can do about a port that is taken. */
  portFix?: string;
  /** Answers a CONNECT. It gives the decrypted connection if that is to be served here. */
  onConnect?: ((target: URL, socket: Socket) => Promise<Socket | undefined>) | undefined;
}

export interface ProxyServer {
  origin: string;
  /** Takes no new connection, and gives the requests under way this long to finish. */
  close(graceMs?: number): Promise<void>;
}

export function jsonReply(body: unknown, status = 200): ProxyReply {
  return { status, type: 'application/json', body: JSON.stringify(body) };
}

type Incoming = IncomingMessage | Http2ServerRequest;

async function readRequest(incoming: Incoming): Promise<ProxyRequest> {
  const [path = '', ...query] = (incoming.url ?? '').split('?');
  const { headers, socket } = incoming;
  return {
    method: incoming.method ?? 'GET',
    path: path.replace(/\/+/g, '/').replace(/\/$/, ''),
    query: query.join('?'),
    headers,
    origin: (socket as Socket & { intercepted?: string }).intercepted,
    ...(await readBody(incoming, headers['content-encoding'])),
  };
}

async function answer(handler: ProxyHandler, incoming: Incoming, response: ServerResponse): Promise<void> {
  const left = new AbortController();
  response.once('close', () => response.writableEnded || left.abort());
  const { status, type, headers, body } = await handler.handle({
    ...(await readRequest(incoming)),
    signal: left.signal,
  });
  response.writeHead(status, { ...headers, 'content-type': type });
  if (typeof body === 'string' || body instanceof Uint8Array) response.end(body);
  else await pipeline(body, response);
}

/** A client that speaks HTTP/2 without asking first, as the AWS SDK for JavaScript does, starts with this. */
const HTTP2_PREFACE = 'PRI';

/** Serves HTTP/1.1 and cleartext HTTP/2 on one port. Port 0 takes a free one. */
export async function startServer(
  port: number,
  handler: ProxyHandler,
  { host = '127.0.0.1', portFix = 'Free that port, or change tap.port.', onConnect }: ServerOptions = {},
): Promise<ProxyServer> {
  const sockets = new Set<Socket>();
  const running = new Set<Promise<unknown>>();
  function onRequest(incoming: Incoming, response: ServerResponse | Http2ServerResponse): void {
    const over: Promise<unknown> = new Promise((resolve) => response.once('close', resolve)).then(() =>
      running.delete(over),
    );
    running.add(over);
    answer(handler, incoming, response as ServerResponse).catch((error: Error) => response.destroy(error));
  }
  const http1 = createServer(onRequest);
  const http2 = createHttp2Server(onRequest);
  // Closing an idle connection races with a client that is about to reuse it.
  http1.keepAliveTimeout = 0;
  http1.on('clientError', (error, socket) => {
    if (codeOf(error)?.startsWith('HPE_') && codeOf(error) !== 'HPE_INVALID_EOF_STATE')
      handler.garbled(messageOf(error));
    socket.destroy();
  });

  function accept(socket: Socket): void {
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).once('close', () => sockets.delete(socket));
    socket.once('readable', () => {
      const first = socket.read() as Buffer | null;
      if (!first) return void socket.destroy();
      socket.unshift(first);
      (first.toString('latin1', 0, 3) === HTTP2_PREFACE ? http2 : http1).emit('connection', socket);
    });
  }
  if (onConnect) {
    http1.on('connect', ({ url }: IncomingMessage, socket: Socket, head: Buffer) => {
      const target = URL.parse(`https://${url}`);
      if (!target) return void socket.destroy();
      socket.unshift(head);
      onConnect(target, socket).then(
        (inner) => inner && accept(Object.assign(inner, { intercepted: target.origin })),
        () => socket.destroy(),
      );
    });
  }

  const server = createTcpServer({ noDelay: true }, accept);
  try {
    await once(server.listen({ port, host, backlog: 4096 }), 'listening');
  } catch (error) {
    throw new CoaxError(`COAX cannot listen on port ${port}: ${messageOf(error)}.`, portFix);
  }
  return {
    origin: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close(graceMs = 0) {
      const closed = new Promise((resolve) => server.close(resolve));
      const late =
        graceMs > 0
          ? once(AbortSignal.timeout(graceMs), 'abort').then(() => running.clear())
          : running.clear();
      while (running.size > 0) await Promise.race([Promise.all(running), late]);
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}
