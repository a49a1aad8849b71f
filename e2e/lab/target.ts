import type { RequestOptions } from './api';
import { type Manifest, patch } from './api';
import type { Backend } from './backend';
import { eventually } from './eventually';
import { type Call, makeCall, type Stream, streamCalls } from './ground-truth';

export type Kind = 'validating' | 'mutating' | 'conversion' | 'apiservice';

export interface TargetOptions {
  /** The backend's name by default. Give one to put several targets of a kind on a backend. */
  name?: string;
  path?: string;
  /** The Service's port. */
  port?: number;
  serviceNamespace?: string;
  /** PEM. By default, the bundle of the backend's certificate. */
  caBundle?: string;
  /** Laid over the webhook, or over the spec of the CRD or APIService. */
  spec?: Record<string, unknown>;
  annotations?: Record<string, string>;
  /** A conversion target, whose custom resources an admission webhook matches in place of ConfigMaps. */
  resource?: Target;
}

interface Plan {
  id: string;
  manifest: Manifest;
  bundlePath: string;
  /** A request that makes the API server call this target and no other. */
  path: string;
  sample?: Manifest;
}

const encode = (pem: string): string => Buffer.from(pem).toString('base64');

function clientConfig({ url, name, namespace, material }: Backend, options: TargetOptions, usualPath?: string) {
  const { path = usualPath, port = 443, caBundle = material.caBundlePem } = options;
  const place = url
    ? { url: url + path }
    : { service: { name, namespace: options.serviceNamespace ?? namespace, port, path } };
  return { ...place, caBundle: encode(caBundle) || undefined };
}

function admission(kind: 'validating' | 'mutating', backend: Backend, options: TargetOptions): Plan {
  const { namespace } = backend;
  const { name = backend.name, annotations } = options;
  const labels = { [`lab.test/${kind}`]: name };
  const { sample = { apiVersion: 'v1', kind: 'ConfigMap' }, path = `/api/v1/namespaces/${namespace}/configmaps` } =
    options.resource?.plan ?? {};
  const [version, group = ''] = sample.apiVersion.split('/').reverse();
  const webhook = {
    name: `${name}.${namespace}.lab.test`,
    clientConfig: clientConfig(backend, options, kind === 'validating' ? '/validate' : '/mutate'),
    rules: [
      { apiGroups: [group], apiVersions: [version], operations: ['CREATE'], resources: path.split('/').slice(-1) },
    ],
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    objectSelector: { matchLabels: labels },
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    ...options.spec,
  };
  return {
    id: `${kind}/${namespace}-${name}/${webhook.name}`,
    manifest: {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: kind === 'validating' ? 'ValidatingWebhookConfiguration' : 'MutatingWebhookConfiguration',
      metadata: { name: `${namespace}-${name}`, annotations },
      webhooks: [webhook],
    },
    bundlePath: '/webhooks/0/clientConfig/caBundle',
    path,
    sample: { ...sample, metadata: { name: 'sample', namespace, labels } },
  };
}

function conversion(backend: Backend, options: TargetOptions): Plan {
  const { namespace } = backend;
  const group = `${options.name ?? backend.name}.crd.${namespace}.lab.test`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const webhook = { conversionReviewVersions: ['v1'], clientConfig: clientConfig(backend, options, '/convert') };
  return {
    id: `conversion/widgets.${group}`,
    manifest: {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `widgets.${group}`, annotations: options.annotations },
      spec: {
        group,
        scope: 'Namespaced',
        names: { plural: 'widgets', kind: 'Widget' },
        versions: ['v1', 'v2'].map((name) => ({ name, served: true, storage: name === 'v1', schema })),
        conversion: { strategy: 'Webhook', webhook },
        ...options.spec,
      },
    },
    bundlePath: '/spec/conversion/webhook/clientConfig/caBundle',
    path: `/apis/${group}/v2/namespaces/${namespace}/widgets`,
    sample: { apiVersion: `${group}/v2`, kind: 'Widget', metadata: { name: 'sample', namespace } },
  };
}

function apiService(backend: Backend, options: TargetOptions): Plan {
  const group = options.name ? `${options.name}.${backend.group}` : backend.group;
  const priorities = { groupPriorityMinimum: 100, versionPriority: 10 };
  return {
    id: `apiservice/v1.${group}`,
    manifest: {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: `v1.${group}`, annotations: options.annotations },
      spec: { group, version: 'v1', ...priorities, ...clientConfig(backend, options), ...options.spec },
    },
    bundlePath: '/spec/caBundle',
    path: `/apis/${group}/v1`,
  };
}

/** One thing that the API server calls, with the client that makes it do so. */
export class Target {
  /** As Hookline names it. */
  readonly id: string;
  readonly manifest: Manifest;
  /** An object whose creation calls this target, as `--sample` takes. An APIService has none. */
  readonly sample?: Manifest;
  readonly plan: Plan;

  constructor(
    readonly kind: Kind,
    readonly backend: Backend,
    options: TargetOptions = {},
  ) {
    if (kind === 'conversion') this.plan = conversion(backend, options);
    else if (kind === 'apiservice') this.plan = apiService(backend, options);
    else this.plan = admission(kind, backend, options);
    ({ id: this.id, manifest: this.manifest, sample: this.sample } = this.plan);
  }

  /** One dry-run write through the real API server, or for an APIService one discovery request. */
  call({ server }: Pick<RequestOptions, 'server'> = {}): Promise<Call> {
    const { path, sample } = this.plan;
    return sample
      ? makeCall('POST', `${path}?dryRun=All`, { body: sample, server })
      : makeCall('GET', path, { server });
  }

  stream(everyMs = 20, maxInFlight?: number): Stream {
    return streamCalls(() => this.call(), everyMs, maxInFlight);
  }

  /** Waits until a real call reaches the backend and passes. */
  serving(): Promise<Call> {
    return eventually(async () => {
      const call = await this.call();
      const skipped = this.kind.endsWith('ating') && !call.answeredBy;
      if (!call.ok || skipped) throw new Error(`${this.id} does not serve: ${call.error ?? 'nothing answered'}`);
      return call;
    });
  }

  /** Waits until a real call fails, with these words if given. */
  failing(words = /./): Promise<Call> {
    return eventually(async () => {
      const call = await this.call();
      if (call.ok || !words.test(call.error ?? '')) throw new Error(`${this.id} gave: ${call.error ?? 'success'}`);
      return call;
    });
  }

  async setBundle(pem: string, fieldManager = 'lab-injector'): Promise<void> {
    await patch(this.manifest, [{ op: 'add', path: this.plan.bundlePath, value: encode(pem) }], fieldManager);
  }
}
