import {
  addHost,
  Backend,
  firewall,
  identityOf,
  type Kind,
  LOCAL_PORT,
  LocalBackend,
  localAddress,
  type PodOptions,
  type TargetOptions,
} from '@/e2e/lab';
import { CONTROL_PLANE } from '@/e2e/lab/control-plane';
import {
  type Build,
  degraded,
  down,
  FRESH,
  healthy,
  IMPATIENT,
  inPod,
  on,
  REFUSED,
  type Setup,
  type Site,
  TIMED_OUT,
  UNAVAILABLE,
} from './setup';

const NO_SERVICE = /service "[^"]+" not found/;
const UNSUPPORTED = /unsupported service type/;
const closed = { transport: 'closed' } as const;
const replicated = { replicated: true };
const byName = { ports: [{ name: 'https', port: 443, targetPort: 'https' }] };
const selectingNothing = { service: { selector: { app: 'misspelt' } } };

const ownPods = (pods: PodOptions, options?: TargetOptions): Build =>
  on('validating', ({ sandbox, name }) => sandbox.pods(name, pods), options);

/** Two workloads behind one Service, whose `https` port has another number in the second, or is missing. */
function twoWorkloads(second: PodOptions): Build {
  return on('validating', async ({ sandbox, name }) => {
    const service = { ...byName, selector: { service: name } };
    const labels = { service: name };
    const backend = await sandbox.pods(name, { service, labels, behaviour: FRESH });
    const behaviour = { ...FRESH, identity: identityOf(backend.material), ...second.behaviour };
    await sandbox.pods(`${name}-b`, { ...second, service: false, labels, behaviour });
    return backend;
  });
}

function external(kind: Kind, { resolves } = { resolves: true }): Build {
  return on(
    kind,
    async ({ sandbox, name }) => {
      const [host, address] = [`${name}.${sandbox.namespace}.external.test`, localAddress()];
      const backend = new LocalBackend(sandbox.namespace, name);
      sandbox.defer(() => backend.stop());
      await backend.listen(address, FRESH);
      if (resolves) addHost(host, address);
      await sandbox.apply(backend.serviceManifest({ type: 'ExternalName', externalName: host, ports: undefined }));
      return backend;
    },
    { port: LOCAL_PORT },
  );
}

/** A pod with no readiness probe, since the firewall would stop the kubelet's too. */
async function behindFirewall({ sandbox, name }: Site, from: 'node' | 'hookline'): Promise<Backend> {
  const backend = await sandbox.pods(name, { container: { readinessProbe: undefined }, behaviour: FRESH });
  sandbox.defer(await firewall((await backend.pod()).address, from));
  return backend;
}

const HEADLESS = 'a headless Service';
const byRouting = { byRouting: true };
const headless = inPod('validating', { service: { clusterIP: 'None' } });
const services: Setup[] = [
  down('no Service', 'service-missing', NO_SERVICE, inPod('validating', { service: false })),
  down(
    'no namespace',
    'service-missing',
    NO_SERVICE,
    on('mutating', ({ sandbox, name }) => new Backend(sandbox.namespace, name), { serviceNamespace: 'gone' }),
  ),
  down(
    'no Service, failing open',
    'service-missing',
    NO_SERVICE,
    inPod('validating', { service: false }, { spec: { failurePolicy: 'Ignore' } }),
  ),
  down('a conversion webhook with no Service', 'service-missing', NO_SERVICE, inPod('conversion', { service: false })),
  down('an APIService with no Service', 'service-missing', UNAVAILABLE, inPod('apiservice', { service: false })),
  down(
    'a port that the Service lacks',
    'service-port-missing',
    /no service port 8443/,
    inPod('validating', {}, { port: 8443 }),
  ),
  down(
    'the target port in place of the port',
    'service-port-missing',
    /no service port 9443/,
    on('mutating', ({ sandbox, name }) => sandbox.local(name), { port: LOCAL_PORT }),
  ),
  down(
    'an APIService on a port that the Service lacks',
    'service-port-missing',
    UNAVAILABLE,
    inPod('apiservice', {}, { port: 8443 }),
  ),
  CONTROL_PLANE.routesToEndpoints
    ? healthy(HEADLESS, headless, byRouting)
    : down(HEADLESS, 'service-unsupported', /ClusterIP "None"/, headless, byRouting),
  healthy('a NodePort Service', inPod('mutating', { service: { type: 'NodePort' } })),
  ...(CONTROL_PLANE.routesToEndpoints
    ? [
        down('an ExternalName Service', 'service-unsupported', UNSUPPORTED, external('validating'), byRouting),
        down('an APIService behind an ExternalName', 'discovery-failing', UNAVAILABLE, external('apiservice')),
      ]
    : [
        healthy('an ExternalName Service', external('validating'), byRouting),
        healthy('an APIService behind an ExternalName', external('apiservice')),
        down(
          'an ExternalName that does not resolve',
          'name-unresolved',
          /lookup/,
          external('validating', { resolves: false }),
        ),
      ]),
];

