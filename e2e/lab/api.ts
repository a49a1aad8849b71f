import { readFileSync } from 'node:fs';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { type ApiServer, apiServer, statePath } from './cluster';

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; [field: string]: unknown };
  [field: string]: unknown;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface RequestOptions {
  body?: unknown;
  headers?: Record<string, string>;
  server?: ApiServer;
}

let agent: https.Agent | undefined;

/** One request to the real API server, as its administrator. */
export async function request(method: string, path: string, options: RequestOptions = {}): Promise<Reply> {
  const [ca, cert, key] = agent
    ? []
    : ['ca.crt', 'admin.crt', 'admin.key'].map((file) => readFileSync(statePath(file)));
  agent ??= new https.Agent({ keepAlive: true, ca, cert, key });
  const { body, server = apiServer } = options;
  const headers = { 'Content-Type': 'application/json', ...options.headers };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    https
      .request(server.url + path, { method, headers, agent }, resolve)
      .on('error', reject)
      .end(JSON.stringify(body));
  });
  return { status: response.statusCode ?? 0, headers: response.headers, body: await text(response) };
}

async function succeed<T>(method: string, path: string, options?: RequestOptions): Promise<T> {
  const { status, body } = await request(method, path, options);
  if (status >= 300) throw new Error(`${method} ${path}: HTTP ${status}: ${body}`);
  return JSON.parse(body);
}

function pathOf({ apiVersion, kind, metadata: { namespace, name } }: Manifest): string {
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie').replace(/ss$/, 'sse').replace(/s$/, '')}s`;
  const root = apiVersion === 'v1' ? '/api' : '/apis';
  return `${root}/${apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${plural}/${name}`;
}

/** Server-side apply. Unlike `Sandbox.apply`, nothing removes the object afterwards. */
export function apply<T = Manifest>(manifest: Manifest, fieldManager = 'lab'): Promise<T> {
  const headers = { 'Content-Type': 'application/apply-patch+yaml' };
  return succeed('PATCH', `${pathOf(manifest)}?force=true&fieldManager=${fieldManager}`, { body: manifest, headers });
}

/** A JSON patch if `change` is an array, else a merge patch. */
export function patch<T = Manifest>(manifest: Manifest, change: object, fieldManager = 'lab-patch'): Promise<T> {
  const headers = { 'Content-Type': `application/${Array.isArray(change) ? 'json' : 'merge'}-patch+json` };
  return succeed('PATCH', `${pathOf(manifest)}?fieldManager=${fieldManager}`, { body: change, headers });
}

/** The live object, or whatever is at an API path. */
export function get<T = Manifest>(what: Manifest | string): Promise<T> {
  return succeed('GET', typeof what === 'string' ? what : pathOf(what));
}

/** Deletes it if it is there, without waiting for finalizers. */
export async function remove(manifest: Manifest): Promise<void> {
  const { status, body } = await request('DELETE', pathOf(manifest));
  if (status >= 300 && status !== 404) throw new Error(`DELETE ${pathOf(manifest)}: HTTP ${status}: ${body}`);
}
