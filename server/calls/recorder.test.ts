import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sum } from '@/lib/collections';
import { admission, BACKEND, T0, TARGET, target, World } from '@/lib/testing/world';
import { HOUR, SECOND } from '@/lib/text';
import { render } from '@/lib/views';
import { foldSource } from '@/lib/views/source';
import { Journal } from '@/server/journal';
import { Counters } from './counters';
import { Recorder } from './recorder';
import { Servers } from './servers';
import { HOLD_MS } from './tally';

const PREFIX = 'apiserver_admission_webhook';
const LABELS = 'name="check.example.com",operation="CREATE",type="validating"';

/** An API server's counters as its /metrics gives them. A series appears on its first use. */
class Process {
  counts = { fast: 0, slow: 0, errors: 0, failOpens: 0, unavailable: 0, denials: 0 };
  constructor(readonly startedAt = T0 - HOUR) {}

  get counters() {
    const { slow, errors, failOpens, unavailable, denials } = this.counts;
    const total = sum(Object.values(this.counts), (each) => each);
    const rejection = (type, code) =>
      `${PREFIX}_rejection_count{error_type="${type}",${LABELS},rejection_code="${code}"}`;
    const bucket = (le) => `${PREFIX}_admission_duration_seconds_bucket{${LABELS},le="${le}"}`;
    const series = [
      ['apiserver_admission_step_admission_duration_seconds_count{operation="CREATE",type="validate"}', 4 * total],
      [`${PREFIX}_admission_duration_seconds_count{${LABELS}}`, total],
      [bucket('2.5'), total - slow],
      [bucket('10'), total],
      [bucket('+Inf'), total],
      [`${PREFIX}_fail_open_count{name="check.example.com",type="validating"}`, failOpens],
      [rejection('calling_webhook_error', 503), errors],
      [rejection('no_error', 503), unavailable],
      [rejection('no_error', 403), denials],
      ['process_start_time_seconds', (this.startedAt / SECOND).toExponential()],
    ];
    const counters = new Counters();
    for (const [name, value] of series)
      if (value || (total && name.includes('bucket'))) counters.take(`${name} ${value}`);
    return counters;
  }
}

function start(world = World.healthy()) {
  const journal = new Journal(world.fold());
  const [servers, recorder, usual] = [new Servers(), new Recorder(journal), new Process()];
  let now = T0 + 10 * SECOND;
  const view = (name, query = {}) =>
    render(
      foldSource(journal.fold, () => now),
      name,
      query,
    );
  const report = (id = TARGET) => view('targets').targets.find((each) => each.id === id);
  const read = (calls = {}, server = usual, afterMs = 5 * SECOND) => {
    now += afterMs;
    for (const [kind, amount] of Object.entries(calls)) server.counts[kind] += amount;
    const window = servers.take(server.counters, now, now);
    if (window) recorder.record(window, now, () => false);
    return report()?.status;
  };
  read();
  const facts = () =>
    journal
      .table(BACKEND, 'calls')
      .get(TARGET)
      ?.entries.flatMap(({ value }) => value ?? []) ?? [];
  return { read, view, report, facts, now: () => now, codes: (id) => report(id).findings.map(({ code }) => code) };
}

test.each([
  [{ fast: 5, denials: 5 }, 'serving', undefined],
  [{ errors: 5 }, 'down', 'calls-failing'],
  [{ errors: 1, fast: 5 }, 'degraded', 'calls-failing'],
  [{ failOpens: 5 }, 'down', 'failing-open'],
  [{ unavailable: 5 }, 'down', 'handler-not-ready'],
])('%j makes it %s', (calls, status, code) => {
  const { read, report, facts } = start();
  expect(read(calls)).toBe(status);
  expect(report().findings.find(({ severity }) => severity !== 'advice')?.code).toBe(code);
  expect(facts()).toMatchObject([{ share: 0.25 }]);
});

