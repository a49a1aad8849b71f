import { spawn, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { bearer, ROOT, send } from '@/e2e/access/testing/client';
import { person } from '@/e2e/access/testing/people';
import { listen } from '@/e2e/kube/testing/access';
import { eventually, freePort, NODE_IP, type Sandbox, serveHookline, statePath } from '@/e2e/lab';
import { cachePath } from '@/e2e/lab/cache';
import { expect, test } from '@/e2e/lab/vitest';

const RULES = join(ROOT, 'deploy/chart/files/alerts.yaml');
const DASHBOARD = JSON.parse(readFileSync(join(ROOT, 'deploy/grafana/hookline.json'), 'utf8'));

function promtool(args: string[], input?: string) {
  const { status, stdout, stderr, error } = spawnSync(cachePath('prometheus/promtool'), args, {
    input,
    encoding: 'utf8',
  });
  expect(status, `${error ?? ''}${stdout}${stderr}`).toBe(0);
}

/** A real Prometheus with the shipped rules. Returns the way to query it. */
async function startPrometheus(sandbox: Sandbox, port: number, token: string) {
  const folder = mkdtempSync(statePath('prometheus-'));
  const job = {
    job_name: 'hookline',
    scrape_interval: '1s',
    authorization: { credentials: token },
    static_configs: [{ targets: [`${NODE_IP}:${port}`], labels: { cluster: 'lab' } }],
  };
  writeFileSync(join(folder, 'prometheus.yml'), JSON.stringify({ rule_files: [RULES], scrape_configs: [job] }));
  const address = `127.0.0.1:${await freePort()}`;
  const flags = ['--config.file=prometheus.yml', '--storage.tsdb.path=data', `--web.listen-address=${address}`];
  const prometheus = spawn(cachePath('prometheus/prometheus'), flags, { cwd: folder, stdio: 'ignore' });
  sandbox.defer(() => prometheus.kill('SIGKILL'));
  return async (query: string): Promise<{ metric: Record<string, string> }[]> => {
    const reply = await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json();
    expect(reply.error, query).toBeUndefined();
    return reply.data.result;
  };
}

test('the alert rules pass their tests', () => {
  promtool(['check', 'rules', RULES]);
  promtool(['test', 'rules', join(import.meta.dirname, 'alerts.test.yaml')]);
});

test('an outage reaches Prometheus and Slack, and every Grafana query finds series', async ({ sandbox }) => {
  const messages: string[] = [];
  let attempts = 0;
  const slack = createServer(async (request, response) => {
    const { text } = (await json(request)) as { text: string };
    if (attempts++ > 0) messages.push(text);
    response.writeHead(attempts > 1 ? 200 : 503).end();
  });
  const env = { HOOKLINE_NOTIFY_URL: `http://127.0.0.1:${await listen(sandbox, slack)}/services/hush` };
  const told = (words: string) => messages.filter((text) => text.includes(words));
  const [broken, rolled, scraper] = await Promise.all([
    sandbox.local('broken'),
    sandbox.pods('rolled'),
    person(sandbox, 'prometheus'),
  ]);
  const [target] = await Promise.all([sandbox.target('validating', broken), sandbox.target('validating', rolled)]);
  const hookline = await serveHookline(['--host', '0.0.0.0'], { env });
  sandbox.defer(() => hookline.stop());
  const query = await startPrometheus(sandbox, hookline.port, scraper.token);
  const finds = async (expression: string) => (await query(expression)).length > 0;
  const ours = `backend=~"service/${sandbox.namespace}/.*"`;
  await eventually(() => finds(`sum(hookline_target_status{${ours}, status="serving"}) == 2`));
  promtool(['check', 'metrics'], (await send(hookline.url, '/metrics', bearer(scraper.token))).body);

  await broken.set({ transport: 'closed', dropConnections: true });
  const firing = eventually(
    () => finds(`ALERTS{alertname="HooklineOutage", alertstate="firing", backend=~".*/broken/.*"}`),
    {
      timeoutMs: 60_000,
    },
  );
  await Promise.all([firing, rolled.rollOut({ behaviour: { ready: 'always', listenAfterMs: 4000 } })]);
  await eventually(() => told(`Outage: ${target.id} down`).length > 0 && told('/rolled (').length > 0);
  await eventually(() => finds(`hookline_rollouts_total{${ours}, verdict="disturbed"} == 1`));

  const variables: Record<string, string> = { cluster: 'lab', __range: '10m', __rate_interval: '1m' };
  for (const { expr } of DASHBOARD.panels.flatMap((panel: { targets: unknown[] }) => panel.targets))
    expect(await finds(expr.replace(/\$(\w+)/g, (_: string, name: string) => variables[name])), expr).toBe(true);
  const known = (await query('{job="hookline"}')).map(({ metric }) => metric.__name__);
  expect(known).toEqual(expect.arrayContaining(readFileSync(RULES, 'utf8').match(/hookline_\w+/g) ?? []));

  const { stderr } = await hookline.stop();
  const restarted = await serveHookline(['--host', '0.0.0.0'], { ...hookline, env });
  sandbox.defer(() => restarted.stop());
  await eventually(async () =>
    /hookline_target_status.*broken.*"down"} 1/.test(
      (await send(restarted.url, '/metrics', bearer(scraper.token))).body,
    ),
  );
  await broken.set({ transport: 'tls' });
  await eventually(() => told(`Outage over: ${target.id} serving again`).length > 0);
  expect([told(`Outage: ${target.id}`).length, told('/rolled (').length]).toEqual([1, 1]);
  expect(stderr).toContain('HTTP 503');
  expect(stderr + restarted.output.stderr).not.toContain('hush');
});
