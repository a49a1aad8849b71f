import { describe, expect, test } from 'vitest';
import { CLUSTER, SINGLE } from '../model/facts';
import { admission, BACKEND, certificate, T0, TARGET, target, World } from '../testing/world';
import { iso } from '../text';
import { ExplainView, TriageView } from '../wire/triage';

const failed = (cause, path = '/validate') =>
  `failed calling webhook "check.example.com": failed to call webhook: Post "https://webhook.policy.svc:443${path}?timeout=10s": ${cause}`;
const REFUSED = failed('connect: connection refused');
const HUNG = failed('context deadline exceeded');
const DENIED = 'admission webhook "check.example.com" denied the request: no';
const TWIN = 'validating/twin/check.example.com';
const failOpen = { admission: admission({ failurePolicy: 'Ignore' }) };
const counted = (changes) => ({
  since: T0,
  total: 4,
  errors: 0,
  failOpens: 0,
  unavailable: 0,
  explained: false,
  failingReads: 1,
  ...changes,
});

const explain = (world, text) => ExplainView.parse(world.view('explain', { text }));
const triage = (world) => TriageView.parse(world.view('triage', { backend: BACKEND }));
const refusing = (world = World.healthy()) => world.at(10_000).refuses('a').refuses('b');
const recovered = (world) => refusing(world).at(20_000).serves('a').serves('b').at(600_000);

describe('explain', () => {
  test.each([
    ['our evidence gives the cause', refusing(), REFUSED, 'failure', 'ready-not-serving', true],
    ['the text shows what probes cannot', World.healthy(), HUNG, 'failure', 'handler-timeout', true],
    [
      'the text names what counters only count',
      World.healthy()
        .at(5000)
        .put('calls', TARGET, counted({ errors: 4 })),
      HUNG,
      'failure',
      'handler-timeout',
      true,
    ],
    ['probes would see it and do not', World.healthy(), REFUSED, 'failure', 'connection-refused', false],
    ['it failed that way a while ago', recovered(), REFUSED, 'failure', 'ready-not-serving', false],
    [
      'it fails in another way now',
      refusing(),
      failed('service "webhook" not found'),
      'failure',
      'ready-not-serving',
      true,
    ],
    [
      'an old text is not taken for the present',
      World.healthy().at(3_600_000),
      `${iso(T0 + 1000)} ${HUNG}`,
      'failure',
      'handler-timeout',
      false,
    ],
    ['a policy denies', World.healthy(), DENIED, 'denial', 'policy-denial', false],
    [
      'a denial is counted with code 503',
      World.healthy()
        .at(5000)
        .put('calls', TARGET, counted({ unavailable: 4 })),
      DENIED,
      'failure',
      'handler-not-ready',
      true,
    ],
  ])('%s', (_, world, text, kind, code, ongoing) => {
    const { matches } = explain(world, text);
    expect(matches).toMatchObject([{ target: TARGET, kind, ongoing }]);
    expect(matches[0].findings[0].code).toBe(code);
    expect(matches[0].wayOut !== undefined).toBe(ongoing);
  });

  test('a fault that only counters showed is over when real calls pass, and not when they stop', () => {
    const afterwards = (calls) =>
      World.healthy()
        .at(5000)
        .put('calls', TARGET, counted({ errors: 4 }))
        .at(400_000)
        .put('calls', TARGET, calls)
        .at(410_000);
    expect(explain(afterwards(counted()), HUNG).matches).toMatchObject([{ ongoing: false }]);
    expect(explain(afterwards(null), HUNG).matches).toMatchObject([{ ongoing: true }]);
  });

  test('the same words get the cause of their own time', () => {
    const world = recovered();
    for (const pod of ['a', 'b']) world.removePod(pod);
    const causeOf = (text) => explain(world.at(700_000), text).matches[0].findings[0].code;
    expect(causeOf(REFUSED)).toBe('no-ready-endpoints');
    expect(causeOf(`${iso(T0 + 21_000)} ${REFUSED}`)).toBe('ready-not-serving');
  });

  test('the URL tells namesakes apart, and without one both are suspects', () => {
    const world = World.healthy().put('target', TWIN, target({ id: TWIN, configuration: 'twin', path: '/twin' }));
    expect(explain(world, failed('EOF', '/twin')).matches).toMatchObject([{ target: TWIN, kind: 'failure' }]);
    expect(explain(world, 'failed calling webhook "check.example.com"').matches).toMatchObject([
      { kind: 'suspect' },
      { kind: 'suspect' },
    ]);
  });

  test('a timeout that names nothing points at what hangs, though it fails open', () => {
    const world = World.healthy().put(
      'target',
      TWIN,
      target({ id: TWIN, name: 'twin.example.com', path: '/twin', ...failOpen }),
    );
    for (const pod of ['a', 'b']) world.probe('path', pod, { outcome: 'timeout' }, '/twin');
    const { matches } = explain(world, 'Timeout: request did not complete within requested timeout');
    expect(matches).toMatchObject([
      { target: TWIN, kind: 'suspect', wayOut: { text: expect.stringContaining('Cut its timeout') } },
    ]);
  });

  test('a name that the cluster lacks is no match', () => {
    expect(explain(World.healthy(), REFUSED.replace('check.', 'other.'))).toMatchObject({
      headline: { status: 'unknown' },
      matches: [],
      unmatched: [{ reason: expect.stringContaining('no webhook named other.example.com') }],
    });
  });
});