test('a failure stands while no call comes, until one passes or for a bounded time', () => {
  const { read, facts } = start();
  expect([read({ errors: 1 }), read(), read({ errors: 1 }), read(), read({ fast: 1 })]).toEqual([
    'down',
    'down',
    'down',
    'down',
    'serving',
  ]);
  expect(facts().map(({ failingReads }) => failingReads)).toEqual([1, 2, 0]);
  expect([read({ errors: 1 }), read({}, undefined, HOLD_MS - 1), read()]).toEqual(['down', 'down', 'serving']);
});

test('a failure that probes saw ends when they say so', () => {
  const { read, facts } = start(World.healthy().at(16_000).refuses('a').at(18_000).serves('a'));
  expect(read({ errors: 3 })).toBe('serving');
  expect(facts()).toMatchObject([{ errors: 3, explained: true }]);
});

test('so does one that a Service address showed before it ever answered', () => {
  const refused = { outcome: 'refused', unproven: 'backend' };
  const world = World.healthy().at(16_000).probe('route', '', refused).at(17_000).probe('route', '', { outcome: 'ok' });
  expect(start(world).read({ errors: 3 })).toBe('serving');
});

test.each([
  [{ errors: 4, fast: 2 }, 'serving', 'degraded'],
  [{ errors: 4 }, 'down', 'down'],
])("a new target's first calls, %j, make it %s, and the same again %s", (calls, first, second) => {
  const { read } = start(
    World.healthy().at(1000).put('target', TARGET, null).at(16_000).put('target', TARGET, target()),
  );
  expect([read(calls), read(calls)]).toEqual([first, second]);
});

test('first calls that failed open are listed, though the status has recovered', () => {
  const open = target({ admission: admission({ failurePolicy: 'Ignore' }) });
  const { read, view } = start(
    World.healthy().at(1000).put('target', TARGET, null).at(16_000).put('target', TARGET, open),
  );
  expect(read({ failOpens: 4, fast: 2 })).toBe('serving');
  expect(view('triage', { backend: BACKEND }).unenforced).toMatchObject([{ evidence: 'counters', failOpens: 4 }]);
});

test('first calls that failed keep an install from being clean', () => {
  const verdictAfter = (calls) => {
    const world = World.healthy().probe('route', '', { outcome: 'ok' });
    world.change('workload', 'Deployment/webhook', { createdAt: T0 + 16_000 });
    for (const name of ['a', 'b'])
      world.change('pod', name, { createdAt: T0 + 16_000, reached: { ready: T0 + 18_000 } });
    for (const observation of world.observations) if (observation.scope === BACKEND) observation.at = T0 + 19_000;
    const { read, view } = start(world);
    read(calls);
    read();
    return view('rollouts').rollouts.map(({ kind, verdict }) => `${kind} ${verdict}`);
  };
  expect(verdictAfter({ fast: 6 })).toEqual(['install clean']);
  expect(verdictAfter({ errors: 4, fast: 2 })).toEqual(['install unknown']);
});

test.each([
  ['its pod is replaced', (world) => world.removePod('a')],
  ['it is reconfigured', (world) => world.change('target', TARGET, { timeoutSeconds: 30 })],
])('a failure is not held once %s', (_, change) => {
  const { read } = start(change(World.healthy().at(27_000)));
  expect([read({ errors: 1 }), read(), read()]).toEqual(['down', 'down', 'serving']);
});

test('a healthy target writes six facts an hour, and a quiet one none', () => {
  const [busy, quiet] = [start(), start()];
  for (let reads = 0; reads < 121; reads++) {
    busy.read({ fast: reads }, undefined, 30 * SECOND);
    quiet.read({}, undefined, 30 * SECOND);
  }
  expect(busy.facts().length).toBeLessThanOrEqual(7);
  expect(quiet.facts()).toEqual([]);
  expect(busy.read({ errors: 1 })).toBe('down');
  expect(sum(busy.facts(), ({ total }) => total)).toBe((120 * 121) / 2 + 1);
});

test('slow calls are a warning once they have come twice, and until they stop', () => {
  const { read, codes } = start();
  const warns = (calls) => read(calls) && codes().includes('slow-handler');
  expect([{ fast: 9 }, { slow: 1 }, { slow: 5, fast: 50 }, { fast: 9 }].map(warns)).toEqual([
    false,
    false,
    true,
    false,
  ]);
});

