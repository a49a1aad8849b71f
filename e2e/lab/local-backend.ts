import { isIPv6 } from 'node:net';
import type { Manifest } from './api';
import { Backend } from './backend';
import type { Behaviour, Change } from './webhook/behaviour';
import { WebhookServer } from './webhook/server';

export const LOCAL_PORT = 9443;

export interface LocalEndpoint extends Behaviour {
  /** What the EndpointSlice says of it. Ready by default. */
  conditions?: { ready?: boolean; serving?: boolean; terminating?: boolean };
}

/** Webhook servers in the test's own process. They cost no pod, and port-forward cannot reach them. */
export class LocalBackend extends Backend {
  readonly servers: WebhookServer[] = [];

  async listen(address: string, ...behaviours: (Behaviour | undefined)[]): Promise<WebhookServer> {
    const place = {
      name: `${this.name}-${this.servers.length}`,
      address,
      port: LOCAL_PORT,
      recordFile: this.recordFile,
    };
    const server = new WebhookServer(place, this.complete(...behaviours));
    this.servers.push(server);
    await server.start();
    return server;
  }

  /** Each server has a slice of its own. */
  sliceManifest({ place }: WebhookServer, conditions: LocalEndpoint['conditions'] = { ready: true }): Manifest {
    return {
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: { name: place.name, namespace: this.namespace, labels: { 'kubernetes.io/service-name': this.name } },
      addressType: isIPv6(place.address) ? 'IPv6' : 'IPv4',
      ports: [{ name: 'https', port: place.port }],
      endpoints: [{ addresses: [place.address], conditions }],
    };
  }

  async set(change: Change): Promise<void> {
    await Promise.all(this.servers.map((server) => server.set(change)));
  }

  async stop(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.stop()));
  }
}
