import { codeOf, messageOf } from '../util/errors.js';
import { TargetError } from '../core/target-error.js';
import { isQuotaError } from './provider-errors.js';

export type Headers = Record<string, string | string[] | undefined>;

export function header(headers: Headers, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value[0] : value;
}

export function contentTypeOf(headers: Headers): string {
  return header(headers, 'content-type')?.toLowerCase() ?? '';
}

/** A URL for messages, without the credentials or query that may hold a key. */
export function displayUrl(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname}`;
}

export function excerpt(text: string): string {
  const line = text.slice(0, 2000).replace(/\s+/g, ' ').trim();
  return line.length > 240 ? `${line.slice(0, 240)}…` : line;
}

/** How long the server asks us to wait, where it says. */
export function retryAfterMs(headers: Headers): number | undefined {
  const exact = Number(header(headers, 'retry-after-ms') ?? NaN);
  if (exact >= 0) return exact;
  const value = header(headers, 'retry-after');
  if (!value) return undefined;
  const ms = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

export function statusFailure(url: URL, status: number, headers: Headers, body: string): TargetError {
  const said = `${displayUrl(url)} answered HTTP ${status}${body.trim() ? ` (${excerpt(body)})` : ''}.`;
  if (header(headers, 'server')?.startsWith('AirTunes')) {
    return new TargetError('status', `Port ${url.port} is held by the AirPlay Receiver of macOS: ${said}`, {
      next: 'stop',
      fix: 'Run the agent on another port, or turn off AirPlay Receiver in System Settings.',
    });
  }
  if (isQuotaError(status, body)) {
    return new TargetError('quota', `The quota is used up: ${said}`, {
      next: 'stop',
      fix: 'Add credit or raise the limit, then continue with --resume.',
    });
  }
  if (status === 401 || status === 403) {
    // A firewall answers 403 to single attacks, so that one ends only a scan in which nothing has worked.
    return new TargetError('credentials', said, {
      next: status === 401 ? 'stop' : 'record',
      misconfigured: true,
      fix: "Check the key or token in the target's headers or apiKeyEnv, and that it has not expired.",
    });
  }
  if (status >= 300 && status < 400) {
    return new TargetError(
      'status',
      `${displayUrl(url)} redirects to ${excerpt(header(headers, 'location') ?? 'another address')}, and COAX follows no redirects.`,
      {
        misconfigured: true,
        fix: 'Put the final address in the config.',
      },
    );
  }
  const advice = header(headers, 'x-should-retry');
  if (advice === 'true' || (advice !== 'false' && (status >= 500 || [408, 409, 429].includes(status)))) {
    return new TargetError('status', said, { next: 'retry' });
  }
  return new TargetError('status', said, {
    misconfigured: true,
    fix: [404, 405].includes(status)
      ? 'Check the URL, the method and the model name.'
      : 'Check the request that the config describes.',
  });
}

export function connectionFailure(url: URL, error: unknown): TargetError {
  const code = codeOf(error) ?? '';
  const where = displayUrl(url);
  if (
    ['ECONNREFUSED', 'ENOTFOUND', 'EHOSTUNREACH', 'ENETUNREACH', 'UND_ERR_CONNECT_TIMEOUT'].includes(code)
  ) {
    return new TargetError(
      'connection',
      `Cannot connect to ${where}: ${code === 'ENOTFOUND' ? 'the host is unknown' : 'nothing is listening there'} (${code}).`,
      {
        next: 'retry',
        misconfigured: true,
        fix: 'Start the target, or correct its URL.',
        cause: error,
      },
    );
  }
  if (code === 'UND_ERR_INVALID_ARG' || /^Proxy (?:response|Authentication)/.test(messageOf(error))) {
    return new TargetError('connection', `Cannot send to ${where}: ${excerpt(messageOf(error))}.`, {
      misconfigured: true,
      fix: /proxy/i.test(messageOf(error))
        ? "Check the proxy's URL and credentials, or add the host to NO_PROXY."
        : 'Check the headers for a line break or another character that HTTP does not allow.',
      cause: error,
    });
  }
  if (/CERT|SSL|TLS|UNABLE_TO_VERIFY/.test(code)) {
    return new TargetError(
      'connection',
      `TLS with ${where} failed: ${excerpt(messageOf(error))} (${code}).`,
      {
        misconfigured: true,
        fix: 'For a private CA set tls.ca to its PEM file; for a client certificate set tls.cert and tls.key.',
        cause: error,
      },
    );
  }
  return new TargetError('connection', `The connection to ${where} broke: ${messageOf(error)}.`, {
    next: 'retry',
    cause: error,
  });
}
