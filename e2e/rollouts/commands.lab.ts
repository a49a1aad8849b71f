import { readFileSync, writeFileSync } from 'node:fs';
import { describe } from 'vitest';
import {
  apply,
  Backend,
  eventually,
  get,
  kubectl,
  runHookline,
  type Sandbox,
  startHookline,
  statePath,
} from '@/e2e/lab';
import { test } from '@/e2e/lab/vitest';
import { applying, fileOf, resultOf, watch, watchArgs } from './watching';

const SOUND = { drainMs: 5000, listenAfterMs: 2000 };

async function serving(sandbox: Sandbox, options = {}) {
  const backend = await sandbox.pods('webhook', { behaviour: SOUND, ...options });
  const target = await sandbox.target('validating', backend);
  await target.serving();
  return { backend, target };
}

const saying = (running: ReturnType<typeof startHookline>, words: string) =>
  eventually(() => running.output.stderr.includes(words));

describe.concurrent('watch', { timeout: 420_000 }, () => {
  test('a command that changes nothing, fails, hangs or cannot start', async ({ sandbox, expect }) => {
    const { backend } = await serving(sandbox);
    const bystander = await sandbox.local('bystander');
    await sandbox.target('validating', bystander);

    // As kubectl does, it takes the namespace from the context.
    const kubeconfig = statePath(`${sandbox.namespace}.conf`);
    writeFileSync(kubeconfig, readFileSync(statePath('admin.conf')));
    await kubectl('--kubeconfig', kubeconfig, 'config', 'set-context', '--current', '--namespace', sandbox.namespace);
    const idle = await runHookline(['watch', 'deploy/webhook', '--kubeconfig', kubeconfig, '--', 'echo', '-n', 'said']);
    expect(idle).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Clean: the command changed no pod/) });
    expect(idle.stderr).toContain('said');
    expect(idle.stdout + idle.stderr).not.toMatch(/\r/);

    const failed = await watch(backend, ['sh', '-c', 'exit 3']);
    expect(failed).toMatchObject({ code: 1, verdict: 'unknown', finished: false, command: { exitCode: 3 } });
    expect(failed.sentence).toContain('failed with exit code 3');

    const hung = await watch(backend, ['sleep', '600'], ['--timeout', '2s']);
    expect(hung).toMatchObject({ code: 1, verdict: 'unknown', command: { signal: 'SIGTERM' } });

    const missing = await runHookline(watchArgs(backend, ['no such program']));
    expect(missing).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(/Cannot start .*no shell/) });

    const running = startHookline(watchArgs(backend, ['sh', '-c', 'echo begun; exec sleep 600']));
    await saying(running, 'begun');
    expect(resultOf(await running.stop('SIGTERM'))).toMatchObject({ code: 2, command: { signal: 'SIGTERM' } });

    expect(bystander.record('call')).toEqual([]);
  });

  test('with no command it waits for a rollout, and one that it joins late is unknown', async ({ sandbox, expect }) => {
    const { backend } = await serving(sandbox);
    const none = await watch(backend, [], ['--timeout', '3s']);
    expect(none).toMatchObject({
      code: 2,
      verdict: 'unknown',
      sentence: expect.stringContaining('no rollout had begun'),
    });

    const early = startHookline(watchArgs(backend, []));
    await saying(early, 'Waiting for a rollout');
    await backend.rollOut({ behaviour: { ...SOUND, ready: 'never' } });
    await eventually(() => backend.record('listening').length === 2);
    const late = startHookline(watchArgs(backend, []));
    await saying(late, 'Watching');
    await backend.set({ ready: 'synced' });
    expect(resultOf(await early.finished)).toMatchObject({ code: 0, verdict: 'clean', changed: true });
    expect(resultOf(await late.finished)).toMatchObject({
      code: 2,
      sentence: expect.stringContaining('after it started'),
    });
  });

  test('a rollout that does not finish is never clean', async ({ sandbox, expect }) => {
    const { backend } = await serving(sandbox);
    const stuck = backend.nextManifest({ container: { image: 'lab.local/missing:1' } });
    const result = await watch(backend, applying(stuck), ['--timeout', '20s', '--max-down', '1h']);
    expect(result, result.told).toMatchObject({ code: 1, verdict: 'unknown', finished: false });

    const typo = await runHookline(['watch', 'sts/webhook', '-n', sandbox.namespace, '--timeout', '3s', '--', 'true']);
    expect(typo).toMatchObject({ code: 2, stdout: expect.stringContaining('StatefulSet/webhook did not exist') });
  });

  test('two backends that fail together count once, and --max-down bounds that', async ({ sandbox, expect }) => {
    const { backend } = await serving(sandbox, {
      behaviour: { listenAfterMs: 3000 },
      workload: { strategy: { type: 'Recreate' } },
      service: { ports: [443, 444].map((port) => ({ name: `p${port}`, port, targetPort: 9443 })) },
    });
    await (await sandbox.target('mutating', backend, { port: 444 })).serving();
    const result = await watch(backend, applying(backend.nextManifest()), ['--max-down', '5m']);
    expect(result, result.told).toMatchObject({ verdict: 'disturbed', finished: true });
    expect(result.code).toBe(result.complete ? 0 : 1);
    const [first = 0, second = 0] = result.rollouts.map(({ downMs }) => downMs);
    expect(Math.min(first, second)).toBeGreaterThan(2000);
    expect(result.downMs).toBeGreaterThanOrEqual(Math.max(first, second));
    expect(result.downMs).toBeLessThan(first + second - 2000);
  });
});

