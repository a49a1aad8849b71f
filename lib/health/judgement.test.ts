import { describe, expect, test } from 'vitest';
import { SINGLE, trustKey } from '../model/facts';
import { admission, T0, TARGET, World } from '../testing/world';

const both = (world, probe) => world.probe('tls', 'a', probe).probe('tls', 'b', probe);
const byForward = (world) => world.change('sight', SINGLE, { via: 'port-forward', inside: false });
const policed = (world) => world.put('policy', 'deny', { selector: {} });
const calls = (changes) => ({
  since: 0,
  total: 10,
  errors: 0,
  failOpens: 0,
  unavailable: 0,
  explained: false,
  failingReads: 1,
  ...changes,
});
const aggregated = (world) =>
  world.change('target', TARGET, { kind: 'apiservice', admission: undefined, api: { group: 'g', version: 'v1' } });

function check(arrange, status, code) {
  const world = World.healthy().at(1000);
  arrange(world);
  const [target] = world.view('targets').targets;
  expect([target.status, target.findings[0]?.code]).toEqual([status, code]);
}

const external = (world: World, writtenAt = T0) =>
  world.change('service', SINGLE, { externalName: 'hooks.example.com', provenance: { writtenAt } });
const draining = (world: World) => world.removePod('b').change('endpoint', 'a', { contingent: 'terminating' });
const called = (world: World) => world.put('calls', TARGET, calls({ since: T0, failingReads: 0 }));

describe('what fails calls', () => {
  test.each([
    ['nothing', () => {}, 'serving', undefined],
    ['one pod refuses', (w) => w.refuses('a'), 'degraded', 'ready-not-serving'],
    ['both refuse', (w) => w.refuses('a').refuses('b'), 'down', 'ready-not-serving'],
    [
      'a pod out of rotation refuses',
      (w) => w.change('endpoint', 'a', { inRotation: false }).refuses('a'),
      'serving',
      undefined,
    ],
    ['pods that used to answer fall silent', (w) => both(w, { outcome: 'unreachable' }), 'down', 'connection-timeout'],
    ['a pod that let us in refuses, under a policy', (w) => policed(w).refuses('a'), 'degraded', 'ready-not-serving'],
    [
      'an untrusted chain',
      (w) => w.put('trust', trustKey('chain', 'bundle'), { path: [], fault: { code: 'cert-untrusted', detail: 'x' } }),
      'down',
      'cert-untrusted',
    ],
    ['404', (w) => w.probe('path', 'a', { outcome: 'not-found' }, '/validate'), 'degraded', 'path-not-found'],
    [
      'a review that is denied with 503',
      (w) => w.probe('review', 'a', { outcome: 'not-ready' }, TARGET),
      'degraded',
      'handler-not-ready',
    ],
    [
      'a server on localhost only',
      (w) => byForward(w).probe('proxy', 'a', { outcome: 'refused' }),
      'degraded',
      'ready-not-serving',
    ],
    [
      'a firewall before the API server',
      (w) => w.probe('proxy', 'a', { outcome: 'unreachable' }),
      'degraded',
      'control-plane-unreachable',
    ],
    [
      'a Service address that used to answer',
      (w) => w.probe('route', '', { outcome: 'refused' }),
      'degraded',
      'service-unreachable',
    ],
    [
      'counters that rise under passing probes',
      (w) => w.put('calls', TARGET, calls({ errors: 10 })),
      'down',
      'calls-failing',
    ],
    [
      'counters that a past blip explains',
      (w) => w.put('calls', TARGET, calls({ errors: 3, explained: true })),
      'serving',
      undefined,
    ],
    ['a failing sample', (w) => w.probe('sample', '', { outcome: 'not-ready' }, TARGET), 'down', 'sample-failing'],
    [
      'dead pods behind open connections',
      (w) => w.refuses('a').refuses('b').probe('sample', '', { outcome: 'ok' }, TARGET),
      'degraded',
      'ready-not-serving',
    ],
    [
      'dead pods that a sample passes by failing open',
      (w) =>
        w
          .change('target', TARGET, { admission: admission({ failurePolicy: 'Ignore' }) })
          .refuses('a')
          .refuses('b')
          .probe('sample', '', { outcome: 'ok' }, TARGET),
      'down',
      'ready-not-serving',
    ],
    [
      'discovery, whatever the pods say',
      (w) => aggregated(w).probe('discovery', '', { outcome: 'not-ready' }, TARGET),
      'down',
      'discovery-failing',
    ],
  ])('%s', (_name, arrange, status, code) => check(arrange, status, code));
});

