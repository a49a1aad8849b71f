import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { Duplex } from 'node:stream';
import { abortable, withDeadline } from './abort';
import { type ConnectOptions, loadClusterAccess } from './kubeconfig';
import { readJson } from './response';
import { type Route, Transport } from './transport';

export { NoClusterError } from './errors';

export interface RequestOptions {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

export interface Connection {
  server: string;
  context: string;
  /** Set when running with the in-cluster account. */
  podNamespace: string | undefined;
  /** What kubectl would take without -n. */
  namespace: string;
  /** The host and port of the proxy in use, for messages. */
  proxy?: string;
  /** Resolves with any status. It has no deadline but the signal's, and the caller must read or destroy the body. */
  request(path: string, options?: RequestOptions): Promise<IncomingMessage>;
  /** Throws an ApiError unless the status is 2xx. The deadline, 15 s by default, holds beside any signal. */
  json<T>(path: string, options?: RequestOptions & { timeoutMs?: number }): Promise<T>;
  /** A byte stream to a pod's port. It fails with a ForwardError, by rejecting or by being destroyed. */
  forward(namespace: string, pod: string, port: number, signal: AbortSignal): Promise<Duplex>;
  /** Drops pooled sockets, after the API server was away. Requests under way are left alone. */
  reset(): void;
  close(): void;
}

const DEFAULT_TIMEOUT_MS = 15_000;

/** Finds the cluster and checks its settings. It makes no request and runs no plugin. */
export async function connect(options: ConnectOptions): Promise<Connection> {
  const access = await loadClusterAccess(options);
  const transport = await Transport.open(access);
  const tunnels = new Set<Duplex>();

  const request: Connection['request'] = (path, { signal = new AbortController().signal, ...rest } = {}) =>
    transport.send<IncomingMessage>(
      {
        signal,
        idempotent: ['GET', 'HEAD'].includes(rest.method ?? 'GET'),
        rejected: (response) => response.statusCode === 401,
        discard: (response) => response.destroy(),
      },
      // Node reports an abort only once there is a socket, which a stalled proxy never gives.
      (route) => abortable(sendOnce(transport.url, path, route, rest, signal), signal),
    );

  const connection: Connection = {
    server: transport.server,
    context: access.context,
    podNamespace: access.podNamespace,
    namespace: access.namespace ?? access.podNamespace ?? 'default',
    proxy: transport.proxy?.host,
    request,
    json: <T>(
      path: string,
      { timeoutMs = DEFAULT_TIMEOUT_MS, ...rest }: RequestOptions & { timeoutMs?: number } = {},
    ) =>
      withDeadline(timeoutMs, rest.signal, async (signal): Promise<T> => {
        const headers = { 'accept-encoding': 'gzip', ...rest.headers };
        // The API server has validated its objects against the types that callers name.
        return (await abortable(readJson(await request(path, { ...rest, headers, signal })), signal)) as T;
      }),
    async forward(namespace, pod, port, signal) {
      // Inside a cluster nothing is forwarded, so the WebSocket client need not be loaded.
      const { openTunnel } = await import('./forward');
      const tunnel = await openTunnel(transport, connection, { namespace, pod, port }, signal);
      tunnels.add(tunnel);
      return tunnel.once('close', () => tunnels.delete(tunnel));
    },
    reset: () => transport.dropIdleSockets(),
    close() {
      transport.close();
      for (const tunnel of tunnels) tunnel.destroy();
    },
  };
  return connection;
}

function sendOnce(
  server: URL,
  path: string,
  route: Route,
  { method, headers, body }: RequestOptions,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const request = (server.protocol === 'https:' ? https : http).request(server.origin, {
      method,
      // Given as text, since a URL would resolve the dots in a proxied path.
      path: server.pathname.replace(/\/+$/, '') + path,
      agent: route.agent,
      headers: {
        accept: 'application/json, */*',
        ...(body && { 'content-type': 'application/json' }),
        ...headers,
        ...route.headers,
      },
    });
    // Node's own `signal` option also binds the socket, which outlives the request in the pool.
    const abort = (): void => void request.destroy(signal.reason);
    signal.addEventListener('abort', abort);
    route.track(request);
    request.once('close', () => signal.removeEventListener('abort', abort));
    request.on('error', reject).once('response', resolve);
    // With a string body, Node would encode the headers' bytes a second time.
    request.end(body && Buffer.from(body));
  });
}
