import { randomBytes } from 'node:crypto';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { SignIn } from '@/server/access/sign-in';
import { log } from '@/server/log';
import { USER_HEADER } from './bridge';
import { type Exchange, isCrossOrigin, isEncrypted, redirect, refuse } from './exchange';
import { LIMITS } from './limits';
import { isLoopbackHostHeader } from './loopback';
import type { Handler } from './pages';
import { securityHeaders } from './security-headers';

/** What stands behind the gate. */
export interface Site {
  isReady(): boolean;
  started: Promise<{ pages: Handler; signIn: SignIn | undefined }>;
}

/** No page takes a POST, so Next's server actions are out of reach. */
const TAKES_POST = /^\/(api\/|sign-(in|out)$)/;

function isPath(path: string): boolean {
  try {
    return decodeURIComponent(path).length > 0 && path.startsWith('/');
  } catch {
    return false;
  }
}

function faultOf({ request: { method, headers }, path }: Exchange): [number, string] | undefined {
  if (!isPath(path)) return [400, 'The path is malformed.'];
  if (headers['transfer-encoding']) return [411, 'Send a Content-Length.'];
  if (Number(headers['content-length']) > LIMITS.bodyBytes)
    return [413, `A body may have ${LIMITS.bodyBytes / 1024} KiB at most.`];
  if (method === 'POST' && isCrossOrigin(headers)) return [403, "Another site's page may not send this."];
  return undefined;
}

function answerHealth({ response, path }: Exchange, site: Site): void {
  const passes = path === '/healthz' || site.isReady();
  response
    .writeHead(passes ? 200 : 503, { 'content-type': 'text/plain', 'cache-control': 'no-store' })
    .end(passes ? 'ok\n' : 'The first sync is not done.\n');
}

async function handle(exchange: Exchange, site: Site, onLoopback: boolean): Promise<void> {
  const { request, response, path } = exchange;
  const reads = request.method === 'GET' || request.method === 'HEAD';
  if (onLoopback && !isLoopbackHostHeader(request.headers.host))
    return refuse(response, 403, 'Open Hookline as localhost or 127.0.0.1.');
  const fault = faultOf(exchange);
  if (fault) return refuse(response.setHeader('connection', 'close'), ...fault);
  if (reads && (path === '/healthz' || path === '/readyz')) return answerHealth(exchange, site);

  const { pages, signIn } = await site.started;
  const pass = onLoopback ? {} : await signIn?.pass(exchange);
  if (!pass) return;
  if (path === '/sign-in' || path === '/sign-out') return redirect(response, '/');
  if (!reads && !(request.method === 'POST' && TAKES_POST.test(path)))
    return refuse(response.setHeader('allow', 'GET, HEAD'), 405, `${request.method} is not allowed here.`);
  request.headers[USER_HEADER] = encodeURIComponent(pass.user ?? '');
  await pages(request, response);
}

function open(request: IncomingMessage, response: ServerResponse): Exchange {
  const nonce = randomBytes(16).toString('base64');
  const headers = securityHeaders(nonce);
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  // Browsers ignore this one, and complain, on a page that is not encrypted.
  if (isEncrypted(request)) response.setHeader('cross-origin-opener-policy', 'same-origin');
  // Next takes the nonce for its own scripts from here.
  request.headers['content-security-policy'] = headers['content-security-policy'];
  const [path = '', ...query] = (request.url ?? '').split('?');
  return { request, response, path, query: new URLSearchParams(query.join('?')), nonce };
}

/** The one way in. Every request of either listener passes here before any route sees it. */
export function gate(site: Site, onLoopback: boolean): RequestListener {
  const waiting = new WeakMap<Socket, number>();
  return (request, response) => {
    const { socket } = request;
    const count = (change: number): number => waiting.set(socket, (waiting.get(socket) ?? 0) + change).get(socket) ?? 0;
    if (count(1) > LIMITS.pipelined) return void socket.destroy();
    response.once('close', () => count(-1));
    handle(open(request, response), site, onLoopback).catch((error: unknown) => {
      if (socket.destroyed) return;
      log.error({ err: error }, 'A request failed.');
      if (response.headersSent) response.destroy();
      else refuse(response, 500, 'Hookline failed to answer. Its log has the cause.');
    });
  };
}
