import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { patch, serveHookline } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import { LIMITS } from '@/server/http/limits';
import { open } from './testing/client';

const ROUNDS = 10;
const SEND_BUFFER = '/proc/sys/net/ipv4/tcp_wmem';

test('a client that stops reading is skipped, not queued for', async ({ sandbox }) => {
  const { manifest } = await sandbox.target('validating', await sandbox.local());
  const [webhook] = manifest.webhooks as object[];
  const webhooks = Array.from({ length: 50 }, (_, index) => ({
    ...webhook,
    name: `${index}.${'x'.repeat(60)}.lab.test`,
  }));
  await patch(manifest, { webhooks });
  const hookline = await serveHookline();
  sandbox.defer(() => hookline.stop());
  const path = `/api/v1/stream?${Array.from({ length: LIMITS.viewsPerStream }, (_, n) => `view=targets?${n}`).join('&')}`;
  // The lab's own network would hold 4 MiB for the client, which takes long to fill.
  const usual = readFileSync(SEND_BUFFER);
  writeFileSync(SEND_BUFFER, '4096 16384 65536');
  sandbox.defer(() => writeFileSync(SEND_BUFFER, usual));
  const [slow, fast] = [await open(hookline.url, path), await open(hookline.url, path)];
  let offered = 0;
  for await (const line of createInterface(fast)) if (line && ++offered === ROUNDS * LIMITS.viewsPerStream) break;
  fast.destroy();

  // All that was held for it anywhere, the kernel's buffers included, is dated before it reads again.
  const resumedAt = Date.now();
  let held = 0;
  for await (const line of createInterface(slow)) {
    if (!line) continue;
    if (Date.parse(JSON.parse(line.slice('data:'.length)).reply.meta.at) > resumedAt) break;
    held++;
  }
  slow.destroy();
  expect(held).toBeGreaterThan(0);
  expect(held).toBeLessThanOrEqual(offered / 2);

  const greedy = connect(hookline.port, '127.0.0.1').on('error', () => {});
  greedy.write('GET /api/v1/targets HTTP/1.1\r\nHost: localhost\r\n\r\n'.repeat(100));
  let replies = '';
  greedy.on('data', (chunk) => (replies += chunk));
  await once(greedy, 'close');
  expect(replies.split('HTTP/1.1 200').length - 1).toBeLessThanOrEqual(LIMITS.pipelined);
});