describe('the way out', () => {
  const denying = (world) => world.at(5000).put('calls', TARGET, counted({ unavailable: 4 }));
  const hanging = World.healthy()
    .at(5000)
    .put('calls', TARGET, counted({ errors: 4, slowMs: { above: 10_000, atMost: 25_000 } }));
  const changed = ({ command }) =>
    JSON.parse(command.slice(command.indexOf("'") + 1, -1)).flatMap(({ op, path }) => (op === 'test' ? [] : [path]));

  test.each([
    ['a refusal', refusing(), [['/webhooks/0/failurePolicy']]],
    ['a refusal that fails open already', refusing(World.healthy().change('target', TARGET, failOpen)), []],
    ['a hang that only counters show', hanging, [['/webhooks/0/failurePolicy', '/webhooks/0/timeoutSeconds']]],
    [
      'a 503 denial, failing open',
      denying(World.healthy().change('target', TARGET, failOpen)),
      [['/webhooks/0/matchConditions']],
    ],
    ['no fault', World.healthy(), []],
  ])('for %s', (_, world, paths) => {
    expect(triage(world).waysOut.map(changed)).toEqual(paths);
  });

  test('it quotes names, and says who will put it back', () => {
    const odd = { configuration: "it's $(odd)", provenance: { deployer: 'Argo CD application policy' } };
    const [way] = triage(refusing(World.healthy().change('target', TARGET, odd))).waysOut;
    expect(way.command).toContain(` 'it'\\''s $(odd)' `);
    expect(way.revertedBy).toContain('Argo CD application policy');
  });

  test('a 503 denial blocks requests, whatever the failure policy', () => {
    const world = denying(World.healthy().change('target', TARGET, failOpen));
    expect(world.view('overview').headline.text).toContain('blocked');
    expect(triage(world).unenforced).toEqual([]);
  });
});

describe('unenforced stretches', () => {
  const open = () =>
    World.healthy()
      .change('target', TARGET, failOpen)
      .put(
        'api',
        '/v1',
        { stale: false, resources: [{ name: 'configmaps', kind: 'ConfigMap', namespaced: true, subresources: [] }] },
        CLUSTER,
      );

  test('probes time them, and a webhook that fails closed has none', () => {
    expect(triage(recovered(open())).unenforced).toMatchObject([
      {
        start: iso(T0 + 10_000),
        end: iso(T0 + 20_000),
        evidence: 'probes',
        command: expect.stringContaining('get configmaps'),
      },
    ]);
    expect(triage(recovered()).unenforced).toEqual([]);
  });

  test('counted ones run from read to read, and not for as long as the failure is held', () => {
    const world = open()
      .at(30_000)
      .put('calls', TARGET, counted({ since: T0 + 1000, failOpens: 4 }));
    expect(triage(world.at(60_000)).unenforced).toMatchObject([{ end: null }]);
    expect(triage(world.at(300_000).put('calls', TARGET, null)).unenforced).toMatchObject([
      { start: iso(T0 + 1000), end: iso(T0 + 30_000), evidence: 'counters', failOpens: 4 },
    ]);
  });
});

describe('changes', () => {
  const by = (manager, ms, owners?) => ({ provenance: { manager, writtenAt: T0 + ms, owners } });
  const bundle = (id) => ({ id, state: 'present', certificates: [certificate({ fingerprint: id })] });

  test('each has its difference and its manager, newest first', () => {
    const world = World.healthy()
      .at(10_000)
      .change('target', TARGET, { timeoutSeconds: 5, ...by('helm', 10_000) })
      .at(20_000)
      .change('service', SINGLE, { selector: { app: 'typo' }, ...by('kubectl-edit', 20_000) })
      .at(30_000)
      .change('workload', 'Deployment/webhook', { desired: 0, ...by('helm', -5000, { replicas: 'autoscaler' }) })
      .at(40_000)
      .put('chain', 'next', [certificate({ fingerprint: 'next' })])
      .probe('tls', 'a', { outcome: 'ok', chain: 'next' })
      .at(50_000)
      .change('target', TARGET, { bundle: { id: 'none', state: 'empty', certificates: [] } });
    expect(
      triage(world).changes.map(({ kind, manager, differences: [first] }) => [kind, manager, first.field]),
    ).toEqual([
      // A removal leaves no mark in managedFields, and Helm is not to be blamed for it.
      ['bundle', undefined, 'caBundle'],
      ['certificate', undefined, 'certificate'],
      ['workload', 'autoscaler', 'replicas'],
      ['service', 'kubectl-edit', 'selector'],
      ['configuration', 'helm', 'timeoutSeconds'],
    ]);
  });

  test.each([
    [3, undefined],
    [4, 'The CA bundle of policy keeps being rewritten, by argocd and cainjector.'],
  ])('%i rewrites of a bundle', (times, summary) => {
    const world = World.healthy();
    for (let turn = 1; turn <= times; turn++) {
      const caBundle = turn % 2 ? 'argocd' : 'cainjector';
      world.at(turn * 10_000).change('target', TARGET, { bundle: bundle(caBundle), ...by('other', 0, { caBundle }) });
    }
    const [{ findings }] = world.view('targets').targets;
    expect(findings.find(({ code }) => code === 'bundle-contested')?.summary).toBe(summary);
  });
});