describe('what we cannot see is neither green nor an alarm', () => {
  test.each([
    ['a pod not probed yet', (w) => w.addPod('c'), undefined],
    ['a refusal from before it entered rotation', (w) => w.refuses('a', { inRotation: false }), undefined],
    ['a handshake that is still out', (w) => w.probe('tls', 'a', { outcome: 'stalled' }), undefined],
    ['a review that is due', (w) => w.probe('review', 'a', { outcome: 'stalled' }, TARGET), undefined],
    [
      'a new bundle not yet verified',
      (w) => w.change('target', TARGET, { bundle: { id: 'new', state: 'present', certificates: [] } }),
      undefined,
    ],
    [
      'a policy that has never let us in',
      (w) => both(policed(w), { outcome: 'refused', unproven: 'backend' }),
      'probe-blocked',
    ],
    ['silence on a way never proven', (w) => both(w, { outcome: 'unreachable', unproven: 'backend' }), 'probe-blocked'],
    [
      'silence where the API server gets through',
      (w) => w.probe('tls', 'a', { outcome: 'unreachable' }).probe('proxy', 'a', { outcome: 'ok' }),
      'probe-blocked',
    ],
    [
      'a server on the pod address only',
      (w) => byForward(w).refuses('a').probe('proxy', 'a', { outcome: 'ok' }),
      'cannot-probe',
    ],
    [
      'a demand for a client certificate',
      (w) => both(w, { outcome: 'wants-credentials', chain: 'chain' }),
      'probe-refused',
    ],
    ['a watch that lags', (w) => w.refuses('a').change('sight', SINGLE, { lagging: 'behind' }), 'cannot-probe'],
    [
      'no right to Services',
      (w) =>
        w.put('service', SINGLE, null).change('sight', SINGLE, { denied: [{ verb: 'list', resource: 'services' }] }),
      'right-missing',
    ],
    [
      'a headless Service under unknown routing',
      (w) => w.change('service', SINGLE, { clusterIp: 'None' }),
      'routing-unknown',
    ],
    ['an ExternalName under unknown routing', external, 'routing-unknown'],
    ['only draining pods under unknown routing', draining, 'routing-unknown'],
    [
      'calls that passed before the Service became an ExternalName',
      (w) => external(called(w), T0 + 1),
      'routing-unknown',
    ],
  ])('%s', (_name, arrange, code) => check(arrange, 'unknown', code));
});

test.each([
  ['an ExternalName whose real calls pass', (w) => external(called(w)), 'serving'],
  [
    'an ExternalName, with routing by Service',
    (w) => external(w).change('sight', SINGLE, { routing: 'service' }),
    'serving',
  ],
  [
    'draining pods, with routing by Service',
    (w) => draining(w).change('sight', SINGLE, { routing: 'service' }),
    'serving',
  ],
  [
    'a headless Service whose pods refuse',
    (w) => w.change('service', SINGLE, { clusterIp: 'None' }).refuses('a').refuses('b'),
    'down',
    'ready-not-serving',
  ],
])('how the API server routes is settled, or does not matter: %s', (_name, arrange, status, code?) =>
  check(arrange, status, code),
);

test('while the API server is away, the last state shows as stale and is not green overall', () => {
  const view = World.healthy().at(5000).observer('stale').at(6000).refuses('a').at(9000).view('targets');
  expect(view.targets).toMatchObject([{ status: 'serving', stale: true }]);
  expect(view.meta).toMatchObject({
    overall: 'unknown',
    freshness: { state: 'stale', since: '2030-01-01T00:00:05.000Z' },
  });
});

test('a kind of target that we may not list keeps the whole from being green', () => {
  const denied = [{ verb: 'list', resource: 'mutatingwebhookconfigurations' }];
  const { headline, meta } = World.healthy().at(1).observer('live', { denied }).view('overview');
  expect([headline.status, meta.overall]).toEqual(['unknown', 'unknown']);
});
