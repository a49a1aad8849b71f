import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { TLSSocket } from 'node:tls';

/** One request, as the gate sees it. */
export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  /** As it was sent, with nothing decoded or resolved, so that no other spelling matches an open route. */
  path: string;
  query: URLSearchParams;
  nonce: string;
}

export function refuse(response: ServerResponse, status: number, error: string): void {
  response
    .writeHead(status, { 'content-type': 'application/json', 'cache-control': 'no-store' })
    .end(JSON.stringify({ error }));
}

export function redirect(response: ServerResponse, location: string): void {
  response.writeHead(303, { location, 'cache-control': 'no-store' }).end();
}

/** Whether the browser's own connection is. A client that lies about it only makes its own cookie stricter. */
export function isEncrypted({ socket, headers }: IncomingMessage): boolean {
  return socket instanceof TLSSocket || /^https\b/.test(String(headers.origin ?? headers['x-forwarded-proto']));
}

/** Whether a page of another origin made a browser send this. Browsers leave out Sec-Fetch-Site on plain HTTP. */
export function isCrossOrigin(headers: IncomingHttpHeaders): boolean {
  const { origin, host, 'sec-fetch-site': site, 'x-forwarded-host': forwardedHost } = headers;
  if (site) return site !== 'same-origin' && site !== 'none';
  if (!origin) return false;
  return !URL.canParse(origin) || ![host, forwardedHost].includes(new URL(origin).host);
}
