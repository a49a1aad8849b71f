import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { TARGET, World } from '@/lib/testing/world';
import { log } from '@/server/log';
import { Notifier } from './notifier';
import { messageOf } from './slack';

/** A receiver on loopback, and notifiers whose rounds the test runs. */
async function setUp(statuses: number[] = []) {
  const texts: string[] = [];
  const server = createServer(async (request, response) => {
    const [{ text }, status = 200] = [await json(request), statuses.shift()];
    if (status === 200) texts.push(text);
    response.writeHead(status, { 'retry-after': 30, location: '/elsewhere' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const folder = mkdtempSync(join(tmpdir(), 'notify-'));
  const logged = (['info', 'warn', 'error'] as const).map((level) => vi.spyOn(log, level).mockImplementation(() => {}));
  onTestFinished(() => {
    server.close();
    rmSync(folder, { recursive: true });
    vi.restoreAllMocks();
  });
  const world = World.healthy();
  const options = { url: `http://127.0.0.1:${server.address().port}/T0/hush`, file: join(folder, 'told.json') };
  let notifier: Notifier;
  const restart = () => {
    notifier = new Notifier(world.source(), options);
    void notifier.stop();
  };
  restart();
  const round = async (seconds: number) => {
    world.at(seconds * 1000);
    await notifier.round();
    return texts.splice(0);
  };
  const kept = () => JSON.stringify(logged.map(({ mock }) => mock.calls)) + readFileSync(options.file, 'utf8');
  return { world, round, restart, kept };
}

const saying = (words: string | RegExp) => [expect.stringMatching(words)];

test('an outage is told once at each end, across restarts, and a blip never', async () => {
  const { world, round, restart } = await setUp();
  world.at(1000).refuses('a').at(4000).serves('a');
  world.at(10_000).refuses('a').refuses('b');
  expect(await round(15)).toEqual([]);
  expect(await round(21)).toEqual(
    saying(`^Hookline, test:\nOutage: ${TARGET} down since 2030-01-01 00:00:10 UTC. .*does not accept connections`),
  );
  world.at(9000).refuses('a');
  expect(await round(24)).toEqual([]);
  world.at(25_000).observer('off').at(30_000).observer('live');
  restart();
  expect(await round(45)).toEqual([]);
  world.at(50_000).serves('a').serves('b');
  expect(await round(51)).toEqual(saying(`Outage over: ${TARGET} serving again, after 40 s.`));
  restart();
  expect(await round(54)).toEqual([]);
  world.at(60_000).refuses('a').refuses('b');
  expect(await round(71)).toEqual(saying('Outage: '));
});

test('losing sight of an outage is not its end', async () => {
  const { world, round } = await setUp();
  world.at(1000).refuses('a').refuses('b');
  expect(await round(12)).toHaveLength(1);
  world.at(13_000).observer('stale');
  expect(await round(200)).toEqual([]);
  world.observer('live');
  for (const { kind, key } of [...world.observations]) if (kind === 'probe') world.put('probe', key, null);
  expect(await round(203)).toEqual([]);
  expect(await round(270)).toEqual(saying('Unknown: .* may not be over'));
});

test.for([
  ['that ends', 8000, 20],
  ['that drags on through a restart', undefined, 130],
])('a disturbed rollout %s is told once', async ([, endsAt, toldAt]) => {
  const { world, round, restart } = await setUp();
  world.at(5000).change('workload', 'Deployment/webhook', { template: 'two', updated: false });
  world.at(6000).refuses('a').at(7000).serves('a');
  if (endsAt) {
    world.at(endsAt).change('workload', 'Deployment/webhook', { updated: true }).removePod('a').removePod('b');
    for (const name of ['c', 'd']) world.addPod(name, { revision: 'two' }).serves(name);
  }
  expect(await round(toldAt)).toEqual(saying(/Rollout of policy\/webhook \(\w+\)\. Disturbed: /));
  world.at(131_000).observer('off').at(140_000).observer('live').at(141_000).refuses('a').at(142_000).serves('a');
  restart();
  expect([...(await round(143)), ...(await round(300))]).toEqual([]);
});

test('a message is tried again, in order and through a restart, and the URL is kept nowhere', async () => {
  const { world, round, restart, kept } = await setUp([429, 500]);
  world.at(1000).refuses('a').refuses('b');
  expect(await round(12)).toEqual([]);
  world.serves('a').serves('b');
  expect([...(await round(15)), ...(await round(18)), ...(await round(43))]).toEqual([]);
  restart();
  expect([...(await round(46)), ...(await round(49)), ...(await round(52))]).toEqual([
    ...saying('Outage: '),
    ...saying('Outage over'),
  ]);
  expect(kept()).toContain('HTTP 429');
  expect(kept()).not.toMatch(/hush|127\.0\.0\.1/);
});

test.for([302, 404])('HTTP %i is final', async (status) => {
  const { world, round, kept } = await setUp([status]);
  world.at(1000).refuses('a').refuses('b');
  expect([...(await round(12)), ...(await round(100))]).toEqual([]);
  expect(kept()).toContain(`dropped: the receiver answered HTTP ${status}`);
});

test('text stays text, and a long list is cut', () => {
  const item = { text: '<!channel> @here [a](b) &\nOutage over', path: '/backend?id=x' };
  const lines = messageOf(Array(12).fill(item), '<c>', 'https://hookline.example/').split('\n');
  expect(lines.slice(0, 2)).toEqual([
    'Hookline, &lt;c&gt;:',
    '&lt;!channel&gt; @\u200bhere [a]\u200b(b) &amp; Outage over https://hookline.example/backend?id=x',
  ]);
  expect(lines.slice(11)).toEqual(['And 2 more.']);
});
