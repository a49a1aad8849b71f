import { readdirSync } from 'node:fs';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { VIEWS } from '@/lib/wire/views';

export const ROOT = join(import.meta.dirname, '../../..');

export type Options = https.RequestOptions & { body?: string };

/** Unlike fetch, it sends the path and the Host as they are written. */
export function open(url: string, path: string, { body, ...options }: Options = {}): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    (url.startsWith('https') ? https : http)
      .request(url, { path, agent: false, ...options }, resolve)
      .on('error', reject)
      .end(body);
  });
}

export async function send(url: string, path: string, options?: Options) {
  const response = await open(url, path, options);
  const endless = response.headers['content-type'] === 'text/event-stream';
  if (endless) response.destroy();
  return { status: response.statusCode, headers: response.headers, body: endless ? '' : await text(response) };
}

export const bearer = (token: string) => ({ headers: { authorization: `Bearer ${token}` } });

/** Posts the sign-in form. `as` makes a request with the cookies that came back. */
export async function signIn(url: string, fields: Record<string, string>, options: Options = {}) {
  const reply = await send(url, '/sign-in', { method: 'POST', body: `${new URLSearchParams(fields)}`, ...options });
  const cookies = (reply.headers['set-cookie'] ?? []).filter((cookie) => !cookie.includes('Max-Age=0'));
  return { ...reply, cookies, as: { headers: { cookie: cookies.map((cookie) => cookie.split(';')[0]).join('; ') } } };
}

/** An event stream that is being read. */
export async function follow(url: string, options?: Options) {
  const response = await open(url, '/api/v1/stream?view=meta', options);
  const stream = { status: response.statusCode, events: 0, closed: false, close: () => response.destroy() };
  response.on('error', () => {}).on('data', () => stream.events++);
  response.on('close', () => (stream.closed = true));
  return stream;
}

export function filesIn(folder: string): string[] {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).filter((name) => /\.\w+$/.test(name));
}

/** The paths that app/ serves from files of this name. A dynamic segment stands for every view. */
export function routes(file: 'page.tsx' | 'route.ts'): string[] {
  return filesIn('app')
    .filter((name) => name.endsWith(file))
    .map((name) => `/${name.replace(/\([^)]+\)\//g, '').slice(0, -file.length - 1)}`)
    .flatMap((path) => (path.includes('[') ? Object.keys(VIEWS).map((view) => path.replace(/\[.+\]/, view)) : path));
}
