import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { pipeline } from 'node:stream';
import { kubeconfig, listen } from '@/e2e/kube/testing/access';
import { apiServer, type Sandbox, statePath } from '@/e2e/lab';

/** A relay in front of the real API server that notes each request, and can throttle as its priority levels do. */
export async function front(sandbox: Sandbox) {
  const [ca, cert, key] = ['ca.crt', 'admin.crt', 'admin.key'].map((file) => readFileSync(statePath(file)));
  const state = { requests: [] as string[], throttles: false, kubeconfig: '', cut: () => server.closeAllConnections() };
  const server = http.createServer({ keepAliveTimeout: 90_000 }, (request, response) => {
    state.requests.push(request.url ?? '');
    if (state.throttles) return void response.writeHead(429, { 'retry-after': '1' }).end('Too many requests');
    const options = { method: request.method, headers: { ...request.headers, host: '127.0.0.1' }, ca, cert, key };
    const upstream = https.request(apiServer.url + request.url, options, (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      pipeline(reply, response, () => {});
    });
    request.pipe(upstream.on('error', () => response.destroy()));
    response.on('close', () => upstream.destroy());
  });
  const port = await listen(sandbox, server);
  sandbox.defer(state.cut);
  state.kubeconfig = kubeconfig({}, { server: `http://127.0.0.1:${port}` });
  return state;
}