describe.concurrent('wait', () => {
  for (const via of ['direct', 'port-forward']) {
    test(`returns only when a real call passes, ${via}`, async ({ sandbox, expect }) => {
      const running = startHookline(['wait', `${sandbox.namespace}-*`, '--via', via, '--json']);
      sandbox.defer(() => running.stop());
      await saying(running, 'No target matches');
      const backend = await sandbox.pods('webhook', { behaviour: { ready: 'always', synced: false } });
      const target = await sandbox.target('validating', backend, { caBundle: '' });
      await saying(running, 'is down');
      await target.setBundle(backend.material.caBundlePem);
      await saying(running, 'not synced');
      expect(running.process.exitCode).toBeNull();
      await backend.set({ synced: true });

      const { code, stdout } = await running.finished;
      expect(await target.call()).toMatchObject({ ok: true, answeredBy: expect.any(String) });
      expect([code, JSON.parse(stdout).targets]).toMatchObject([0, [{ id: target.id, status: 'serving' }]]);
    });
  }

  test('does not return while only the Service address fails', async ({ sandbox, expect }) => {
    const backend = await sandbox.local();
    const target = await sandbox.target('validating', backend);
    await target.serving();
    const { spec } = await get<{ spec: { clusterIP: string } }>(backend.serviceManifest());
    // With a local policy and no endpoint on this node, kube-proxy drops what is sent to the address.
    await apply(backend.serviceManifest({ clusterIP: spec.clusterIP, internalTrafficPolicy: 'Local' }));
    await backend.set({ closeConnections: true, dropConnections: true });
    await target.failing();
    const { code, stderr } = await runHookline(['wait', target.id, '--timeout', '15s']);
    expect([code, stderr]).toEqual([2, expect.stringContaining("Service's address")]);
  });

  test('runs out with 1 for what fails or is missing, and 2 for what it cannot see', async ({ sandbox, expect }) => {
    const broken = await sandbox.target(
      'validating',
      await sandbox.local('broken', { behaviour: { fault: 'deny-503' } }),
    );
    // The API server's own loopback, which Hookline never dials.
    const hidden = await sandbox.target(
      'validating',
      new Backend(sandbox.namespace, 'hidden', {}, 'https://127.0.0.1:1'),
    );
    const wait = (...args: string[]) => runHookline(['wait', '--timeout', '15s', ...args]);
    expect(await Promise.all([wait(broken.id), wait('nothing'), wait(hidden.id)])).toMatchObject([
      { code: 1, stderr: expect.stringMatching(/Gave up after 15 s.*503/) },
      { code: 1, stderr: expect.stringContaining('No target matches nothing') },
      { code: 2 },
    ]);
  });
});

