import { expect, test } from 'vitest';
import { World } from '../testing/world';

const hangs = { outcome: 'timeout', waitMs: 5000 };

test.each([
  [
    'two blips a millisecond apart',
    (w) => w.at(1000).refuses('a').at(1150).serves('a').at(1151).refuses('a').at(2651).serves('a'),
    [
      ['blip', 1500],
      ['blip', 150],
    ],
  ],
  [
    'degraded and then down is one',
    (w) => w.at(1000).refuses('a').at(2000).refuses('b').at(3000).serves('a').serves('b'),
    [['blip', 2000]],
  ],
  ['just short of the third attempt', (w) => w.at(1000).refuses('a').at(10_999), [['blip', 9999]]],
  ['at the third attempt', (w) => w.at(1000).refuses('a').at(11_000), [['outage', 10_000]]],
  [
    'a hang whose third attempt is still out',
    (w) => w.at(1000).probe('tls', 'a', hangs).at(15_999),
    [['blip', 14_999]],
  ],
  [
    'a hang whose third attempt has timed out',
    (w) => w.at(1000).probe('tls', 'a', hangs).at(16_000),
    [['outage', 15_000]],
  ],
  [
    'time not observed is no part of it',
    (w) => w.at(1000).refuses('a').at(2000).observer('off').at(90_000).observer('live').at(91_000),
    [
      ['blip', 1000],
      ['blip', 1000],
    ],
  ],
])('%s', (_name, story, expected) => {
  const { disruptions } = story(World.healthy()).view('disruptions');
  expect(disruptions.map(({ kind, durationMs }) => [kind, durationMs])).toEqual(expected);
});

test('the uncertainty is that of both edges', () => {
  const world = World.healthy().at(1000).refuses('a', { slackMs: 2000 });
  world.at(1500).probe('tls', 'a', { outcome: 'ok', chain: 'chain', slackMs: 50 });
  expect(world.view('disruptions').disruptions).toMatchObject([{ slackMs: 2050 }]);
});
