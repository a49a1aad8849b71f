import { Backend, type Kind, LOCAL_PORT, LocalBackend, type LocalOptions } from '@/e2e/lab';
import { CONTROL_PLANE } from '@/e2e/lab/control-plane';
import { direct } from '@/server/certs/testing/pki';
import {
  BOTH_ROUTES,
  type Build,
  degraded,
  down,
  FRESH,
  healthy,
  IMPATIENT,
  on,
  REFUSED,
  type Setup,
  TIMED_OUT,
} from './setup';

const closed = { transport: 'closed' } as const;
const replicated = { replicated: true };
const local = (kind: Kind, options: LocalOptions = {}): Build =>
  on(kind, ({ sandbox, name }) => sandbox.local(name, { behaviour: FRESH, ...options }));

const unready = { ...closed, conditions: { ready: false } };
const terminating = { ready: false, serving: true, terminating: true };
const DRAINING = 'only a terminating endpoint, which still serves';
const draining = local('validating', { endpoints: [{ conditions: terminating }] });
const OTHER_FAMILY = 'an IPv4 Service with only IPv6 endpoints';
const otherFamily = local('validating', { family: 'IPv6', service: { ipFamilies: ['IPv4'] } });
const addresses: Setup[] = [
  healthy('a Service with no selector', local('validating')),
  healthy('three slices', local('mutating', { endpoints: [{}, {}, {}] }), replicated),
  healthy('an endpoint with no conditions', local('validating', { endpoints: [{ conditions: {} }] })),
  healthy('a broken endpoint that is not ready', local('validating', { endpoints: [{}, unready] }), replicated),
  healthy(
    'a broken endpoint that is terminating, beside a good one',
    local('validating', { endpoints: [{}, { ...closed, conditions: terminating }] }),
    replicated,
  ),
  degraded(
    'two slices, one of them closed',
    'connection-refused',
    REFUSED,
    local('validating', { endpoints: [{}, closed] }),
  ),
  down('an address that refuses', 'connection-refused', REFUSED, local('conversion', { endpoints: [closed] })),
  down('no selector and no slices', 'no-ready-endpoints', REFUSED, local('validating', { endpoints: [] })),
  down(
    'a slice whose port has another name',
    'no-ready-endpoints',
    REFUSED,
    local('validating', { service: { ports: [{ name: 'webhook', port: 443, targetPort: LOCAL_PORT }] } }),
  ),
  healthy('an IPv6 Service', local('validating', { family: 'IPv6' })),
  down(
    'an IPv6 endpoint that refuses',
    'connection-refused',
    REFUSED,
    local('mutating', { family: 'IPv6', endpoints: [closed] }),
  ),
  ...(CONTROL_PLANE.routesToEndpoints
    ? [
        down(DRAINING, 'no-ready-endpoints', REFUSED, draining, { byRouting: true }),
        healthy(OTHER_FAMILY, otherFamily, { byRouting: true }),
      ]
    : [
        healthy(DRAINING, draining, { byRouting: true }),
        down(OTHER_FAMILY, 'no-ready-endpoints', REFUSED, otherFamily, { byRouting: true }),
      ]),
];

export const LOOPBACK_URL = 'a URL on the API server’s loopback';
const urls: Setup[] = [
  healthy(
    'a URL with an address',
    on('validating', ({ sandbox, name }) => sandbox.url(name)),
  ),
  healthy(
    'a URL with an IPv6 address',
    on('mutating', ({ sandbox, name }) => sandbox.url(name, { family: 'IPv6' })),
  ),
  healthy(
    'a conversion URL with a name',
    on('conversion', ({ sandbox, name }) => sandbox.url(name, { host: `${name}.${sandbox.namespace}.test` })),
  ),
  down(
    'a URL that refuses',
    'connection-refused',
    REFUSED,
    on('validating', ({ sandbox, name }) => sandbox.url(name, { behaviour: closed })),
  ),
  down(
    'a URL that says nothing',
    'connection-timeout',
    TIMED_OUT,
    on('validating', ({ sandbox, name }) => sandbox.url(name, { behaviour: { transport: 'silent' } }), IMPATIENT),
  ),
  down(
    'a URL whose address is not in the certificate',
    'cert-name-mismatch',
    /doesn't contain any IP SANs/,
    on('validating', ({ sandbox, name }) => sandbox.url(name, { certificate: () => direct()('webhook.test') })),
  ),
  down(
    'a URL that does not resolve',
    'name-unresolved',
    /lookup/,
    on('validating', ({ sandbox, name }) => new Backend(sandbox.namespace, name, {}, 'https://nowhere.test')),
  ),
  healthy(
    LOOPBACK_URL,
    on('mutating', async ({ sandbox, name }) => {
      const backend = new LocalBackend(sandbox.namespace, name, {}, `https://127.0.0.1:${LOCAL_PORT}`);
      sandbox.defer(() => backend.stop());
      await backend.listen('127.0.0.1');
      return backend;
    }),
    { blind: BOTH_ROUTES },
  ),
];

/** Backends with no pod. */
export const addressSetups: Setup[] = [...addresses, ...urls];
