import { randomBytes } from 'node:crypto';
import { isIPv6 } from 'node:net';
import { apply, type Manifest, remove } from './api';
import { Backend, type BackendOptions, type ServiceOptions } from './backend';
import { addHost, localAddress } from './cluster';
import { eventually } from './eventually';
import { LOCAL_PORT, LocalBackend, type LocalEndpoint } from './local-backend';
import { PodBackend, type PodOptions } from './pod-backend';
import { type Kind, Target, type TargetOptions } from './target';
import type { Behaviour } from './webhook/behaviour';

export interface LocalOptions extends BackendOptions, ServiceOptions {
  /** One server for each, laid over `behaviour`. One by default. */
  endpoints?: LocalEndpoint[];
  family?: 'IPv4' | 'IPv6';
}

export interface UrlOptions extends BackendOptions {
  /** A name for the hosts file. Without one the URL holds the address. */
  host?: string;
  family?: 'IPv4' | 'IPv6';
}

export interface GuestOptions extends BackendOptions, ServiceOptions {
  /** Laid over `behaviour`, for each pod in turn. */
  perPod?: Behaviour[];
}

/** A test's own namespace. `close` removes it, with all that was made through the sandbox. */
export class Sandbox {
  private readonly cleanups: (() => unknown)[] = [];
  private nextGuestPort = 10_000;

  private constructor(readonly namespace: string) {}

  /** The name is random unless given. */
  static async open(namespace = `test-${randomBytes(3).toString('hex')}`): Promise<Sandbox> {
    const sandbox = new Sandbox(namespace);
    const manifest = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } };
    // An earlier test's namespace of this name may still be terminating.
    await eventually(async () => !(await apply(manifest)).metadata.deletionTimestamp);
    sandbox.defer(() => remove(manifest));
    return sandbox;
  }

  /** Runs at `close`, last first. */
  defer(cleanup: () => unknown): void {
    this.cleanups.push(cleanup);
  }

  async apply(manifest: Manifest): Promise<Manifest> {
    await apply(manifest);
    if (manifest.metadata.namespace !== this.namespace) this.defer(() => remove(manifest));
    return manifest;
  }

  /** A workload of webhook servers and its Service. It returns once the pods are Ready and routed to. */
  async pods(name = 'webhook', options: PodOptions = {}): Promise<PodBackend> {
    const backend = new PodBackend(this.namespace, name, options);
    const ports = [{ name: 'https', port: 443, targetPort: options.port ?? 9443 }];
    if (options.service !== false)
      await apply(backend.serviceManifest({ selector: { app: name }, ports, ...options.service }));
    const workload = await apply(backend.nextManifest());
    // The namespace controller would take seconds to get to them.
    this.defer(() => remove(workload));
    if (options.wait === false) return backend;
    await backend.rolledOut();
    if (options.service === undefined && options.replicas !== 0) await backend.routed();
    return backend;
  }

  /** A Service of its own on a further port of `host`'s pods: a backend in real pods, at no cost in pods. */
  async guest(name: string, host: PodBackend, options: GuestOptions = {}): Promise<Backend> {
    const backend = new Backend(this.namespace, name, options);
    const targetPort = this.nextGuestPort++;
    for (const [index, pod] of (await host.pods()).entries()) {
      await pod.open(targetPort, name, backend.complete(options.behaviour, options.perPod?.[index]));
    }
    const spec = {
      selector: { app: host.name },
      ports: [{ name: 'https', port: 443, targetPort }],
      ...options.service,
    };
    if (options.service !== false) await apply(backend.serviceManifest(spec));
    return backend;
  }

  /** A Service with no selector, whose endpoints are servers in this process. */
  async local(name = 'webhook', options: LocalOptions = {}): Promise<LocalBackend> {
    const { endpoints = [{}], family = 'IPv4', behaviour, service } = options;
    const backend = new LocalBackend(this.namespace, name, options);
    this.defer(() => backend.stop());
    for (const { conditions, ...own } of endpoints) {
      await apply(backend.sliceManifest(await backend.listen(localAddress(family), behaviour, own), conditions));
    }
    if (service !== false) await apply(backend.serviceManifest({ ipFamilies: [family], ...service }));
    return backend;
  }

  /** A server in this process, called by URL. */
  async url(name = 'webhook', options: UrlOptions = {}): Promise<LocalBackend> {
    const address = localAddress(options.family);
    if (options.host) addHost(options.host, address);
    const host = options.host ?? (isIPv6(address) ? `[${address}]` : address);
    const backend = new LocalBackend(this.namespace, name, options, `https://${host}:${LOCAL_PORT}`);
    this.defer(() => backend.stop());
    await backend.listen(address, options.behaviour);
    return backend;
  }

  /** Registers a target. An admission webhook matches only its own sample, in this namespace. */
  async target(kind: Kind, backend: Backend, options?: TargetOptions): Promise<Target> {
    const target = new Target(kind, backend, options);
    await this.apply(target.manifest);
    return target;
  }

  async close(): Promise<void> {
    const errors: unknown[] = [];
    for (const cleanup of this.cleanups.splice(0).reverse()) {
      try {
        await cleanup();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw new AggregateError(errors, `Cleaning up ${this.namespace} failed`);
  }
}