const pods: Setup[] = [
  down('a selector that matches nothing', 'no-ready-endpoints', REFUSED, inPod('validating', selectingNothing)),
  down('an APIService with no endpoints', 'no-ready-endpoints', UNAVAILABLE, inPod('apiservice', selectingNothing)),
  down('scaled to zero', 'no-ready-endpoints', REFUSED, ownPods({ replicas: 0 })),
  down(
    'an unschedulable pod',
    'no-ready-endpoints',
    REFUSED,
    ownPods({ pod: { nodeSelector: { disk: 'none' } }, wait: false }),
  ),
  down(
    'a crashing pod',
    'no-ready-endpoints',
    REFUSED,
    ownPods({ container: { command: ['sh', '-c', 'exit 1'] }, wait: false }),
  ),
  down(
    'a readiness probe that gets 404',
    'no-ready-endpoints',
    REFUSED,
    ownPods({ container: { readinessProbe: { httpGet: { scheme: 'HTTPS', port: 'https', path: '/' } } }, wait: false }),
  ),
  down(
    'a port name that no pod has',
    'no-ready-endpoints',
    REFUSED,
    inPod('validating', { service: { ports: [{ port: 443, targetPort: 'webhook' }] } }),
  ),
  healthy('a named port with another number in each pod', twoWorkloads({ port: 7443 }), {
    ...replicated,
    tolerated: ['replicas-disagree'],
  }),
  degraded(
    'a named port whose second number is closed',
    'ready-not-serving',
    REFUSED,
    twoWorkloads({ port: 7443, behaviour: { ...closed, ready: 'always' } }),
  ),
  healthy(
    'a broken pod that lacks the named port',
    twoWorkloads({
      behaviour: { ...closed, ready: 'always' },
      container: { ports: [{ name: 'health', containerPort: 8443 }] },
    }),
    replicated,
  ),
  healthy(
    'an unready pod that the Service publishes',
    ownPods({ behaviour: { ready: 'never' }, service: { publishNotReadyAddresses: true }, wait: false }),
    { tolerated: ['serving-not-ready'] },
  ),
  healthy(
    'a StatefulSet, with readiness on the webhook port',
    ownPods({
      kind: 'StatefulSet',
      container: { readinessProbe: { httpGet: { scheme: 'HTTPS', port: 'https', path: '/readyz' }, periodSeconds: 2 } },
    }),
  ),
  healthy('a DaemonSet on the host network', ownPods({ kind: 'DaemonSet', port: 19_443, pod: { hostNetwork: true } })),
  down(
    'a pod that listens on its loopback only',
    ['ready-not-serving', 'control-plane-unreachable'],
    REFUSED,
    inPod('validating', { behaviour: { loopbackOnly: true } }),
  ),
  down(
    'a firewall before the pod',
    ['connection-timeout', 'control-plane-unreachable'],
    TIMED_OUT,
    on('validating', (site) => behindFirewall(site, 'node'), IMPATIENT),
  ),
  healthy(
    'a NetworkPolicy that shuts Hookline out',
    on('validating', async (site) => {
      await site.sandbox.apply({
        apiVersion: 'networking.k8s.io/v1',
        kind: 'NetworkPolicy',
        metadata: { name: site.name, namespace: site.sandbox.namespace },
        spec: {
          podSelector: { matchLabels: { app: site.name } },
          ingress: [{ from: [{ ipBlock: { cidr: '192.0.2.0/24' } }] }],
        },
      });
      return behindFirewall(site, 'hookline');
    }),
    { blind: ['direct'] },
  ),
];

export const routingSetups: Setup[] = [...services, ...pods];
