import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seededData } from '@/e2e/history/seeded';
import { eventually, freePort, request, runHookline, serveHookline, startHookline, statePath } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import { DAY, iso } from '@/lib/text';
import { allAre, dashboard } from './support/dashboard';
import { inBatches, median, range, report, timed } from './support/figures';
import { fleet } from './support/fleet';

test('lint', async () => {
  const project = readFileSync(join(import.meta.dirname, '../lint/project.yaml'), 'utf8');
  for (const projects of [20, 200]) {
    const input = range(projects)
      .map((index) => project.replace(/\bpolicy\b(?!\/v1)/g, `project-${index}`))
      .join('---\n');
    const time = await median(async () => expect((await runHookline(['lint', '-'], { input })).code).toBe(0));
    report(`lint, ${projects} projects that each intercept pods`, `${time} ms`);
  }
});

test('explain', async ({ sandbox }) => {
  await fleet(sandbox, { backends: 20, endpoints: 2 });
  const { error } = await (
    await sandbox.target('validating', await sandbox.local('gone', { service: false }))
  ).failing();
  const noise = (index: number): string => JSON.stringify({ level: 'info', msg: `reconciled web-${index} in 12ms` });
  for (const lines of [1, 1500, 15_000]) {
    const input = range(lines)
      .map((index) => (index % 100 === 0 ? JSON.stringify({ level: 'error', error }) : noise(index)))
      .join('\n');
    const time = await median(async () => expect((await runHookline(['explain', '-'], { input })).code).toBe(1));
    report(`explain, a log of ${Math.ceil(input.length / 1000)} kB`, `${time} ms`);
  }
});

for (const days of [1, 10]) {
  test(`export and replay, ${days} days of 10 backends`, async ({ sandbox }) => {
    const { dataDir, end } = await seededData({ days, backends: 10, rollouts: 30 * days, disruptions: 30 * days });
    const hookline = await serveHookline([], { dataDir });
    sandbox.defer(() => hookline.stop());
    const file = statePath(`days-${days}.jsonl.gz`);
    const exportMs = await timed(async () => {
      const response = await fetch(`${hookline.url}/api/v1/recording?from=${iso(end - days * DAY)}`);
      expect(response.status).toBe(200);
      writeFileSync(file, Buffer.from(await response.arrayBuffer()));
    });
    const port = await freePort();
    const replayMs = await timed(() => {
      const replay = startHookline(['replay', file, '--port', String(port)]);
      sandbox.defer(() => replay.stop());
      return eventually(async () => (await fetch(`http://127.0.0.1:${port}/api/v1/rollouts`)).ok, { everyMs: 10 });
    });
    report(`${30 * days} rollouts`, `export ${exportMs} ms, replay until its first answer ${replayMs} ms`);
  });
}

// The namespaces stay, so this has a lab to itself.
test('blast radius @long', async ({ sandbox }) => {
  const { backends } = await fleet(sandbox, { backends: 20, endpoints: 1 });
  const rules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }];
  const targets = await Promise.all(
    backends.map((backend, index) => {
      const namespaceSelector = { matchExpressions: [{ key: 'team', operator: 'NotIn', values: [`t${index}`] }] };
      return sandbox.target('mutating', backend, { spec: { rules, namespaceSelector, objectSelector: {} } });
    }),
  );
  let made = 0;
  for (const namespaces of [500, 5000]) {
    await inBatches(range(namespaces).slice(made), async (index) => {
      const body = { metadata: { name: `team-${index}`, labels: { team: `t${index % 50}` } } };
      expect((await request('POST', '/api/v1/namespaces', { body })).status).toBe(201);
    });
    made = namespaces;
    const hookline = await dashboard(sandbox);
    await allAre(hookline, 'serving', 40);
    for (const view of [`reach?target=${targets[0]?.id}`, 'request?namespace=team-7', 'overview']) {
      const time = await median(() => hookline.json(`/api/v1/${view}`));
      report(`GET /api/v1/${view.split('?')[0]}, ${namespaces} namespaces`, `${time} ms`);
    }
    await hookline.stop();
  }
});
