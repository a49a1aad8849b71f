import { once } from 'node:events';
import https from 'node:https';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { apply, Backend, identityOf, type Sandbox, type Target } from '@/e2e/lab';
import { answer } from '@/e2e/lab/webhook/answers';
import { direct } from '@/server/certs/testing/pki';
import { inBatches, range } from './figures';

let nextPort = 20_000;

/** One TLS server for every address of the lab's local range, which counts what it is asked. */
export async function listener(sandbox: Sandbox, backend: Backend) {
  const sockets = new Set<net.Socket>();
  const state = { port: nextPort++, connections: 0, handshakes: 0, resumed: 0, hangs: false, open: () => sockets.size };
  const tls = https.createServer(identityOf(backend.material), async (request, response) => {
    const situation = { server: 'fleet', behaviour: backend.complete(), synced: true };
    const { status, body } = answer(request.url ?? '', '', await text(request), situation);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  tls.on('secureConnection', (socket) => state[socket.isSessionReused() ? 'resumed' : 'handshakes']++);
  const server = net.createServer((socket) => {
    state.connections++;
    sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
    if (state.hangs) socket.resume();
    else tls.emit('connection', socket);
  });
  await once(server.listen({ port: state.port, host: '0.0.0.0', backlog: 4096 }), 'listening');
  sandbox.defer(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return state;
}

/** Webhooks behind Services with no selector. They share one wildcard certificate and one server. */
export async function fleet(sandbox: Sandbox, size: { backends: number; endpoints: number; targets?: number }) {
  const { namespace } = sandbox;
  const material = direct()(`*.${namespace}.svc`);
  const backends = range(size.backends).map(
    (index) => new Backend(namespace, `hook-${index}`, { certificate: () => material }),
  );
  const server = await listener(sandbox, backends[0] as Backend);

  /** A new `generation` gives a backend all new addresses, as a rollout does. */
  const addresses = (index: number, generation = 0): string[] =>
    range(size.endpoints).map((each) => {
      const number = ((generation * size.backends + index) * size.endpoints + each) % 60_000;
      return `10.245.${Math.floor(number / 250)}.${(number % 250) + 1}`;
    });
  const roll = (index: number, generation: number) =>
    apply({
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: { name: `hook-${index}`, namespace, labels: { 'kubernetes.io/service-name': `hook-${index}` } },
      addressType: 'IPv4',
      ports: [{ name: 'https', port: server.port }],
      endpoints: addresses(index, generation).map((address) => ({ addresses: [address], conditions: { ready: true } })),
    });

  const targets: Target[] = [];
  await inBatches(range(size.backends), async (index) => {
    const backend = backends[index] as Backend;
    await Promise.all([apply(backend.serviceManifest()), roll(index, 0)]);
    for (const each of range(size.targets ?? 1)) {
      targets.push(await sandbox.target('validating', backend, { name: `${backend.name}-${each}` }));
    }
  });
  await Promise.all([targets[0]?.serving(), targets.at(-1)?.serving()]);
  return { backends, targets, server, roll, addresses: range(size.backends).flatMap((index) => addresses(index)) };
}