describe.concurrent('--sample', () => {
  const check = async (id: string, sample: unknown) => {
    const { stdout, stderr } = await runHookline(['check', id, '--json', '--sample', fileOf(sample)]);
    const [{ status, evidence, findings }] = JSON.parse(stdout).targets;
    return { status, evidence, stderr, code: findings[0]?.code };
  };
  const PASSED = { status: 'serving', evidence: 'A dry-run write passed through the API server' };

  test('a denial is an answer, one with code 503 a failure, and nothing is written', async ({ sandbox, expect }) => {
    const backend = await sandbox.local();
    const target = await sandbox.target('validating', backend);
    await target.serving();
    expect(await check(target.id, target.sample)).toMatchObject(PASSED);
    await backend.set({ fault: 'deny' });
    expect(await check(target.id, target.sample)).toMatchObject(PASSED);
    await backend.set({ fault: 'deny-503' });
    expect(await check(target.id, target.sample)).toMatchObject({ status: 'down', code: 'sample-failing' });
    await backend.set({ fault: 'wrong-uid' });
    expect(await check(target.id, target.sample)).toMatchObject({ status: 'down', code: 'sample-failing' });
    await expect(get(target.sample)).rejects.toThrow('404');
  });

  for (const operation of ['CREATE', 'UPDATE']) {
    test(`an exported object that exists goes through a webhook on ${operation}, unchanged`, async ({
      sandbox,
      expect,
    }) => {
      const backend = await sandbox.local();
      const rules = [{ apiGroups: [''], apiVersions: ['v1'], operations: [operation], resources: ['configmaps'] }];
      const labels = { 'lab.test/validating': 'webhook' };
      const stored = await apply({
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'sample', namespace: sandbox.namespace, labels },
      });
      const target = await sandbox.target('validating', backend, { spec: { rules } });
      const reviews = () =>
        backend.record('call').flatMap(({ call }) => (call?.body ? [JSON.parse(call.body).request] : []));
      await eventually(async () => {
        expect(await check(target.id, { ...stored, data: { changed: 'yes' } })).toMatchObject(PASSED);
        expect(reviews().at(-1)).toMatchObject({ operation, dryRun: true, name: 'sample' });
      });
      expect(await get(stored)).toEqual(stored);
    });
  }

  test('says what it cannot show', async ({ sandbox, expect }) => {
    const backend = await sandbox.local();
    const target = await sandbox.target('validating', backend, { spec: { failurePolicy: 'Ignore' } });
    const closed = await sandbox.target('mutating', backend);
    await closed.serving();
    const unlabelled = { ...closed.sample, metadata: { name: 'sample', namespace: sandbox.namespace } };
    const results = await Promise.all([
      check(target.id, target.sample),
      check(closed.id, unlabelled),
      check(closed.id, { ...closed.sample, kind: 'Configmap' }),
      check(closed.id, { ...closed.sample, data: { 'no/slash': '' } }),
    ]);
    expect(results.map(({ stderr }) => stderr)).toEqual([
      expect.stringContaining('fail-open webhook hides its failures'),
      expect.stringMatching(/matches no watched target.*objectSelector/),
      expect.stringContaining('serves no kind Configmap'),
      expect.stringMatching(/fails for another reason.*no\/slash/),
    ]);
    for (const { status, evidence } of results)
      expect([status, evidence]).toEqual(['serving', expect.stringContaining('path found')]);
  });
});
