// `hookline check` against the real API server: for each set-up, both must tell the same story.
import { beforeAll, describe, expect, test } from 'vitest';
import { type Finished, type LocalBackend, runHookline, Sandbox } from '@/e2e/lab';
import { CONTROL_PLANE } from '@/e2e/lab/control-plane';
import { discoveryError } from '@/e2e/triage/discovery-error';
import { type Explanations, expectExplained, explainAll } from '@/e2e/triage/real-errors';
import { LOOPBACK_URL } from './addresses';
import { type Case, install, measureAll, settle, setups, type Truth } from './cases';
import type { Route } from './setup';

interface Reported {
  id: string;
  status: string;
  evidence: string;
  findings: { code: string; severity: string; summary: string }[];
}

const RUNS: { via: Route; review: boolean }[] = [
  { via: 'direct', review: false },
  { via: 'direct', review: true },
  { via: 'port-forward', review: true },
];

// Whether an answer is slow is not the question here, and on a busy machine any may be.
const CHECK = ['check', '--json', '--stall', '10s'];
const BATCH = 64;
const OVERLOADED = /too busy|not been (answered|checked) yet|port-forward to it|not probed yet/i;

let cases: Case[];
let truths: Truth[];
let explanations: Explanations;
let loopbackDials: number;
const results = new Map<object, Reported[]>();

const targetOf = (title: string) => cases.find(({ setup }) => setup.title === title)?.target ?? expect.fail(title);
const targetsIn = (result?: Finished): Reported[] => JSON.parse(result?.stdout || expect.fail(result?.stderr)).targets;

/** In batches: most set-ups share three pods, which a busy machine cannot make answer all of them at once. */
async function checkAll({ via, review }: (typeof RUNS)[number]): Promise<Reported[]> {
  const check = async (ids: string[]): Promise<Reported[]> =>
    targetsIn(await runHookline([...CHECK, '--via', via, review ? '--review' : '--no-review', ...ids]));
  const reported: Reported[] = [];
  for (let start = 0; start < cases.length; start += BATCH)
    reported.push(...(await check(cases.slice(start, start + BATCH).map(({ target }) => target.id))));
  // Overloaded, Hookline rightly says that it cannot tell. Those alone get a second look.
  const overloaded = reported.filter(({ status, evidence }) => status === 'unknown' && OVERLOADED.test(evidence));
  return overloaded.length > 0 ? [...(await check(overloaded.map(({ id }) => id))), ...reported] : reported;
}

beforeAll(async () => {
  const sandbox = await Sandbox.open();
  try {
    cases = await install(sandbox);
    await settle(cases);
    const [loopback] = (targetOf(LOOPBACK_URL).backend as LocalBackend).servers;
    loopbackDials = -Number(loopback?.connectionsAccepted);
    for (const run of RUNS) results.set(run, await checkAll(run));
    loopbackDials += Number(loopback?.connectionsAccepted);
    // Measured once, with no retry, and after Hookline has looked.
    truths = await measureAll(cases);
    explanations = await explainAll(cases, truths, (await discoveryError(sandbox)).error);
  } catch (error) {
    await sandbox.close();
    throw error;
  }
  return () => sandbox.close();
}, 600_000);

