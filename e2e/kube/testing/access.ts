import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { apiServer, kubectl, type Sandbox, statePath } from '@/e2e/lab';
import { connect } from '@/server/kube/connection';

export const admin = () => ({ 'client-certificate': statePath('admin.crt'), 'client-key': statePath('admin.key') });

export function scratchFile(name: string, content: string) {
  const path = join(mkdtempSync(statePath('kube-')), name);
  writeFileSync(path, content);
  return path;
}

export function kubeconfig(user: object = admin(), cluster: object = {}) {
  const config = {
    'current-context': 'lab',
    contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'me' } }],
    clusters: [
      { name: 'lab', cluster: { server: apiServer.url, 'certificate-authority': statePath('ca.crt'), ...cluster } },
    ],
    users: [{ name: 'me', user }],
  };
  return scratchFile('config', JSON.stringify(config));
}

export async function open(sandbox: Sandbox, user?: object, cluster?: object) {
  const connection = await connect({ kubeconfig: kubeconfig(user, cluster) });
  sandbox.defer(() => connection.close());
  return connection;
}

export async function accountToken({ namespace }: Sandbox, name: string) {
  await kubectl('-n', namespace, 'create', 'serviceaccount', name);
  return (await kubectl('-n', namespace, 'create', 'token', name)).trim();
}

/** Listens on loopback until the sandbox closes, and gives the port. */
export async function listen(sandbox: Sandbox, server: net.Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  sandbox.defer(() => server.close());
  return (server.address() as net.AddressInfo).port;
}

export function splice(client: net.Socket, port = apiServer.port) {
  const upstream = net.connect(port, '127.0.0.1');
  client.pipe(upstream).pipe(client);
  client.on('error', () => {}).on('close', () => upstream.destroy());
  upstream.on('error', () => {}).on('close', () => client.destroy());
  return upstream;
}

/** A TCP relay in front of the API server that can fail as networks do. */
export async function faultyLink(sandbox: Sandbox) {
  const pairs = new Map<net.Socket, net.Socket>();
  const link = {
    server: '',
    mode: 'pass' as 'pass' | 'reset' | 'stall',
    accepted: 0,
    openSockets: () => pairs.size,
    reset() {
      for (const client of pairs.keys()) client.resetAndDestroy();
    },
    /** Open connections go silent for good. */
    stall() {
      for (const [client, upstream] of pairs) {
        client.unpipe().resume();
        upstream.unpipe().resume();
      }
    },
    /** As a NAT that has lost its table: the client hears nothing until it next writes. */
    forget() {
      link.stall();
      for (const client of pairs.keys()) client.once('data', () => client.resetAndDestroy());
    },
  };
  const port = await listen(
    sandbox,
    net.createServer((client) => {
      link.accepted++;
      pairs.set(client, splice(client));
      client.on('close', () => pairs.delete(client));
      if (link.mode !== 'pass') link[link.mode]();
    }),
  );
  link.server = `https://127.0.0.1:${port}`;
  return link;
}
