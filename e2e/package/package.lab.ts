import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { routes } from '@/e2e/access/testing/client';
import { eventually, freePort, runHookline, Sandbox, serveHookline, startHookline, type Target } from '@/e2e/lab';
import { cachePath } from '@/e2e/lab/cache';
import { version } from '@/package.json';

let sandbox: Sandbox;
let target: Target;

beforeAll(async () => {
  sandbox = await Sandbox.open();
  target = await sandbox.target('validating', await sandbox.pods());
  await target.serving();
});

afterAll(() => sandbox.close());

// e2e/package/prepare has made these installs.
describe.for([
  ['file', 20, 'bin'],
  ['file', 24, 'bin'],
  ['git', 20, 'node_modules/.bin'],
  ['git', 24, 'node_modules/.bin'],
] as const)('installed from %s under Node %i', ([origin, node, bin]) => {
  const env = { PATH: `${cachePath(`installs/node-${node}/bin`)}:${process.env.PATH}` };
  const options = { program: cachePath(`installs/${origin}-${node}/${bin}/hookline`), env };

  test('the dashboard serves every page with its files, and keeps history', async () => {
    expect(execFileSync('node', ['--version'], { env, encoding: 'utf8' })).toMatch(`v${node}.`);
    const hookline = await serveHookline([], options);
    sandbox.defer(() => hookline.stop());
    const files = new Set(['/icons/serving.svg', '/metrics']);
    for (const path of routes('page.tsx')) {
      const response = await fetch(hookline.url + path);
      expect(response.status, path).toBe(200);
      for (const [file] of (await response.text()).matchAll(/\/_next\/static\/[^"\\]+/g)) files.add(file);
    }
    expect(files.size).toBeGreaterThan(5);
    for (const file of files) expect((await fetch(hookline.url + file)).status, file).toBe(200);
    await eventually(async () => {
      const { targets } = await hookline.json<{ targets: object[] }>('/api/v1/targets');
      expect(targets).toContainEqual(expect.objectContaining({ id: target.id, status: 'serving' }));
    });
    const { code, stdout, stderr } = await hookline.stop();
    expect([code, stdout]).toEqual([0, '']);
    expect(stderr).not.toMatch(/"level":"(warn|error)"|^[^{\n]/m);
    expect(readdirSync(hookline.dataDir)).toContainEqual(expect.stringMatching(/\.db$/));
  });

  test('the demo plays', async () => {
    const port = await freePort();
    const demo = startHookline(['demo', '--port', String(port)], options);
    sandbox.defer(() => demo.stop());
    const { meta } = await eventually(async () => (await fetch(`http://127.0.0.1:${port}/api/v1/meta`)).json());
    expect(meta.recording.chapters).toHaveLength(10);
  });

  test('the commands run', async () => {
    const commands: [string[], string, string?][] = [
      [['--version'], version],
      [['check', target.id, '--via', 'port-forward'], 'serving'],
      [['wait', target.id], 'serving'],
      [['watch', 'deployment/webhook', '-n', sandbox.namespace, '--json', '--', 'true'], '"verdict": "clean"'],
      [['lint', '-'], '1 target in 1 object', JSON.stringify(target.manifest)],
      [['explain', '--json', `admission webhook "${target.id.split('/')[2]}" denied the request: no`], target.id],
      [['docs'], 'cert-expired'],
    ];
    for (const [args, words, input] of commands) {
      const { code, stdout, stderr } = await runHookline(args, { ...options, input });
      expect([code, stdout], `${args[0]}: ${stderr}`).toEqual([0, expect.stringContaining(words)]);
    }
  });
});