describe.each(setups.map((setup, index) => [setup.title, setup, index] as const))('%s', (_, setup, index) => {
  test(`real calls show it ${setup.real}`, () => {
    expect(truths[index]?.status, truths[index]?.errors[0]).toBe(setup.real);
    for (const error of truths[index]?.errors ?? []) expect(error).toMatch(setup.words ?? /^$/);
  });

  if (setup.real === 'down' || setup.real === 'degraded') {
    test('its errors lead explain to it and to the cause', () => {
      expectExplained(explanations, cases[index] ?? expect.fail(), truths[index]?.errors ?? []);
    });
  }

  test.each(RUNS.filter((run) => run.review || !setup.review))('check agrees via $via, review $review', (run) => {
    const reported = results.get(run)?.find(({ id }) => id === cases[index]?.target.id);
    const alarms = reported?.findings.filter(({ severity }) => severity !== 'advice') ?? [];
    const evidence = JSON.stringify({
      apiServer: truths[index]?.errors[0],
      evidence: reported?.evidence,
      hookline: alarms.map(({ code, severity, summary }) => `${severity} ${code}: ${summary}`),
    });
    const blind = setup.byRouting || setup.blind?.includes(run.via);
    expect(reported?.status, evidence).toBe(blind ? 'unknown' : truths[index]?.status);

    // The root cause, once. Where calls fail, warnings of what else is amiss are fair; where they pass, none is.
    const right = blind ? [] : [setup.code ?? []].flat();
    const failing = !blind && (setup.real === 'down' || setup.real === 'degraded');
    const excused = ({ code, severity }: Reported['findings'][number]) =>
      severity === 'warning' && !right.includes(code) && (failing || setup.tolerated?.includes(code));
    const codes = alarms.filter((finding) => !excused(finding)).map(({ code }) => code);
    expect(codes, evidence).toEqual(right.length > 0 ? [expect.toBeOneOf(right)] : []);
    if (!failing)
      expect(
        alarms.filter(({ severity }) => severity === 'critical'),
        evidence,
      ).toEqual([]);
  });
});

test.each(setups.filter(({ byRouting }) => byRouting))(
  'told how the API server routes, it is right about $title',
  async (setup) => {
    const routing = CONTROL_PLANE.routesToEndpoints ? 'endpoints' : 'service';
    const [reported] = targetsIn(await runHookline([...CHECK, '--routing', routing, targetOf(setup.title).id]));
    expect(reported?.status).toBe(setup.real);
    expect(reported?.findings.find(({ severity }) => severity !== 'advice')?.code).toBe(setup.code);
  },
);

test('explain blames no target that serves', () => {
  const blamed = Object.values(explanations).flatMap((matches) => matches.filter(({ kind }) => kind === 'failure'));
  const serving = cases.filter(({ setup }) => setup.real === 'serving').map(({ target }) => target.id);
  expect(blamed.filter(({ target }) => serving.includes(target))).toEqual([]);
});

test('a URL on loopback is never dialled', () => {
  expect(loopbackDials).toBe(0);
});

test('with no target named, it checks them all, and lists no local APIService', async () => {
  const result = await runHookline(CHECK);
  expect(result.code).toBe(1);
  const ids = targetsIn(result).map(({ id }) => id);
  expect(ids).toEqual(expect.arrayContaining(cases.map(({ target }) => target.id)));
  const apiServices = ids.filter((id) => id.startsWith('apiservice/'));
  const registered = cases.filter(({ target }) => target.kind === 'apiservice');
  expect(apiServices.sort()).toEqual(registered.map(({ target }) => target.id).sort());
});

test.each([
  [0, ['a validating webhook', 'a conversion webhook', 'an APIService', 'no rules, and no Service']],
  [0, ['a year-long certificate with two days left']],
  [1, ['a validating webhook', 'one replica of two does not listen']],
  [1, ['no Service, failing open']],
  [1, [LOOPBACK_URL, 'no Service']],
  [2, [LOOPBACK_URL]],
])('it exits with %i for %j', async (code, titles) => {
  const ids = titles.map((title) => targetOf(title).id);
  const result = await runHookline([...CHECK, ...ids]);
  expect(
    targetsIn(result)
      .map(({ id }) => id)
      .sort(),
  ).toEqual(ids.sort());
  expect(result.code, result.stdout).toBe(code);
});

test.each([
  [['no-such-webhook'], 'no-such-webhook'],
  [['--via', 'pigeon'], 'pigeon'],
])('it exits with 2 for %j, and names the cause', async (args, cause) => {
  const result = await runHookline(['check', ...args]);
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
});
