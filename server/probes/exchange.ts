import { type IncomingMessage, request } from 'node:http';
import { isIPv6 } from 'node:net';
import { posix } from 'node:path';
import type { ProbeResult } from '@/lib/model/probe';
import { converse, type TlsTarget } from './tls-session';

export interface HttpTarget extends TlsTarget {
  /** The Host header. */
  host: string;
  path: string;
}

export interface Reply {
  status: number;
  headers: IncomingMessage['headers'];
  body: Buffer;
}

/** `sent` tells a failure of the connection from one of the handler. */
export type Exchanged = { reply: Reply } | { failure: ProbeResult; sent: boolean };

/** A reply holds a verdict and a patch for an object, and the API server takes no object above 3 MiB. */
const MAX_REPLY_MIB = 4;
const MAX_HEADER_BYTES = 1 << 20;

export const BAD_HOST: ProbeResult = { outcome: 'blind', detail: 'the host is not valid in a URL' };

/** As client-go's rest/request.go builds it: the path is cleaned, which drops a trailing slash. */
export function webhookUrl({ host, path, timeoutMs }: HttpTarget): URL | null {
  const url = URL.parse(`https://${isIPv6(host) ? `[${host}]` : host}`);
  if (!url) return null;
  url.pathname = posix.resolve('/', path);
  url.search = `timeout=${Math.ceil(timeoutMs / 1000)}s`;
  return url;
}

/** One HTTP/1.1 request, without credentials, on a connection of its own. */
export function exchange(
  target: TlsTarget,
  message: { method: 'GET' | 'POST'; url: URL; body: string; wantsBody: (status: number) => boolean },
): Promise<Exchanged> {
  const { method, url, body, wantsBody } = message;
  let sent = false;
  return converse<Exchanged>(target, {
    failed: (failure) => ({ failure, sent }),
    start({ socket, finish, fail }) {
      const read = (response: IncomingMessage): void => {
        const { statusCode: status = 0, headers } = response;
        const chunks: Buffer[] = [];
        let size = 0;
        const done = (): void => finish({ reply: { status, headers, body: Buffer.concat(chunks) } });
        response.on('error', fail).on('end', done);
        if (!wantsBody(status)) {
          done();
          response.destroy();
          return;
        }
        response.on('data', (chunk: Buffer) => {
          size += chunk.length;
          chunks.push(chunk);
          if (size <= MAX_REPLY_MIB << 20) return;
          const detail = `the reply is longer than ${MAX_REPLY_MIB} MiB`;
          finish({ failure: { outcome: 'invalid-response', detail, httpStatus: status }, sent });
          response.destroy();
        });
      };
      const headers = {
        Host: url.host,
        'User-Agent': 'hookline',
        Accept: 'application/json, */*',
        'Content-Type': 'application/json',
        'Content-Length': Buffer.byteLength(body),
      };
      request({
        createConnection: () => socket,
        method,
        path: url.pathname + url.search,
        headers,
        maxHeaderSize: MAX_HEADER_BYTES,
        // Go takes bare line feeds and folded headers. The connection is never reused, so leniency risks nothing.
        insecureHTTPParser: true,
      })
        .on('response', read)
        .on('error', fail)
        .end(body);
      sent = true;
    },
  });
}

export const NOT_FOUND: ProbeResult = { outcome: 'not-found', detail: 'HTTP 404', httpStatus: 404 };

/** Whether the path exists. Never rejects. */
export async function checkPath(target: HttpTarget): Promise<ProbeResult> {
  const url = webhookUrl(target);
  if (!url) return BAD_HOST;
  const result = await exchange(target, { method: 'POST', url, body: '', wantsBody: () => false });
  if ('reply' in result)
    return result.reply.status === 404 ? NOT_FOUND : { outcome: 'ok', httpStatus: result.reply.status };
  // Some handlers panic on an empty body, and only a path that exists has a handler.
  return result.sent && result.failure.outcome === 'reset' ? { outcome: 'ok' } : result.failure;
}
