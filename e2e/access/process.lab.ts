import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { apiServer, eventually, freePort, runHookline, serveHookline, startHookline, statePath } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import { issueCa, issueLeaf, material } from '@/server/certs/testing/pki';
import { bearer, follow, send, signIn } from './testing/client';
import { person } from './testing/people';

const scratch = () => mkdtempSync(statePath('process-'));

test('a busy port is one sentence and exit 2, and SIGTERM ends it with streams open', async () => {
  const hookline = await serveHookline([], { env: { HOOKLINE_LOG_FORMAT: 'text' } });
  const busy = String(hookline.port);
  for (const args of [
    ['--port', busy],
    ['--port', '0', '--local-port', busy],
  ]) {
    expect(await runHookline(['serve', '--data-dir', scratch(), ...args])).toEqual({
      code: 2,
      stdout: '',
      stderr: `127.0.0.1:${busy} is in use: stop what listens there, or choose another port with ${args.at(-2)}.\n`,
    });
  }
  const stream = await follow(hookline.url);
  await eventually(() => stream.events > 0);
  const kill = setTimeout(() => hookline.process.kill('SIGKILL'), 5000);
  expect(await hookline.stop('SIGTERM')).toEqual({ code: 0, stdout: '', stderr: `Hookline is at ${hookline.url}\n` });
  clearTimeout(kill);
});

test('while the API server hangs at start-up it is alive, not ready, and ends on SIGTERM', async ({ sandbox }) => {
  const port = await freePort();
  await apiServer.pause();
  sandbox.defer(() => apiServer.resume());
  const hookline = startHookline(['--port', String(port), '--data-dir', scratch()]);
  await eventually(async () => (await send(`http://127.0.0.1:${port}`, '/healthz')).status === 200);
  expect((await send(`http://127.0.0.1:${port}`, '/readyz')).status).toBe(503);
  expect((await hookline.stop('SIGTERM')).code).toBe(0);
});

test('it serves TLS from a settings file, and follows a rotation', async ({ sandbox }) => {
  const folder = scratch();
  const [first, second] = [issueCa(), issueCa()].map((issuer) =>
    material([issueLeaf('hookline.example', { issuer })], [issuer]),
  );
  const write = (name: string, content = '') => writeFileSync(join(folder, name), content);
  const port = await freePort();
  write('tls.crt', first?.certPem);
  write('tls.key', second?.keyPem);
  write('settings.yaml', `host: 0.0.0.0\nport: ${port}\ntlsCert: tls.crt\ntlsKey: tls.key\ndataDir: data\n`);
  const args = ['--config', join(folder, 'settings.yaml')];
  expect(await runHookline(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('does not belong') });

  write('tls.key', first?.keyPem);
  const hookline = startHookline(args);
  sandbox.defer(() => hookline.stop());
  const url = `https://127.0.0.1:${port}`;
  const trusting = (pair = first) => ({ ca: pair?.caBundlePem, servername: 'hookline.example' });
  const { token } = await person(sandbox, 'viewer');
  await eventually(async () => (await send(url, '/api/v1/meta', { ...trusting(), ...bearer(token) })).status === 200);
  expect((await signIn(url, { token }, trusting())).cookies[0]).toContain('; Secure');

  write('tls.crt', second?.certPem);
  await eventually(() => hookline.output.stderr.includes('The old TLS certificate stays in use'));
  expect((await send(url, '/healthz', trusting())).status).toBe(200);
  write('tls.key', second?.keyPem);
  await eventually(async () => (await send(url, '/healthz', trusting(second))).status === 200);
});
