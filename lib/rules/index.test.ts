import { describe, expect, test } from 'vitest';
import { SINGLE, trustKey } from '../model/facts';
import { certificate, container, kubeletProbe, T0, TARGET, World } from '../testing/world';
import { DAY, HOUR, MINUTE } from '../text';

const DEPLOYMENT = 'Deployment/webhook';
const withContainer = (changes) => (w) => w.change('workload', DEPLOYMENT, { containers: [container(changes)] });
const lasting = (lifetime, left) => (w) =>
  w.put('trust', trustKey('chain', 'bundle'), {
    path: [certificate({ notBefore: T0 + left - lifetime, notAfter: T0 + left })],
  });
const blips = (times) => (w) => {
  for (let each = 1; each <= times; each++)
    w.at(each * MINUTE)
      .refuses('a')
      .at(each * MINUTE + 100)
      .serves('a');
};
const unready = (message) => (w) =>
  w
    .addPod('c', { reached: { started: T0 } }, false)
    .serves('c')
    .put('event', 'c', { object: 'c', reason: 'Unhealthy', message, reportedAt: T0 })
    .at(20_000);
const startsIn = (ms) => (w) =>
  w.change('pod', 'a', {
    restarts: 1,
    reached: { started: T0 - ms, ready: T0 },
    containers: [container({ startup: kubeletProbe({ periodSeconds: 3, failureThreshold: 20 }) })],
  });

function findings(arrange) {
  const world = World.healthy().at(1000);
  arrange(world);
  return world.view('targets').targets[0].findings;
}

test.each([
  ['a sound set-up', () => {}, []],
  ['a day-long certificate early in its life', lasting(DAY, 20 * HOUR), []],
  ['the same near its end', lasting(DAY, HOUR), ['cert-expiring']],
  ['a ten-year one with 200 days left', lasting(3650 * DAY, 200 * DAY), []],
  ['the same with 20', lasting(3650 * DAY, 20 * DAY), ['cert-expiring']],
  [
    'pods under different CAs',
    (w) =>
      w
        .put('chain', 'other', [certificate()])
        .put('trust', trustKey('other', 'bundle'), { path: [certificate({ fingerprint: 'other' })] })
        .probe('tls', 'a', { outcome: 'ok', chain: 'other' }),
    ['replicas-disagree'],
  ],
  ['two blips', blips(2), []],
  ['three blips', blips(3), ['flapping']],
  [
    'a probe that gets 404',
    unready('Readiness probe failed: HTTP probe failed with statuscode: 404'),
    ['serving-not-ready'],
  ],
  ['a probe that waits for a sync', unready('Readiness probe failed: HTTP probe failed with statuscode: 503'), []],
  ['a start well within its budget', startsIn(20_000), []],
  ['a start near its budget', startsIn(55_000), ['startup-budget']],
  ['one replica', (w) => w.change('workload', DEPLOYMENT, { desired: 1 }), ['single-replica']],
  ['one node', (w) => w.change('pod', 'a', { node: 'node-b' }), ['replicas-on-one-node']],
  ['no budget', (w) => w.put('budget', 'webhook', null), ['no-disruption-budget']],
  ['Recreate', (w) => w.change('workload', DEPLOYMENT, { strategy: { type: 'Recreate' } }), ['rollout-can-empty']],
  [
    '99% of two rounds down',
    (w) => w.change('workload', DEPLOYMENT, { strategy: { type: 'RollingUpdate', maxUnavailable: '99%' } }),
    [],
  ],
  ['no readiness probe', withContainer({ readiness: undefined }), ['no-readiness-probe']],
  [
    'readiness on /metrics',
    withContainer({ readiness: kubeletProbe({ path: '/metrics' }) }),
    ['shallow-readiness-probe'],
  ],
  [
    'readiness on a webhook path',
    withContainer({ readiness: kubeletProbe({ port: 'https', path: '/validate-metallb-io-v1beta2-bgppeer' }) }),
    ['probe-on-versioned-path'],
  ],
  [
    'a timeout above the period',
    withContainer({ startup: kubeletProbe({ periodSeconds: 2, timeoutSeconds: 3, failureThreshold: 30 }) }),
    ['probe-timeout-exceeds-period'],
  ],
  [
    'no verification',
    (w) => w.change('target', TARGET, { bundle: { id: 'skipped', state: 'skipped', certificates: [] } }),
    ['tls-verification-off'],
  ],
  [
    'stale discovery of an API that answers',
    (w) =>
      w
        .change('target', TARGET, { admission: undefined, api: { group: 'g', version: 'v1' } })
        .probe('discovery', '', { outcome: 'stale' }, TARGET),
    ['discovery-stale'],
  ],
])('%s', (_name, arrange, codes) => {
  expect(findings(arrange).map(({ code }) => code)).toEqual(codes);
});

describe('no ready endpoints says why', () => {
  const gone = (w) => w.removePod('a').removePod('b');
  const refused = (failure) => (w) => gone(w).change('workload', DEPLOYMENT, { failure });
  const stuck = (changes) => (w) => gone(w).addPod('c', { reached: {}, ...changes }, false);
  test.each([
    ['scaled to zero', (w) => gone(w).change('workload', DEPLOYMENT, { desired: 0 })],
    ['not allowed to create pods', refused('is forbidden: no PriorityClass with name high was found')],
    ['a quota refuses', refused('is forbidden: exceeded quota: compute, requested: pods=1')],
    [
      'its ServiceAccount does not exist',
      refused('error looking up service account a/b: serviceaccount "b" not found'),
    ],
    ['Pod Security refuses', refused('is forbidden: violates PodSecurity "restricted:latest": runAsNonRoot != true')],
    ['the failing webhook a.io blocks', refused('Internal error occurred: failed calling webhook "a.io": EOF')],
    ['the webhook b.io denies', refused('admission webhook "b.io" denied the request')],
    ['selector matches no pod', (w) => gone(w).put('workload', DEPLOYMENT, null)],
    ['has no selector', (w) => gone(w).change('service', SINGLE, { selector: undefined })],
    ['no pod has a port named "https"', stuck({ containers: [container({ ports: [] })] })],
    ['cannot be scheduled', stuck({ problem: { reason: 'Unschedulable', message: '' } })],
    ['cannot be pulled', stuck({ problem: { reason: 'ImagePullBackOff', message: '' } })],
    ['are crashing', stuck({ problem: { reason: 'CrashLoopBackOff', message: '' } })],
  ])('%s', (words, arrange) => {
    expect(findings(arrange)[0]).toMatchObject({ code: 'no-ready-endpoints', summary: expect.stringContaining(words) });
  });
});

test('a command names the observed cluster, quoted', () => {
  const [finding] = findings((w) => w.observer('live', { context: "a b'; c" }).put('budget', 'webhook', null));
  expect(finding.fix.command).toMatch(/^kubectl '--context=a b'\\''; c' -n policy create pdb/);
});