describe('several API servers', () => {
  test("a failure ends when calls pass on its server's successor", () => {
    const { read, now } = start();
    expect(read({ errors: 5 })).toBe('down');
    const successor = new Process(now() + SECOND);
    expect(read({}, new Process(T0 - 2 * HOUR))).toBe('down');
    expect(read({ fast: 1 }, successor)).toBe('serving');
  });

  test("another's old failures are no news, and a restarted one's all are", () => {
    const { read, facts, now } = start();
    expect(read({ errors: 1000 }, new Process(T0 - 2 * HOUR))).toBe('serving');
    expect(read({ errors: 2 }, new Process(now() + SECOND))).toBe('down');
    expect(facts()).toMatchObject([{ errors: 2 }]);
  });

  test('counters that fall start afresh', () => {
    const { read, facts } = start();
    for (const fast of [10, -8, 0]) read({ fast });
    read({ errors: 1 });
    expect(facts().map(({ total }) => total)).toEqual([10, 1]);
  });

  test("one server's passing calls do not clear another's failures", () => {
    const { read } = start();
    const other = new Process(T0 - 2 * HOUR);
    read({}, other);
    expect([read({ errors: 5 }), read({ fast: 5 }, other), read({ errors: 5 }), read({ fast: 1 })]).toEqual([
      'down',
      'down',
      'degraded',
      'serving',
    ]);
  });

  test('in any order of reads, each call and each failure counts once', () => {
    const step = fc.record({ server: fc.nat(2), fast: fc.nat(3), errors: fc.constantFrom(0, 0, 1) });
    fc.assert(
      fc.property(fc.array(step, { maxLength: 25 }), (steps) => {
        const { read, facts } = start();
        const servers = [2, 3, 4].map((hours) => new Process(T0 - hours * HOUR));
        for (const server of servers) read({ errors: 500 }, server);
        for (const { server, ...calls } of [...steps, { server: 0, errors: 1 }]) read(calls, servers[server]);
        expect(sum(facts(), ({ errors }) => errors)).toBe(sum(steps, ({ errors }) => errors) + 1);
        expect(sum(facts(), ({ total }) => total)).toBe(sum(steps, ({ fast, errors }) => fast + errors) + 1);
      }),
      { seed: 5, numRuns: 50 },
    );
  });
});

describe('two configurations with one webhook name', () => {
  const TWIN = 'validating/twin/check.example.com';
  const withTwin = (changes = {}, outcome = 'ok') => {
    const world = World.healthy().put(
      'target',
      TWIN,
      target({ id: TWIN, configuration: 'twin', path: '/twin', ...changes }),
    );
    for (const pod of ['a', 'b']) world.probe('path', pod, { outcome }, '/twin');
    return world;
  };

  test.each([
    ['probes show which fails', withTwin({}, 'not-found'), { errors: 3 }, 'serving', 'down'],
    [
      'only one can fail open',
      withTwin({ admission: admission({ failurePolicy: 'Ignore' }) }),
      { failOpens: 3 },
      'serving',
      'down',
    ],
    ['one is never called', withTwin({ dormant: 'it has no rules' }), { errors: 3 }, 'down', 'inactive'],
    ['nothing tells them apart', withTwin(), { errors: 3 }, 'unknown', 'unknown'],
    [
      'the broken one has just been deleted',
      withTwin({}, 'not-found').at(17_000).put('target', TWIN, null),
      { errors: 3 },
      'serving',
      undefined,
    ],
  ])('%s', (_, world, calls, first, twin) => {
    const { read, report } = start(world);
    expect([read(calls), report(TWIN)?.status]).toEqual([first, twin]);
  });
});

test('no line makes the parser throw or count less than nothing', () => {
  const piece = fc.constantFrom(`${PREFIX}_fail_open_count`, '{', '}', LABELS, ' ', '-1', 'NaN', '7', '"', ',');
  fc.assert(
    fc.property(fc.array(fc.array(fc.oneof(piece, fc.string()))), (lines) => {
      const counters = new Counters();
      for (const line of lines) counters.take(line.join(''));
      expect(counters.since(new Counters())).toBeDefined();
    }),
    { seed: 5 },
  );
});
